//! Boards of up to 128 squares in SIMD lanes, each split into a low and a high 64-bit half.

use super::cpu::{Counts, Lanes, MAX_LANES, bit_operators};
use crate::util::bits::{Bitboard64, Bitboard128, Bits};

/// 64-bit lanes, with the operations needed to pair them and to count their bits.
pub trait Half: Lanes<Word = Bitboard64> {
    /// Each lane's population count, in a form that `plus` and `store_numbers` accept.
    fn population(self) -> Self;
    fn plus(self, other: Self) -> Self;
    /// `self` in the lanes where `other` is empty, and nothing in the rest.
    fn where_empty(self, other: Self) -> Self;
    /// Writes each lane's eight bytes.
    fn store(self, counts: &mut Counts);

    /// Writes eight numbers for each lane.
    #[inline(always)]
    fn store_numbers([a, b, c, d, e, f, g, h]: [Self; 8], counts: &mut Counts) {
        (a | b.up(8) | c.up(16) | d.up(24) | e.up(32) | f.up(40) | g.up(48) | h.up(56)).store(counts);
    }

    /// Shifts up, filling with the top bits of `low`.
    #[inline(always)]
    fn up_from(self, low: Self, squares: u32) -> Self {
        self.up(squares) | low.down(64 - squares)
    }

    /// Shifts down, filling with the bottom bits of `high`.
    #[inline(always)]
    fn down_from(self, high: Self, squares: u32) -> Self {
        self.down(squares) | high.up(64 - squares)
    }
}

#[derive(Clone, Copy)]
pub struct Wide<H> {
    low: H,
    high: H,
}

bit_operators!(
    impl[H: Half] Wide<H>, |a, b|
    Self { low: a.low & b.low, high: a.high & b.high },
    Self { low: a.low | b.low, high: a.high | b.high }
);

impl<H: Half> Lanes for Wide<H> {
    type Cpu = H::Cpu;
    type Word = Bitboard128;
    const COUNT: usize = H::COUNT;

    #[inline(always)]
    fn load(cpu: H::Cpu, words: [Bitboard128; MAX_LANES]) -> Self {
        let (low, high) = (words.map(Bits::narrow), words.map(|word| Bits::narrow(word >> 64)));
        Self { low: H::load(cpu, low), high: H::load(cpu, high) }
    }

    #[inline(always)]
    fn up(self, squares: u32) -> Self {
        Self { low: self.low.up(squares), high: self.high.up_from(self.low, squares) }
    }

    #[inline(always)]
    fn down(self, squares: u32) -> Self {
        Self { low: self.low.down_from(self.high, squares), high: self.high.down(squares) }
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self { low: self.low.without(other.low), high: self.high.without(other.high) }
    }

    #[inline(always)]
    fn first(self) -> Self {
        Self { low: self.low.first(), high: self.high.first().where_empty(self.low) }
    }

    #[inline(always)]
    fn all_empty(self) -> bool {
        (self.low | self.high).all_empty()
    }

    #[inline(always)]
    fn count_into(sets: [Self; 8], counts: &mut Counts) {
        let mut numbers = [sets[0].low; 8];
        for (number, set) in numbers.iter_mut().zip(sets) {
            *number = set.low.population().plus(set.high.population());
        }
        H::store_numbers(numbers, counts);
    }
}
