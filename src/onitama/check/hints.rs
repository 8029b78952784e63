//! Lets the prover suggest the winner's moves to the checker. A wrong move can only make a check fail.

use super::checker::{Board, Cards, Hint};
use crate::game::Side;
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{Position, THEM, US};
use crate::onitama::pvs::{PvsState, WinningMove, with_prover};
use crate::search::{Options, Pool};
use crate::util::bits::{Bitboard, Square};

/// The position as the checker holds it. Its cards are numbered by their slots.
pub fn read(position: &Position) -> (Cards, Board) {
    let cards = Cards::new(position.cards.map(|card| (card.name.to_string(), card.steps.iter().collect())));
    let order = if position.turn == Side::P1 { [US, THEM] } else { [THEM, US] };
    let board = Board {
        men: order.map(|who| position.men[who].0),
        masters: order.map(|who| position.masters[who].0),
        hands: order.map(|who| position.hand(who).into_iter().map(|slot| 1 << slot).sum()),
        turn: position.turn.index() as u8,
    };
    (cards, board)
}

/// Runs `check` with hints for the cards of `root`. One hint may take about this many `nodes`.
pub fn with_hints<R>(
    root: &Position,
    options: &Options,
    (pool, state): (&mut Pool, PvsState),
    nodes: u64,
    trusts_tablebases: bool,
    check: impl FnOnce(&mut dyn FnMut(Board) -> Option<Hint>) -> R,
) -> R {
    with_prover(root, options, pool, state, nodes, |winning_move| {
        check(&mut |board| {
            let WinningMove { action, is_from_tablebase } = winning_move(&position_of(board, root))?;
            let [from, to] = if action.is_pass() { [0, 0] } else { [action.from().0, action.to().0] };
            let is_trusted = is_from_tablebase && trusts_tablebases;
            Some(if is_trusted { Hint::TrustedWin } else { Hint::Play([action.slot() as u8, from, to]) })
        })
    })
}

fn position_of(board: Board, root: &Position) -> Position {
    let order @ [mover, _] = [board.turn, 1 - board.turn].map(usize::from);
    let (hand, side_card) = (board.hands[mover], 0b11111 ^ board.hands[0] ^ board.hands[1]);
    Position {
        men: order.map(|side| Bitboard(board.men[side])),
        masters: order.map(|side| Square(board.masters[side])),
        arrangement: Arrangement::of([hand.trailing_zeros() as u8, hand.ilog2() as u8], side_card.ilog2() as u8),
        turn: Side::BOTH[mover],
        cards: root.cards,
    }
}
