//! The traits that each instruction set implements, and the choice between instruction sets at run time.

use std::ops::{BitAnd, BitOr};

use super::scalar::Scalar;
use crate::util::bits::{Bitboard64, Bitboard128, Bits};

/// The maximum number of bitboards in a [`Lanes`].
pub const MAX_LANES: usize = 8;

/// For each lane, the population counts of eight bitboards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Counts(pub [[u8; 8]; MAX_LANES]);

impl Counts {
    /// One lane's part of each of the `groups`.
    #[inline(always)]
    pub fn lane(groups: &[Self], lane: usize) -> impl Iterator<Item = &[u8; 8]> {
        groups.iter().map(move |counts| &counts.0[lane])
    }
}

/// The number of outputs of a layer whose inputs are bytes.
pub const UNITS: usize = 32;

/// The weights of eight inputs, indexed by group of four inputs, output and pair of inputs. Each `i16` packs a pair's
/// two `i8` weights.
pub type ByteWeights = [[[i16; 2]; UNITS]; 2];

/// For each pair of inputs, and for each output, the pair's two weights.
pub type DenseWeights<const PAIRS: usize, const OUTPUTS: usize> = [[[i16; 2]; OUTPUTS]; PAIRS];

/// Runs `$body` compiled for the instruction set of `$cpu`.
macro_rules! compiled_for {
    ($cpu:expr, $body:expr) => {
        $crate::util::simd::Cpu::run(
            $cpu,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use compiled_for;

/// A token that proves that the processor supports an instruction set.
pub trait Cpu: Copy + Send + Sync + 'static {
    type Lanes64: Lanes<Cpu = Self, Word = Bitboard64>;
    type Lanes128: Lanes<Cpu = Self, Word = Bitboard128>;
    /// Whether [`Self::weigh_rows`] is faster than one row at a time. It needs registers for the sums of all rows.
    const BATCHES_ROWS: bool = false;

    fn name(self) -> &'static str;

    /// Calls `work` with the instruction set enabled for all that is inlined into it.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// Starts loading `data` into the cache.
    fn prefetch<T>(self, _data: &T) {}

    /// Adds `row` to `sums`, wrapping.
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]);

    /// Adds the positive values of `row` to `sums`, wrapping.
    fn accumulate_rectified(self, sums: &mut [i16; UNITS], row: &[i16; UNITS]);

    /// A clipped ReLU: `sums` shifted right with rounding, and clamped to bytes from 0 to 127.
    fn activate<const SHIFT: i32>(self, sums: &[i16; UNITS]) -> [u8; UNITS];

    fn widen(self, bytes: &[u8; UNITS]) -> [i16; UNITS];

    /// `sums` plus each output's weighted sum of the inputs, wrapping. No input may exceed 127.
    fn weigh<'a, const GROUPS: usize>(
        self,
        sums: &[i16; UNITS],
        inputs: impl IntoIterator<Item = &'a [u8; 8]>,
        weights: &[ByteWeights; GROUPS],
    ) -> [i16; UNITS];

    /// [`Self::weigh`] for several input vectors, or *rows*, with the same weights.
    #[inline(always)]
    fn weigh_rows<'a, const ROWS: usize, const GROUPS: usize>(
        self,
        mut sums: [[i16; UNITS]; ROWS],
        inputs: [impl IntoIterator<Item = &'a [u8; 8]>; ROWS],
        weights: &[ByteWeights; GROUPS],
    ) -> [[i16; UNITS]; ROWS] {
        for (sums, inputs) in sums.iter_mut().zip(inputs) {
            *sums = self.weigh(sums, inputs, weights);
        }
        sums
    }

    /// A dense layer: each output is a weighted sum of the inputs, shifted right and saturated. It is fastest when the
    /// inputs are in memory, because a broadcast load costs no more than a plain one.
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS];

    /// The sum of `values[i] * weights[i]` over the positive values, wrapping.
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32;

    /// `sets[i] |= others[i] & kept` for each `i`.
    fn unite<const N: usize>(self, sets: &mut [u32; N], others: &[u32; N], kept: u32);

    /// The greatest of `values` that is less than `bound`, or `i32::MIN`.
    fn greatest_below(self, values: &[[i32; 16]], bound: i32) -> i32;
}

/// The bitboards of several positions, one in each SIMD lane.
pub trait Lanes: Copy + BitAnd<Output = Self> + BitOr<Output = Self> {
    type Cpu: Copy;
    type Word: Bits;
    const COUNT: usize;

    /// Lane `i` takes `words[i]`.
    fn load(cpu: Self::Cpu, words: [Self::Word; MAX_LANES]) -> Self;
    /// Every lane takes `word`.
    #[inline(always)]
    fn splat(cpu: Self::Cpu, word: Self::Word) -> Self {
        Self::load(cpu, [word; MAX_LANES])
    }
    /// Shifts towards higher squares, by 1 to 63.
    fn up(self, squares: u32) -> Self;
    /// Shifts towards lower squares, by 1 to 63.
    fn down(self, squares: u32) -> Self;
    fn without(self, other: Self) -> Self;
    /// Keeps only the lowest square in each lane.
    fn first(self) -> Self;
    fn all_empty(self) -> bool;
    /// Writes the population counts of `sets` to the first `COUNT` lanes of `counts`.
    fn count_into(sets: [Self; 8], counts: &mut Counts);
}

/// Implements `&` and `|` for a type of [`Lanes`]. Derived operators would not always be inlined.
macro_rules! bit_operators {
    (impl[$($generics:tt)*] $lanes:ty, |$a:ident, $b:ident| $and:expr, $or:expr) => {
        impl<$($generics)*> std::ops::BitAnd for $lanes {
            type Output = Self;

            #[inline(always)]
            fn bitand(self, $b: Self) -> Self {
                let $a = self;
                $and
            }
        }

        impl<$($generics)*> std::ops::BitOr for $lanes {
            type Output = Self;

            #[inline(always)]
            fn bitor(self, $b: Self) -> Self {
                let $a = self;
                $or
            }
        }
    };
}
pub(super) use bit_operators;

#[derive(Clone, Copy)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(super::avx512::Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    IceLake(super::avx512::Avx512<true>),
    #[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
    V128(super::v128::V128),
    Scalar(Scalar),
}

/// Evaluates `$body` with `$cpu` bound to the [`Cpu`] of an [`InstructionSet`].
macro_rules! with_cpu {
    ($instruction_set:expr, |$cpu:ident| $body:expr) => {
        match $instruction_set {
            #[cfg(target_arch = "x86_64")]
            $crate::util::simd::InstructionSet::Avx2($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::util::simd::InstructionSet::Avx512($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::util::simd::InstructionSet::IceLake($cpu) => $body,
            #[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
            $crate::util::simd::InstructionSet::V128($cpu) => $body,
            $crate::util::simd::InstructionSet::Scalar($cpu) => $body,
        }
    };
}
pub(crate) use with_cpu;

impl InstructionSet {
    /// The instruction sets that this processor supports, best first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            super::avx512::Avx512::detect().map(Self::IceLake),
            #[cfg(target_arch = "x86_64")]
            super::avx512::Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            super::avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
            Some(Self::V128(super::v128::V128)),
            Some(Self::Scalar(Scalar)),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Scalar(Scalar))
    }

    pub fn name(self) -> &'static str {
        with_cpu!(self, |cpu| cpu.name())
    }
}
