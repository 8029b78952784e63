//! Scores inside the search: centipawns, with proved results at the two ends of the range.

use crate::search::Proof;

pub const MATE: i32 = 30_000;
pub const INFINITE: i32 = MATE + 1;
/// No estimate comes near this, and no game that is won takes long enough to fall below it.
pub const PROVED: i32 = 20_000;
pub const DRAW: i32 = 0;

/// The mover wins with the move that makes `plies` since the root.
#[inline(always)]
pub fn win_at(plies: usize) -> i32 {
    MATE - plies as i32
}

#[inline(always)]
pub fn is_proved(value: i32) -> bool {
    value.abs() >= PROVED
}

/// The same result for a position `plies` earlier, or later if negative.
#[inline(always)]
pub fn delayed(value: i32, plies: i32) -> i32 {
    if is_proved(value) { value - value.signum() * plies } else { value }
}

/// The plies to the end of the game for a proved value.
#[inline(always)]
pub fn plies_of(value: i32) -> u32 {
    (MATE - value.abs()) as u32
}

pub fn value_of(proof: Proof) -> i32 {
    match proof {
        Proof::Win(plies) => win_at(plies as usize),
        Proof::Loss(plies) => -win_at(plies as usize),
        Proof::Draw => DRAW,
    }
}
