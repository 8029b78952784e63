//! Which move to try first.

use arrayvec::ArrayVec;

use super::frame::Frame;
use super::gravity::add_with_gravity;
use crate::onitama::moves::{MAX_MOVES, Move};
use crate::onitama::position::Position;
use crate::util::simd::Cpu;

const MOVE_CODES: usize = 1 << 13;
pub const HISTORY_LIMIT: i32 = 3072;
const CAPTURE: i32 = 4 * HISTORY_LIMIT;
const KILLER: i32 = 3 * HISTORY_LIMIT;
const TABLE_MOVE: i32 = 10 * HISTORY_LIMIT;

/// How often each move has refuted the opponent's, by side, card, origin and destination.
pub struct MoveHistory(Box<[[i16; MOVE_CODES]; 2]>);

impl MoveHistory {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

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
    /// Each move below its merit, padded with `i32::MIN`.
    entries: ArrayVec<[i32; 16], { MAX_MOVES.div_ceil(16) }>,
    last: i32,
    left: usize,
}

impl MovePicker {
    #[inline(always)]
    pub fn new() -> Self {
        Self { entries: ArrayVec::new(), last: i32::MAX, left: 0 }
    }

    /// Works in place, since a picker has room for far more than is usually worth copying.
    #[inline(always)]
    pub fn add(&mut self, node: &Frame, killer: Move, history: &MoveHistory) {
        let Frame { position, moves, table_move, .. } = *node;
        for _ in 0..moves.len().div_ceil(16) {
            self.entries.push([i32::MIN; 16]);
        }
        for (entry, &action) in self.entries.as_flattened_mut().iter_mut().zip(moves.iter()) {
            let bonus = i32::from(action == table_move) * TABLE_MOVE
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
