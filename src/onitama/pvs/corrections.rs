//! Correction history: how far the searches of this game have found the evaluation to be off, in positions of a kind.

use super::gravity::add_with_gravity;
use super::params;
use crate::onitama::position::{Position, THEM, US};
use crate::util::bits::Bits;

const LIMIT: i32 = 1024;
const MOST_STEP: i32 = LIMIT / 4;

/// By a number below `N` for each side. The cards and the turn come last, since they change with every move.
struct ByNumbers<const N: usize>(Box<[[[[i16; 2]; 32]; N]; N]>);

impl<const N: usize> ByNumbers<N> {
    #[inline(always)]
    fn get(&self, position: &Position, [ours, theirs]: [usize; 2]) -> i32 {
        self.0[ours % N][theirs % N][position.arrangement.index()][position.turn.index()].into()
    }

    #[inline(always)]
    fn add(&mut self, position: &Position, [ours, theirs]: [usize; 2], step: i32) {
        let entry = &mut self.0[ours % N][theirs % N][position.arrangement.index()][position.turn.index()];
        add_with_gravity(entry, step, LIMIT);
    }
}

pub struct Corrections {
    by_masters: ByNumbers<32>,
    by_material: ByNumbers<8>,
}

impl Corrections {
    pub fn new() -> Self {
        Self { by_masters: ByNumbers(bytemuck::zeroed_box()), by_material: ByNumbers(bytemuck::zeroed_box()) }
    }

    /// What to add to the network's score.
    #[inline(always)]
    pub fn of(&self, position: &Position) -> i32 {
        let sum = self.by_masters.get(position, masters(position)) + self.by_material.get(position, material(position));
        sum * params::correction_weight() / LIMIT
    }

    /// A search to `depth` has found the corrected score to be too low by `error`.
    #[inline(always)]
    pub fn learn(&mut self, position: &Position, error: i32, depth: i32) {
        let step = (error * depth * params::correction_rate() / LIMIT).clamp(-MOST_STEP, MOST_STEP);
        self.by_masters.add(position, masters(position), step);
        self.by_material.add(position, material(position), step);
    }
}

#[inline(always)]
fn masters(position: &Position) -> [usize; 2] {
    [position.masters[US].index(), position.masters[THEM].index()]
}

#[inline(always)]
fn material(position: &Position) -> [usize; 2] {
    [position.men[US].count() as usize, position.men[THEM].count() as usize]
}
