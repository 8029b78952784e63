//! The policy's ratings of some steps, from which the best few are drawn without sorting the rest.

use crate::util::bits::Square;
use crate::util::simd::Cpu;

/// Each step is packed below its rating, so that no two are equal and the best is the greatest.
#[derive(Clone, Default)]
pub struct Ratings(Vec<i32>);

pub struct Ranking<'a> {
    packed: &'a [[i32; 16]],
    last: i32,
}

impl Ratings {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// `rating` must fit 16 bits.
    #[inline(always)]
    pub fn push(&mut self, origin: Square, target: Square, rating: i32) {
        self.0.push(rating << 16 | i32::from(origin.0) << 8 | i32::from(target.0));
    }

    /// Pads the list to whole vectors, so it must be cleared before it is used again.
    #[inline(always)]
    pub fn best_first(&mut self) -> Ranking<'_> {
        self.0.extend([i32::MIN; 15]);
        Ranking { packed: self.0.as_chunks().0, last: i32::MAX }
    }
}

impl Ranking<'_> {
    /// The origin, the target and the rating of the best step that is left. There must be one.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu) -> (Square, Square, i32) {
        self.last = cpu.greatest_below(self.packed, self.last);
        (Square((self.last >> 8) as u8), Square(self.last as u8), self.last >> 16)
    }
}
