//! A move, and a list of them that is filled without a branch to mispredict.

use std::ops::{Deref, DerefMut};

use super::cards::Card;
use crate::util::bits::{Bitboard32, Bits, Square};

const MOST_STEPS: usize = 4;
/// Five men and two cards.
pub const MAX_MOVES: usize = 5 * 2 * MOST_STEPS;
/// A pass goes from here to here, which is no square of the board.
const NOWHERE: Square = Square(30);

/// The card, the origin and the destination, five bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move(pub u16);

impl Move {
    #[inline(always)]
    pub fn new(card: Card, from: Square, to: Square) -> Self {
        Self((card.index() as u16) << 10 | u16::from(from.0) << 5 | u16::from(to.0))
    }

    #[inline(always)]
    pub fn pass(card: Card) -> Self {
        Self::new(card, NOWHERE, NOWHERE)
    }

    #[inline(always)]
    pub fn card(self) -> Card {
        Card::from_index((self.0 >> 10).into())
    }

    #[inline(always)]
    pub fn from(self) -> Square {
        Square((self.0 >> 5) as u8 & 31)
    }

    #[inline(always)]
    pub fn to(self) -> Square {
        Square(self.0 as u8 & 31)
    }

    #[inline(always)]
    pub fn is_pass(self) -> bool {
        self.from() == self.to()
    }
}

pub struct MoveList {
    moves: [Move; MAX_MOVES],
    length: usize,
}

impl MoveList {
    #[inline(always)]
    pub fn new() -> Self {
        Self { moves: [Move::default(); MAX_MOVES], length: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, action: Move) {
        self.moves[self.length] = action;
        self.length += 1;
    }

    /// Writes as many moves as any card has steps, and keeps those that are real.
    #[inline(always)]
    pub fn push_steps(&mut self, card: Card, from: Square, mut targets: Bitboard32) {
        let count = targets.count() as usize;
        debug_assert!(count <= MOST_STEPS);
        for slot in &mut self.moves[self.length..self.length + MOST_STEPS] {
            *slot = Move::new(card, from, targets.lowest());
            targets = targets.without_lowest();
        }
        self.length += count;
    }
}

impl Deref for MoveList {
    type Target = [Move];

    #[inline(always)]
    fn deref(&self) -> &[Move] {
        &self.moves[..self.length]
    }
}

impl DerefMut for MoveList {
    fn deref_mut(&mut self) -> &mut [Move] {
        &mut self.moves[..self.length]
    }
}
