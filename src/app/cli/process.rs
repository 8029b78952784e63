//! Settings for the whole process: signal handlers, and the C library's allocator under `ulimit -v`.

/// Calls `handler` on an interrupt, a termination or a hang-up, unless `nohup` has said to ignore the last.
#[allow(unsafe_code)]
pub fn on_interrupt(handler: impl FnMut() + Send + 'static) -> Result<(), ctrlc::Error> {
    // SAFETY: ignoring a signal installs no code. The call returns how it was handled before.
    #[cfg(unix)]
    let ignore_hang_up = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    #[cfg(not(unix))]
    let ignore_hang_up = || false;

    let was_ignored = ignore_hang_up();
    ctrlc::set_handler(handler)?;
    if was_ignored {
        ignore_hang_up();
    }
    Ok(())
}

// The C library's allocator under `ulimit -v`.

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
