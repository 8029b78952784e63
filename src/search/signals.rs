//! What a host can tell a search while it runs.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::limits::Limits;

/// Unpark the searching thread after setting one.
#[derive(Debug, Default)]
pub struct Signals {
    stop: AtomicBool,
    ponder_hit: OnceLock<Instant>,
}

impl Signals {
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub fn stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub fn ponder_hit(&self) {
        self.ponder_hit.get_or_init(Instant::now);
    }

    pub fn hit_at(&self) -> Option<Instant> {
        self.ponder_hit.get().copied()
    }

    /// Whether a search with these limits would wait for the host, however long it ran.
    pub fn open_ended(&self, limits: &Limits) -> bool {
        limits.infinite || limits.ponder && self.ponder_hit.get().is_none()
    }

    /// Waits until the host allows an answer, and calls `meanwhile` several times a second.
    pub fn await_leave(&self, limits: &Limits, meanwhile: impl Fn()) {
        while self.open_ended(limits) && !self.stopped() {
            thread::park_timeout(Duration::from_millis(100));
            meanwhile();
        }
    }
}

/// Ends a search from another thread; see [`Engine::analyse`](crate::Engine::analyse). Its clones are
/// the same stopper, and once used it stays so: take a new one for the next search.
#[derive(Clone, Debug, Default)]
pub struct Stopper(pub(crate) Arc<Signals>);

impl Stopper {
    /// One that has not been used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the search answer at once with the best move so far, even if it has yet to start.
    pub fn stop(&self) {
        self.0.stop();
    }
}
