//! The protocol on standard input and output.
//!
//! One thread reads input, so that `stop` is always seen. A second runs the current job. The calling thread owns the
//! session.

use std::error::Error;
use std::io::{self, Write};
use std::process;
use std::sync::mpsc;

use super::contests::Input;
use crate::engine::{Engine, Variant};
use crate::protocol::{Message, Runner, Session, Setup, Sink};
use crate::search::Options;
use crate::util::lines::decoded_lines;
use crate::util::threads;

/// How many lines may be queued while the session is busy with something other than a job.
const READ_AHEAD: usize = 256;

pub fn standard_input() -> Input {
    decoded_lines(io::stdin()).peekable()
}

/// Prints each reply at once, and exits the process if the host has closed the pipe.
pub fn standard_output() -> Sink {
    Sink::new(|text| {
        let mut stdout = io::stdout().lock();
        if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
            process::exit(0);
        }
    })
}

/// Runs a session until `quit` or the end of input. If `strict`, the first refused command also ends it.
pub fn serve_standard_streams(
    input: Input,
    variant: Variant,
    options: Options,
    strict: bool,
) -> Result<(), Box<dyn Error>> {
    let (messages, inbox) = mpsc::sync_channel(READ_AHEAD);
    // A full inbox wakes the session anyway.
    let wake = messages.clone();
    let runner = Runner::new(move || drop(wake.try_send(Message::Wake)))?;
    threads::builder()?.spawn(move || {
        let lines = input.map_while(Result::ok).filter_map(|line| Message::of_line(&line));
        lines.chain([Message::EndOfInput]).try_for_each(|message| messages.send(message).ok())
    })?;
    // Create the engine after the threads, so that it can take a smaller `Hash` if they have left too little memory.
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
