//! The AVX2 kernels. A value of any type here can only be made from an [`Avx2`], and that only
//! by detecting the processor's features, so having one proves that the instructions exist.

use std::arch::x86_64::*;
use std::ops::{BitAnd, BitOr};

use bytemuck::cast;

use super::{Cpu, DenseWeights, Lanes, MAX_LANES};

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
    fn dense<const SHIFT: i32, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[[i16; 2]; PAIRS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS] {
        const { assert!(OUTPUTS.is_multiple_of(16)) };
        let mut outputs = [0; OUTPUTS];
        for (block, outputs) in outputs.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let mut sums = [_mm256_setzero_si256(); 2];
                for (&pair, weights) in inputs.iter().zip(weights) {
                    for (sum, &weights) in sums.iter_mut().zip(&weights.as_chunks::<8>().0[2 * block..]) {
                        *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(_mm256_set1_epi32(cast(pair)), cast(weights)));
                    }
                }
                let packed = _mm256_packs_epi32(_mm256_srai_epi32::<SHIFT>(sums[0]), _mm256_srai_epi32::<SHIFT>(sums[1]));
                // Packing interleaves the two vectors' halves.
                *outputs = cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(packed));
            }
        }
        outputs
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
    fn byte_sums(self) -> [u64; MAX_LANES] {
        // SAFETY: `self` proves AVX2, and any 32 bytes are four valid integers.
        unsafe { std::mem::transmute(_mm256_sad_epu8(self.0, _mm256_setzero_si256())) }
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
    type Word = u64;
    const COUNT: usize = 4;

    #[inline(always)]
    fn load(_: Avx2, [a, b, c, d]: [u64; MAX_LANES]) -> Self {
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
    fn counts(self) -> [u64; MAX_LANES] {
        self.byte_counts().byte_sums()
    }
}

/// Four boards of up to 128 squares, as their low and their high halves.
#[derive(Clone, Copy)]
pub struct Wide {
    low: Narrow,
    high: Narrow,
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
    type Word = u128;
    const COUNT: usize = 4;

    #[inline(always)]
    fn load(cpu: Avx2, [a, b, c, d]: [u128; MAX_LANES]) -> Self {
        let high = [(a >> 64) as u64, (b >> 64) as u64, (c >> 64) as u64, (d >> 64) as u64];
        Self { low: Narrow::load(cpu, [a as u64, b as u64, c as u64, d as u64]), high: Narrow::load(cpu, high) }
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
    fn counts(self) -> [u64; MAX_LANES] {
        // SAFETY: `self` proves AVX2.
        let bytes = unsafe { _mm256_add_epi8(self.low.byte_counts().0, self.high.byte_counts().0) };
        Narrow(bytes).byte_sums()
    }
}
