//! Once the result is proved, the moves that keep it are told apart by the lead that they leave.

use std::cmp::Reverse;

use crate::amazons::board::{Board, Move};
use crate::amazons::geometry::{Geometry, Word};
use crate::amazons::solver::Solver;
use crate::search::Aborted;
use crate::util::simd::Cpu;

/// The moves that look best by themselves are also judged after the opponent's best reply.
const FINALISTS: usize = 8;

/// The indices of the few moves that promise the greatest lead, best first.
pub fn by_lead<W: Word, C: Cpu>(
    solver: &mut Solver<W, C>,
    geometry: &Geometry<W>,
    board: Board<W>,
    moves: &[Move],
) -> Result<Vec<usize>, Aborted> {
    let mut finalists: Vec<(usize, i32)> = solver.leads(&board, moves)?.into_iter().enumerate().collect();
    finalists.sort_by_key(|&(_, lead)| Reverse(lead));
    finalists.truncate(FINALISTS);
    for (index, lead) in &mut finalists {
        let (after, mut replies) = (board.play(moves[*index]), Vec::new());
        after.add_moves(geometry, &mut replies);
        *lead = solver.leads(&after, &replies)?.into_iter().max().map_or(i32::MAX, |theirs| *lead - theirs);
    }
    finalists.sort_by_key(|&(_, lead)| Reverse(lead));
    Ok(finalists.into_iter().map(|(index, _)| index).collect())
}
