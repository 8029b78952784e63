//! The policy's ratings of some steps, from which the best few are drawn without sorting the rest.

use crate::util::bits::Square;
use crate::util::simd::Cpu;

/// Each step is packed below its rating, so that no two are equal and the best is the greatest.
#[derive(Clone, Default)]
pub struct Ratings(Vec<i32>);

/// The steps, best first.
pub struct Ranking<'a> {
    packed: &'a [[i32; 16]],
    last: i32,
    pub left: usize,
}

impl Ratings {
    /// Ranks the steps that `rate` pushes.
    #[inline(always)]
    pub fn rank(&mut self, rate: impl FnOnce(&mut Self)) -> Ranking<'_> {
        self.0.clear();
        rate(self);
        let left = self.0.len();
        self.0.extend([i32::MIN; 15]);
        Ranking { packed: self.0.as_chunks().0, last: i32::MAX, left }
    }

    /// `rating` must fit 16 bits.
    #[inline(always)]
    pub fn push(&mut self, origin: Square, target: Square, rating: i32) {
        self.0.push(rating << 16 | i32::from(origin.0) << 8 | i32::from(target.0));
    }
}

impl Ranking<'_> {
    /// The origin, the target and the rating of the best step that is left.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu) -> Option<(Square, Square, i32)> {
        self.left = self.left.checked_sub(1)?;
        self.last = cpu.greatest_below(self.packed, self.last);
        Some((Square((self.last >> 8) as u8), Square(self.last as u8), self.last >> 16))
    }
}
