//! Amazons as the engine sees it. Each call picks the word size and the instruction set.

use super::params;
use super::search::{MctsState, search};
use crate::amazons::board::{Move, Stage};
use crate::amazons::chances;
use crate::amazons::eval::{Evaluator, NetworkSet};
use crate::amazons::position::{Position, with_word};
use crate::amazons::solver::{self, Zones};
use crate::game::RegionView;
use crate::search::{Control, Curve, Findings, MovesLeft, Options, Pool, Request, Searchable, Tunable};
use crate::util::bits::Bits;
use crate::util::simd::with_cpu;

impl Searchable for Position {
    type SearchState = MctsState;
    type Network = NetworkSet;

    const BENCH_DEPTH: u32 = 8;

    fn tunables() -> Vec<&'static Tunable> {
        [params::all(), solver::params::all()].concat()
    }

    fn curve(&self) -> Curve {
        chances::curve(self)
    }

    fn moves_left(&self) -> MovesLeft {
        let contested = Zones::of(self.geometry, &self.board).contested().count();
        let open = contested.saturating_sub(params::settled_squares()) / params::squares_per_move();
        // Each move of either side burns one empty square.
        MovesLeft { planned: params::spare_moves() + open, most: Some(self.board.empty.count().div_ceil(2)) }
    }

    fn evaluate(&self, options: &Options) -> i32 {
        with_word!(self, |geometry, board| with_cpu!(options.instruction_set, |cpu| {
            Evaluator::new(cpu, geometry, &options.networks.get()).evaluate(board, Stage::ToSlide)
        }))
    }

    fn regions(&self, options: &Options) -> Option<Vec<RegionView>> {
        Some(with_word!(self, |geometry, _board| with_cpu!(options.instruction_set, |cpu| {
            solver::regions(Evaluator::new(cpu, geometry, &options.networks.get()), self)
        })))
    }

    fn search(
        state: &mut MctsState,
        pool: &mut Pool,
        request: &Request<Self>,
        control: &Control<Move>,
    ) -> Findings<Move> {
        let Options { instruction_set, networks, .. } = &request.options;
        with_word!(request.position, |geometry, board| with_cpu!(*instruction_set, |cpu| {
            search(Evaluator::new(cpu, geometry, &networks.get()), board, state, pool, request, control)
        }))
    }
}
