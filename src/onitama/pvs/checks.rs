//! Finds the wins that need only one or two checks. Most leaves of a proof are such wins, and this is many times faster
//! than searching them. It ignores repetitions, and may miss a win.

use super::search::Win;
use crate::onitama::cards::Steps;
use crate::onitama::deal::Slot;
use crate::onitama::moves::Move;
use crate::onitama::position::{BOARD, Position, THEM, US, temple};
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::{Cpu, compiled_for};

/// A win in three plies, or a check that forces one. The mover must have no win at once.
#[inline(always)]
pub fn win_by_checks(cpu: impl Cpu, position: &Position) -> Option<Win> {
    if let Some(action) = win_in_three(cpu, position) {
        return Some(Win { action, plies: 3 });
    }
    let action = find_check(
        position,
        Bitboard32::NONE,
        #[inline(always)]
        |checked| {
            for &reply in checked.surviving_moves(checked.threats()).iter() {
                let next = checked.after(reply);
                if !(next.wins_at_once() || win_in_three(cpu, &next).is_some()) {
                    return false;
                }
            }
            true
        },
    )?;
    Some(Win { action, plies: 5 })
}

/// A move that gives checkmate, or brings the master safely within a step of the temple.
fn win_in_three(cpu: impl Cpu, position: &Position) -> Option<Move> {
    compiled_for!(cpu, {
        if position.reaches_temple(THEM) {
            return None;
        }
        let (turn, goal) = (position.turn, temple(position.turn.other()));
        let safe = !position.men[US] & !position.attacks(THEM);
        for (card, next_hand) in next_hands(position) {
            let steps = position.cards[card].steps.targets(turn, position.masters[US]) & safe;
            let approaches = steps & next_hand.targets(turn.other(), goal);
            if approaches.any() && !position.pawns(US).has(goal) {
                return Some(Move::new(card, position.masters[US], approaches.lowest()));
            }
        }
        let flights = position.targets(THEM, position.masters[THEM]) & !position.men[THEM];
        find_check(
            position,
            flights,
            #[inline(always)]
            |checked| checked.surviving_moves(checked.threats()).is_empty(),
        )
    })
}

/// A check that does not lose at once, and after which `succeeds` holds. It skips the checks that clearly leave one of
/// the `flights` unattacked.
#[inline(always)]
fn find_check(position: &Position, flights: Bitboard32, succeeds: impl Fn(&Position) -> bool) -> Option<Move> {
    let (turn, men) = (position.turn, position.men[US]);
    for (card, next_hand) in next_hands(position) {
        // A man that is already on a checking square gives check by the new card, whichever man moves.
        let checking = next_hand.targets(turn.other(), position.masters[THEM]);
        let (mut wanted, mut open) = (if (checking & men).any() { BOARD } else { checking } & !men, flights);
        for man in men.squares() {
            open &= !next_hand.targets(turn, man);
        }
        for flight in open.squares() {
            wanted &= next_hand.targets(turn.other(), flight);
        }
        if !wanted.any() {
            continue;
        }
        for from in men.squares() {
            for to in (position.cards[card].steps.targets(turn, from) & wanted).squares() {
                let action = Move::new(card, from, to);
                let after = position.after(action);
                if after.checkers().any() && !after.wins_at_once() && succeeds(&after) {
                    return Some(action);
                }
            }
        }
    }
    None
}

/// Each of the mover's cards, with the steps that the mover holds after playing it.
#[inline(always)]
fn next_hands(position: &Position) -> [(Slot, Steps); 2] {
    let ([first, second], received) = (position.hand(US), position.side_card().steps);
    [(first, position.cards[second].steps | received), (second, position.cards[first].steps | received)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::onitama::tests::positions;
    use crate::util::simd::Scalar;

    fn wins_within(position: &Position, plies: u32) -> bool {
        position.moves().iter().any(|&action| loses_within(&position.after(action), plies - 1))
    }

    fn loses_within(position: &Position, plies: u32) -> bool {
        let is_refuted = |&reply: &Move| wins_within(&position.after(reply), plies - 1);
        position.is_over() || plies > 0 && position.moves().iter().all(is_refuted)
    }

    #[test]
    fn every_win_that_is_found_is_forced_and_few_wins_in_three_are_missed() {
        let (mut threes, mut fives, mut missed) = (0, 0, 0);
        for position in positions(11, 20_000).filter(|position| !position.is_over() && !position.wins_at_once()) {
            match win_by_checks(Scalar, &position) {
                Some(Win { action, plies }) => {
                    assert!(loses_within(&position.after(action), plies - 1), "{position}");
                    *if plies == 3 { &mut threes } else { &mut fives } += 1;
                }
                None => missed += usize::from(wins_within(&position, 3)),
            }
        }
        assert!(fives > 100 && threes > 10 * missed, "{threes} {fives} {missed}");
    }
}
