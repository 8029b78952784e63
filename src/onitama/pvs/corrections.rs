//! Correction history: how far the searches of this game have found the evaluation to be off, in positions of a kind.

use super::params;
use crate::onitama::position::{Position, THEM, US};
use crate::util::bits::Bits;

const LIMIT: i32 = 1024;
const MOST_STEP: i32 = LIMIT / 4;

/// By the side to move and the arrangement of the cards, and then by a number for each side.
type Table<const N: usize> = [[[[i16; N]; N]; 32]; 2];

pub struct Corrections {
    by_masters: Box<Table<32>>,
    by_material: Box<Table<6>>,
}

impl Corrections {
    pub fn new() -> Self {
        Self { by_masters: bytemuck::zeroed_box(), by_material: bytemuck::zeroed_box() }
    }

    /// What to add to the network's score.
    #[inline(always)]
    pub fn of(&mut self, position: &Position) -> i32 {
        self.entries(position).into_iter().map(|entry| i32::from(*entry)).sum::<i32>() * params::correction_weight()
            / LIMIT
    }

    /// A search to `depth` has found the corrected score to be too low by `error`.
    #[inline(always)]
    pub fn learn(&mut self, position: &Position, error: i32, depth: i32) {
        let step = (error * depth * params::correction_rate() / LIMIT).clamp(-MOST_STEP, MOST_STEP);
        for entry in self.entries(position) {
            *entry += (step - i32::from(*entry) * step.abs() / LIMIT) as i16;
        }
    }

    #[inline(always)]
    fn entries(&mut self, position: &Position) -> [&mut i16; 2] {
        let (turn, cards) = (position.turn.index(), position.arrangement.index());
        let (master, men) =
            (|who: usize| position.masters[who].index(), |who: usize| position.men[who].count() as usize);
        [
            &mut self.by_masters[turn][cards][master(US)][master(THEM)],
            &mut self.by_material[turn][cards][men(US)][men(THEM)],
        ]
    }
}
