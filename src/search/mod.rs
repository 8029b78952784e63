//! Finds the best move: a best-first tree for Amazons, alpha-beta for Onitama, and the limits,
//! clock, memory and skill levels that they share.

mod alphabeta;
mod analysis;
mod control;
mod limits;
mod pool;
mod score;
mod skill;
#[cfg(test)]
mod tests;
mod tree;

pub use alphabeta::DEFAULT_TABLEBASE_MEN;
pub use analysis::{Analysis, Info, Line, Progress};
pub use control::Signals;
pub use limits::{Clock, Limits};
pub use pool::Pool;
pub use score::{Proof, Score};
pub use skill::Skill;

use crate::game::Game;
use crate::memory::OutOfMemory;
use crate::threads;
use alphabeta::Tablebases;
use control::Control;

/// Everything that decides what a search answers, apart from what earlier searches learned.
#[derive(Clone)]
pub struct Request<G: Game> {
    pub position: G,
    /// The moves to choose from; never empty.
    pub moves: Vec<G::Move>,
    /// The positions that draw the game by repetition if they occur again.
    pub drawing: Vec<G>,
    pub limits: Limits,
    pub threads: usize,
    pub multipv: usize,
    pub skill: Skill,
}

impl<G: Game> Request<G> {
    pub fn new(position: G, limits: Limits) -> Self {
        let moves = position.legal_moves();
        Self { position, moves, drawing: Vec::new(), limits, threads: 1, multipv: 1, skill: Skill::FULL }
    }

    /// How many moves need a score: those shown, and those that a low skill level picks from.
    fn lines_wanted(&self) -> usize {
        self.multipv.max(self.skill.candidates(self.moves.len())).min(self.moves.len())
    }

    fn is_restricted(&self) -> bool {
        self.position.perft(1, &|| false) != Some(self.moves.len() as u64)
    }
}

/// A game that has a search.
pub trait Searchable: Game {
    /// How many more moves the clock should be spread over.
    fn moves_to_plan(&self) -> u32;

    /// Searches until `control` ends it. The result has a line for each of `lines_wanted`.
    fn search(memory: &mut Memory, request: &Request<Self>, control: &Control<Self::Move>) -> Analysis<Self::Move>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PoolUser {
    Tree,
    AlphaBeta,
}

/// What searches keep from move to move.
pub struct Memory {
    pool: Pool,
    user: Option<PoolUser>,
    tree: tree::Kept,
    alphabeta: alphabeta::Kept,
    tablebases: Tablebases,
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
        self.tree = tree::Kept::default();
        self.alphabeta.forget();
    }

    /// The two searches lay the pool out differently, so one cannot inherit it from the other.
    fn hand_pool_to(&mut self, user: PoolUser) {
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

/// Runs `main` here and `helper(index)` on each further thread, until `main` is done.
fn with_helpers<M: Copy + Send, R>(
    threads: usize,
    control: &Control<M>,
    helper: impl Fn(usize) + Sync,
    main: impl FnOnce() -> R,
) -> R {
    std::thread::scope(|scope| {
        for index in 1..threads {
            let helper = &helper;
            if control.must_stop() || !threads::spawn(scope, move || helper(index)) {
                break;
            }
        }
        let result = main();
        control.dismiss_helpers();
        result
    })
}
