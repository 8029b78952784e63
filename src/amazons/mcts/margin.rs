//! Once the result is proved, the moves that keep it are told apart by the lead that they leave.

use std::cmp::Reverse;

use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::Evaluator;
use crate::amazons::geometry::Word;
use crate::util::simd::Cpu;

/// So many moves are compared after the opponent's best reply, of all that were compared before it.
const FINALISTS: usize = 8;

/// The indices of the moves that promise the greatest lead, best first, and the nodes that took.
pub fn by_lead<W: Word, C: Cpu>(evaluator: &mut Evaluator<W, C>, board: Board<W>, moves: &[Move]) -> (Vec<usize>, u64) {
    let mut leads = vec![0; moves.len()];
    evaluator.lead_all(&mut leads, |index| (board.play(moves[index]), Stage::ToSlide));
    let mut order: Vec<usize> = (0..moves.len()).collect();
    order.sort_by_key(|&index| leads[index]);
    order.truncate(FINALISTS);

    let (mut replies, mut later_leads, mut nodes) = (Vec::new(), Vec::new(), moves.len());
    order.sort_by_cached_key(|&index| {
        let after = board.play(moves[index]);
        replies.clear();
        after.add_moves(evaluator.geometry, &mut replies);
        later_leads.resize(replies.len(), 0);
        evaluator.lead_all(&mut later_leads, |reply| (after.play(replies[reply]), Stage::ToSlide));
        nodes += replies.len();
        Reverse(later_leads.iter().min().map_or(i32::MAX, |later| later - leads[index]))
    });
    (order, nodes as u64)
}
