//! A hash table from 64-bit keys to 64-bit entries that threads share without locks.
//!
//! A slot holds `key ^ entry` beside `entry`, so a slot torn by two writers matches no key.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::simd::Cpu;

type Slot = [AtomicU64; 2];
/// One cache line.
type Bucket = [Slot; 4];

#[derive(Clone, Copy)]
pub struct Table<'a>(&'a [Bucket]);

impl<'a> Table<'a> {
    pub fn new(words: &'a [AtomicU64]) -> Self {
        Self(words.as_chunks().0.as_chunks().0)
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &'a Bucket {
        &self.0[((u128::from(key) * self.0.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, cpu: impl Cpu, key: u64) {
        cpu.prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<u64> {
        for [check, entry] in self.bucket(key) {
            let entry = entry.load(Relaxed);
            if check.load(Relaxed) ^ entry == key {
                return Some(entry);
            }
        }
        None
    }

    /// Replaces the key's own entry, or else the one of least `worth` in its bucket.
    #[inline(always)]
    pub fn put(&self, key: u64, entry: u64, worth: impl Fn(u64) -> i32) {
        let bucket = self.bucket(key);
        let (mut chosen, mut least) = (&bucket[0], i32::MAX);
        for slot in bucket {
            let old = slot[1].load(Relaxed);
            let worth = if old == 0 || slot[0].load(Relaxed) ^ old == key { i32::MIN } else { worth(old) };
            if worth < least {
                (chosen, least) = (slot, worth);
            }
        }
        chosen[0].store(key ^ entry, Relaxed);
        chosen[1].store(entry, Relaxed);
    }
}
