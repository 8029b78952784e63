//! The `Searchable` trait that each game implements, and the memory that searches keep between moves.

use std::any::{Any, TypeId};

use super::control::{Control, Signals};
use super::findings::{Findings, Progress};
use super::limits::MovesLeft;
use super::request::{Attention, Options, Request, Weights};
use super::score::Curve;
use super::table::Pool;
use super::tunable::Tunable;
use crate::game::{Encoding, RegionView};
use crate::util::memory::OutOfMemory;
use crate::util::threads::Helpers;

pub trait Searchable: Encoding {
    type SearchState: SearchState + Default;
    type Network: Weights;

    /// The depth to which `bench` searches.
    const BENCH_DEPTH: u32;
    const ATTENTION: Attention = Attention { at_level_0: 0.5, per_level: 0.05 };

    fn tunables() -> Vec<&'static Tunable> {
        Vec::new()
    }

    /// How many more moves the clock has to last.
    fn moves_left(&self) -> MovesLeft;

    /// The static evaluation for the side to move, in centipawns.
    fn evaluate(&self, options: &Options) -> i32;

    /// The mapping from scores to winning chances in this position.
    fn curve(&self) -> Curve {
        Curve::default()
    }

    /// The independent regions of the board, if the game has regions.
    fn regions(&self, _: &Options) -> Option<Vec<RegionView>> {
        None
    }

    /// Why the first move of the line `played` is worse than that of `better`, if the lines show it. Both start with
    /// the position before the move, and have at least one more.
    fn reason(_played: &[Self], _better: &[Self]) -> Option<Reason> {
        None
    }

    /// Searches until `control` ends it.
    fn search(
        state: &mut Self::SearchState,
        pool: &mut Pool,
        request: &Request<Self>,
        control: &Control<Self::Move>,
    ) -> Findings<Self::Move>;
}

/// What a move costs.
pub struct Reason {
    /// It follows the name of the move, as "loses a pawn" does.
    pub text: String,
    /// Whether it is so much material that it is worth telling even in a decided game.
    pub is_costly: bool,
}

/// What one game's search keeps between moves, apart from its data in the pool.
pub trait SearchState: Any + Send {
    /// Discards the results of earlier searches.
    fn forget(&mut self);

    /// Frees any memory that counts towards `Hash`.
    fn release_hash(&mut self) {}
}

/// Everything that an engine keeps between searches.
pub struct Memory {
    pub pool: Pool,
    /// The type of the search state whose data is in the pool.
    pool_owner: Option<TypeId>,
    /// One for each game, created on first use.
    states: Vec<Box<dyn SearchState>>,
    pub helpers: Helpers,
}

impl Memory {
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { pool: Pool::new(mebibytes)?, pool_owner: None, states: Vec::new(), helpers: Helpers::default() })
    }

    pub fn state<S: SearchState + Default>(&mut self) -> &mut S {
        state_of(&mut self.states)
    }

    pub fn resize(&mut self, mebibytes: usize) -> Result<(), OutOfMemory> {
        self.pool = Pool::new(mebibytes)?;
        self.states.iter_mut().for_each(|state| state.release_hash());
        self.forget();
        Ok(())
    }

    pub fn forget(&mut self) {
        self.pool.clear();
        self.states.iter_mut().for_each(|state| state.forget());
    }

    /// Forgets everything and zeroes the pool, so that the next search can divide it differently.
    pub fn release(&mut self) {
        self.pool.release();
        self.states.iter_mut().for_each(|state| state.release_hash());
        self.forget();
    }

    /// Runs one search. Its first line is the move to play.
    pub fn search<G: Searchable>(
        &mut self,
        request: &Request<G>,
        signals: &Signals,
        report: &(dyn Fn(Progress<G::Move>) + Sync),
    ) -> Findings<G::Move> {
        debug_assert!(!request.moves.is_empty());
        let mut control = Control::new(request, request.position.moves_left(), signals, report);
        // Each game uses its own layout of the pool, so the pool is zeroed when the game changes.
        let pool_owner = TypeId::of::<G::SearchState>();
        if self.pool_owner.replace(pool_owner).is_some_and(|previous| previous != pool_owner) {
            self.release();
        }
        // If the helpers are missing, as after a fork, and cannot be started, this thread searches alone.
        self.helpers.resize(request.options.threads - 1);
        control.helpers = self.helpers.pool();
        let mut findings = G::search(state_of(&mut self.states), &mut self.pool, request, &control);
        findings.apply_skill(request.options.skill, request.position.key());
        control.conclude(findings)
    }
}

fn state_of<S: SearchState + Default>(states: &mut Vec<Box<dyn SearchState>>) -> &mut S {
    if !states.iter().any(|state| (&**state as &dyn Any).is::<S>()) {
        states.push(Box::new(S::default()));
    }
    states.iter_mut().find_map(|state| (&mut **state as &mut dyn Any).downcast_mut()).expect("it has been added")
}
