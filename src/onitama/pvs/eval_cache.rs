//! Recent static evaluations. Moves commute and lines are searched again, so many positions recur.

use bytemuck::Zeroable;

/// Few enough to stay in the processor's cache.
const SLOTS: usize = 1 << 14;

/// What is seen of a position without a search, in centipawns.
#[derive(Clone, Copy)]
pub struct StaticEval {
    pub score: i32,
    /// See [`tactical_risk`](super::risk::tactical_risk).
    pub risk: i32,
}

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

    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<StaticEval> {
        let Slot { upper_hash, score, risk } = self.0[hash as usize % SLOTS];
        (upper_hash == (hash >> 32) as u32).then_some(StaticEval { score: score.into(), risk: risk.into() })
    }

    #[inline(always)]
    pub fn put(&mut self, hash: u64, StaticEval { score, risk }: StaticEval) {
        self.0[hash as usize % SLOTS] =
            Slot { upper_hash: (hash >> 32) as u32, score: score as i16, risk: risk as i16 };
    }
}
