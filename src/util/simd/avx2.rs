//! The AVX2 kernels. Every type here can only be created from an [`Avx2`], which only feature detection creates. So
//! holding any such value proves that the instructions are available.

use std::arch::x86_64::*;

use bytemuck::must_cast as cast;

use super::cpu::{ByteWeights, Counts, Cpu, DenseWeights, Lanes, MAX_LANES, UNITS, bit_operators};
use super::wide::{Half, Wide};
use crate::util::bits::{Bitboard, Bitboard64};

/// Tables for population counts: (4 + ones in the low nibble) − (4 − ones in the high nibble) = ones in the byte.
pub const FOUR_PLUS_ONES: [u8; 16] = [4, 5, 5, 6, 5, 6, 6, 7, 5, 6, 6, 7, 6, 7, 7, 8];
pub const FOUR_LESS_ONES: [u8; 16] = [4, 3, 3, 2, 3, 2, 2, 1, 3, 2, 2, 1, 2, 1, 1, 0];

/// Packing two vectors into one interleaves their halves. This permutation restores the order.
const UNPACKED: i32 = 0b11_01_10_00;

#[derive(Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn with_features<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl Cpu for Avx2 {
    type Lanes64 = Narrow;
    type Lanes128 = Wide<Narrow>;

    fn name(self) -> &'static str {
        "avx2"
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves that `detect` found each of these features.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn prefetch<T>(self, data: &T) {
        // SAFETY: a prefetch is only a hint, and the address is that of a live value.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(data).cast()) }
    }

    #[inline(always)]
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]) {
        const { assert!(N.is_multiple_of(16)) };
        for (sums, row) in sums.as_chunks_mut::<16>().0.iter_mut().zip(row.as_chunks::<16>().0) {
            // SAFETY: `self` proves AVX2.
            *sums = cast(unsafe { _mm256_add_epi16(cast(*sums), cast(*row)) });
        }
    }

    #[inline(always)]
    fn accumulate_rectified(self, sums: &mut [i16; UNITS], row: &[i16; UNITS]) {
        let [low, high]: [__m256i; 2] = cast(*row);
        // SAFETY: `self` proves AVX2.
        let positive =
            unsafe { [_mm256_max_epi16(low, _mm256_setzero_si256()), _mm256_max_epi16(high, _mm256_setzero_si256())] };
        self.accumulate(sums, &cast(positive));
    }

    #[inline(always)]
    fn activate<const SHIFT: i32>(self, sums: &[i16; UNITS]) -> [u8; UNITS] {
        let [low, high]: [__m256i; 2] = cast(*sums);
        // SAFETY: `self` proves AVX2.
        unsafe {
            // A rounding multiplication by a power of two is a rounding shift.
            let factor = _mm256_set1_epi16(1 << (15 - SHIFT));
            let packed = _mm256_packs_epi16(_mm256_mulhrs_epi16(low, factor), _mm256_mulhrs_epi16(high, factor));
            cast(_mm256_permute4x64_epi64::<UNPACKED>(_mm256_max_epi8(packed, _mm256_setzero_si256())))
        }
    }

    #[inline(always)]
    fn widen(self, bytes: &[u8; UNITS]) -> [i16; UNITS] {
        let [low, high]: [__m128i; 2] = cast(*bytes);
        // SAFETY: `self` proves AVX2.
        cast(unsafe { [_mm256_cvtepu8_epi16(low), _mm256_cvtepu8_epi16(high)] })
    }

    #[inline(always)]
    fn weigh<'a, const GROUPS: usize>(
        self,
        sums: &[i16; UNITS],
        inputs: impl IntoIterator<Item = &'a [u8; 8]>,
        weights: &[ByteWeights; GROUPS],
    ) -> [i16; UNITS] {
        // SAFETY: `self` proves AVX2.
        unsafe {
            // Each output has two sums side by side, one for each pair of four counts.
            let mut parts = [_mm256_setzero_si256(); 4];
            for (eight, weights) in inputs.into_iter().zip(weights) {
                for (&four, &weights) in eight.as_chunks().0.iter().zip(weights) {
                    let four = _mm256_set1_epi32(i32::from_le_bytes(four));
                    for (part, weights) in parts.iter_mut().zip(cast::<_, [__m256i; 4]>(weights)) {
                        *part = _mm256_add_epi16(*part, _mm256_maddubs_epi16(four, weights));
                    }
                }
            }
            let [a, b, c, d] = parts;
            let low = _mm256_permute4x64_epi64::<UNPACKED>(_mm256_hadd_epi16(a, b));
            let mut outputs = cast([low, _mm256_permute4x64_epi64::<UNPACKED>(_mm256_hadd_epi16(c, d))]);
            self.accumulate(&mut outputs, sums);
            outputs
        }
    }

    #[inline(always)]
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS] {
        const { assert!(INPUTS == 2 * PAIRS && OUTPUTS.is_multiple_of(16)) };
        // SAFETY: `self` proves AVX2.
        unsafe {
            let mut sums = [[_mm256_setzero_si256(); 2]; OUTPUTS];
            for (&pair, weights) in inputs.as_chunks::<2>().0.iter().zip(weights) {
                let pair = _mm256_set1_epi32(cast(pair));
                for (sum, &weights) in sums.as_flattened_mut().iter_mut().zip(weights.as_chunks::<8>().0) {
                    *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pair, cast(weights)));
                }
            }
            let mut outputs = [0; OUTPUTS];
            for (outputs, &[low, high]) in outputs.as_chunks_mut::<16>().0.iter_mut().zip(&sums) {
                let packed = _mm256_packs_epi32(_mm256_srai_epi32::<SHIFT>(low), _mm256_srai_epi32::<SHIFT>(high));
                *outputs = cast(_mm256_permute4x64_epi64::<UNPACKED>(packed));
            }
            outputs
        }
    }

    #[inline(always)]
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32 {
        const { assert!(N.is_multiple_of(16)) };
        // SAFETY: `self` proves AVX2, and each unaligned load reads one whole chunk of 32 bytes.
        unsafe {
            let zero = _mm256_setzero_si256();
            let mut sums = zero;
            for (values, weights) in values.as_chunks::<16>().0.iter().zip(weights.as_chunks::<16>().0) {
                let active = _mm256_max_epi16(_mm256_loadu_si256(values.as_ptr().cast()), zero);
                let products = _mm256_madd_epi16(active, _mm256_loadu_si256(weights.as_ptr().cast()));
                sums = _mm256_add_epi32(sums, products);
            }
            let four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
    }

    #[inline(always)]
    fn unite<const N: usize>(self, sets: &mut [u32; N], others: &[u32; N], kept: u32) {
        const { assert!(N.is_multiple_of(8)) };
        for (sets, others) in sets.as_chunks_mut::<8>().0.iter_mut().zip(others.as_chunks::<8>().0) {
            // SAFETY: `self` proves AVX2.
            *sets = cast(unsafe { _mm256_or_si256(cast(*sets), _mm256_and_si256(cast(*others), cast([kept; 8]))) });
        }
    }

    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], bound: i32) -> i32 {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (least, bound) = (_mm256_set1_epi32(i32::MIN), _mm256_set1_epi32(bound));
            let mut most = least;
            for &values in values {
                for half in cast::<_, [__m256i; 2]>(values) {
                    most = _mm256_max_epi32(most, _mm256_blendv_epi8(least, half, _mm256_cmpgt_epi32(bound, half)));
                }
            }
            let four = _mm_max_epi32(_mm256_castsi256_si128(most), _mm256_extracti128_si256::<1>(most));
            let two = _mm_max_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_max_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
    }
}

/// Four boards of up to 64 squares.
#[derive(Clone, Copy)]
pub struct Narrow(__m256i);

impl Half for Narrow {
    #[inline(always)]
    fn population(self) -> Self {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let nibble = _mm256_set1_epi8(0x0f);
            let (more, less) = (cast([FOUR_PLUS_ONES; 2]), cast([FOUR_LESS_ONES; 2]));
            let low = _mm256_shuffle_epi8(more, _mm256_and_si256(self.0, nibble));
            let high = _mm256_shuffle_epi8(less, _mm256_and_si256(_mm256_srli_epi16::<4>(self.0), nibble));
            Self(_mm256_sad_epu8(low, high))
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn where_empty(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        self & Self(unsafe { _mm256_cmpeq_epi64(other.0, _mm256_setzero_si256()) })
    }

    #[inline(always)]
    fn store(self, counts: &mut Counts) {
        counts.0.as_chunks_mut::<4>().0[0] = cast(self.0);
    }
}

bit_operators!(
    impl[] Narrow, |a, b|
    // SAFETY: `a` proves AVX2.
    Self(unsafe { _mm256_and_si256(a.0, b.0) }),
    // SAFETY: `a` proves AVX2.
    Self(unsafe { _mm256_or_si256(a.0, b.0) })
);

impl Lanes for Narrow {
    type Cpu = Avx2;
    type Word = Bitboard64;
    const COUNT: usize = 4;

    #[inline(always)]
    fn load(_: Avx2, words: [Bitboard64; MAX_LANES]) -> Self {
        let [Bitboard(a), Bitboard(b), Bitboard(c), Bitboard(d), ..] = words;
        // SAFETY: the first argument proves AVX2.
        Self(unsafe { _mm256_setr_epi64x(a as i64, b as i64, c as i64, d as i64) })
    }

    #[inline(always)]
    fn up(self, squares: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_sllv_epi64(self.0, _mm256_set1_epi64x(squares.into())) })
    }

    #[inline(always)]
    fn down(self, squares: u32) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_srlv_epi64(self.0, _mm256_set1_epi64x(squares.into())) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn first(self) -> Self {
        // SAFETY: `self` proves AVX2.
        self & Self(unsafe { _mm256_sub_epi64(_mm256_setzero_si256(), self.0) })
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn count_into(mut sets: [Self; 8], counts: &mut Counts) {
        for set in &mut sets {
            *set = set.population();
        }
        Self::store_numbers(sets, counts);
    }
}
