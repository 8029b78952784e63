//! The portable twin of every vector kernel: one lane, in ordinary integers.

use super::{Cpu, Lanes, MAX_LANES};
use crate::bits::Bits;

#[derive(Clone, Copy)]
pub struct Scalar;

impl Cpu for Scalar {
    type Lanes64 = u64;
    type Lanes128 = u128;

    fn name(self) -> &'static str {
        "scalar"
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32 {
        let products = values.iter().zip(weights).map(|(&v, &w)| i32::from(v.max(0)) * i32::from(w));
        products.fold(0, i32::wrapping_add)
    }
}

impl<B: Bits> Lanes for B {
    type Cpu = Scalar;
    type Word = B;
    const COUNT: usize = 1;

    #[inline(always)]
    fn load(_: Scalar, words: [B; MAX_LANES]) -> Self {
        words[0]
    }

    #[inline(always)]
    fn up(self, squares: u32) -> Self {
        self << (squares & 63)
    }

    #[inline(always)]
    fn down(self, squares: u32) -> Self {
        self >> (squares & 63)
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self & !other
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        !self.any()
    }

    #[inline(always)]
    fn counts(self) -> [u64; MAX_LANES] {
        [self.count().into(), 0, 0, 0]
    }
}
