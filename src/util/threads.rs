//! Starts threads only when there is room for them. A thread that gets its stack but then
//! fails to allocate aborts the whole process.

use std::io;
use std::num::NonZero;
use std::sync::RwLock;
use std::thread::{self, Builder, Scope};

use super::memory;
use super::memory::MEBIBYTE;

const STACK: usize = 2 * MEBIBYTE;
/// The stack, and what a searching thread allocates.
pub const BYTES_EACH: usize = STACK + MEBIBYTE / 2;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// A builder for a thread whose stack is large enough for a search. It fails if the address space has no room for
/// one more thread, where `std::thread::spawn` could abort the process.
pub fn builder() -> io::Result<Builder> {
    let room = memory::hold(BYTES_EACH + memory::LEAST_HEADROOM);
    room.map(|_| Builder::new().stack_size(STACK)).map_err(|_| io::Error::other("the machine cannot start a thread"))
}

/// False if the thread could not start, so that its work is left to the others.
pub fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) -> bool {
    builder().is_ok_and(|builder| builder.spawn_scoped(scope, work).is_ok())
}

/// Whether a search can have this many threads, of which the first exists already.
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
