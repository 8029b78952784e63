//! How settled the iterations of a search are, and so how much of the clock its move deserves.

use super::params;
use crate::onitama::moves::Move;

/// In centipawns, the most that one iteration counts as a rise and as a drop.
const MOST_RISE: i32 = 50;
const MOST_DROP: i32 = 100;
/// However the score rises, a move keeps this share of its time.
const LEAST_SHARE: f32 = 0.5;

/// Each iteration counts half as much as the next.
pub struct Stability {
    best: Move,
    value: i32,
    changes: f32,
    drop: f32,
}

impl Stability {
    pub fn new(best: Move, value: i32) -> Self {
        Self { best, value, changes: 0.0, drop: 0.0 }
    }

    /// Takes in the result of one more iteration.
    pub fn update(&mut self, best: Move, value: i32) {
        let changes = self.changes / 2.0 + f32::from(best != self.best);
        let drop = self.drop / 2.0 + (self.value - value).clamp(-MOST_RISE, MOST_DROP) as f32;
        *self = Self { best, value, changes, drop };
    }

    /// The time that the move deserves, in ordinary moves.
    pub fn effort(&self) -> f32 {
        let by_changes = params::stable_effort() + params::change_effort() * self.changes;
        by_changes * (1.0 + params::drop_effort() * self.drop / 100.0).max(LEAST_SHARE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effort_after(iterations: &[(u16, i32)]) -> f32 {
        let mut stability = Stability::new(Move(1), 0);
        iterations.iter().for_each(|&(best, value)| stability.update(Move(best), value));
        stability.effort()
    }

    #[test]
    fn a_new_best_move_or_a_falling_score_earns_time_for_a_while() {
        let calm = effort_after(&[(1, 0)]);
        for news in [(2, 0), (1, -60)] {
            assert!(effort_after(&[news]) > effort_after(&[news, news]) && effort_after(&[news, news]) > calm);
        }
        assert_eq!(effort_after(&[(1, 500), (1, 29_000)]), calm * LEAST_SHARE);
    }
}
