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
    pub oracle: Option<&'a Oracle<'a>>,
    pub repetitions: &'a Repetitions,
}

impl Shared<'_> {
    #[inline(always)]
    pub fn store(&self, table: Table, key: u64, entry: TableEntry) {
        table.put(key, entry.pack(), |old| TableEntry::unpack(old).worth(self.generation));
    }
}
