//! What a game brings to be searched.

use std::any::Any;

use super::chances::Curve;
use super::control::Control;
use super::findings::Findings;
use super::limits::MovesLeft;
use super::networks::Weights;
use super::pool::Pool;
use super::request::{Options, Request};
use super::tunable::Tunable;
use crate::game::{RegionView, Rules};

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
