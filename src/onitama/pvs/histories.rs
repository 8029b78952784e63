//! What a thread learns about the game in hand. It knows cards by their slots, so it holds for one deal alone.

use super::corrections::Corrections;
use super::ordering::MoveHistory;

pub struct Histories {
    pub moves: MoveHistory,
    pub corrections: Corrections,
}

impl Histories {
    pub fn new() -> Self {
        Self { moves: MoveHistory::new(), corrections: Corrections::new() }
    }
}
