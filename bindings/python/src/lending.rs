//! Shares one engine between Python's threads. Each borrows it exclusively, and releases the GIL while it waits.

use std::process;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kyudo::{Engine, Stopper};
use pyo3::prelude::*;

use crate::EngineError;

/// How often a waiting thread checks for Ctrl-C.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Threads do not survive a fork, so a child process would wait for ever for a search that its parent started.
pub fn refuse_if_forked(from: u32) -> PyResult<()> {
    let cause = "this process was forked while the engine was busy: make a new Engine in it";
    if from == process::id() { Ok(()) } else { Err(EngineError::new_err(cause)) }
}

#[derive(Clone)]
pub struct Borrower {
    /// Stops the borrower's search.
    pub stopper: Stopper,
    /// Whether the next borrower stops this search instead of waiting for it.
    pub is_preemptible: bool,
    pub process: u32,
}

impl Borrower {
    pub fn new(is_preemptible: bool) -> Self {
        Self { stopper: Stopper::new(), is_preemptible, process: process::id() }
    }
}

struct Shelf {
    engine: Option<Engine>,
    /// The most recent borrower.
    borrower: Borrower,
    is_closed: bool,
}

pub struct Lender {
    shelf: Mutex<Shelf>,
    returned: Condvar,
}

/// Gives the engine back when it is dropped.
pub struct Loan {
    engine: Option<Engine>,
    lender: Arc<Lender>,
}

impl Lender {
    pub fn new(engine: Engine) -> Arc<Self> {
        let shelf = Shelf { engine: Some(engine), borrower: Borrower::new(false), is_closed: false };
        Arc::new(Self { shelf: Mutex::new(shelf), returned: Condvar::new() })
    }

    /// Stops the running search, and makes waiting borrowers fail.
    pub fn close(&self) {
        let mut shelf = lock(&self.shelf);
        shelf.is_closed = true;
        shelf.borrower.stopper.stop();
    }

    fn borrower(&self) -> Borrower {
        lock(&self.shelf).borrower.clone()
    }

    pub fn lend(self: &Arc<Self>, py: Python, next: &Borrower) -> PyResult<Loan> {
        let try_to_take = || {
            if let Borrower { stopper, is_preemptible: true, .. } = self.borrower() {
                stopper.stop();
            }
            let waited =
                self.returned.wait_timeout_while(lock(&self.shelf), SIGNAL_INTERVAL, |shelf| shelf.engine.is_none());
            let (mut shelf, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if shelf.is_closed {
                return Err(EngineError::new_err("the engine is closed"));
            }
            Ok(shelf.engine.take().inspect(|_| shelf.borrower = next.clone()))
        };
        loop {
            if let engine @ Some(_) = py.detach(try_to_take)? {
                return Ok(Loan { engine, lender: Arc::clone(self) });
            }
            refuse_if_forked(self.borrower().process)?;
            py.check_signals()?;
        }
    }
}

impl Loan {
    pub fn engine(&mut self) -> &mut Engine {
        self.engine.as_mut().expect("it is taken only by the drop")
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        lock(&self.lender.shelf).engine = self.engine.take();
        self.lender.returned.notify_one();
    }
}
