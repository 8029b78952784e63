//! The AVX2 kernels. A value of any type here can only be made from an [`Avx2`], and that only
//! by detecting the processor's features, so having one proves that the instructions exist.

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr};

use bytemuck::cast;

use super::cpu::{Cpu, DenseWeights, Lanes, MAX_LANES};
use crate::util::bits::{Bitboard, Bitboard64, Bitboard128, Bits};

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
    type Lanes128 = Wide;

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
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS] {
        const { assert!(INPUTS == 2 * PAIRS && INPUTS.is_multiple_of(16) && OUTPUTS.is_multiple_of(16)) };
        // SAFETY: `self` proves AVX2.
        unsafe {
            let zero = _mm256_setzero_si256();
            let mut sums = [[zero; 2]; OUTPUTS];
            for (&inputs, weights) in inputs.as_chunks::<16>().0.iter().zip(weights.as_chunks::<8>().0) {
                let positive = _mm256_max_epi16(cast(inputs), zero);
                for (index, weights) in weights.iter().enumerate() {
                    let pair = _mm256_permutevar8x32_epi32(positive, _mm256_set1_epi32(index as i32));
                    for (sum, &weights) in sums.as_flattened_mut().iter_mut().zip(weights.as_chunks::<8>().0) {
                        *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pair, cast(weights)));
                    }
                }
            }
            let mut outputs = [0; OUTPUTS];
            for (outputs, &[low, high]) in outputs.as_chunks_mut::<16>().0.iter_mut().zip(&sums) {
                let packed = _mm256_packs_epi32(_mm256_srai_epi32::<SHIFT>(low), _mm256_srai_epi32::<SHIFT>(high));
                // Packing interleaves the two vectors' halves.
                *outputs = cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(packed));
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
            for (values, weights) in values.chunks_exact(16).zip(weights.chunks_exact(16)) {
                let active = _mm256_max_epi16(_mm256_loadu_si256(values.as_ptr().cast()), zero);
                let products = _mm256_madd_epi16(active, _mm256_loadu_si256(weights.as_ptr().cast()));
                sums = _mm256_add_epi32(sums, products);
            }
            let four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
        }
    }
}

/// Four boards of up to 64 squares.
#[derive(Clone, Copy)]
pub struct Narrow(__m256i);

impl Narrow {
    /// The number of set bits in each byte.
    #[inline(always)]
    fn byte_counts(self) -> Self {
        // SAFETY: `self` proves AVX2.
        unsafe {
            let nibble = _mm256_set1_epi8(0x0f);
            let table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
            let low = _mm256_shuffle_epi8(table, _mm256_and_si256(self.0, nibble));
            let high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16::<4>(self.0), nibble));
            Self(_mm256_add_epi8(low, high))
        }
    }

    #[inline(always)]
    fn byte_sums(self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_sad_epu8(self.0, _mm256_setzero_si256()) })
    }

    #[inline(always)]
    fn sums_of_four([a, b, c, d]: [Self; 4]) -> [[i16; 4]; MAX_LANES] {
        cast((a.byte_sums() | b.byte_sums().up(16) | c.byte_sums().up(32) | d.byte_sums().up(48)).0)
    }
}

impl BitAnd for Narrow {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }
}

impl BitOr for Narrow {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX2.
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }
}

impl Lanes for Narrow {
    type Cpu = Avx2;
    type Word = Bitboard64;
    const COUNT: usize = 4;

    #[inline(always)]
    fn load(_: Avx2, words: [Bitboard64; MAX_LANES]) -> Self {
        let [Bitboard(a), Bitboard(b), Bitboard(c), Bitboard(d)] = words;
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
    fn all_empty(self) -> bool {
        // SAFETY: `self` proves AVX2.
        unsafe { _mm256_testz_si256(self.0, self.0) != 0 }
    }

    #[inline(always)]
    fn counts([a, b, c, d]: [Self; 4]) -> [[i16; 4]; MAX_LANES] {
        Self::sums_of_four([a.byte_counts(), b.byte_counts(), c.byte_counts(), d.byte_counts()])
    }
}

/// Four boards of up to 128 squares, as their low and their high halves.
#[derive(Clone, Copy)]
pub struct Wide {
    low: Narrow,
    high: Narrow,
}

impl Wide {
    #[inline(always)]
    fn byte_counts(self) -> Narrow {
        // SAFETY: `self` proves AVX2.
        Narrow(unsafe { _mm256_add_epi8(self.low.byte_counts().0, self.high.byte_counts().0) })
    }
}

impl BitAnd for Wide {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self { low: self.low & other.low, high: self.high & other.high }
    }
}

impl BitOr for Wide {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { low: self.low | other.low, high: self.high | other.high }
    }
}

impl Lanes for Wide {
    type Cpu = Avx2;
    type Word = Bitboard128;
    const COUNT: usize = 4;

    #[inline(always)]
    fn load(cpu: Avx2, [a, b, c, d]: [Bitboard128; MAX_LANES]) -> Self {
        let high = [Bits::narrow(a >> 64), Bits::narrow(b >> 64), Bits::narrow(c >> 64), Bits::narrow(d >> 64)];
        let low = [Bits::narrow(a), Bits::narrow(b), Bits::narrow(c), Bits::narrow(d)];
        Self { low: Narrow::load(cpu, low), high: Narrow::load(cpu, high) }
    }

    #[inline(always)]
    fn up(self, squares: u32) -> Self {
        Self { low: self.low.up(squares), high: self.high.up(squares) | self.low.down(64 - squares) }
    }

    #[inline(always)]
    fn down(self, squares: u32) -> Self {
        Self { low: self.low.down(squares) | self.high.up(64 - squares), high: self.high.down(squares) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self { low: self.low.without(other.low), high: self.high.without(other.high) }
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        (self.low | self.high).all_empty()
    }

    #[inline(always)]
    fn counts([a, b, c, d]: [Self; 4]) -> [[i16; 4]; MAX_LANES] {
        Narrow::sums_of_four([a.byte_counts(), b.byte_counts(), c.byte_counts(), d.byte_counts()])
    }
}
