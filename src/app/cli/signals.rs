//! Ctrl-C and its kin.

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
