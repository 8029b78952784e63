//! What the proof-number searches of both games share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const BUSY_SLOTS: usize = 1 << 12;

/// An approximation that is linear between whole powers, and the same to the bit on every processor.
#[inline(always)]
pub fn exp2(power: f32) -> f32 {
    f32::from_bits(((power.clamp(0.0, 100.0) + 127.0) * (1 << 23) as f32) as u32)
}

/// The nodes that some thread is in, so that the others can refute other moves meanwhile.
///
/// It is only a hint: a node is forgotten when another takes its slot, or when the first of two threads leaves it.
pub struct Busy(Box<[AtomicU64]>);

impl Busy {
    pub fn among(threads: usize) -> Option<Self> {
        (threads > 1).then(|| Self((0..BUSY_SLOTS).map(|_| AtomicU64::new(0)).collect()))
    }

    pub fn enter(&self, key: u64) {
        self.slot(key).store(key, Relaxed);
    }

    pub fn leave(&self, key: u64) {
        self.slot(key).store(0, Relaxed);
    }

    pub fn has(&self, key: u64) -> bool {
        self.slot(key).load(Relaxed) == key
    }

    fn slot(&self, key: u64) -> &AtomicU64 {
        &self.0[key as usize % BUSY_SLOTS]
    }
}
