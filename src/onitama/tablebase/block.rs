//! The positions that share all their pawns. Each side's squares are as seen from its own seat.

use crate::onitama::arrangement::Arrangement;
use crate::util::bits::{Bitboard32, Square};

/// The enemy temple. A master there has ended the game, which leaves it 24 squares.
pub const GOAL: Square = Square(22);
pub const LANES: usize = 24;
pub const ALL_ARRANGEMENTS: u32 = (1 << Arrangement::COUNT) - 1;

/// A set of arrangements for each square of the mover's master.
pub type Row = [u32; LANES];
/// A row for each square of the waiting side's master.
pub type Block = [Row; LANES];

/// The same square from the other seat.
#[inline(always)]
pub fn opposite(square: Square) -> Square {
    Square(24 - square.0)
}

#[inline(always)]
pub fn lane_of(master: Square) -> usize {
    master.index() - usize::from(master > GOAL)
}

#[inline(always)]
pub fn square_of(lane: usize) -> Square {
    Square(lane as u8 + u8::from(lane >= GOAL.index()))
}

/// A bit for the lane of each of `squares`.
#[inline(always)]
pub fn lanes_of(squares: Bitboard32) -> u32 {
    let below = (1 << GOAL.0) - 1;
    (squares.0 & below | squares.0 >> 1 & !below) & ((1 << LANES) - 1)
}

/// A bit for each lane that holds anything.
#[inline(always)]
pub fn filled_lanes(row: &Row) -> u32 {
    let mut lanes = 0;
    for (lane, &set) in row.iter().enumerate() {
        lanes |= u32::from(set != 0) << lane;
    }
    lanes
}

/// Takes `set(lane)` out of each lane, and says whether that changed any.
#[inline(always)]
pub fn remove(row: &mut Row, set: impl Fn(usize) -> u32) -> bool {
    let (mut left, mut removed) = (*row, 0);
    for (lane, left) in left.iter_mut().enumerate() {
        removed |= *left & set(lane);
        *left &= !set(lane);
    }
    *row = left;
    removed != 0
}
