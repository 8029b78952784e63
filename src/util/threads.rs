//! Starts threads only when there is room for them. A thread that gets its stack but not the
//! little that it needs besides ends the whole process.

use std::sync::RwLock;
use std::thread::{self, Builder, Scope};

use thiserror::Error;

use super::memory;
use super::memory::MEBIBYTE;

const STACK: usize = 2 * MEBIBYTE;
/// The stack, and what a searching thread allocates.
pub const BYTES_EACH: usize = STACK + MEBIBYTE / 2;

#[derive(Debug, Error)]
#[error("the machine cannot start {0} threads")]
pub struct NoThreads(pub usize);

/// A builder for one more thread, if the address space has room for it.
pub fn builder() -> Option<Builder> {
    memory::hold(BYTES_EACH + memory::LEAST_HEADROOM).ok().map(|_| Builder::new().stack_size(STACK))
}

/// False if the thread could not start, so that its work is left to the others.
pub fn spawn<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) -> bool {
    builder().is_some_and(|builder| builder.spawn_scoped(scope, work).is_ok())
}

/// Checks that a search can have this many threads, of which the first exists already.
pub fn check(threads: usize) -> Result<(), NoThreads> {
    let gate = RwLock::new(());
    let all_start = || {
        thread::scope(|scope| {
            let _closed = gate.write();
            (1..threads).all(|_| spawn(scope, || drop(gate.read())))
        })
    };
    let have_room = || memory::hold((threads - 1) * BYTES_EACH + memory::HEADROOM).is_ok();
    if threads == 1 || have_room() && all_start() { Ok(()) } else { Err(NoThreads(threads)) }
}
