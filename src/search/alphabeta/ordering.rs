//! Which move to try first.

use crate::onitama::{Card, MAX_MOVES, Move, MoveList, Position};

const HISTORY_LIMIT: i32 = 8192;
const CAPTURE: i32 = 4 * HISTORY_LIMIT;
const KILLER: i32 = 3 * HISTORY_LIMIT;
const REMEMBERED: i32 = 8 * HISTORY_LIMIT;

/// How often each move has refuted the opponent's, by side, card, origin and destination.
pub struct History(Vec<[i16; 32 * 32]>);

impl History {
    pub fn new() -> Self {
        Self(vec![[0; 32 * 32]; 2 * Card::COUNT])
    }

    #[inline(always)]
    fn place(position: &Position, action: Move) -> (usize, usize) {
        (
            2 * action.card.index() + position.turn.index(),
            (usize::from(action.from) * 32 + usize::from(action.to)) % (32 * 32),
        )
    }

    #[inline(always)]
    pub fn get(&self, position: &Position, action: Move) -> i32 {
        let (card, squares) = Self::place(position, action);
        self.0[card][squares].into()
    }

    /// The nearer a score is to the limit, the less a bonus moves it.
    #[inline(always)]
    pub fn reward(&mut self, position: &Position, action: Move, bonus: i32) {
        let (card, squares) = Self::place(position, action);
        let score = &mut self.0[card][squares];
        *score += (bonus - i32::from(*score) * bonus.abs() / HISTORY_LIMIT) as i16;
    }
}

/// Hands out moves best first. Most nodes need only one, so nothing is sorted in advance.
pub struct Picker {
    /// Each move's merit above its index; `i32::MIN` once it has been handed out.
    merits: [i32; MAX_MOVES],
    count: usize,
}

impl Picker {
    #[inline(always)]
    pub fn new(position: &Position, moves: &MoveList, remembered: Move, killer: Move, history: &History) -> Self {
        let mut merits = [i32::MIN; MAX_MOVES];
        for (index, (merit, &action)) in merits.iter_mut().zip(moves).enumerate() {
            let bonus = i32::from(action == remembered) * REMEMBERED
                + i32::from(position.is_capture(action)) * CAPTURE
                + i32::from(action == killer) * KILLER;
            *merit = (bonus + history.get(position, action)) << 8 | index as i32;
        }
        Self { merits, count: moves.len() }
    }

    /// The index of the best move left.
    #[inline(always)]
    pub fn next(&mut self) -> Option<usize> {
        self.count = self.count.checked_sub(1)?;
        let index = (self.merits.iter().fold(i32::MIN, |best, &merit| best.max(merit)) & 255) as usize;
        self.merits[index] = i32::MIN;
        Some(index)
    }
}
