//! Recent static evaluations. Moves commute and lines are searched again, so many positions recur.

use bytemuck::Zeroable;

/// Few enough to stay in the processor's cache.
const SLOTS: usize = 1 << 14;

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    upper_hash: u32,
    score: i16,
    risk: i16,
}

pub struct EvalCache(Box<[Slot; SLOTS]>);

impl EvalCache {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    /// The network's score and the tactical risk.
    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<(i32, i32)> {
        let Slot { upper_hash, score, risk } = self.0[hash as usize % SLOTS];
        (upper_hash == (hash >> 32) as u32).then_some((score.into(), risk.into()))
    }

    #[inline(always)]
    pub fn put(&mut self, hash: u64, (score, risk): (i32, i32)) {
        self.0[hash as usize % SLOTS] =
            Slot { upper_hash: (hash >> 32) as u32, score: score as i16, risk: risk as i16 };
    }
}
