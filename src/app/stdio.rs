//! The protocol on standard input and output.
//!
//! One thread reads input, so that `stop` is always heard; one runs the current job; this one owns the session.

use std::error::Error;
use std::io::{self, Write};
use std::process;
use std::sync::mpsc;

use same_file::Handle;

use crate::engine::{Engine, Variant};
use crate::protocol::{Message, Runner, Session, Setup, Sink};
use crate::search::Options;
use crate::util::lines::decoded_lines;
use crate::util::threads;

/// How far the reader may run ahead of a session that is busy with something other than a job.
const READ_AHEAD: usize = 256;

/// Prints each reply at once. Without a reader there is nothing left to do.
pub fn standard_output() -> Sink {
    Sink::new(|text| {
        let mut stdout = io::stdout().lock();
        if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
            process::exit(0);
        }
    })
}

/// Speaks until `quit` or the end of input, or if `strict` until a command is refused.
pub fn serve_standard_streams(variant: Variant, options: Options, strict: bool) -> Result<(), Box<dyn Error>> {
    let (messages, inbox) = mpsc::sync_channel(READ_AHEAD);
    // A full inbox wakes the session anyway.
    let wake = messages.clone();
    let runner = Runner::new(move || drop(wake.try_send(Message::Wake)))?;
    threads::builder()?.spawn(move || {
        let lines = decoded_lines(io::stdin()).map_while(Result::ok).filter_map(|line| Message::of_line(&line));
        lines.chain([Message::EndOfInput]).try_for_each(|message| messages.send(message).ok())
    })?;
    // The engine comes after the threads, and takes a smaller `Hash` if they have left it no room.
    let mut engine = Engine::new()?;
    engine.options = options;
    let mut session = Session::new(Setup::new(engine, variant), standard_output(), strict);
    while !session.is_over()
        && let Ok(message) = inbox.recv()
    {
        runner.pass(&mut session, message);
    }
    session.fatal.map_or(Ok(()), |reason| Err(reason.into()))
}

/// Whether `file` is a regular file to which standard output or standard error goes. A terminal does not count.
pub fn is_own_output(file: io::Result<Handle>) -> bool {
    let file = file.ok().filter(|file| file.as_file().metadata().is_ok_and(|metadata| metadata.is_file()));
    file.is_some() && [Handle::stdout().ok(), Handle::stderr().ok()].contains(&file)
}
