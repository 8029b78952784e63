//! Each kernel against its scalar twin.

use std::array::from_fn;

use super::choice::{InstructionSet, with_cpu};
use super::cpu::{Cpu, DenseWeights, Lanes, MAX_LANES};
use super::scalar::Scalar;
use crate::util::bits::{Bitboard, Bitboard64, Bitboard128, Bits};
use crate::util::random::Random;

fn network_kernels(cpu: impl Cpu, seed: u64) -> ([i16; 32], i32, [i16; 32]) {
    let mut random = Random::new(seed);
    // Large shifts give small numbers, and small ones give numbers that wrap and saturate.
    let mut number = || random.word() as i16 >> (seed % 12);
    let (mut first, second): ([i16; 32], [i16; 32]) = (from_fn(|_| number()), from_fn(|_| number()));
    let weights: DenseWeights<16, 32> = from_fn(|_| from_fn(|_| [number(), number()]));
    cpu.accumulate(&mut first, &second);
    (first, cpu.rectified_dot(&first, &second), cpu.dense::<4, _, _, _>(&first, &weights))
}

fn lane_kernels<L: Lanes>(cpu: L::Cpu, words: [[L::Word; MAX_LANES]; 2], shift: u32, lane: usize) -> ([i16; 4], bool) {
    let [a, b] = words.map(|words| L::load(cpu, words));
    let sets = [a.up(shift) & b, a.down(shift) | b, a.without(b), b];
    (L::counts(sets)[lane], a.without(a).all_empty() && !(a | b).all_empty())
}

fn compare<C: Cpu>(cpu: C) {
    for seed in 0..500 {
        assert_eq!(network_kernels(cpu, seed), network_kernels(Scalar, seed));
        let mut random = Random::new(seed);
        let wide: [[Bitboard128; 4]; 2] =
            from_fn(|_| from_fn(|_| Bitboard(u128::from(random.word()) << 64 | u128::from(random.word()))));
        let (shift, lane) = (1 + random.below(63) as u32, random.below(C::Lanes64::COUNT));
        let (narrow, alone) = (wide.map(|words| words.map(Bitboard64::narrow)), wide.map(|words| [words[lane]; 4]));
        assert_eq!(
            lane_kernels::<C::Lanes128>(cpu, wide, shift, lane),
            lane_kernels::<Bitboard128>(Scalar, alone, shift, 0)
        );
        let alone = narrow.map(|words| [words[lane]; 4]);
        assert_eq!(
            lane_kernels::<C::Lanes64>(cpu, narrow, shift, lane),
            lane_kernels::<Bitboard64>(Scalar, alone, shift, 0)
        );
    }
}

#[test]
fn every_kernel_equals_its_scalar_twin() {
    with_cpu!(InstructionSet::best(), |cpu| compare(cpu));
}
