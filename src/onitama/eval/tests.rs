//! Compares the network's inputs with what playing the moves shows.

use super::inputs::{Inputs, Reach, Tactic};
use crate::game::{Rules, Side};
use crate::onitama::cards::CardName;
use crate::onitama::deal::{Deal, Slot};
use crate::onitama::moves::Move;
use crate::onitama::position::{BOARD, Position, THEM, US, rotated};
use crate::onitama::tests::positions;
use crate::util::bits::{Bitboard32, Bits, Square};

fn inputs_of(position: &Position) -> Inputs {
    Inputs::new(position, &Reach::of_each_man(&position.cards, position.arrangement))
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
        let inputs = inputs_of(&position);
        let moves: Vec<Move> = position.moves().iter().copied().filter(|action| !action.is_pass()).collect();
        let attackers = |who, action: &Move| position.attackers(who, action.to()).count();
        let is_unguarded = |action: &Move| attackers(THEM, action) == 0;
        let outnumbers = |action: &Move| attackers(US, action) >= 2 && attackers(THEM, action) < 2;
        let is_safe = |action: &Move| is_unguarded(action) || outnumbers(action);
        let is_capture = |action: &Move| position.is_capture(*action);
        let is_masters = |action: &Move| action.from() == position.masters[US];
        let then_attacks = |action: &Move, prey: Bitboard32| {
            !is_masters(action) && (position.after(*action).targets(THEM, action.to()) & prey).any()
        };
        let (master, pawns) = (Bitboard32::bit(position.masters[THEM]), position.pawns(THEM));
        let checks = || moves.iter().copied().filter(|action| then_attacks(action, master));
        let threats = || moves.iter().copied().filter(|action| then_attacks(action, pawns));
        let flights = || moves.iter().copied().filter(is_masters).filter(is_unguarded);
        let safe_moves = || moves.iter().copied().filter(|action| !is_masters(action)).filter(is_safe).chain(flights());
        let reach_of = |who, slot: Slot| {
            let targets = |man| position.cards[slot].steps.targets(position.colour(who), man);
            position.men[who].squares().map(targets).fold(Bitboard32::default(), |all, set| all | set)
        };
        let our_next = reach_of(US, position.arrangement.side_card());
        let their_next = position.hand(US).map(|slot| reach_of(THEM, slot));
        let facts = [
            (Tactic::PawnToWin, moves.iter().copied().filter(is_capture).any(|action| is_unguarded(&action))),
            (Tactic::PawnOutnumbered, moves.iter().copied().filter(is_capture).any(|action| outnumbers(&action))),
            (Tactic::PawnByNextCard, (our_next & pawns).any()),
            (Tactic::CheckByNextCard, (our_next & master).any()),
            (Tactic::Check, checks().next().is_some()),
            (Tactic::UnguardedCheck, checks().any(|action| is_unguarded(&action))),
            (Tactic::SafeCheck, checks().any(|action| is_safe(&action))),
            (Tactic::CapturingCheck, checks().any(|action| is_capture(&action))),
            (Tactic::Fork, checks().filter(is_safe).any(|check| threats().any(|threat| threat.to() == check.to()))),
            (Tactic::PawnThreat, threats().any(|action| is_unguarded(&action))),
            (Tactic::LastingFlight, flights().any(|flight| their_next.iter().all(|reach| !reach.has(flight.to())))),
            (Tactic::TwoFlights, flights().any(|first| flights().any(|second| first.to() != second.to()))),
            (Tactic::FlightByEachCard, flights().any(|first| flights().any(|second| first.slot() != second.slot()))),
            (Tactic::FreeHand, safe_moves().any(|first| safe_moves().any(|second| first.slot() != second.slot()))),
        ];
        for (tactic, holds) in facts {
            assert_eq!(inputs.tactics.has(US, tactic), holds, "{tactic:?} in {position}");
        }
        let threatens_temple = flights().any(|action| position.after(action).reaches_temple(THEM));
        assert!(!threatens_temple || inputs.tactics.has(US, Tactic::Doorstep), "{position}");
        seen |= inputs.tactics.0[US];
    }
    assert_eq!(seen, u16::MAX);
}

#[test]
fn counts_agree_with_the_attackers_of_each_square() {
    for position in quiet_positions() {
        let counts = inputs_of(&position).counts;
        for who in [US, THEM] {
            let attackers = |who, square| position.attackers(who, square);
            let (master, pawns) = (position.masters[who], position.pawns(who));
            let count = |squares: Bitboard32, holds: &dyn Fn(Square) -> bool| {
                squares.squares().filter(|&square| holds(square)).count()
            };
            let (steps, enemy_pawns) = (BOARD & !position.men[who], position.pawns(1 - who));
            let is_unguarded = |square| !attackers(1 - who, square).any();
            let by_pawn = |square| (attackers(who, square) & pawns).any();
            let by_card = |slot: Slot, square| {
                let reaches = |man| position.cards[slot].steps.targets(position.colour(who), man).has(square);
                position.men[who].squares().any(reaches)
            };
            let by_both_cards = |square| position.hand(who).into_iter().all(|slot| by_card(slot, square));
            for (kind, expected) in [
                (1, count(enemy_pawns, &by_both_cards)),
                (5, count(enemy_pawns, &|square| attackers(who, square).any() && is_unguarded(square))),
                (7, count(steps, &|square| attackers(who, square).has(master) && is_unguarded(square))),
                (13, count(BOARD, &by_both_cards)),
                (17, count(steps, &|square| by_pawn(square) && is_unguarded(square))),
                (21, count(steps, &|square| attackers(who, square).count() >= 2)),
            ] {
                assert_eq!(usize::from(counts[2 * kind + who]), expected, "count {kind} in {position}");
            }
        }
    }
}

/// The names decide the cards' slots, and so their order in a hand.
#[test]
fn counts_do_not_depend_on_the_names_of_the_cards() {
    for position in quiet_positions() {
        let [[a, b], [c, d]] = Side::BOTH.map(|side| position.cards_of(side));
        let mut cards = [a, b, c, d, position.side_card()];
        for (card, name) in cards.iter_mut().zip(["e", "d", "c", "b", "a"]) {
            card.name = CardName::new(name).unwrap();
        }
        let order = [position.turn.index(), position.turn.other().index()];
        let (men, masters) = (order.map(|who| position.men[who]), order.map(|who| position.masters[who]));
        let renamed = Position::new(men, masters, Deal(cards), position.turn);
        assert_eq!(inputs_of(&renamed).counts, inputs_of(&position).counts, "{position}");
    }
}

#[test]
fn tactics_are_seen_for_either_side() {
    let (lone_masters, pawn_to_win) = ("4m/5/5/5/M4", "4m/5/1p3/1P3/M4");
    for (board, who, tactic) in [
        (pawn_to_win, US, Tactic::PawnToWin),
        (pawn_to_win, THEM, Tactic::PawnToWin),
        ("4m/5/5/5/Mp3", THEM, Tactic::CheckByNextCard),
        ("5/5/2m2/5/M4", THEM, Tactic::Doorstep),
        ("5/2m2/5/5/M4", THEM, Tactic::Approach),
    ] {
        let has = |board| {
            inputs_of(&Position::from_fen(&format!("{board} w boar,ox crane,horse crab")).unwrap())
                .tactics
                .has(who, tactic)
        };
        assert!(has(board) && !has(lone_masters), "{tactic:?}");
    }
}
