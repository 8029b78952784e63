//! Starts threads only when there is enough memory. A thread that gets its stack but then fails to allocate would abort
//! the whole process.

use std::io;
use std::num::NonZero;
use std::sync::RwLock;
use std::thread::{self, Builder, Scope};

use super::memory::{self, MEBIBYTE};

const STACK: usize = 2 * MEBIBYTE;
/// The memory for one search thread: its stack and its allocations.
pub const BYTES_EACH: usize = STACK + MEBIBYTE / 2;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Returns a builder for a thread with enough stack for a search.
///
/// It fails if the address space has no room for another thread, where `std::thread::spawn` could abort the process.
pub fn builder() -> io::Result<Builder> {
    let room = memory::hold(BYTES_EACH + memory::MIN_HEADROOM);
    room.map(|_| Builder::new().stack_size(STACK)).map_err(|_| io::Error::other("the machine cannot start a thread"))
}

/// Returns false if the thread could not be started.
pub fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) -> bool {
    builder().is_ok_and(|builder| builder.spawn_scoped(scope, work).is_ok())
}

/// Whether this many threads, including the current one, can run at once. It finds out by starting them.
pub fn can_have(threads: usize) -> bool {
    let gate = RwLock::new(());
    let all_start = || {
        thread::scope(|scope| {
            let _closed = gate.write();
            (1..threads).all(|_| spawn(scope, || drop(gate.read())))
        })
    };
    let have_room = || memory::hold((threads - 1) * BYTES_EACH + memory::HEADROOM).is_ok();
    threads == 1 || have_room() && all_start()
}
