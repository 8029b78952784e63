//! Scores an Onitama position by its men, where they stand and how freely they move.

use super::position::{THEM, US};
use super::{Card, Position, Threats};
use crate::bits::Bits;
use crate::simd::Cpu;

const PAWN: i32 = 200;
const CENTRE: u32 = 0b00000_01110_01110_01110_00000;
const MIDDLE_RANK: u32 = 0b11111 << 10;

pub struct Evaluator;

impl Evaluator {
    pub fn new(_cards: [Card; 5]) -> Self {
        Self
    }

    /// The score for the side to move, in centipawns.
    #[inline(always)]
    pub fn evaluate<C: Cpu>(&self, _cpu: C, position: &Position, threats: Threats) -> i32 {
        let worth = |men: u32, attacks: u32| {
            let count = |set: u32| set.count() as i32;
            PAWN * count(men) + 20 * count(men & CENTRE) + 10 * count(men & MIDDLE_RANK) + 8 * count(attacks)
        };
        worth(position.men[US], position.attacks(US)) - worth(position.men[THEM], threats.attacked) + 5
    }
}
