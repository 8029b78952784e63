use super::{Evaluator, Inputs, Network, Tactic};
use crate::game::{Rules, Side};
use crate::onitama::moves::Move;
use crate::onitama::position::{Position, THEM, US, rotated};
use crate::onitama::tests::positions;
use crate::search::Weights;
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::InstructionSet;

fn inputs_of(position: &Position) -> Inputs {
    Evaluator::new(position.cards, Network::built_in(), InstructionSet::best()).inputs(position)
}

fn quiet_positions() -> impl Iterator<Item = Position> {
    positions(6, 3000).filter(|position| !position.wins_at_once() && !position.is_threatened())
}

#[test]
fn the_squares_are_seen_from_the_movers_seat() {
    for position in quiet_positions() {
        let inputs = inputs_of(&position);
        let seated = |set| if position.turn == Side::P1 { set } else { rotated(set) };
        for who in [US, THEM] {
            assert_eq!(inputs.pawns.of(who), seated(position.pawns(who)), "{position}");
            assert_eq!(inputs.masters.of(who), seated(Bitboard32::bit(position.masters[who])), "{position}");
            assert_eq!(inputs.attacks.of(who), seated(position.attacks(who)), "{position}");
        }
    }
}

#[test]
fn the_movers_tactics_agree_with_playing_the_moves() {
    let mut seen = 0u16;
    for position in quiet_positions() {
        let tactics = inputs_of(&position).tactics[US];
        let moves: Vec<Move> = position.moves().iter().copied().filter(|action| !action.is_pass()).collect();
        let is_unguarded = |action: &&Move| !position.attacks(THEM).has(action.to());
        let is_masters = |action: &&Move| action.from() == position.masters[US];
        let is_check = |action: &&Move| !is_masters(action) && position.after(**action).checkers().has(action.to());
        let flights = || moves.iter().filter(is_masters).filter(is_unguarded);
        let facts = [
            (0, moves.iter().filter(is_unguarded).any(|&action| position.is_capture(action))),
            (4, moves.iter().any(|action| is_check(&action))),
            (5, moves.iter().filter(is_unguarded).any(|action| is_check(&action))),
            (7, moves.iter().filter(is_check).any(|&action| position.is_capture(action))),
            (13, flights().any(|first| flights().any(|second| first.to() != second.to()))),
            (14, flights().any(|first| flights().any(|second| first.slot() != second.slot()))),
        ];
        for (bit, holds) in facts {
            assert_eq!(tactics >> bit & 1 == 1, holds, "bit {bit} of {position}");
        }
        let threatens_temple = flights().any(|&action| position.after(action).reaches_temple(THEM));
        assert!(!threatens_temple || tactics >> 10 & 1 == 1, "{position}");
        seen |= tactics;
    }
    assert_eq!(seen, u16::MAX);
}

#[test]
fn the_named_tactics_have_the_right_bits() {
    let (lone_masters, pawn_to_win) = ("4m/5/5/5/M4", "4m/5/1p3/1P3/M4");
    for (board, who, tactic) in [
        (pawn_to_win, US, Tactic::PawnToWin),
        (pawn_to_win, THEM, Tactic::PawnToWin),
        ("4m/5/5/5/Mp3", THEM, Tactic::CheckByNextCard),
        ("5/5/2m2/5/M4", THEM, Tactic::Doorstep),
        ("5/2m2/5/5/M4", THEM, Tactic::Approach),
    ] {
        let has = |board| {
            inputs_of(&Position::from_fen(&format!("{board} w boar,ox crane,horse crab")).unwrap()).has(who, tactic)
        };
        assert!(has(board) && !has(lone_masters), "{tactic:?}");
    }
}
