//! What the table remembers about a position, packed into one word.

use crate::onitama::{Card, Move};

#[derive(Clone, Copy)]
pub struct Entry {
    pub best: Move,
    /// Proved results count their plies from this position, not from the root.
    pub value: i32,
    pub depth: i32,
    /// The true value is at least, or at most, `value`. With neither, only `best` is of use.
    pub at_least: bool,
    pub at_most: bool,
    /// Which search wrote the entry.
    pub generation: u8,
}

impl Entry {
    #[inline(always)]
    pub fn pack(self) -> u64 {
        let [low, high] = (self.value as i16).to_le_bytes();
        let bounds = u8::from(self.at_least) | u8::from(self.at_most) << 1;
        let Move { card, from, to } = self.best;
        u64::from_le_bytes([card.index() as u8, from, to, bounds, low, high, self.depth as u8, self.generation])
    }

    #[inline(always)]
    pub fn unpack(word: u64) -> Self {
        let [card, from, to, bounds, low, high, depth, generation] = word.to_le_bytes();
        Self {
            best: Move { card: Card::from_index(card.into()), from, to },
            value: i16::from_le_bytes([low, high]).into(),
            depth: depth.into(),
            at_least: bounds & 1 != 0,
            at_most: bounds & 2 != 0,
            generation,
        }
    }

    /// Deep and recent entries are the last to be replaced.
    #[inline(always)]
    pub fn worth(self, generation: u8) -> i32 {
        self.depth - 4 * i32::from(generation.wrapping_sub(self.generation))
    }
}
