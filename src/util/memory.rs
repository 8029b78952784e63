//! Allocates large blocks of memory, and returns an error instead of aborting when there is not enough.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};
use thiserror::Error;

pub use self::pages::{Pages, wipe};

pub const MEBIBYTE: usize = 1 << 20;
/// Up to this size, querying the free memory is not worth the time.
const UNCHECKED_BYTES: usize = 64 * MEBIBYTE;
/// The memory that an option must leave free, so that a later small allocation does not abort the process.
pub const HEADROOM: usize = 24 * MEBIBYTE;
/// The least free memory with which the engine can run.
pub const MIN_HEADROOM: usize = 6 * MEBIBYTE;

#[derive(Debug, Error)]
#[error("the machine cannot spare {} MiB", .0.div_ceil(MEBIBYTE))]
pub struct OutOfMemory(pub usize);

/// Reserves zeroed memory, aligned to at least a cache line. This is instant, because the system supplies each page
/// when it is first touched. It does not ask for huge pages: a virtual machine can take 100 ms to find one.
pub fn reserve(bytes: usize) -> Result<Pages, OutOfMemory> {
    // A system that overcommits would grant the request and kill the process later, so check first.
    if bytes > UNCHECKED_BYTES && free_bytes().is_some_and(|free| free < bytes as u64) {
        return Err(OutOfMemory(bytes));
    }
    let map = pages::zeroed(bytes).ok_or(OutOfMemory(bytes))?;
    hold(if bytes <= MEBIBYTE { MIN_HEADROOM } else { HEADROOM }).map_err(|_| OutOfMemory(bytes))?;
    Ok(map)
}

/// Asks for huge pages where the system has them. They make a large table faster, but its first use slower.
pub fn use_huge_pages(_pages: &Pages) {
    #[cfg(target_os = "linux")]
    _pages.advise(memmap2::Advice::HugePage).ok();
}

/// Reserves capacity for `more` items, unless that would leave too little memory for the rest of the program.
pub fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    let is_refused =
        items.capacity() - items.len() < more && (items.try_reserve(more).is_err() || hold(MIN_HEADROOM).is_err());
    if is_refused { Err(OutOfMemory((items.len() + more) * size_of::<T>())) } else { Ok(()) }
}

/// Holds address space, which `ulimit -v` limits, until the result is dropped. It uses no physical memory.
pub fn hold(bytes: usize) -> Result<impl Sized, OutOfMemory> {
    pages::hold(bytes).ok_or(OutOfMemory(bytes))
}

fn free_bytes() -> Option<u64> {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let system = sysinfo::IS_SUPPORTED_SYSTEM.then(|| System::new_with_specifics(ram))?;
    let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(system.available_memory().min(in_container.unwrap_or(u64::MAX)))
}

#[cfg(not(target_family = "wasm"))]
mod pages {
    pub use self::zeroed as hold;
    pub use memmap2::MmapMut as Pages;

    pub fn zeroed(bytes: usize) -> Option<Pages> {
        Pages::map_anon(bytes).ok()
    }

    /// Zeroes the pages, if possible by returning them to the system.
    pub fn wipe(pages: &mut Pages) {
        match zeroed(pages.len()) {
            Some(fresh) => *pages = fresh,
            None => pages.fill(0),
        }
    }
}

#[cfg(target_family = "wasm")]
mod pages {
    use std::ops::{Deref, DerefMut};

    use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, try_zeroed_slice_box};

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(64))]
    struct CacheLine([u8; 64]);

    pub struct Pages {
        lines: Box<[CacheLine]>,
        bytes: usize,
    }

    pub fn zeroed(bytes: usize) -> Option<Pages> {
        Some(Pages { lines: try_zeroed_slice_box(bytes.div_ceil(size_of::<CacheLine>())).ok()?, bytes })
    }

    /// WebAssembly cannot return memory to the system.
    pub fn wipe(pages: &mut Pages) {
        pages.fill(0);
    }

    /// Leaves the memory uninitialised, because zeroing would touch it.
    pub fn hold(bytes: usize) -> Option<Vec<u8>> {
        let mut room = Vec::new();
        room.try_reserve_exact(bytes).ok().map(|()| room)
    }

    impl Deref for Pages {
        type Target = [u8];

        fn deref(&self) -> &[u8] {
            &cast_slice(&self.lines)[..self.bytes]
        }
    }

    impl DerefMut for Pages {
        fn deref_mut(&mut self) -> &mut [u8] {
            &mut cast_slice_mut(&mut self.lines)[..self.bytes]
        }
    }
}
