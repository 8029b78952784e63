//! The pool of `Hash` MiB in which searches keep their trees and tables, and the lock-free hash table on which their
//! transposition tables are built.
//!
//! The table maps 64-bit keys to 64-bit entries. A slot stores `key ^ entry` and `entry`, so a slot that is torn by two
//! writers matches no key. The bucket index implies the key's top byte, so that byte stores an *era* instead. Starting
//! a new era empties the table without touching its memory.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::util::memory::{self, MEBIBYTE, OutOfMemory, Pages};
use crate::util::simd::Cpu;

pub struct Pool {
    map: Pages,
    /// The era of the tables in the pool.
    era: u8,
}

impl Pool {
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { map: memory::reserve(mebibytes.saturating_mul(MEBIBYTE))?, era: 1 })
    }

    pub fn bytes(&self) -> usize {
        self.map.len()
    }

    /// Empties the tables by starting a new era.
    pub fn clear(&mut self) {
        match self.era.checked_add(1) {
            Some(era) => self.era = era,
            None => self.release(),
        }
    }

    /// Zeroes the pool, for a search that needs a different layout.
    pub fn release(&mut self) {
        self.era = 1;
        memory::wipe(&mut self.map);
    }

    /// Speeds up a long search that uses all of a large pool. It lasts until the next `release`.
    pub fn use_huge_pages(&self) {
        memory::use_huge_pages(&self.map);
    }

    /// Turns the whole pool into a table that lasts as long as the process.
    pub fn leak(self) -> Table<'static> {
        self.use_huge_pages();
        let bytes = self.bytes();
        Box::leak(Box::new(self)).split(bytes).0
    }

    /// Splits the pool into a table of `bytes` and the remaining words. Untouched pages use no memory.
    #[allow(unsafe_code)]
    pub fn split(&mut self, bytes: usize) -> (Table<'_>, &[AtomicU64]) {
        // SAFETY: the pages are aligned, initialised and exclusively borrowed for as long as
        // the slice lives, and every bit pattern is a valid `AtomicU64`.
        let words = unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr().cast(), self.map.len() / 8) };
        let (table, rest) = words.split_at(bytes / 8);
        (Table::new(table, self.era), rest)
    }
}

type Slot = [AtomicU64; 2];
/// One cache line.
type Bucket = [Slot; 4];

#[derive(Clone, Copy)]
pub struct Table<'a> {
    buckets: &'a [Bucket],
    era: u8,
}

impl<'a> Table<'a> {
    /// `era` must not be 0, which marks untouched memory.
    pub fn new(words: &'a [AtomicU64], era: u8) -> Self {
        debug_assert_ne!(era, 0);
        Self { buckets: words.as_chunks().0.as_chunks().0, era }
    }

    /// Splits the table in two, the first of which has `bytes`.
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
