//! Times an answer, leaving out the time in which this process did not run.
//!
//! After Ctrl-Z an engine's answer lies in the pipe until `fg`, and nobody knows when it came.

use std::time::{Duration, Instant};

/// A stopwatch must be read at least this often.
pub const TICK: Duration = Duration::from_millis(25);
/// Between two readings, this is longer than any delay but a suspension.
const SUSPENSION: Duration = Duration::from_millis(100);

pub struct Stopwatch {
    limit: Duration,
    elapsed: Duration,
    read_at: Instant,
}

impl Stopwatch {
    pub fn start(limit: Duration) -> Self {
        Self { limit, elapsed: Duration::ZERO, read_at: Instant::now() }
    }

    /// The time taken until `moment`, which has just passed.
    pub fn reading_at(&mut self, moment: Instant) -> Duration {
        let now = Instant::now();
        let gap = now - std::mem::replace(&mut self.read_at, now);
        if gap < SUSPENSION {
            self.elapsed += gap;
        }
        self.elapsed.saturating_sub(now.saturating_duration_since(moment))
    }

    pub fn left(&mut self) -> Duration {
        self.limit.saturating_sub(self.reading_at(Instant::now()))
    }

    pub fn allows(&self, time: Duration) -> bool {
        time <= self.limit
    }
}
