//! Builds a table in memory for the cards in play. The build is spread over as many searches as it needs.

use std::io;

use super::build::{Build, Phase, Workers};
use super::index::Coverage;
use super::ledger::Ledger;
use super::table::{Tablebase, max_column_bytes, sort_into_column};
use crate::onitama::cards::{Card, have_same_steps};
use crate::util::memory::Pages;
use crate::util::memory::{self, MEBIBYTE, OutOfMemory};

pub struct MemoryTable {
    pub coverage: Coverage,
    cards: Option<[Card; 5]>,
    stage: Stage,
}

enum Stage {
    /// The memory is reserved, so that nothing else takes it before the first build.
    Waiting {
        _reserved: Option<Pages>,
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
        let reserved = memory::reserve(Self::bytes(coverage))?;
        Ok(Self { coverage, cards: None, stage: Stage::Waiting { _reserved: Some(reserved) } })
    }

    /// A table's peak memory, which it reaches just before the build's blocks are freed.
    pub fn bytes(coverage: Coverage) -> usize {
        ((Build::bytes(coverage) + max_column_bytes(coverage)) as usize).next_multiple_of(MEBIBYTE)
    }

    pub fn complete_for(&self, cards: &[Card; 5]) -> Option<Tablebase<'_>> {
        let Stage::Complete(columns) = &self.stage else { return None };
        self.is_for(cards).then_some(Tablebase::InMemory(self.coverage, columns))
    }

    fn is_for(&self, cards: &[Card; 5]) -> bool {
        self.cards.is_some_and(|own| have_same_steps(&own, cards))
    }

    /// Builds until the table is complete or `workers` stop, and reports its progress as text.
    pub fn build(&mut self, cards: &[Card; 5], workers: &Workers, report: &dyn Fn(String)) {
        while !(workers.stopped)() {
            if !self.is_for(cards) {
                (self.cards, self.stage) = (Some(*cards), Stage::Waiting { _reserved: None });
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
                    sort_into_column(&std::mem::take(ledger), self.coverage.opposing_sets(pawns))
                        .map(|sorted| *column = sorted)
                })?;
                Stage::Sorting { ledgers, columns, next }
            }
            Stage::Complete(_) | Stage::Abandoned => stage,
        })
    }
}
