//! What an instruction set must offer.

use std::ops::{BitAnd, BitOr};

use crate::util::bits::{Bitboard64, Bitboard128, Bits};

/// The most bitboards that any [`Lanes`] holds.
pub const MAX_LANES: usize = 8;

/// For each lane, the numbers of squares in eight sets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Counts(pub [[u8; 8]; MAX_LANES]);

/// The outputs of a layer that weighs [`Counts`].
pub const UNITS: usize = 32;

/// For each half of eight counts, and for each output, its four weights in pairs: a low and a high byte.
pub type CountWeights = [[[i16; 2]; UNITS]; 2];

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

/// Proof that the processor has an instruction set.
pub trait Cpu: Copy + Send + Sync + 'static {
    type Lanes64: Lanes<Cpu = Self, Word = Bitboard64>;
    type Lanes128: Lanes<Cpu = Self, Word = Bitboard128>;

    fn name(self) -> &'static str;

    /// Calls `work` with the instruction set enabled for all that is inlined into it.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// Starts loading `data` into the cache.
    fn prefetch<T>(self, _data: &T) {}

    /// Adds `row` to `sums`, wrapping.
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]);

    /// Adds the positive values of `row` to `sums`, wrapping.
    fn accumulate_rectified(self, sums: &mut [i16; UNITS], row: &[i16; UNITS]);

    /// `sums` plus each output's weighted sum of one lane's counts, wrapping. No count may exceed 127.
    fn weigh<const GROUPS: usize>(
        self,
        sums: &[i16; UNITS],
        counts: &[Counts; GROUPS],
        lane: usize,
        weights: &[CountWeights; GROUPS],
    ) -> [i16; UNITS];

    /// A layer of a network: each output's weighted sum of the inputs, shifted right and saturated.
    /// It is fastest when they come from memory, since loading one into every lane costs nothing more.
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS];

    /// The sum of `values[i] * weights[i]` over the positive values, wrapping.
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32;

    /// Adds to each of `sets` the members of its partner in `others` that are among `kept`.
    fn unite<const N: usize>(self, sets: &mut [u32; N], others: &[u32; N], kept: u32);

    /// The greatest of `values` that is less than `bound`, or `i32::MIN`.
    fn greatest_below(self, values: &[[i32; 16]], bound: i32) -> i32;
}

/// The bitboards of several positions, worked on side by side.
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
    /// The lowest square alone, if there is one.
    fn first(self) -> Self;
    fn all_empty(self) -> bool;
    /// Fills as many lanes of `counts` as there are.
    fn count_into(sets: [Self; 8], counts: &mut Counts);
}
