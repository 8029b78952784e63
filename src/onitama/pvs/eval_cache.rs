//! Recent static evaluations. Moves commute and lines are searched again, so many positions recur.

/// Few enough to stay in the processor's cache.
const SLOTS: usize = 1 << 14;

/// Each slot holds the upper part of a hash, and a score in place of the lowest 16 bits.
pub struct EvalCache(Box<[u64; SLOTS]>);

impl EvalCache {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<i32> {
        let slot = self.0[hash as usize % SLOTS];
        ((slot ^ hash) >> 16 == 0).then_some((slot as i16).into())
    }

    #[inline(always)]
    pub fn put(&mut self, hash: u64, score: i32) {
        self.0[hash as usize % SLOTS] = hash & !0xffff | u64::from(score as u16);
    }
}
