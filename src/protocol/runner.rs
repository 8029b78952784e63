//! Runs one job at a time on a thread of its own, and passes on what the job says.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};
use std::{io, panic};

use super::job::Job;
use super::reply::{Conclusion, Reply};
use super::sink::Sink;
use crate::search::{Limits, Signals};
use crate::util::threads;

pub struct Runner {
    jobs: Sender<(Job, Arc<Signals>)>,
    conclusions: Receiver<thread::Result<Conclusion>>,
    pub sink: Sink,
    thread: Thread,
    running: Option<(Limits, Arc<Signals>)>,
}

impl Runner {
    /// `on_finish` is called from the other thread whenever there is something to [`Self::collect`].
    pub fn new(sink: Sink, on_finish: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<(Job, Arc<Signals>)>();
        let (conclude, conclusions) = mpsc::channel();
        let own_sink = sink.clone();
        let handle = threads::builder()?.spawn(move || {
            for (job, signals) in queue {
                let work = panic::AssertUnwindSafe(|| (job.work)(&signals, &own_sink));
                if conclude.send(panic::catch_unwind(work)).is_ok() {
                    on_finish();
                }
            }
        })?;
        Ok(Self { jobs, conclusions, sink, thread: handle.thread().clone(), running: None })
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
        self.jobs.send((job, signals)).expect("the thread lives as long as the runner");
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
            self.conclude(self.conclusions.recv().expect("the thread lives as long as the runner"));
        }
    }

    /// Prints the conclusion of a job that has ended by itself.
    pub fn collect(&mut self) {
        if let Ok(conclusion) = self.conclusions.try_recv() {
            self.running = None;
            self.conclude(conclusion);
        }
    }

    /// A host copes better with an engine that dies than with one that never answers, so a panic is passed on.
    fn conclude(&self, conclusion: thread::Result<Conclusion>) {
        self.sink.say(Reply::Conclusion(conclusion.unwrap_or_else(|panic| panic::resume_unwind(panic))));
    }
}
