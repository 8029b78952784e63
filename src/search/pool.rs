//! The one block of memory, `Hash` large, in which searches keep their trees and tables.

use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use thiserror::Error;

const MEBIBYTE: usize = 1 << 20;
/// Up to this size it is not worth the time to ask what the machine has free.
const MODEST_MEBIBYTES: usize = 64;

#[derive(Debug, Error)]
#[error("the machine cannot spare {0} MiB")]
pub struct OutOfMemory(pub usize);

/// A system that lends more memory than it has kills the borrower later, so ask first.
pub fn check_free_memory(mebibytes: usize) -> Result<(), OutOfMemory> {
    if mebibytes <= MODEST_MEBIBYTES || !sysinfo::IS_SUPPORTED_SYSTEM {
        return Ok(());
    }
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let free = system.available_memory().min(in_container.unwrap_or(u64::MAX));
    if mebibytes as u64 <= free / MEBIBYTE as u64 { Ok(()) } else { Err(OutOfMemory(mebibytes)) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Tree,
    AlphaBeta,
}

pub struct Pool {
    map: MmapMut,
    /// Who has written to the pool since it was last all zeros.
    pub(super) user: Option<User>,
}

impl Pool {
    /// Takes no time: the system supplies each zeroed page when it is first touched. Huge pages
    /// are not asked for, because a virtual machine can take a tenth of a second to find one.
    pub fn new(mebibytes: usize) -> Result<Self, OutOfMemory> {
        check_free_memory(mebibytes)?;
        let bytes = mebibytes.checked_mul(MEBIBYTE);
        let map = bytes.and_then(|bytes| MmapMut::map_anon(bytes).ok()).ok_or(OutOfMemory(mebibytes))?;
        Ok(Self { map, user: None })
    }

    pub fn clear(&mut self) {
        if self.user.take().is_some() {
            self.map.fill(0);
        }
    }

    #[allow(unsafe_code)]
    pub fn words(&mut self) -> &[AtomicU64] {
        // SAFETY: the mapping is page-aligned, initialised and exclusively borrowed for as long as
        // the slice lives, and every bit pattern is a valid `AtomicU64`.
        unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr().cast(), self.map.len() / 8) }
    }
}
