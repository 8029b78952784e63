//! Which move to try first.

use crate::onitama::moves::{MAX_MOVES, Move, MoveList};
use crate::onitama::position::Position;

const HISTORY_LIMIT: i32 = 3072;
const CAPTURE: i32 = 4 * HISTORY_LIMIT;
const KILLER: i32 = 3 * HISTORY_LIMIT;
const TABLE_MOVE: i32 = 10 * HISTORY_LIMIT;

/// How often each move has refuted the opponent's, by side, card, origin and destination.
pub struct MoveHistory(Box<[[i16; 1 << 15]; 2]>);

impl MoveHistory {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    #[inline(always)]
    pub fn get(&self, position: &Position, action: Move) -> i32 {
        self.0[position.turn.index()][usize::from(action.0) % (1 << 15)].into()
    }

    /// The nearer a score is to the limit, the less a bonus moves it.
    #[inline(always)]
    pub fn reward(&mut self, position: &Position, action: Move, bonus: i32) {
        let score = &mut self.0[position.turn.index()][usize::from(action.0) % (1 << 15)];
        *score += (bonus - i32::from(*score) * bonus.abs() / HISTORY_LIMIT) as i16;
    }
}

/// Hands out moves best first. Most nodes need only one, so nothing is sorted in advance.
pub struct MovePicker {
    /// Each move below its merit; `i32::MIN` once it has been handed out.
    entries: [i32; MAX_MOVES],
    left: usize,
}

impl MovePicker {
    #[inline(always)]
    pub fn new(position: &Position, moves: &MoveList, table_move: Move, killer: Move, history: &MoveHistory) -> Self {
        let mut entries = [i32::MIN; MAX_MOVES];
        for (entry, &action) in entries.iter_mut().zip(moves.iter()) {
            let bonus = i32::from(action == table_move) * TABLE_MOVE
                + i32::from(position.is_capture(action)) * CAPTURE
                + i32::from(action == killer) * KILLER;
            *entry = (bonus + history.get(position, action)) << 15 | i32::from(action.0);
        }
        Self { entries, left: moves.len() }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Move> {
        self.left = self.left.checked_sub(1)?;
        let best = self.entries.iter().fold(i32::MIN, |best, &entry| best.max(entry));
        // Rewriting all entries keeps them in vector registers, which one store would not.
        for entry in &mut self.entries {
            *entry = if *entry == best { i32::MIN } else { *entry };
        }
        Some(Move(best as u16 & 0x7fff))
    }
}
