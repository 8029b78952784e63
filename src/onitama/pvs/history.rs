//! What a thread learns during a game: the history that orders moves, and the corrections to the evaluation.

use arrayvec::ArrayVec;
use bytemuck::zeroed_box;

use super::params;
use crate::onitama::eval::Tactics;
use crate::onitama::moves::{MAX_MOVES, Move, MoveList};
use crate::onitama::position::{Position, THEM, US};
use crate::util::bits::Bits;
use crate::util::random::GOLDEN_RATIO;
use crate::util::simd::Cpu;

const MOVE_CODES: usize = 1 << 13;
pub const HISTORY_LIMIT: i32 = 3072;
const CAPTURE: i32 = 4 * HISTORY_LIMIT;
const KILLER: i32 = 3 * HISTORY_LIMIT;
const TABLE_MOVE: i32 = 10 * HISTORY_LIMIT;
const CORRECTION_TABLES: usize = 4;
const CORRECTION_KEY_BITS: u32 = 10;
const CORRECTION_LIMIT: i32 = 1024;
const MAX_CORRECTION_STEP: i32 = CORRECTION_LIMIT / 4;

/// The tables know cards by their slots, so they hold for one deal only.
pub struct Histories {
    pub moves: MoveHistory,
    pub corrections: Corrections,
}

impl Histories {
    pub fn new() -> Self {
        Self { moves: MoveHistory(zeroed_box()), corrections: Corrections(zeroed_box()) }
    }
}

/// How often each move has refuted the opponent's, by side, card, origin and destination.
pub struct MoveHistory(Box<[[i16; MOVE_CODES]; 2]>);

impl MoveHistory {
    #[inline(always)]
    pub fn get(&self, position: &Position, action: Move) -> i32 {
        self.0[position.turn.index()][usize::from(action.0) % MOVE_CODES].into()
    }

    #[inline(always)]
    pub fn reward(&mut self, position: &Position, action: Move, bonus: i32) {
        let score = &mut self.0[position.turn.index()][usize::from(action.0) % MOVE_CODES];
        add_with_gravity(score, bonus, HISTORY_LIMIT);
    }
}

/// Hands out moves best first. Most nodes need only one, so nothing is sorted in advance.
pub struct MovePicker {
    /// Each move in the low bits and its score in the high bits, padded with `i32::MIN`.
    entries: ArrayVec<[i32; 16], { MAX_MOVES.div_ceil(16) }>,
    last: i32,
    left: usize,
}

impl MovePicker {
    #[inline(always)]
    pub fn new() -> Self {
        Self { entries: ArrayVec::new(), last: i32::MAX, left: 0 }
    }

    /// Scores the moves. This is not part of `new`, because returning a filled picker would copy its whole array.
    #[inline(always)]
    pub fn add(&mut self, position: &Position, moves: &MoveList, tt_move: Move, killer: Move, history: &MoveHistory) {
        for _ in 0..moves.len().div_ceil(16) {
            self.entries.push([i32::MIN; 16]);
        }
        for (entry, &action) in self.entries.as_flattened_mut().iter_mut().zip(moves.iter()) {
            let bonus = i32::from(action == tt_move) * TABLE_MOVE
                + i32::from(position.is_capture(action)) * CAPTURE
                + i32::from(action == killer) * KILLER;
            *entry = (bonus + history.get(position, action)) << 15 | i32::from(action.0);
        }
        self.left = moves.len();
    }

    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu) -> Option<Move> {
        self.left = self.left.checked_sub(1)?;
        self.last = cpu.greatest_below(&self.entries, self.last);
        Some(Move(self.last as u16 & 0x7fff))
    }
}

/// Correction history: how far searches have found the evaluation to be off, in positions with the same cards and the
/// same masters' squares, material, or tactics of either side.
///
/// The arrangement and the turn change with every move, so they are the inner indices.
pub struct Corrections(Box<[[[[i16; 2]; 32]; 1 << CORRECTION_KEY_BITS]; CORRECTION_TABLES]>);

impl Corrections {
    /// What to add to the network's score.
    #[inline(always)]
    pub fn of(&self, position: &Position, tactics: Tactics) -> i32 {
        let weights = [
            params::correction_by_masters(),
            params::correction_by_material(),
            params::correction_by_our_tactics(),
            params::correction_by_their_tactics(),
        ];
        let mut sum = 0;
        for ((table, key), weight) in self.0.iter().zip(Self::keys(position, tactics)).zip(weights) {
            sum += weight * i32::from(table[key][position.arrangement.index()][position.turn.index()]);
        }
        sum / CORRECTION_LIMIT
    }

    /// A search to `depth` has found the corrected score to be too low by `error`.
    #[inline(always)]
    pub fn learn(&mut self, position: &Position, tactics: Tactics, error: i32, depth: i32) {
        let rate = params::correction_rate() + params::correction_rate_per_ply() * depth;
        let step = (error * rate / CORRECTION_LIMIT).clamp(-MAX_CORRECTION_STEP, MAX_CORRECTION_STEP);
        for (table, key) in self.0.iter_mut().zip(Self::keys(position, tactics)) {
            let entry = &mut table[key][position.arrangement.index()][position.turn.index()];
            add_with_gravity(entry, step, CORRECTION_LIMIT);
        }
    }

    #[inline(always)]
    fn keys(position: &Position, tactics: Tactics) -> [usize; CORRECTION_TABLES] {
        let pair = |ours: usize, theirs: usize| ours % 32 * 32 + theirs % 32;
        let hashed = |bits: u16| (u64::from(bits).wrapping_mul(GOLDEN_RATIO) >> (64 - CORRECTION_KEY_BITS)) as usize;
        [
            pair(position.masters[US].index(), position.masters[THEM].index()),
            pair(position.men[US].count() as usize, position.men[THEM].count() as usize),
            hashed(tactics.0[US]),
            hashed(tactics.0[THEM]),
        ]
    }
}

/// History gravity: the nearer `score` is to `limit`, the less `bonus` moves it that way. `limit` bounds the bonus too.
#[inline(always)]
fn add_with_gravity(score: &mut i16, bonus: i32, limit: i32) {
    debug_assert!(bonus.abs() <= limit);
    *score += (bonus - i32::from(*score) * bonus.abs() / limit) as i16;
}
