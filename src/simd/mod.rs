//! The choice of instruction set, and the vector operations that the evaluations are built from.
//!
//! Hot code is generic over a [`Cpu`] and inlined into [`Cpu::run`], so it is compiled once for
//! each instruction set. [`with_cpu`] picks one at run time.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod scalar;

use std::ops::{BitAnd, BitOr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[cfg(target_arch = "x86_64")]
pub use avx2::Avx2;
pub use scalar::Scalar;

use crate::bits::Bits;

/// The most bitboards that any [`Lanes`] holds.
pub const MAX_LANES: usize = 4;

/// For each pair of inputs, and for each output, the pair's two weights.
pub type DenseWeights<const PAIRS: usize, const OUTPUTS: usize> = [[[i16; 2]; OUTPUTS]; PAIRS];

static SCALAR_FORCED: AtomicBool = AtomicBool::new(false);

pub fn force_scalar() {
    SCALAR_FORCED.store(true, Relaxed);
}

pub enum AnyCpu {
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Scalar(Scalar),
}

/// The best instruction set allowed.
pub fn best() -> AnyCpu {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = Avx2::detect().filter(|_| !SCALAR_FORCED.load(Relaxed)) {
        return AnyCpu::Avx2(cpu);
    }
    AnyCpu::Scalar(Scalar)
}

/// Evaluates `$body` with `$cpu` bound to the [`best`] instruction set.
macro_rules! with_cpu {
    (|$cpu:ident| $body:expr) => {
        match $crate::simd::best() {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::AnyCpu::Avx2($cpu) => $body,
            $crate::simd::AnyCpu::Scalar($cpu) => $body,
        }
    };
}
pub(crate) use with_cpu;

/// Runs `$body` compiled for the instruction set of `$cpu`.
macro_rules! compiled_for {
    ($cpu:expr, $body:expr) => {
        $crate::simd::Cpu::run(
            $cpu,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use compiled_for;

/// The name of the instruction set in use.
pub fn name() -> &'static str {
    with_cpu!(|cpu| cpu.name())
}

/// Proof that the processor has an instruction set.
pub trait Cpu: Copy + Send + Sync + 'static {
    type Lanes64: Lanes<Cpu = Self, Word = u64>;
    type Lanes128: Lanes<Cpu = Self, Word = u128>;

    fn name(self) -> &'static str;

    /// Calls `work` with the instruction set enabled for all that is inlined into it.
    fn run<R>(self, work: impl FnOnce() -> R) -> R;

    /// Starts loading `data` into the cache.
    fn prefetch<T>(self, _data: &T) {}

    /// Adds `row` to `sums`, wrapping.
    fn accumulate<const N: usize>(self, sums: &mut [i16; N], row: &[i16; N]);

    /// A layer of a network: each output's weighted sum of the positive inputs, shifted right and saturated.
    fn dense<const SHIFT: i32, const INPUTS: usize, const PAIRS: usize, const OUTPUTS: usize>(
        self,
        inputs: &[i16; INPUTS],
        weights: &DenseWeights<PAIRS, OUTPUTS>,
    ) -> [i16; OUTPUTS];

    /// The sum of `values[i] * weights[i]` over the positive values, wrapping.
    fn rectified_dot<const N: usize>(self, values: &[i16; N], weights: &[i16; N]) -> i32;
}

/// The bitboards of several positions, worked on side by side.
pub trait Lanes: Copy + BitAnd<Output = Self> + BitOr<Output = Self> {
    type Cpu: Copy;
    type Word: Bits;
    const COUNT: usize;

    /// Lane `i` takes `words[i]`.
    fn load(cpu: Self::Cpu, words: [Self::Word; MAX_LANES]) -> Self;
    /// Shifts towards higher squares, by 1 to 63.
    fn up(self, squares: u32) -> Self;
    /// Shifts towards lower squares, by 1 to 63.
    fn down(self, squares: u32) -> Self;
    fn without(self, other: Self) -> Self;
    fn all_empty(self) -> bool;
    /// For each lane, the numbers of squares in four sets.
    fn counts(sets: [Self; 4]) -> [[i16; 4]; MAX_LANES];
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;
    use crate::random::Random;

    fn network_kernels(cpu: impl Cpu, seed: u64) -> ([i16; 32], i32, [i16; 32]) {
        let mut random = Random::new(seed);
        // Large shifts give small numbers, and small ones give numbers that wrap and saturate.
        let mut number = || random.word() as i16 >> (seed % 12);
        let (mut first, second): ([i16; 32], [i16; 32]) = (from_fn(|_| number()), from_fn(|_| number()));
        let weights: DenseWeights<16, 32> = from_fn(|_| from_fn(|_| [number(), number()]));
        cpu.accumulate(&mut first, &second);
        (first, cpu.rectified_dot(&first, &second), cpu.dense::<4, _, _, _>(&first, &weights))
    }

    fn lane_kernels<L: Lanes>(
        cpu: L::Cpu,
        words: [[L::Word; MAX_LANES]; 2],
        shift: u32,
        lane: usize,
    ) -> ([i16; 4], bool) {
        let [a, b] = words.map(|words| L::load(cpu, words));
        let sets = [a.up(shift) & b, a.down(shift) | b, a.without(b), b];
        (L::counts(sets)[lane], a.without(a).all_empty() && !(a | b).all_empty())
    }

    fn compare<C: Cpu>(cpu: C) {
        for seed in 0..500 {
            assert_eq!(network_kernels(cpu, seed), network_kernels(Scalar, seed));
            let mut random = Random::new(seed);
            let wide: [[u128; 4]; 2] =
                from_fn(|_| from_fn(|_| u128::from(random.word()) << 64 | u128::from(random.word())));
            let (shift, lane) = (1 + random.below(63) as u32, random.below(C::Lanes64::COUNT));
            let (narrow, alone) = (wide.map(|words| words.map(|word| word as u64)), wide.map(|words| [words[lane]; 4]));
            assert_eq!(
                lane_kernels::<C::Lanes128>(cpu, wide, shift, lane),
                lane_kernels::<u128>(Scalar, alone, shift, 0)
            );
            let alone = narrow.map(|words| [words[lane]; 4]);
            assert_eq!(
                lane_kernels::<C::Lanes64>(cpu, narrow, shift, lane),
                lane_kernels::<u64>(Scalar, alone, shift, 0)
            );
        }
    }

    #[test]
    fn every_kernel_equals_its_scalar_twin() {
        with_cpu!(|cpu| compare(cpu));
    }
}
