//! What all threads of one search see.

use super::entry::TableEntry;
use super::oracle::Oracle;
use super::repetitions::Repetitions;
use crate::onitama::eval::Evaluator;
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::search::{Control, Request, Table};

#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub request: &'a Request<Position>,
    pub control: &'a Control<'a, Move>,
    pub table: Table<'a>,
    /// A part for each thread, small enough to stay in its processor's cache.
    pub shallow_tables: Table<'a>,
    pub generation: u8,
    pub evaluator: &'a Evaluator,
    pub memory_oracle: Option<&'a Oracle<'a>>,
    pub disk_oracle: Option<&'a Oracle<'a>>,
    pub repetitions: &'a Repetitions,
}

impl<'a> Shared<'a> {
    /// The quicker first.
    #[inline(always)]
    pub fn oracles(&self) -> impl Iterator<Item = &'a Oracle<'a>> {
        self.memory_oracle.into_iter().chain(self.disk_oracle)
    }

    #[inline(always)]
    pub fn store(&self, table: Table, key: u64, entry: TableEntry) {
        table.put(key, entry.pack(), |old| TableEntry::unpack(old).worth(self.generation));
    }
}
