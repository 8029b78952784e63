//! When to build which tablebase.

use std::time::Duration;

use crate::memory::{MEBIBYTE, OutOfMemory};
use crate::onitama::{BuildProgress, Move, Position, Tablebase};
use crate::search::control::Control;
use crate::search::{Progress, Request};

/// The largest table that counts as part of `Hash`, and what it takes.
pub const DEFAULT_TABLEBASE_MEN: usize = 4;
const SMALL_BYTES: usize = 30 * MEBIBYTE;
const LEAST_HASH_BYTES: usize = 16 * MEBIBYTE;
/// With more men on the board than this, a short search seldom reaches the small table.
const NEAR_SMALL: u32 = 6;
/// The least that a search must be allowed for the small table to pay: within it, and near it.
const TIME_WITHIN: Duration = Duration::from_millis(20);
const TIME_NEAR: Duration = Duration::from_millis(100);
const LEAST_DEPTH: u32 = 10;
const LEAST_NODES: u64 = 500_000;
/// A search this long builds every table, however many men are left.
const AMPLE_TIME: Duration = Duration::from_secs(4);

pub struct Tablebases {
    men: usize,
    small: Option<Tablebase>,
    large: Option<Tablebase>,
}

impl Tablebases {
    /// Fewer than two men means none.
    pub fn new(men: usize) -> Result<Self, OutOfMemory> {
        let large = (men > DEFAULT_TABLEBASE_MEN).then(|| Tablebase::new(men)).transpose()?;
        Ok(Self { men, small: None, large })
    }

    pub fn bytes_beyond_hash(&self) -> usize {
        self.large.as_ref().map_or(0, Tablebase::bytes)
    }

    pub fn bytes_within(&self, hash_bytes: usize) -> usize {
        if self.men >= 2 && hash_bytes >= LEAST_HASH_BYTES { SMALL_BYTES.min(hash_bytes / 2) } else { 0 }
    }

    pub fn release_hash(&mut self) {
        self.small = None;
    }

    /// Builds for at most half of the move's time, and returns the best table that is complete.
    /// Under a depth or node limit, the choice must not depend on what earlier searches built.
    pub fn prepare(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        publish_first_line: impl FnOnce(),
    ) -> Option<&Tablebase> {
        let (limits, cards) = (control.limits, request.position.cards());
        let near = request.position.man_count() <= NEAR_SMALL;
        let deep = limits.depth.is_none_or(|depth| depth >= LEAST_DEPTH)
            && limits.nodes.is_none_or(|nodes| nodes >= LEAST_NODES);
        if !request.skill.is_full() || limits.repeatable() && !(near && deep) {
            return None;
        }
        let time = control.expected_time();
        if time >= TIME_NEAR {
            // The heartbeat needs a line to repeat during a long build.
            publish_first_line();
        }
        let stopped = || control.must_stop() || control.charged() > time / 2;
        let least_time = match request.position.man_count() {
            men if men as usize <= DEFAULT_TABLEBASE_MEN => TIME_WITHIN,
            ..=NEAR_SMALL => TIME_NEAR,
            _ => AMPLE_TIME,
        };
        if self.bytes_within(hash_bytes) > 0 && time >= least_time {
            self.small = self.small.take().or_else(|| Tablebase::new(self.men.min(DEFAULT_TABLEBASE_MEN)).ok());
            self.small.iter_mut().for_each(|table| table.build(cards, 1, &stopped, &|_| ()));
        }
        let small = self.small.as_ref().filter(|table| table.is_complete_for(cards));
        let Some(large) = self.large.as_mut().filter(|_| !limits.repeatable()) else { return small };
        if time >= AMPLE_TIME && small.is_none_or(|table| table.probe(&request.position).is_none()) {
            let report = |progress: BuildProgress| control.report(Progress::Tablebase(progress));
            large.build(cards, request.threads, &stopped, &report);
        }
        Some(&*large).filter(|table| table.is_complete_for(cards)).or(small)
    }
}

impl Default for Tablebases {
    fn default() -> Self {
        Self { men: DEFAULT_TABLEBASE_MEN, small: None, large: None }
    }
}
