//! Correction history: what this search has found the evaluation to miss about each square.
//!
//! A move changes little of the board, so a square that was better than it looked for one side's amazon or arrow tends
//! to be so all over the tree. Each thread has its own history, since every visit changes it, and the threads merge
//! their histories now and then.

use std::sync::Mutex;

use super::params;
use super::tree::{Node, holds_slides};
use crate::amazons::board::Move;

/// The levels of the tree repeat: one side's slide and shot, and then the other's.
const KINDS: usize = 4;

/// A thread merges its history with the shared one after this many batches of visits.
const BATCHES_PER_EXCHANGE: u32 = 3;

type Corrections = [[f32; 128]; KINDS];
const NONE: Corrections = [[0.0; 128]; KINDS];

pub struct CorrectionHistory {
    own: Corrections,
    /// A copy of `own` as of the last exchange.
    exchanged: Corrections,
    /// The batches since the last exchange.
    batches: u32,
}

impl Default for CorrectionHistory {
    fn default() -> Self {
        Self { own: NONE, exchanged: NONE, batches: 0 }
    }
}

/// The history of all threads together.
pub struct SharedCorrections {
    corrections: Mutex<Corrections>,
    /// The weight of one thread's changes. At full weight, many threads that found the same error would overcorrect.
    weight: f32,
}

impl SharedCorrections {
    /// `None` for a single thread.
    pub fn among(threads: usize) -> Option<Self> {
        (threads > 1).then(|| Self { corrections: Mutex::new(NONE), weight: 1.0 / (threads - 1) as f32 })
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
        self.own[level % KINDS][target(level, step)]
    }

    /// Learns from the nodes of `path` whose visits have just doubled, and most from the well-tried ones.
    #[inline(always)]
    pub fn learn(&mut self, path: &[Node]) {
        for (level, node) in path.iter().enumerate().skip(1) {
            let visits = node.visits();
            if visits.is_power_of_two() {
                let correction = &mut self.own[level % KINDS][target(level, node.step())];
                let rate = (params::correction_rate() * (1 + visits.ilog2()) as f32).min(1.0);
                *correction += rate * (node.value() - node.static_value() - *correction);
            }
        }
    }

    /// Called after each batch. When an exchange is due, adds this thread's changes to `shared` and copies the result.
    pub fn exchange(&mut self, shared: &SharedCorrections) {
        self.batches += 1;
        if self.batches >= BATCHES_PER_EXCHANGE
            && let Ok(mut pooled) = shared.corrections.try_lock()
        {
            let changes = self.own.as_flattened().iter().zip(self.exchanged.as_flattened());
            for (pooled, (now, before)) in pooled.as_flattened_mut().iter_mut().zip(changes) {
                *pooled += shared.weight * (now - before);
            }
            *self = Self { own: *pooled, exchanged: *pooled, batches: 0 };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exchange_all(histories: &mut [CorrectionHistory], shared: &SharedCorrections) {
        for history in histories {
            (0..BATCHES_PER_EXCHANGE).for_each(|_| history.exchange(shared));
        }
    }

    #[test]
    fn two_threads_each_get_what_the_other_has_learnt_once() {
        let (mut histories, shared) = (<[CorrectionHistory; 2]>::default(), SharedCorrections::among(2).unwrap());
        histories[0].own[1][5] = 0.5;
        histories[1].own[2][7] = -0.25;
        (0..3).for_each(|_| exchange_all(&mut histories, &shared));
        assert_eq!(histories.map(|history| (history.own[1][5], history.own[2][7])), [(0.5, -0.25); 2]);
    }

    #[test]
    fn many_threads_that_find_the_same_error_settle_on_it() {
        for (threads, rate) in [2, 3, 4, 32, 256].into_iter().flat_map(|threads| [(threads, 0.5), (threads, 0.9)]) {
            let mut histories: Vec<_> = (0..threads).map(|_| CorrectionHistory::default()).collect();
            let shared = SharedCorrections::among(threads).unwrap();
            for _ in 0..50 {
                for history in &mut histories {
                    history.own[0][0] += rate * (0.25 - history.own[0][0]);
                }
                exchange_all(&mut histories, &shared);
            }
            assert!(histories.iter().all(|history| (history.own[0][0] - 0.25).abs() < 0.01), "{threads} at {rate}");
        }
    }
}
