//! Lets the solver suggest the winner's moves to the checker. A wrong hint can only make a check fail.

use super::checker;
use crate::amazons::board::Board;
use crate::amazons::eval::Evaluator;
use crate::amazons::geometry::Word;
use crate::amazons::position::{Position, with_word};
use crate::amazons::solver::{Goal, Solver};
use crate::search::{Options, Table};
use crate::util::bits::Bitboard;
use crate::util::simd::{Cpu, with_cpu};

/// Gives a winning move on the board, or `None` if there is none.
type Hints<'a> = Box<dyn FnMut(checker::Board) -> Option<checker::Move> + 'a>;

/// The hints for boards of the same size as `position`.
pub fn hints<'a>(position: &Position, options: &Options, table: Table<'a>) -> Hints<'a> {
    with_word!(position, |geometry, _board| with_cpu!(options.instruction_set, |cpu| {
        hints_of(Solver::new(Evaluator::new(cpu, geometry, &options.networks.get()), table, &|_| true))
    }))
}

fn hints_of<'a, W: Word, C: Cpu + 'a>(mut solver: Solver<'a, W, C>) -> Hints<'a> {
    Box::new(move |checker::Board { ours, theirs, empty, spare }| {
        let board = Board { ours: Bitboard(ours), theirs: Bitboard(theirs), empty: Bitboard(empty) }.narrow();
        let mut moves = Vec::new();
        board.add_moves(solver.geometry, &mut moves);
        let place = solver.find(board, spare, &moves, Goal::WIN).found.ok()??;
        Some(moves[place].to_bytes())
    })
}
