//! Compares each kernel with its scalar version.

use std::array::from_fn;

use super::cpu::{ByteWeights, Counts, Cpu, DenseWeights, Lanes, MAX_LANES};
use super::cpu::{InstructionSet, with_cpu};
use super::scalar::Scalar;
use crate::util::bits::{Bitboard, Bitboard64, Bitboard128, Bits};
use crate::util::random::Random;

fn network_kernels(cpu: impl Cpu, seed: u64) -> ([i32; 2], Vec<i16>) {
    let mut random = Random::new(seed);
    let counts: [Counts; 3] = from_fn(|_| Counts(from_fn(|_| from_fn(|_| random.below(128) as u8))));
    let lane = random.below(MAX_LANES);
    // Large shifts give small numbers, and small ones give numbers that wrap and saturate.
    let mut number = || random.word() as i16 >> (seed % 12);
    let [mut first, mut second, third]: [[i16; 32]; 3] = from_fn(|_| from_fn(|_| number()));
    let long: [i16; 64] = from_fn(|_| number());
    let widening: DenseWeights<32, 32> = from_fn(|_| from_fn(|_| [number(), number()]));
    let narrowing: DenseWeights<16, 16> = from_fn(|_| from_fn(|_| [number(), number()]));
    let bytes: [ByteWeights; 3] = from_fn(|_| from_fn(|_| from_fn(|_| [number(), number()])));
    let (ratings, bound): ([[i32; 16]; 3], _) = (from_fn(|_| from_fn(|_| number().into())), number().into());
    cpu.accumulate(&mut first, &third);
    cpu.accumulate_rectified(&mut second, &third);
    let mut short = cpu.dense::<10, _, _, _>(&first, &narrowing);
    cpu.accumulate(&mut short, &from_fn(|_| number()));
    let weighed = cpu.weigh(&third, Counts::lane(&counts, lane), &bytes);
    let two_lanes = [lane, (lane + 1) % MAX_LANES].map(|lane| Counts::lane(&counts, lane));
    let [upper, lower] = cpu.weigh_rows([first, second], two_lanes, &bytes);
    let [coarse, fine] = [cpu.activate::<6>(&first), cpu.activate::<2>(&third)].map(|bytes| cpu.widen(&bytes));
    let rows = [first, second, cpu.dense::<4, _, _, _>(&long, &widening), weighed, upper, lower, coarse, fine];
    let numbers = [cpu.rectified_dot(&first, &second), cpu.greatest_below(&ratings[lane % 4..], bound)];
    (numbers, [rows.as_flattened(), &short].concat())
}

fn united(cpu: impl Cpu, seed: u64) -> [u32; 24] {
    let mut random = Random::new(seed);
    let [mut sets, others] = from_fn(|_| from_fn(|_| random.word() as u32));
    cpu.unite(&mut sets, &others, random.word() as u32);
    sets
}

fn lane_kernels<L: Lanes>(cpu: L::Cpu, words: [[L::Word; MAX_LANES]; 2], shift: u32, lane: usize) -> ([u8; 8], bool) {
    let [a, b] = words.map(|words| L::load(cpu, words));
    let (sparse, same) = (a.up(shift).up(shift), L::splat(cpu, words[1][lane]));
    let sets = [
        a.up(shift) & b,
        a.down(shift) | b,
        a.without(b),
        b,
        a.first() & b,
        sparse.first(),
        sparse.first() & b,
        same & a,
    ];
    let mut counts = Counts::default();
    L::count_into(sets, &mut counts);
    (counts.0[lane], a.without(a).all_empty() && !(a | b).all_empty())
}

fn compare<C: Cpu>(cpu: C) {
    let name = std::any::type_name::<C>();
    for seed in 0..500 {
        assert_eq!(network_kernels(cpu, seed), network_kernels(Scalar, seed), "{name}");
        assert_eq!(united(cpu, seed), united(Scalar, seed), "{name}");
        let mut random = Random::new(seed);
        let wide: [[Bitboard128; MAX_LANES]; 2] =
            from_fn(|_| from_fn(|_| Bitboard(u128::from(random.word()) << 64 | u128::from(random.word()))));
        let (shift, lane) = (1 + random.below(63) as u32, random.below(C::Lanes64::COUNT));
        let narrow = wide.map(|words| words.map(Bitboard64::narrow));
        assert_eq!(
            lane_kernels::<C::Lanes128>(cpu, wide, shift, lane),
            lane_kernels::<Bitboard128>(Scalar, wide.map(|words| [words[lane]; MAX_LANES]), shift, 0)
        );
        assert_eq!(
            lane_kernels::<C::Lanes64>(cpu, narrow, shift, lane),
            lane_kernels::<Bitboard64>(Scalar, narrow.map(|words| [words[lane]; MAX_LANES]), shift, 0)
        );
    }
}

#[test]
fn every_kernel_equals_its_scalar_twin() {
    assert!(InstructionSet::best().name() == "neon" || !cfg!(target_arch = "aarch64"));
    for instruction_set in InstructionSet::available() {
        with_cpu!(instruction_set, |cpu| compare(cpu));
    }
}
