//! The C library's allocator under `ulimit -v`.

/// glibc sets aside 64 MiB of address space for each thread that allocates, at a moment of its own
/// choosing. Under a limit that would take the room that the options have left.
#[allow(unsafe_code)]
pub fn keep_allocator_within_limit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: this only sets a number that the allocator reads under its own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
