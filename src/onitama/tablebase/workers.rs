//! The threads of a build, and what stops them.

use std::sync::Mutex;
use std::{io, thread};

use crate::util::simd::InstructionSet;
use crate::util::threads;

pub struct Workers<'a> {
    pub threads: usize,
    pub instruction_set: InstructionSet,
    /// Asked before each task.
    pub stopped: &'a (dyn Fn() -> bool + Sync),
    /// Told of each task that begins.
    pub progress: &'a (dyn Fn() + Sync),
}

impl Workers<'_> {
    /// Does the tasks from number `first` on, and returns how many are done by then.
    pub fn share<T>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        first: usize,
        work: impl Fn(usize, T) -> io::Result<()> + Sync,
    ) -> io::Result<usize> {
        let queue = Mutex::new((tasks.skip(first), Ok(first)));
        let lock = || queue.lock().expect("no task panics");
        let take = || {
            let (tasks, Ok(taken)) = &mut *lock() else { return None };
            tasks.next().map(|task| (std::mem::replace(taken, *taken + 1), task))
        };
        let take_turns = || {
            while !(self.stopped)()
                && let Some((number, task)) = take()
            {
                (self.progress)();
                if let Err(error) = work(number, task) {
                    lock().1 = Err(error);
                }
            }
        };
        thread::scope(|scope| {
            // Threads that cannot start leave their tasks to the others.
            (1..self.threads).take_while(|_| threads::spawn(scope, take_turns)).for_each(drop);
            take_turns();
        });
        queue.into_inner().expect("no task panics").1
    }
}
