//! When to build which tablebase.

use std::time::Duration;

use crate::onitama::cards::Card;
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::onitama::tablebase::{BuildProgress, Tablebase};
use crate::search::{Control, Request};
use crate::util::memory::{MEBIBYTE, OutOfMemory};

pub const MAX_TABLEBASE_MEN: usize = 6;
/// The largest table that counts as part of `Hash`.
pub const DEFAULT_TABLEBASE_MEN: usize = 4;
/// What a table must leave of `Hash` for the search.
const LEAST_SEARCH_BYTES: usize = 4 * MEBIBYTE;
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
        self.large.as_ref().map_or(0, |_| Tablebase::bytes(self.men))
    }

    /// The men of the largest table that fits into `Hash`.
    fn men_within(&self, hash_bytes: usize) -> Option<usize> {
        (2..=self.men.min(DEFAULT_TABLEBASE_MEN)).rfind(|&men| Tablebase::bytes(men) + LEAST_SEARCH_BYTES <= hash_bytes)
    }

    pub fn bytes_within(&self, hash_bytes: usize) -> usize {
        self.men_within(hash_bytes).map_or(0, Tablebase::bytes)
    }

    pub fn release_hash(&mut self) {
        self.small = None;
    }

    /// Builds for at most half of the move's time, and returns the best table that is complete.
    /// Under a depth or node limit, the choice must not depend on what earlier searches built,
    /// unless a win that `is_relied_on` came from it.
    pub fn prepare(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        is_relied_on: bool,
        publish_first_line: impl FnOnce(),
    ) -> Option<&Tablebase> {
        let (limits, cards) = (control.limits, request.position.cards);
        let instruction_set = request.options.instruction_set;
        let near = request.position.man_count() <= NEAR_SMALL;
        let deep = limits.depth.is_none_or(|depth| depth >= LEAST_DEPTH)
            && limits.nodes.is_none_or(|nodes| nodes >= LEAST_NODES);
        if !request.options.skill.is_full() {
            return None;
        } else if limits.repeatable() && !(near && deep) {
            return self.complete_for(cards).filter(|_| is_relied_on);
        }
        let time = control.expected_time();
        let is_built = |table: &Tablebase| table.is_complete_for(cards);
        if time >= TIME_NEAR && !(self.small.as_ref().is_some_and(is_built) && self.large.iter().all(is_built)) {
            // The heartbeat needs a line to repeat during a long build.
            publish_first_line();
        }
        let stopped = || control.must_stop() || control.charged() > time / 2;
        let least_time = match request.position.man_count() {
            men if men as usize <= DEFAULT_TABLEBASE_MEN => TIME_WITHIN,
            ..=NEAR_SMALL => TIME_NEAR,
            _ => AMPLE_TIME,
        };
        if let Some(men) = self.men_within(hash_bytes).filter(|_| time >= least_time) {
            self.small = self.small.take().or_else(|| Tablebase::new(men).ok());
            self.small.iter_mut().for_each(|table| table.build(cards, 1, instruction_set, &stopped, &|_| ()));
        }
        let small = self.small.as_ref().filter(|table| is_built(table));
        if let Some(large) = self.large.as_mut().filter(|_| !limits.repeatable() && time >= AMPLE_TIME)
            && small.is_none_or(|table| table.probe(&request.position).is_none())
        {
            let report = |progress: BuildProgress| control.note(format!("tablebase: {progress}"));
            large.build(cards, request.options.threads, instruction_set, &stopped, &report);
        }
        if limits.repeatable() && !is_relied_on { small } else { self.complete_for(cards) }
    }

    fn complete_for(&self, cards: [Card; 5]) -> Option<&Tablebase> {
        self.large.iter().chain(&self.small).find(|table| table.is_complete_for(cards))
    }
}

impl Default for Tablebases {
    fn default() -> Self {
        Self { men: DEFAULT_TABLEBASE_MEN, small: None, large: None }
    }
}
