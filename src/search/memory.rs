//! What searches keep from move to move.

use super::analysis::{Analysis, Progress};
use super::control::{Control, Signals};
use super::pool::Pool;
use super::request::Request;
use crate::game::Rules;
use crate::onitama::Tablebases;
use crate::util::memory::OutOfMemory;
use crate::{amazons, onitama};

/// A game that has a search.
pub trait Searchable: Rules {
    /// How many more moves the clock should be spread over.
    fn moves_to_plan(&self) -> u32;

    /// Searches until `control` ends it. The result has a line for each of `lines_wanted`.
    fn search(memory: &mut Memory, request: &Request<Self>, control: &Control<Self::Move>) -> Analysis<Self::Move>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PoolUser {
    Tree,
    AlphaBeta,
}

/// What searches keep from move to move.
pub struct Memory {
    pub pool: Pool,
    user: Option<PoolUser>,
    pub tree: amazons::Kept,
    pub alphabeta: onitama::Kept,
    pub tablebases: Tablebases,
}

impl Memory {
    pub fn new(pool: Pool) -> Self {
        let (tree, alphabeta, tablebases) = Default::default();
        Self { pool, user: None, tree, alphabeta, tablebases }
    }

    pub fn resize(&mut self, mebibytes: usize) -> Result<(), OutOfMemory> {
        self.pool = Pool::new(mebibytes)?;
        self.tablebases.release_hash();
        self.forget();
        Ok(())
    }

    pub fn set_tablebase_men(&mut self, men: usize) -> Result<(), OutOfMemory> {
        self.tablebases = Tablebases::new(men)?;
        self.pool.release();
        self.forget();
        Ok(())
    }

    pub fn bytes_beyond_hash(&self) -> usize {
        self.tablebases.bytes_beyond_hash()
    }

    /// Tablebases stay, since they follow from the cards alone.
    pub fn forget(&mut self) {
        self.pool.clear();
        self.tree = amazons::Kept::default();
        self.alphabeta.forget();
    }

    /// The two searches lay the pool out differently, so one cannot inherit it from the other.
    pub fn hand_pool_to(&mut self, user: PoolUser) {
        if self.user.replace(user).is_some_and(|previous| previous != user) {
            self.pool.release();
            self.tablebases.release_hash();
            self.forget();
        }
    }

    /// Runs one search. Its first line is the move to play.
    pub fn search<G: Searchable>(
        &mut self,
        request: &Request<G>,
        signals: &Signals,
        report: &(dyn Fn(Progress<G::Move>) + Sync),
    ) -> Analysis<G::Move> {
        let control = Control::new(request, signals, report);
        let mut analysis = G::search(self, request, &control);
        analysis.misjudge(request.skill, request.position.key());
        analysis.avoid_looking_drawn();
        control.conclude(&analysis);
        analysis
    }
}
