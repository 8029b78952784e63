//! The kernels for 128-bit vectors, built from a few operations that `neon.rs` and `simd128.rs` each supply. Builds for
//! those targets require the instructions, so there is no detection at run time.

use bytemuck::must_cast as cast;

use super::cpu::{ByteWeights, Counts, Cpu, DenseWeights, Lanes, MAX_LANES, UNITS, bit_operators};
use super::instructions;
use super::instructions::Vector;
use super::wide::{Half, Wide};
use crate::util::bits::Bitboard64;

#[derive(Clone, Copy)]
pub struct V128;

impl Cpu for V128 {
    type Lanes64 = Narrow;
    type Lanes128 = Wide<Narrow>;

    fn name(self) -> &'static str {
        instructions::NAME
    }

    #[inline(never)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]) {
        const { assert!(N.is_multiple_of(8)) };
        for (sums, &row) in sums.as_chunks_mut::<8>().0.iter_mut().zip(row.as_chunks::<8>().0) {
            *sums = cast(Vector::add_16(cast(*sums), cast(row)));
        }
    }

    #[inline(always)]
    fn accumulate_rectified(self, sums: &mut [i16; UNITS], row: &[i16; UNITS]) {
        self.accumulate(sums, &cast(cast::<_, [Vector; UNITS / 8]>(*row).map(Vector::rectify_16)));
    }

    #[inline(always)]
    fn activate<const SHIFT: i32>(self, sums: &[i16; UNITS]) -> [u8; UNITS] {
        let half = cast([1i16 << (SHIFT - 1); 8]);
        let [a, b, c, d] = cast::<_, [Vector; 4]>(*sums).map(|sums| sums.saturating_add_16(half));
        cast([a.activate_16::<SHIFT>(b), c.activate_16::<SHIFT>(d)])
    }

    #[inline(always)]
    fn widen(self, bytes: &[u8; UNITS]) -> [i16; UNITS] {
        let [first, second]: [Vector; 2] = cast(*bytes);
        cast([first.low_8(), first.high_8(), second.low_8(), second.high_8()])
    }

    #[inline(always)]
    fn weigh<'a, const GROUPS: usize>(
        self,
        sums: &[i16; UNITS],
        inputs: impl IntoIterator<Item = &'a [u8; 8]>,
        weights: &[ByteWeights; GROUPS],
    ) -> [i16; UNITS] {
        let mut outputs = cast(instructions::weigh(inputs, weights));
        self.accumulate(&mut outputs, sums);
        outputs
    }

    #[inline(always)]
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS] {
        const { assert!(INPUTS == 2 * PAIRS && OUTPUTS.is_multiple_of(16)) };
        let mut outputs = [0; OUTPUTS];
        // Sixteen at a time, so that their sums stay in registers.
        for (part, outputs) in outputs.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let mut sums = [Vector::ZERO; 4];
            for (&pair, weights) in inputs.as_chunks::<2>().0.iter().zip(weights) {
                let pair = cast([cast::<_, i32>(pair); 4]);
                for (sum, &weights) in sums.iter_mut().zip(weights.as_chunks::<16>().0[part].as_chunks::<4>().0) {
                    *sum = sum.add_32(Vector::dot_16(pair, cast(weights)));
                }
            }
            let [a, b, c, d] = sums;
            *outputs = cast([a.narrow_32::<SHIFT>(b), c.narrow_32::<SHIFT>(d)]);
        }
        outputs
    }

    #[inline(always)]
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32 {
        const { assert!(N.is_multiple_of(8)) };
        let mut sums = Vector::ZERO;
        for (&values, &weights) in values.as_chunks::<8>().0.iter().zip(weights.as_chunks::<8>().0) {
            sums = sums.add_32(Vector::rectify_16(cast(values)).dot_16(cast(weights)));
        }
        cast::<_, [i32; 4]>(sums).into_iter().fold(0, i32::wrapping_add)
    }

    #[inline(always)]
    fn unite<const N: usize>(self, sets: &mut [u32; N], others: &[u32; N], kept: u32) {
        const { assert!(N.is_multiple_of(4)) };
        for (sets, &others) in sets.as_chunks_mut::<4>().0.iter_mut().zip(others.as_chunks::<4>().0) {
            *sets = cast(Vector::and(cast(others), cast([kept; 4])).or(cast(*sets)));
        }
    }

    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], bound: i32) -> i32 {
        let mut most: Vector = cast([i32::MIN; 4]);
        for &values in values.as_flattened().as_chunks::<4>().0 {
            most = most.max_below_32(cast(values), cast([bound; 4]));
        }
        cast::<_, [i32; 4]>(most).into_iter().fold(i32::MIN, i32::max)
    }
}

/// Two boards of up to 64 squares.
#[derive(Clone, Copy)]
pub struct Narrow(Vector);

impl Half for Narrow {
    /// Counts each byte separately, because it is cheaper to sum the bytes of eight sets at once.
    #[inline(always)]
    fn population(self) -> Self {
        Self(self.0.ones_8())
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0.add_64(other.0))
    }

    #[inline(always)]
    fn where_empty(self, other: Self) -> Self {
        self & Self(other.0.is_zero_64())
    }

    #[inline(always)]
    fn store(self, counts: &mut Counts) {
        counts.0.as_chunks_mut::<2>().0[0] = cast(self.0);
    }

    #[inline(always)]
    fn store_numbers(numbers: [Self; 8], counts: &mut Counts) {
        let ([a, b, c, d, e, f, g, h], add) = (numbers.map(|number| number.0), Vector::add_pairs_8);
        Self(add(add(add(a, b), add(c, d)), add(add(e, f), add(g, h))).unzip_8()).store(counts);
    }
}

bit_operators!(impl[] Narrow, |a, b| Self(a.0.and(b.0)), Self(a.0.or(b.0)));

impl Lanes for Narrow {
    type Cpu = V128;
    type Word = Bitboard64;
    const COUNT: usize = 2;

    #[inline(always)]
    fn load(_: V128, [first, second, ..]: [Bitboard64; MAX_LANES]) -> Self {
        Self(cast([first.0, second.0]))
    }

    #[inline(always)]
    fn up(self, squares: u32) -> Self {
        Self(self.0.up_64(squares))
    }

    #[inline(always)]
    fn down(self, squares: u32) -> Self {
        Self(self.0.down_64(squares))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(self.0.and_not(other.0))
    }

    #[inline(always)]
    fn first(self) -> Self {
        self & Self(self.0.negate_64())
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        !self.0.any()
    }

    #[inline(always)]
    fn count_into(mut sets: [Self; 8], counts: &mut Counts) {
        for set in &mut sets {
            *set = set.population();
        }
        Self::store_numbers(sets, counts);
    }
}
