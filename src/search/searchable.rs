//! What a game implements to be searched, and what searches keep from move to move.

use std::any::{Any, TypeId};

use super::control::{Control, Signals};
use super::findings::{Findings, Progress};
use super::limits::MovesLeft;
use super::request::{Options, Request, Weights};
use super::score::Curve;
use super::table::Pool;
use super::tunable::Tunable;
use crate::game::{RegionView, Rules};
use crate::util::memory::OutOfMemory;

/// What one game's search keeps from move to move, beside what it has in the pool.
pub trait SearchState: Any + Send {
    /// Drops what searches have learned.
    fn forget(&mut self);

    /// Gives back any memory that counts as part of `Hash`.
    fn release_hash(&mut self) {}
}

pub trait Searchable: Rules {
    type SearchState: SearchState + Default;
    type Network: Weights;

    /// The depth to which `bench` searches.
    const BENCH_DEPTH: u32;

    fn tunables() -> Vec<&'static Tunable> {
        Vec::new()
    }

    /// How many more moves the clock has to last.
    fn moves_left(&self) -> MovesLeft;

    /// The static evaluation for the side to move, in centipawns.
    fn evaluate(&self, options: &Options) -> i32;

    /// What scores mean for the result here.
    fn curve(&self) -> Curve {
        Curve::default()
    }

    /// The parts of the board that are played apart, if the game has such.
    fn regions(&self, _: &Options) -> Option<Vec<RegionView>> {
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

pub struct Memory {
    pool: Pool,
    /// The state whose search has laid the pool out.
    user: Option<TypeId>,
    /// One for each game that has been asked for.
    states: Vec<Box<dyn SearchState>>,
}

fn state_of<S: SearchState + Default>(states: &mut Vec<Box<dyn SearchState>>) -> &mut S {
    if !states.iter().any(|state| (&**state as &dyn Any).is::<S>()) {
        states.push(Box::new(S::default()));
    }
    states.iter_mut().find_map(|state| (&mut **state as &mut dyn Any).downcast_mut()).expect("it has been added")
}

impl Memory {
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { pool: Pool::new(mebibytes)?, user: None, states: Vec::new() })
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

    /// Forgets everything, and leaves all of `Hash` to be shared out anew.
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
        let control = Control::new(request, request.position.moves_left(), signals, report);
        // Each game lays the pool out in its own way, so one cannot inherit it from another.
        let user = TypeId::of::<G::SearchState>();
        if self.user.replace(user).is_some_and(|previous| previous != user) {
            self.release();
        }
        let mut findings = G::search(state_of(&mut self.states), &mut self.pool, request, &control);
        findings.misjudge(request.options.skill, request.position.key());
        control.conclude(findings)
    }
}
