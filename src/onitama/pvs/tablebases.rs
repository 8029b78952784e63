//! Which tablebase a search uses, and when one is built.

use std::time::Duration;

use super::folder::TableFolder;
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::onitama::tablebase::{Coverage, MemoryTable, Tablebase, Workers};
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
    /// The most men of a table in memory. With 0, those on disk are not used either.
    men: usize,
    small: Option<MemoryTable>,
    large: Option<MemoryTable>,
    pub folder: TableFolder,
}

impl Tablebases {
    /// Returns the bytes that this takes beside `Hash`.
    pub fn set_men(&mut self, men: usize) -> Result<usize, OutOfMemory> {
        self.large = (men > DEFAULT_TABLEBASE_MEN).then(|| MemoryTable::new(Coverage { men })).transpose()?;
        (self.men, self.small) = (men, None);
        Ok(self.large.as_ref().map_or(0, |table| MemoryTable::bytes(table.coverage)))
    }

    /// The largest table that fits into `Hash`.
    fn within(&self, hash_bytes: usize) -> Option<Coverage> {
        let mut sizes = (2..=self.men.min(DEFAULT_TABLEBASE_MEN)).map(|men| Coverage { men });
        sizes.rfind(|&coverage| MemoryTable::bytes(coverage) + LEAST_SEARCH_BYTES <= hash_bytes)
    }

    pub fn bytes_within(&self, hash_bytes: usize) -> usize {
        self.within(hash_bytes).map_or(0, MemoryTable::bytes)
    }

    pub fn release_hash(&mut self) {
        self.small = None;
    }

    /// Builds for at most half of the move's time, and returns the largest complete tables in memory and on disk.
    /// Under a depth or node limit, the choice must not depend on what earlier searches built,
    /// unless a win that `is_relied_on` came from it.
    pub fn prepare(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        is_relied_on: bool,
        publish_first_line: impl FnOnce(),
    ) -> [Option<Tablebase<'_>>; 2] {
        if self.men == 0 || !request.options.skill.is_full() {
            return [None; 2];
        }
        let (limits, cards) = (control.limits, &request.position.cards);
        let is_worth_building = !limits.repeatable()
            || request.position.man_count() <= NEAR_SMALL
                && limits.depth.is_none_or(|depth| depth >= LEAST_DEPTH)
                && limits.nodes.is_none_or(|nodes| nodes >= LEAST_NODES);
        if is_worth_building {
            self.build(hash_bytes, request, control, publish_first_line);
        }
        let small = self.small.iter().filter(|_| is_worth_building || is_relied_on);
        let large = self.large.iter().filter(|_| !limits.repeatable() || is_relied_on);
        let in_memory = small.chain(large).filter_map(|table| table.complete_for(cards));
        [in_memory.max_by_key(Tablebase::coverage), self.folder.largest_for(cards)]
    }

    fn build(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        publish_first_line: impl FnOnce(),
    ) {
        let (position, time) = (&request.position, control.expected_time());
        let cards = &position.cards;
        let on_disk = self.folder.largest_for(cards);
        if on_disk.is_some_and(|table| table.covers(position)) {
            return;
        }
        let is_missing = |table: &MemoryTable| table.complete_for(cards).is_none();
        let least_time = match position.man_count() {
            men if men as usize <= DEFAULT_TABLEBASE_MEN => TIME_WITHIN,
            ..=NEAR_SMALL => TIME_NEAR,
            _ => AMPLE_TIME,
        };
        if self.small.is_none() && time >= least_time {
            self.small = self.within(hash_bytes).and_then(|coverage| MemoryTable::new(coverage).ok());
        }
        let wants_small = time >= least_time && self.small.as_ref().is_some_and(is_missing);
        let wants_large =
            time >= AMPLE_TIME && !control.limits.repeatable() && self.large.as_ref().is_some_and(is_missing);
        if time >= TIME_NEAR && (wants_small || wants_large) {
            publish_first_line();
        }
        let stopped = || control.must_stop() || control.charged() > time / 2;
        let instruction_set = request.options.instruction_set;
        let alone = Workers { threads: 1, instruction_set, stopped: &stopped, progress: &|| () };
        if let Some(small) = self.small.as_mut().filter(|_| wants_small) {
            small.build(cards, &alone, &|_| ());
        }
        let small = self.small.as_ref().and_then(|table| table.complete_for(cards));
        if let Some(large) = self.large.as_mut().filter(|_| wants_large)
            && small.is_none_or(|table| !table.covers(position))
            && on_disk.is_none_or(|table| table.coverage() < large.coverage)
        {
            let everyone = Workers { threads: request.options.threads, ..alone };
            large.build(cards, &everyone, &|progress| control.note(format!("tablebase: {progress}")));
        }
    }
}

impl Default for Tablebases {
    fn default() -> Self {
        Self { men: DEFAULT_TABLEBASE_MEN, small: None, large: None, folder: TableFolder::default() }
    }
}
