//! What the table remembers about a position, packed into one word.

use crate::onitama::moves::Move;

#[derive(Clone, Copy)]
pub struct TableEntry {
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

impl TableEntry {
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
