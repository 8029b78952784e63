//! Correction history: what one thread has found the evaluation to miss about each square in this search.
//!
//! A move changes little of the board, so a square that was better than it looked for one side's
//! amazon or arrow tends to be so all over the tree.

use super::node::Node;
use super::params;
use super::walk::holds_slides;
use crate::amazons::board::Move;

/// The levels of the tree repeat: one side's slide and shot, and then the other's.
const KINDS: usize = 4;

pub struct CorrectionHistory([[f32; 128]; KINDS]);

impl Default for CorrectionHistory {
    fn default() -> Self {
        Self([[0.0; 128]; KINDS])
    }
}

/// Where a step at `level` ends.
#[inline(always)]
fn target(level: usize, step: Move) -> usize {
    (if holds_slides(level) { step.to } else { step.arrow }).index() & 127
}

impl CorrectionHistory {
    /// How far the values of steps like this one have risen above their static values.
    #[inline(always)]
    pub fn of(&self, level: usize, step: Move) -> f32 {
        self.0[level % KINDS][target(level, step)]
    }

    /// Learns from the nodes of `path` whose visits have just doubled, and most from the well-tried ones.
    #[inline(always)]
    pub fn learn(&mut self, path: &[Node]) {
        for (level, node) in path.iter().enumerate().skip(1) {
            let visits = node.visits();
            if visits.is_power_of_two() {
                let correction = &mut self.0[level % KINDS][target(level, node.step())];
                let rate = (params::correction_rate() * (1 + visits.ilog2()) as f32).min(1.0);
                *correction += rate * (node.value() - node.static_value() - *correction);
            }
        }
    }
}
