//! Services of the operating system: file identity, the date, signals and the allocator.

use std::io;
use std::path::PathBuf;

use same_file::Handle;

use crate::record::Record;

/// Refuses two flags whose paths lead to the same regular file, including through links.
pub fn check_apart(one: (&str, &Option<PathBuf>), other: (&str, &Option<PathBuf>)) -> Result<(), String> {
    // Opening a pipe to compare it could block.
    let files = [one, other].map(|(_, path)| Handle::from_path(path.as_ref().filter(|path| path.is_file())?).ok());
    if files[0].is_some() && files[0] == files[1] {
        return Err(format!("{} and {} need a file each", one.0, other.0));
    }
    Ok(())
}

/// Whether `file` is a regular file to which standard output or standard error goes. A terminal does not count.
pub fn is_own_output(file: io::Result<Handle>) -> bool {
    let file = file.ok().filter(|file| file.as_file().metadata().is_ok_and(|metadata| metadata.is_file()));
    file.is_some() && [Handle::stdout().ok(), Handle::stderr().ok()].contains(&file)
}

/// Sets the `Date` tag to today. The program does this because the library never reads the date.
pub fn dated(mut record: Record) -> Record {
    record.set_tag("Date", &jiff::Timestamp::now().strftime("%Y.%m.%d").to_string());
    record
}

/// Calls `handler` on SIGINT, SIGTERM or SIGHUP. SIGHUP stays ignored if the process was started by `nohup`.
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

/// Restricts glibc to one malloc arena under `ulimit -v`. Each further arena reserves 64 MiB of address space at an
/// unpredictable moment, which could use up the room that the engine's options rely on.
#[allow(unsafe_code)]
pub fn keep_allocator_within_limit() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        // SAFETY: this only sets a number that the allocator reads under its own lock.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
    }
}
