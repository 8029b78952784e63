//! The AVX-512 kernels. Every type here can only be created from an [`Avx512`], which only feature detection creates.

use std::arch::asm;
use std::arch::x86_64::*;

use bytemuck::must_cast as cast;

use super::avx2::{Avx2, FOUR_LESS_ONES, FOUR_PLUS_ONES};
use super::cpu::{ByteWeights, Counts, Cpu, DenseWeights, Lanes, MAX_LANES, UNITS, bit_operators};
use super::wide::{Half, Wide};
use crate::util::bits::Bitboard64;

/// Each dot product depends on the previous one into the same sum, so a layer alternates between this many sums.
const CHAINS: usize = 4;

/// Picks the low half of each 32 bits from two vectors.
const LOW_HALVES: [i16; UNITS] = [
    0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58,
    60, 62,
];

/// `ICE_LAKE` adds the instructions that came with that processor and with Zen 4: population
/// counts, double shifts and dot products.
#[derive(Clone, Copy)]
pub struct Avx512<const ICE_LAKE: bool>(Avx2);

impl<const ICE_LAKE: bool> Avx512<ICE_LAKE> {
    pub fn detect() -> Option<Self> {
        let basics = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512vl");
        let additions = is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vnni")
            && is_x86_feature_detected!("avx512vpopcntdq");
        Avx2::detect().filter(|_| basics && (additions || !ICE_LAKE)).map(Self)
    }

    /// `sums` plus the dot products of pairs.
    #[inline(always)]
    fn add_products(self, sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512, and its additions if `ICE_LAKE`.
        unsafe {
            if ICE_LAKE {
                add_products_at_once(sums, left, right)
            } else {
                _mm512_add_epi32(sums, _mm512_madd_epi16(left, right))
            }
        }
    }
}

/// In assembly, because the compiler would split the intrinsic into two instructions, to shorten a dependency chain
/// that [`CHAINS`] already hides.
#[inline]
#[target_feature(enable = "avx512f,avx512vnni")]
fn add_products_at_once(mut sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
    // SAFETY: the instruction is among this function's features, and touches only these registers.
    unsafe {
        asm!(
            "vpdpwssd {}, {}, {}",
            inout(zmm_reg) sums,
            in(zmm_reg) left,
            in(zmm_reg) right,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512cd,avx512vl")]
fn with_basics<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512cd,avx512vl")]
#[target_feature(enable = "avx512vbmi2,avx512vnni,avx512vpopcntdq")]
fn with_additions<R>(work: impl FnOnce() -> R) -> R {
    work()
}

impl<const ICE_LAKE: bool> Cpu for Avx512<ICE_LAKE> {
    type Lanes64 = Narrow<ICE_LAKE>;
    type Lanes128 = Wide<Narrow<ICE_LAKE>>;
    const BATCHES_ROWS: bool = true;

    fn name(self) -> &'static str {
        "avx512"
    }

    #[inline(always)]
    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        // SAFETY: `self` proves that `detect` found each of these features.
        unsafe { if ICE_LAKE { with_additions(work) } else { with_basics(work) } }
    }

    #[inline(always)]
    fn prefetch<T>(self, data: &T) {
        self.0.prefetch(data);
    }

    #[inline(always)]
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]) {
        if !N.is_multiple_of(32) {
            return self.0.accumulate(sums, row);
        }
        for (sums, row) in sums.as_chunks_mut::<32>().0.iter_mut().zip(row.as_chunks::<32>().0) {
            // SAFETY: `self` proves AVX-512.
            *sums = cast(unsafe { _mm512_add_epi16(cast(*sums), cast(*row)) });
        }
    }

    #[inline(always)]
    fn accumulate_rectified(self, sums: &mut [i16; UNITS], row: &[i16; UNITS]) {
        // SAFETY: `self` proves AVX-512.
        self.accumulate(sums, &cast(unsafe { _mm512_max_epi16(cast(*row), _mm512_setzero_si512()) }));
    }

    #[inline(always)]
    fn activate<const SHIFT: i32>(self, sums: &[i16; UNITS]) -> [u8; UNITS] {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let shifted = _mm512_mulhrs_epi16(cast(*sums), _mm512_set1_epi16(1 << (15 - SHIFT)));
            cast(_mm256_max_epi8(_mm512_cvtsepi16_epi8(shifted), _mm256_setzero_si256()))
        }
    }

    #[inline(always)]
    fn widen(self, bytes: &[u8; UNITS]) -> [i16; UNITS] {
        // SAFETY: `self` proves AVX-512.
        cast(unsafe { _mm512_cvtepu8_epi16(cast(*bytes)) })
    }

    #[inline(always)]
    fn weigh<'a, const GROUPS: usize>(
        self,
        sums: &[i16; UNITS],
        inputs: impl IntoIterator<Item = &'a [u8; 8]>,
        weights: &[ByteWeights; GROUPS],
    ) -> [i16; UNITS] {
        self.weigh_rows([*sums], [inputs], weights)[0]
    }

    /// A single row is limited by memory loads, so this loads each weight once for all rows.
    #[inline(always)]
    fn weigh_rows<'a, const ROWS: usize, const GROUPS: usize>(
        self,
        mut sums: [[i16; UNITS]; ROWS],
        inputs: [impl IntoIterator<Item = &'a [u8; 8]>; ROWS],
        weights: &[ByteWeights; GROUPS],
    ) -> [[i16; UNITS]; ROWS] {
        // SAFETY: `self` proves AVX-512, and its additions if `ICE_LAKE`.
        unsafe {
            let mut parts = [[_mm512_setzero_si512(); 2]; ROWS];
            let mut inputs = inputs.map(IntoIterator::into_iter);
            for weights in weights {
                let eights = inputs.each_mut().map(|row| row.next().unwrap_or(&[0; 8]));
                for (half, &weights) in weights.iter().enumerate() {
                    for (parts, eight) in parts.iter_mut().zip(eights) {
                        let four = _mm512_set1_epi32(i32::from_le_bytes(eight.as_chunks().0[half]));
                        for (part, weights) in parts.iter_mut().zip(cast::<_, [__m512i; 2]>(weights)) {
                            *part = if ICE_LAKE {
                                _mm512_dpbusd_epi32(*part, four, weights)
                            } else {
                                _mm512_add_epi16(*part, _mm512_maddubs_epi16(four, weights))
                            };
                        }
                    }
                }
            }
            for (sums, mut parts) in sums.iter_mut().zip(parts) {
                if !ICE_LAKE {
                    // Each output has two sums side by side, one for each pair of four counts.
                    for part in &mut parts {
                        *part = _mm512_add_epi16(*part, _mm512_srli_epi32::<16>(*part));
                    }
                }
                self.accumulate(sums, &cast(_mm512_permutex2var_epi16(parts[0], cast(LOW_HALVES), parts[1])));
            }
        }
        sums
    }

    #[inline(always)]
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS] {
        const { assert!(INPUTS == 2 * PAIRS && PAIRS.is_multiple_of(CHAINS) && OUTPUTS.is_multiple_of(16)) };
        let mut outputs = [0; OUTPUTS];
        // SAFETY: `self` proves AVX-512.
        unsafe {
            for (part, outputs) in outputs.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let mut sums = [_mm512_setzero_si512(); CHAINS];
                let pairs = inputs.as_chunks::<2>().0.as_chunks::<CHAINS>().0;
                for (pairs, weights) in pairs.iter().zip(weights.as_chunks::<CHAINS>().0) {
                    for ((sum, &pair), weights) in sums.iter_mut().zip(pairs).zip(weights) {
                        let weights = cast(weights.as_chunks::<16>().0[part]);
                        *sum = self.add_products(*sum, _mm512_set1_epi32(cast(pair)), weights);
                    }
                }
                let [a, b, c, d] = sums;
                let sum = _mm512_add_epi32(_mm512_add_epi32(a, b), _mm512_add_epi32(c, d));
                *outputs = cast(_mm512_cvtsepi32_epi16(_mm512_srav_epi32(sum, _mm512_set1_epi32(SHIFT))));
            }
        }
        outputs
    }

    #[inline(always)]
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32 {
        self.0.rectified_dot(values, weights)
    }

    #[inline(always)]
    fn unite<const N: usize>(self, sets: &mut [u32; N], others: &[u32; N], kept: u32) {
        self.0.unite(sets, others, kept);
    }

    #[inline(always)]
    fn greatest_below(self, values: &[[i32; 16]], bound: i32) -> i32 {
        // SAFETY: `self` proves AVX-512.
        unsafe {
            let mut most = _mm512_set1_epi32(i32::MIN);
            for &values in values {
                let below = _mm512_cmplt_epi32_mask(cast(values), _mm512_set1_epi32(bound));
                most = _mm512_mask_max_epi32(most, below, most, cast(values));
            }
            _mm512_reduce_max_epi32(most)
        }
    }
}

/// Eight boards of up to 64 squares.
#[derive(Clone, Copy)]
pub struct Narrow<const ICE_LAKE: bool>(__m512i);

impl<const ICE_LAKE: bool> Half for Narrow<ICE_LAKE> {
    #[inline(always)]
    fn population(self) -> Self {
        // SAFETY: `self` proves AVX-512, and its additions if `ICE_LAKE`.
        unsafe {
            if ICE_LAKE {
                return Self(_mm512_popcnt_epi64(self.0));
            }
            let nibble = _mm512_set1_epi8(0x0f);
            let (low, high) = (_mm512_and_si512(self.0, nibble), _mm512_and_si512(self.down(4).0, nibble));
            let more = _mm512_shuffle_epi8(cast([FOUR_PLUS_ONES; 4]), low);
            Self(_mm512_sad_epu8(more, _mm512_shuffle_epi8(cast([FOUR_LESS_ONES; 4]), high)))
        }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_add_epi64(self.0, other.0) })
    }

    #[inline(always)]
    fn where_empty(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_maskz_mov_epi64(_mm512_testn_epi64_mask(other.0, other.0), self.0) })
    }

    #[inline(always)]
    fn store(self, counts: &mut Counts) {
        counts.0 = cast(self.0);
    }

    #[inline(always)]
    fn up_from(self, low: Self, squares: u32) -> Self {
        if !ICE_LAKE {
            return self.up(squares) | low.down(64 - squares);
        }
        // SAFETY: `self` proves AVX-512 with its additions.
        Self(unsafe { _mm512_shldv_epi64(self.0, low.0, _mm512_set1_epi64(squares.into())) })
    }

    #[inline(always)]
    fn down_from(self, high: Self, squares: u32) -> Self {
        if !ICE_LAKE {
            return self.down(squares) | high.up(64 - squares);
        }
        // SAFETY: `self` proves AVX-512 with its additions.
        Self(unsafe { _mm512_shrdv_epi64(self.0, high.0, _mm512_set1_epi64(squares.into())) })
    }
}

bit_operators!(
    impl[const ICE_LAKE: bool] Narrow<ICE_LAKE>, |a, b|
    // SAFETY: `a` proves AVX-512.
    Self(unsafe { _mm512_and_si512(a.0, b.0) }),
    // SAFETY: `a` proves AVX-512.
    Self(unsafe { _mm512_or_si512(a.0, b.0) })
);

impl<const ICE_LAKE: bool> Lanes for Narrow<ICE_LAKE> {
    type Cpu = Avx512<ICE_LAKE>;
    type Word = Bitboard64;
    const COUNT: usize = 8;

    #[inline(always)]
    fn load(_: Self::Cpu, words: [Bitboard64; MAX_LANES]) -> Self {
        Self(cast(words.map(|word| word.0)))
    }

    #[inline(always)]
    fn up(self, squares: u32) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_sllv_epi64(self.0, _mm512_set1_epi64(squares.into())) })
    }

    #[inline(always)]
    fn down(self, squares: u32) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_srlv_epi64(self.0, _mm512_set1_epi64(squares.into())) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        // SAFETY: `self` proves AVX-512.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn first(self) -> Self {
        // SAFETY: `self` proves AVX-512.
        self & Self(unsafe { _mm512_sub_epi64(_mm512_setzero_si512(), self.0) })
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_test_epi64_mask(self.0, self.0) == 0 }
    }

    #[inline(always)]
    fn count_into(mut sets: [Self; 8], counts: &mut Counts) {
        for set in &mut sets {
            *set = set.population();
        }
        Self::store_numbers(sets, counts);
    }
}
