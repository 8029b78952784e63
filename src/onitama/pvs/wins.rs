//! Proved wins, kept in the table under keys of their own. The search's entry for a position is
//! overwritten as soon as it looks there for a quicker win.

use super::entry::TableEntry;
use super::shared::Shared;
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::util::random::mix;

/// A shorter win is found again more quickly than it is looked up.
pub const LEAST_KEPT_PLIES: u32 = 5;
/// A win keeps its place like a search as deep as it is long, up to this depth.
const MOST_WORTH: u32 = 24;

/// `action` wins within `plies`.
#[derive(Clone, Copy)]
pub struct Win {
    pub action: Move,
    pub plies: u32,
}

impl Shared<'_> {
    pub fn recall_win(&self, position: &Position) -> Option<Win> {
        self.win_under(self.repetitions.key(position, position.hash()))
    }

    /// A win that was proved under another history. It has to be proved again.
    pub fn likely_win(&self, position: &Position) -> Option<Win> {
        self.win_under(self.repetitions.key_without_history(position.hash()))
    }

    #[cold]
    pub fn remember_win(&self, position: &Position, win: Win) {
        let (hash, generation) = (position.hash(), self.generation);
        let (best, value, depth) = (win.action, win.plies as i32, win.plies.min(MOST_WORTH) as i32);
        let entry = TableEntry { best, value, depth, is_lower_bound: true, is_upper_bound: false, generation };
        // What wins in spite of repetitions also wins without them.
        for key in [self.repetitions.key(position, hash), self.repetitions.key_without_history(hash)] {
            if self.win_under(key).is_none_or(|known| known.plies >= win.plies) {
                self.store(self.table, mix(key), entry);
            }
        }
    }

    fn win_under(&self, key: u64) -> Option<Win> {
        self.table
            .get(mix(key))
            .map(TableEntry::unpack)
            .map(|entry| Win { action: entry.best, plies: entry.value as u32 })
    }
}
