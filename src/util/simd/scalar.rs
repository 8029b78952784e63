//! The portable version of every kernel, with a single lane of ordinary integers.

use super::cpu::{ByteWeights, Counts, Cpu, DenseWeights, Lanes, MAX_LANES, UNITS};
use crate::util::bits::{Bitboard64, Bitboard128, Bits};

#[derive(Clone, Copy)]
pub struct Scalar;

impl Cpu for Scalar {
    type Lanes64 = Bitboard64;
    type Lanes128 = Bitboard128;

    fn name(self) -> &'static str {
        "scalar"
    }

    /// Not inlined, as with the other instruction sets. Otherwise each caller would get a copy of all the hot code.
    #[inline(never)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]) {
        for (sum, &term) in sums.iter_mut().zip(row) {
            *sum = sum.wrapping_add(term);
        }
    }

    #[inline(always)]
    fn accumulate_rectified(self, sums: &mut [i16; UNITS], row: &[i16; UNITS]) {
        self.accumulate(sums, &row.map(|value| value.max(0)));
    }

    #[inline(always)]
    fn activate<const SHIFT: i32>(self, sums: &[i16; UNITS]) -> [u8; UNITS] {
        sums.map(|sum| (sum.saturating_add(1 << (SHIFT - 1)) >> SHIFT).clamp(0, 127) as u8)
    }

    #[inline(always)]
    fn widen(self, bytes: &[u8; UNITS]) -> [i16; UNITS] {
        bytes.map(i16::from)
    }

    #[inline(always)]
    fn weigh<'a, const GROUPS: usize>(
        self,
        sums: &[i16; UNITS],
        inputs: impl IntoIterator<Item = &'a [u8; 8]>,
        weights: &[ByteWeights; GROUPS],
    ) -> [i16; UNITS] {
        // Each output has two sums side by side, as its weights are, which lets the compiler vectorise the inner loop.
        let mut parts = [0i16; 2 * UNITS];
        for (eight, weights) in inputs.into_iter().zip(weights) {
            for (four, weights) in eight.as_chunks::<4>().0.iter().zip(weights) {
                let [a, b, c, d] = four.map(i16::from);
                let (low, high) = ([[a, c]; UNITS], [[b, d]; UNITS]);
                for (index, &pair) in weights.as_flattened().iter().enumerate() {
                    let low = low.as_flattened()[index].wrapping_mul((pair as i8).into());
                    let high = high.as_flattened()[index].wrapping_mul(pair >> 8);
                    parts[index] = parts[index].wrapping_add(low).wrapping_add(high);
                }
            }
        }
        std::array::from_fn(|unit| sums[unit].wrapping_add(parts[2 * unit]).wrapping_add(parts[2 * unit + 1]))
    }

    #[inline(always)]
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS] {
        let mut sums = [0i32; OUTPUTS];
        for (pair, weights) in inputs.as_chunks::<2>().0.iter().zip(weights) {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                let product = |index: usize| i32::from(pair[index]) * i32::from(weights[index]);
                *sum = sum.wrapping_add(product(0).wrapping_add(product(1)));
            }
        }
        sums.map(|sum| (sum >> SHIFT).clamp(i16::MIN.into(), i16::MAX.into()) as i16)
    }

    #[inline(always)]
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32 {
        let products = values.iter().zip(weights).map(|(&v, &w)| i32::from(v.max(0)) * i32::from(w));
        products.fold(0, i32::wrapping_add)
    }

    #[inline(always)]
    fn unite<const N: usize>(self, sets: &mut [u32; N], others: &[u32; N], kept: u32) {
        for (set, other) in sets.iter_mut().zip(others) {
            *set |= other & kept;
        }
    }

    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], bound: i32) -> i32 {
        values.as_flattened().iter().map(|&value| if value < bound { value } else { i32::MIN }).fold(i32::MIN, i32::max)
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
    fn first(self) -> Self {
        self ^ self.without_lowest()
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        !self.any()
    }

    #[inline(always)]
    fn count_into(sets: [Self; 8], counts: &mut Counts) {
        for (count, set) in counts.0[0].iter_mut().zip(sets) {
            *count = set.count() as u8;
        }
    }
}
