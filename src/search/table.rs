//! A hash table from 64-bit keys to 64-bit entries that threads share without locks.
//!
//! A slot holds `key ^ entry` beside `entry`, so a slot torn by two writers matches no key. The
//! bucket implies the key's top byte, which leaves room for an era: a new era empties the table
//! without touching it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::util::simd::Cpu;

type Slot = [AtomicU64; 2];
/// One cache line.
type Bucket = [Slot; 4];

#[derive(Clone, Copy)]
pub struct Table<'a> {
    buckets: &'a [Bucket],
    era: u8,
}

impl<'a> Table<'a> {
    /// Era 0 is that of untouched memory, and must not be used.
    pub fn new(words: &'a [AtomicU64], era: u8) -> Self {
        debug_assert_ne!(era, 0);
        Self { buckets: words.as_chunks().0.as_chunks().0, era }
    }

    /// Two tables, the first of `bytes`.
    pub fn split(self, bytes: usize) -> (Self, Self) {
        let (first, second) = self.buckets.split_at(bytes / size_of::<Bucket>());
        (Self { buckets: first, ..self }, Self { buckets: second, ..self })
    }

    /// One of `count` equal tables.
    pub fn part(self, index: usize, count: usize) -> Self {
        let size = self.buckets.len() / count;
        Self { buckets: &self.buckets[index * size..][..size], ..self }
    }

    #[inline(always)]
    fn check(&self, key: u64, entry: u64) -> u64 {
        (key ^ entry) & u64::MAX >> 8 | u64::from(self.era) << 56
    }

    #[inline(always)]
    fn bucket(&self, key: u64) -> &'a Bucket {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, cpu: impl Cpu, key: u64) {
        cpu.prefetch(self.bucket(key));
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<u64> {
        for [check, entry] in self.bucket(key) {
            let entry = entry.load(Relaxed);
            if check.load(Relaxed) == self.check(key, entry) {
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
            let (check, old) = (slot[0].load(Relaxed), slot[1].load(Relaxed));
            let is_free = check >> 56 != u64::from(self.era) || check == self.check(key, old);
            let worth = if is_free { i32::MIN } else { worth(old) };
            if worth < least {
                (chosen, least) = (slot, worth);
            }
        }
        chosen[0].store(self.check(key, entry), Relaxed);
        chosen[1].store(entry, Relaxed);
    }
}
