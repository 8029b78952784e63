//! A table that is built in memory, a little in each search, for whichever cards are in play.

use std::io;

use super::build::{Build, Phase, Workers};
use super::index::Coverage;
use super::ledger::Ledger;
use super::table::Tablebase;
use super::table::{most_column_bytes, sort_into_column};
use crate::onitama::cards::{Card, have_same_steps};
use crate::util::memory::Pages;
use crate::util::memory::{self, MEBIBYTE, OutOfMemory};

pub struct MemoryTable {
    pub coverage: Coverage,
    cards: Option<[Card; 5]>,
    stage: Stage,
}

enum Stage {
    /// The room is held, so that nothing else takes it before the first build.
    Waiting {
        _room: Option<Pages>,
    },
    Solving(Box<Build>),
    Sorting {
        ledgers: Vec<Ledger>,
        columns: Vec<Vec<u16>>,
        next: usize,
    },
    Complete(Vec<Vec<u16>>),
    /// These cards need more memory than the machine had.
    Abandoned,
}

impl MemoryTable {
    pub fn new(coverage: Coverage) -> Result<Self, OutOfMemory> {
        Ok(Self {
            coverage,
            cards: None,
            stage: Stage::Waiting { _room: Some(memory::reserve(Self::bytes(coverage))?) },
        })
    }

    /// The most memory that a table takes, which is just before its blocks are given up.
    pub fn bytes(coverage: Coverage) -> usize {
        ((Build::bytes(coverage) + most_column_bytes(coverage)) as usize).next_multiple_of(MEBIBYTE)
    }

    pub fn complete_for(&self, cards: &[Card; 5]) -> Option<Tablebase<'_>> {
        let Stage::Complete(columns) = &self.stage else { return None };
        self.is_for(cards).then_some(Tablebase::InMemory(self.coverage, columns))
    }

    fn is_for(&self, cards: &[Card; 5]) -> bool {
        self.cards.is_some_and(|own| have_same_steps(&own, cards))
    }

    /// Builds until the table is complete or `workers` stop, and says in words how far it has got.
    pub fn build(&mut self, cards: &[Card; 5], workers: &Workers, report: &dyn Fn(String)) {
        while !(workers.stopped)() {
            if !self.is_for(cards) {
                (self.cards, self.stage) = (Some(*cards), Stage::Waiting { _room: None });
            }
            if matches!(self.stage, Stage::Complete(_) | Stage::Abandoned) {
                return;
            }
            let stage = std::mem::replace(&mut self.stage, Stage::Abandoned);
            match self.advance(stage, cards, workers) {
                Ok(stage) => self.stage = stage,
                Err(error) => report(format!("{} men are given up: {error}", self.coverage.men)),
            }
            match &self.stage {
                Stage::Solving(build) if build.begins_ply() => {
                    report(format!("{} men at ply {}", self.coverage.men, build.plies))
                }
                Stage::Complete(_) => report(format!("{} men complete", self.coverage.men)),
                _ => {}
            }
        }
    }

    fn advance(&self, stage: Stage, cards: &[Card; 5], workers: &Workers) -> io::Result<Stage> {
        Ok(match stage {
            Stage::Waiting { .. } => Stage::Solving(Build::new(self.coverage, cards).map_err(io::Error::other)?.into()),
            Stage::Solving(build) if build.phase == Phase::Complete => {
                Stage::Sorting { columns: vec![Vec::new(); build.ledgers.len()], ledgers: build.ledgers, next: 0 }
            }
            Stage::Solving(mut build) => {
                build.advance(workers)?;
                Stage::Solving(build)
            }
            Stage::Sorting { columns, next, .. } if next == columns.len() => Stage::Complete(columns),
            Stage::Sorting { mut ledgers, mut columns, next } => {
                let tasks = ledgers.iter_mut().zip(&mut columns).zip(self.coverage.sets());
                let next = workers.share(tasks, next, |_, ((ledger, column), pawns)| {
                    sort_into_column(&std::mem::take(ledger), self.coverage.rivals(pawns))
                        .map(|sorted| *column = sorted)
                })?;
                Stage::Sorting { ledgers, columns, next }
            }
            Stage::Complete(_) | Stage::Abandoned => stage,
        })
    }
}
