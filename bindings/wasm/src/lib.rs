//! The exports and imports of kyudo's WebAssembly module. `module.js` is the host side.

#![cfg(target_family = "wasm")]

use std::time::Duration;

use kyudo::embed::{self, Input};

/// The size of Asyncify's buffer, which must hold the stack of the deepest search while it is paused.
const PAUSE_BYTES: usize = 1 << 20;

/// Must be called first. Returns Asyncify's buffer, whose first two words are the bounds of the rest.
#[unsafe(no_mangle)]
extern "C" fn prepare() -> *const usize {
    kyudo::set_clock(time);
    std::panic::set_hook(Box::new(|panic| say(Kind::Panic, &panic.to_string())));
    let room = vec![0; PAUSE_BYTES / size_of::<usize>()].leak();
    (room[0], room[1]) = (room[2..].as_ptr().addr(), room.as_ptr_range().end.addr());
    room.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn engine() {
    let send = |reply: &str| reply.lines().for_each(|line| say(Kind::Answer, line));
    embed::speak(receive, send).unwrap_or_else(|error| say(Kind::Refusal, &error.to_string()));
}

#[unsafe(no_mangle)]
extern "C" fn read_records() {
    answer(embed::read_records);
}

#[unsafe(no_mangle)]
extern "C" fn write_record() {
    answer(|json| embed::write_record(&String::from_utf8_lossy(json)));
}

#[unsafe(no_mangle)]
extern "C" fn review() {
    answer(|json| embed::review(&String::from_utf8_lossy(json), |progress| say(Kind::Answer, progress)));
}

fn answer(service: impl FnOnce(&[u8]) -> Result<String, String>) {
    if let Input::Lines(question) = receive(Duration::MAX) {
        match service(&question) {
            Ok(text) => say(Kind::Answer, &text),
            Err(cause) => say(Kind::Refusal, &cause),
        }
    }
}

const NOTHING: isize = -1;
const END: isize = -2;

#[repr(u32)]
enum Kind {
    Answer,
    Refusal,
    Panic,
}

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn now() -> f64;
    /// Returns the length of the next message, `NOTHING` or `END`. The module pauses here to let messages arrive.
    safe fn wait(milliseconds: f64) -> isize;
    fn take(message: *mut u8);
    fn send(kind: Kind, text: *const u8, length: usize);
}

fn time() -> Duration {
    Duration::from_micros((now() * 1000.0) as u64)
}

fn receive(timeout: Duration) -> Input {
    match wait(timeout.as_secs_f64() * 1000.0) {
        NOTHING => Input::Nothing,
        END => Input::End,
        length => {
            let mut message = vec![0; length.cast_unsigned()];
            // SAFETY: the host writes as many bytes as it has just announced.
            unsafe { take(message.as_mut_ptr()) };
            Input::Lines(message)
        }
    }
}

fn say(kind: Kind, text: &str) {
    // SAFETY: the host only reads these bytes, before it returns.
    unsafe { send(kind, text.as_ptr(), text.len()) }
}
