//! An Onitama move, and a move list that is filled with few unpredictable branches.

use arrayvec::ArrayVec;
use derive_more::{Deref, DerefMut};

use super::deal::Slot;
use crate::util::bits::{Bitboard32, Bits, Square};

/// Moves are written this many at a time. No printed card has more steps.
const BURST: usize = 4;
/// Five men, each with two cards, to any of the 20 squares without a friendly man.
pub const MAX_MOVES: usize = 5 * 2 * 20;
/// The origin and destination of a pass. It is off the board.
const PASS_SQUARE: Square = Square(30);

/// The card's slot in three bits, and the origin and the destination in five each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Move(pub u16);

impl Move {
    #[inline(always)]
    pub fn new(card: Slot, from: Square, to: Square) -> Self {
        Self((card as u16) << 10 | u16::from(from.0) << 5 | u16::from(to.0))
    }

    #[inline(always)]
    pub fn pass(card: Slot) -> Self {
        Self::new(card, PASS_SQUARE, PASS_SQUARE)
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        (self.0 >> 10).into()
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

#[derive(Deref, DerefMut)]
#[deref(forward)]
#[deref_mut(forward)]
pub struct MoveList(ArrayVec<Move, { MAX_MOVES + BURST }>);

impl MoveList {
    #[inline(always)]
    pub fn new() -> Self {
        Self(ArrayVec::new())
    }

    #[inline(always)]
    pub fn push(&mut self, action: Move) {
        self.0.push(action);
    }

    /// Adds a move to each of `targets`. It writes whole bursts and then drops the surplus, which saves branches.
    #[inline(always)]
    pub fn push_steps(&mut self, card: Slot, from: Square, mut targets: Bitboard32) {
        let length = self.0.len() + targets.count() as usize;
        loop {
            let mut burst = [Move::default(); BURST];
            for action in &mut burst {
                *action = Move::new(card, from, targets.lowest());
                targets = targets.without_lowest();
            }
            self.0.try_extend_from_slice(&burst).expect("there is room for a burst beyond the most moves");
            if !targets.any() {
                break self.0.truncate(length);
            }
        }
    }
}
