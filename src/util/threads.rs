//! Starts threads only when there is enough memory. A thread that gets its stack but then fails to allocate would abort
//! the whole process.

use std::num::NonZero;
use std::thread::{self, Builder, JoinHandle, Scope};
use std::{io, mem, process};

use rayon_core::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::memory::{self, MEBIBYTE};

const STACK: usize = 2 * MEBIBYTE;
/// The memory for one search thread: its stack and its allocations.
pub const BYTES_EACH: usize = STACK + MEBIBYTE / 2;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Returns a builder for a thread with enough stack for a search.
///
/// It fails if the address space has no room for another thread, where `std::thread::spawn` could abort the process.
pub fn builder() -> io::Result<Builder> {
    let room = memory::hold(BYTES_EACH + memory::MIN_HEADROOM);
    room.map(|_| Builder::new().stack_size(STACK)).map_err(|_| io::Error::other("the machine cannot start a thread"))
}

/// Returns false if the thread could not be started.
pub fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) -> bool {
    builder().is_ok_and(|builder| builder.spawn_scoped(scope, work).is_ok())
}

/// The threads that help the calling thread to search. They sleep between searches, and end when this is dropped.
#[derive(Default)]
pub struct Helpers {
    /// The pool, and the id of the process that started it.
    pool: Option<(ThreadPool, u32)>,
    handles: Vec<JoinHandle<()>>,
}

impl Helpers {
    /// Keeps the threads if there are `count` already, and otherwise replaces them. Returns false, and leaves none, if
    /// they cannot all be started.
    pub fn resize(&mut self, count: usize) -> bool {
        if self.handles.len() != count || self.is_inherited() {
            // The old threads end first, so that the new ones can have their memory.
            *self = Self::default();
            *self = Self::start(count).unwrap_or_default();
        }
        self.handles.len() == count
    }

    pub fn pool(&self) -> Option<&ThreadPool> {
        self.pool.as_ref().map(|(pool, _)| pool)
    }

    /// `None` for no threads, which rayon would take to mean one for each core.
    fn start(count: usize) -> Option<Self> {
        let (count, mut helpers) = (NonZero::new(count)?, Self::default());
        let spawn = |thread: ThreadBuilder| builder()?.spawn(|| thread.run()).map(|new| helpers.handles.push(new));
        let pool = ThreadPoolBuilder::new().num_threads(count.get()).spawn_handler(spawn).build().ok()?;
        // Wait until all are running, so that a fork cannot copy the locks that they hold while they start.
        pool.broadcast(|_| ());
        helpers.pool = Some((pool, process::id()));
        Some(helpers)
    }

    /// Whether this process is a fork, which has a copy of the pool but none of its threads.
    fn is_inherited(&self) -> bool {
        self.pool.as_ref().is_some_and(|&(_, owner)| owner != process::id())
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        if self.is_inherited() {
            // Waking or joining threads that do not exist could block for ever.
            mem::forget((self.pool.take(), mem::take(&mut self.handles)));
        }
        self.pool = None;
        self.handles.drain(..).for_each(|handle| drop(handle.join()));
    }
}
