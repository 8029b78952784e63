//! The one block of memory, `Hash` large, in which searches keep their trees and tables.

use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;

use crate::memory::{self, MEBIBYTE, OutOfMemory};

pub struct Pool {
    map: MmapMut,
    /// How many bytes have been handed out since the pool was last all zeros.
    used: usize,
}

impl Pool {
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { map: memory::reserve(mebibytes.saturating_mul(MEBIBYTE))?, used: 0 })
    }

    pub fn bytes(&self) -> usize {
        self.map.len()
    }

    pub fn clear(&mut self) {
        self.map[..std::mem::take(&mut self.used)].fill(0);
    }

    /// Clears the pool and, if it can, gives its pages back until they are used again.
    pub fn release(&mut self) {
        match memory::reserve(self.bytes()) {
            Ok(map) => *self = Self { map, used: 0 },
            Err(_) => self.clear(),
        }
    }

    /// The first `bytes` of the pool. The rest takes no memory while it goes unused.
    #[allow(unsafe_code)]
    pub fn words(&mut self, bytes: usize) -> &[AtomicU64] {
        self.used = self.used.max(bytes);
        let part = &mut self.map[..bytes];
        // SAFETY: the mapping is page-aligned, initialised and exclusively borrowed for as long as
        // the slice lives, and every bit pattern is a valid `AtomicU64`.
        unsafe { std::slice::from_raw_parts(part.as_mut_ptr().cast(), part.len() / 8) }
    }
}
