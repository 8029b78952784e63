//! Onitama for an agent. A turn is one action. The board is rotated for Blue, so that the mover is always at the bottom.

use super::cards::CENTRE;
use super::moves::Move;
use super::position::{Position, THEM, US, rotated};
use crate::game::{Actions, Encoding, Rules, Side, Symmetry, fill_planes};
use crate::util::bits::Square;

const SQUARES: usize = 25;

impl Position {
    /// Converts a square's index to the mover's view, or back.
    fn seen(&self, square: usize) -> usize {
        if self.turn == Side::P1 { square } else { SQUARES - 1 - square }
    }

    fn number_of(&self, action: Move) -> usize {
        let [card, from, to] = self.digits(action);
        number(card, if action.is_pass() { [from, to] } else { [self.seen(from), self.seen(to)] })
    }
}

fn number(card: usize, [from, to]: [usize; 2]) -> usize {
    (card * SQUARES + from) * SQUARES + to
}

/// The card and the two squares of an action. They are the same square in a pass.
fn parts(number: usize) -> (usize, [usize; 2]) {
    (number / (SQUARES * SQUARES), [number / SQUARES % SQUARES, number % SQUARES])
}

impl Encoding for Position {
    fn observation_shape(&self) -> [usize; 3] {
        [9, 5, 5]
    }

    fn action_count(&self) -> usize {
        2 * SQUARES * SQUARES
    }

    fn observe(&self, _: &[usize], planes: &mut [u8]) {
        let men = [US, THEM].map(|who| [self.pawns(who), self.men[who] & !self.pawns(who)]);
        let men = men.map(|sets| sets.map(|set| if self.turn == Side::P1 { set } else { rotated(set) }));
        let ([a, b], [c, d]) = (self.hand(US), self.hand(THEM));
        let held =
            [(a, Side::P1), (b, Side::P1), (c, Side::P2), (d, Side::P2), (self.arrangement.side_card(), Side::P1)];
        let (for_men, for_cards) = planes.split_at_mut(4 * SQUARES);
        fill_planes(for_men, SQUARES, men.as_flattened());
        fill_planes(for_cards, SQUARES, &held.map(|(slot, seat)| self.cards[slot].steps.targets(seat, CENTRE)));
    }

    fn for_each_action(&self, _: &[usize], take: impl FnMut(usize)) {
        self.moves().iter().map(|&action| self.number_of(action)).for_each(take);
    }

    fn move_of(&self, actions: &[usize]) -> Option<Move> {
        let (card, squares) = parts(*actions.first()?);
        let (card, [from, to]) = (self.hand(US)[card], squares.map(|square| Square(self.seen(square) as u8)));
        Some(if from == to { Move::pass(card) } else { Move::new(card, from, to) })
    }

    fn actions_of(&self, action: Move) -> Actions {
        Actions::from_iter([self.number_of(action)])
    }

    /// Only left and right can change places, and the cards are then mirrored too.
    fn symmetries(&self) -> Vec<Symmetry> {
        let symmetry = |source: fn(usize) -> usize| {
            let action = |own: usize| match parts(own) {
                (_, [from, to]) if from == to => own,
                (card, squares) => number(card, squares.map(source)),
            };
            Symmetry {
                squares: (0..SQUARES).map(source).collect(),
                actions: (0..self.action_count()).map(action).collect(),
            }
        };
        vec![symmetry(|square| square), symmetry(|square| square / 5 * 5 + 4 - square % 5)]
    }

    fn is_reversible(&self, action: Move) -> bool {
        !self.is_capture(action)
    }
}
