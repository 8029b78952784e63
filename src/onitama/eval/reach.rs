//! Where men can step, now and on their next move. Squares are as the mover sees them from its seat.

use std::ops::{BitAnd, BitOr};

use bytemuck::Zeroable;

use super::pair::Pair;
use crate::game::Side;
use crate::onitama::arrangement::Arrangement;
use crate::onitama::cards::{Card, Steps};
use crate::onitama::position::{BOARD, THEM, US, temple};
use crate::util::bits::{Bitboard32, Bits};

/// The sets of squares that belong to one man, or to several.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, align(32))]
pub struct Reach<Set> {
    /// Where each card in hand leads.
    pub by_card: [Set; 2],
    /// For each of the opponent's cards: from where it attacks this man after playing that card.
    pub exposed_to: [Set; 2],
    /// Where the card leads that its side takes next: the side card, or one of the mover's.
    pub by_next_card: Set,
    /// For a master: its steps after which the temple is one step away, and those after which it may be two.
    pub doorsteps: Set,
    pub approaches: Set,
}

impl<Set: Copy + BitOr<Output = Set>> Reach<Set> {
    #[inline(always)]
    pub fn by_hand(&self) -> Set {
        self.by_card[0] | self.by_card[1]
    }
}

impl Reach<u32> {
    /// By side, and by the square of the man. Padded for a master that is off the board.
    pub fn of_each_man(cards: &[Card; 5], arrangement: Arrangement) -> [[Self; 32]; 2] {
        let side_card = cards[arrangement.side_card()].steps;
        let hands = [US, THEM].map(|who| arrangement.hand(who).map(|slot| cards[slot].steps));
        let whole_hands = hands.map(|[first, second]| first | second);
        // What is sure to be in hand after playing each card. The opponent cannot know which card it gets.
        let next_hands = [[hands[US][1] | side_card, hands[US][0] | side_card], [hands[THEM][1], hands[THEM][0]]];
        [US, THEM].map(|who| {
            let (colour, goal) = (Side::BOTH[who], temple(Side::BOTH[1 - who]));
            // A step backwards is the other colour's step.
            let origins = |steps: Steps, square| steps.targets(colour.other(), square);
            let doors = next_hands[who].map(|hand| origins(hand, goal).0);
            let paths = next_hands[who].map(|hand| {
                let later_doors = origins(hand | side_card | whole_hands[1 - who], goal);
                later_doors.squares().fold(0, |paths, door| paths | origins(hand, door).0)
            });
            let mut reaches = [Self::default(); 32];
            for (reach, square) in reaches.iter_mut().zip(BOARD.squares()) {
                let targets = |steps: Steps| steps.targets(colour, square).0;
                let by_card = hands[who].map(targets);
                *reach = Self {
                    by_card,
                    by_next_card: targets([side_card, whole_hands[US]][who]),
                    exposed_to: next_hands[1 - who].map(targets),
                    doorsteps: by_matching_card(by_card, doors),
                    approaches: by_matching_card(by_card, paths),
                };
            }
            reaches
        })
    }

    /// What any of the `men` reach, and the squares that two of them attack.
    #[inline(always)]
    pub fn of_all(men: Bitboard32, of_each: &[Self; 32]) -> (Self, u32) {
        let (mut all, mut twice) = (Self::default(), 0);
        for man in men.squares().map(|square| &of_each[square.index()]) {
            twice |= all.by_hand() & man.by_hand();
            all = Self::merged(&all, man, u32::bitor);
        }
        (all, twice)
    }
}

impl Reach<Pair> {
    #[inline(always)]
    pub fn paired(ours: &Reach<u32>, theirs: &Reach<u32>) -> Self {
        Self::merged(ours, theirs, Pair::new)
    }
}

impl<Set> Reach<Set> {
    #[inline(always)]
    fn merged(a: &Reach<u32>, b: &Reach<u32>, merge: impl Fn(u32, u32) -> Set) -> Self {
        Self {
            by_card: [merge(a.by_card[0], b.by_card[0]), merge(a.by_card[1], b.by_card[1])],
            exposed_to: [merge(a.exposed_to[0], b.exposed_to[0]), merge(a.exposed_to[1], b.exposed_to[1])],
            by_next_card: merge(a.by_next_card, b.by_next_card),
            doorsteps: merge(a.doorsteps, b.doorsteps),
            approaches: merge(a.approaches, b.approaches),
        }
    }
}

/// The squares that a card leads to and that are wanted after playing that same card.
#[inline(always)]
pub fn by_matching_card<Set: BitAnd<Output = Set> + BitOr<Output = Set>>(by_card: [Set; 2], wanted: [Set; 2]) -> Set {
    let ([first, second], [after_first, after_second]) = (by_card, wanted);
    first & after_first | second & after_second
}
