//! Scores inside the search, and the entries of the transposition table and of the evaluation cache that hold them.
//!
//! A score is in centipawns, with mate scores at the two ends of the range.

use bytemuck::Zeroable;

use crate::onitama::eval::Tactics;
use crate::onitama::moves::Move;
use crate::search::Proof;

const MATE: i32 = 30_000;
pub const INFINITE: i32 = MATE + 1;
/// The lowest mate score. No estimate comes near it.
pub const PROVED: i32 = 20_000;
pub const DRAW: i32 = 0;

/// The score of a win that ends `plies` from the root.
#[inline(always)]
pub fn win_at(plies: usize) -> i32 {
    MATE - plies as i32
}

#[inline(always)]
pub fn is_proved(value: i32) -> bool {
    value.abs() >= PROVED
}

/// Moves a mate score `plies` further away, or nearer if `plies` is negative. Other scores are unchanged.
#[inline(always)]
pub fn shift_mate(value: i32, plies: i32) -> i32 {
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

/// What the transposition table holds about a position, packed into one word.
#[derive(Clone, Copy)]
pub struct TtEntry {
    pub best: Move,
    /// Proved results count their plies from this position, not from the root.
    pub value: i32,
    pub depth: i32,
    /// The true value is at least, or at most, `value`. With neither, only `best` is of use.
    pub is_lower_bound: bool,
    pub is_upper_bound: bool,
    /// Which search wrote the entry.
    pub generation: u8,
}

impl TtEntry {
    #[inline(always)]
    pub fn pack(self) -> u64 {
        let bounds = u8::from(self.is_lower_bound) | u8::from(self.is_upper_bound) << 1;
        let rest = u32::from_le_bytes([bounds, self.depth as u8, self.generation, 0]);
        u64::from(self.best.0) | u64::from(self.value as u16) << 16 | u64::from(rest) << 32
    }

    #[inline(always)]
    pub fn unpack(word: u64) -> Self {
        let [.., bounds, depth, generation, _] = word.to_le_bytes();
        Self {
            best: Move(word as u16),
            value: ((word >> 16) as i16).into(),
            depth: depth.into(),
            is_lower_bound: bounds & 1 != 0,
            is_upper_bound: bounds & 2 != 0,
            generation,
        }
    }

    /// Deep and recent entries are the last to be replaced.
    #[inline(always)]
    pub fn worth(self, generation: u8) -> i32 {
        self.depth - 4 * i32::from(generation.wrapping_sub(self.generation))
    }
}

/// Few enough to stay in the processor's cache.
const SLOTS: usize = 1 << 14;

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    upper_hash: u16,
    score: i16,
    tactics: Tactics,
}

/// Recent static evaluations. Transpositions and re-searches make many positions recur.
///
/// One miss in 65,536 returns another position's evaluation. That is harmless, since no proof rests on an evaluation.
pub struct EvalCache(Box<[Slot; SLOTS]>);

impl EvalCache {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    /// The network's score, and the tactics among its inputs.
    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<(i32, Tactics)> {
        let Slot { upper_hash, score, tactics } = self.0[hash as usize % SLOTS];
        (upper_hash == (hash >> 48) as u16).then_some((score.into(), tactics))
    }

    #[inline(always)]
    pub fn put(&mut self, hash: u64, score: i32, tactics: Tactics) {
        self.0[hash as usize % SLOTS] = Slot { upper_hash: (hash >> 48) as u16, score: score as i16, tactics };
    }
}
