//! Says in plain words what a line of Amazons costs the side that starts it.

use super::board::Board;
use super::position::Position;
use super::solver::nearer;
use crate::search::Reason;
use crate::util::bits::{Bitboard128, Bits};
use crate::util::text::in_words;

/// A smaller loss is not told if an amazon is shut in.
const CLEAR_SQUARES: i32 = 2;
/// A smaller loss may come from the lines' later moves, so it is not told in a decided game.
const COSTLY_SQUARES: i32 = 4;

/// The lines are compared after the same number of plies, since being to move is worth some squares.
pub fn reason(played: &[Position], better: &[Position]) -> Option<Reason> {
    let plies = played.len().min(better.len()) - 1;
    let (geometry, mover) = (played[0].geometry, played[0].turn);
    let [played, better] = [played[plies], better[plies]]
        .map(|position| if position.turn == mover { position.board } else { position.board.passed() });
    // A side's squares are those that it reaches first, as in `query regions`.
    let squares = |board: Board<Bitboard128>| nearer(geometry, board).count() as i32;
    let lead = |board: Board<Bitboard128>| squares(board) - squares(board.passed());
    let shut_in = |board: Board<Bitboard128>| (board.ours & !geometry.dilate(board.empty)).count();
    let slides = |board: Board<Bitboard128>| -> i32 {
        board.ours.squares().map(|amazon| geometry.queen_reach(amazon, board.empty).count() as i32).sum()
    };
    let mobility = |board: Board<Bitboard128>| slides(board) - slides(board.passed());
    let lost = lead(better) - lead(played);
    let is_shut_in = shut_in(played) > shut_in(better);
    let text = if lost >= CLEAR_SQUARES || lost > 0 && !is_shut_in {
        format!("costs {} on balance", in_words(lost.cast_unsigned(), "square"))
    } else if is_shut_in {
        "lets an amazon be shut in".into()
    } else {
        (mobility(played) < mobility(better)).then(|| "costs mobility".into())?
    };
    Some(Reason { text, is_costly: lost >= COSTLY_SQUARES })
}
