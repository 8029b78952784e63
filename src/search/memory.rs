//! What searches keep from move to move.

use std::any::{Any, TypeId};

use super::control::Control;
use super::findings::{Findings, Progress};
use super::pool::Pool;
use super::request::Request;
use super::searchable::{SearchState, Searchable};
use super::signals::Signals;
use crate::util::memory::OutOfMemory;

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
