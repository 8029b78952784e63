//! Runs one job at a time on a thread of its own, and prints what the job says.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};
use std::{io, panic, process};

use super::reply::{Reply, say};
use crate::engine::{Conclusion, Job};
use crate::search::{Limits, Signals};
use crate::util::threads;
use crate::util::threads::NoThreads;

fn run(job: Job, signals: &Signals) -> Conclusion {
    (job.work)(signals, &|event| say(Reply::Event(event)))
}

/// For the two threads that a session needs.
pub fn thread_builder() -> io::Result<thread::Builder> {
    threads::builder().ok_or_else(|| io::Error::other(NoThreads(2)))
}

/// Runs a job to its end, outside any session.
pub fn run_alone(job: Job) {
    say(Reply::Conclusion(run(job, &Signals::default())));
}

pub struct Runner {
    jobs: Sender<(Job, Arc<Signals>)>,
    conclusions: Receiver<Conclusion>,
    thread: Thread,
    running: Option<(Limits, Arc<Signals>)>,
}

impl Runner {
    /// `on_finish` is called from the other thread whenever there is something to [`Self::collect`].
    pub fn new(on_finish: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<(Job, Arc<Signals>)>();
        let (conclude, conclusions) = mpsc::channel();
        let handle = thread_builder()?.spawn(move || {
            for (job, signals) in queue {
                // A host copes better with an engine that dies than with one that never answers.
                let conclusion = panic::catch_unwind(panic::AssertUnwindSafe(|| run(job, &signals)));
                if conclude.send(conclusion.unwrap_or_else(|_| process::exit(101))).is_ok() {
                    on_finish();
                }
            }
        })?;
        Ok(Self { jobs, conclusions, thread: handle.thread().clone(), running: None })
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none()
    }

    /// Whether a job is running that will end by itself.
    pub fn is_busy(&self) -> bool {
        self.running.as_ref().is_some_and(|(limits, signals)| !signals.open_ended(limits))
    }

    /// Ends the running job and starts `job`, which may have been stopped in advance.
    pub fn start(&mut self, job: Job, stopped: bool) {
        self.stop();
        let signals = Arc::new(Signals::default());
        if stopped {
            signals.stop();
        }
        self.running = Some((job.limits, Arc::clone(&signals)));
        self.jobs.send((job, signals)).expect("the thread lives as long as the process");
    }

    pub fn ponder_hit(&self) {
        if let Some((_, signals)) = &self.running {
            signals.ponder_hit();
            self.thread.unpark();
        }
    }

    /// Ends the running job, if there is one, and prints its conclusion.
    pub fn stop(&mut self) {
        if let Some((_, signals)) = self.running.take() {
            signals.stop();
            self.thread.unpark();
            say(Reply::Conclusion(self.conclusions.recv().expect("the thread lives as long as the process")));
        }
    }

    /// Prints the conclusion of a job that has ended by itself.
    pub fn collect(&mut self) {
        if let Ok(conclusion) = self.conclusions.try_recv() {
            self.running = None;
            say(Reply::Conclusion(conclusion));
        }
    }
}
