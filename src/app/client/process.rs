//! A child process that is talked to in lines, and that cannot block its parent.

use std::io::{BufReader, Write};
use std::process::{ChildStderr, ChildStdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::child::Child;
use super::fault::Fault;
use super::program::Program;
use super::stopwatch::{Stopwatch, TICK};
use super::tap::Tap;
use crate::util::lines::{BadLine, Lines};

/// Output beyond this much, between one line sent and the next, is a flood.
const FLOOD_LINES: usize = 200_000;
const FLOOD_BYTES: usize = 64 << 20;
const QUEUED_INPUT: usize = 1024;
const QUEUED_OUTPUT: usize = 16;

/// Once set, ends every wait for the processes that share it.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A line of output, and the stopwatch's reading when it arrived.
pub struct Received {
    pub line: String,
    pub time: Duration,
}

type Arrival = Result<(String, Instant), Fault>;

/// The way to a process's standard input.
#[derive(Clone)]
pub struct ProcessInput(SyncSender<Option<String>>);

impl ProcessInput {
    /// False if the process has long stopped reading. The wait for its answer will tell too.
    pub fn send(&self, line: &str) -> bool {
        self.0.try_send(Some(format!("{line}\n"))).is_ok()
    }
}

pub struct Process {
    child: Child,
    pub input: ProcessInput,
    output: Receiver<Arrival>,
    cancel: Cancel,
    pub tap: Tap,
    /// The lines and bytes received since a line was sent.
    volume: (usize, usize),
}

impl Process {
    pub fn start(program: &Program, cancel: Cancel, tap: Tap) -> Result<Self, Fault> {
        tap.restart();
        let cannot_start = |error| Fault::CannotStart(program.command.display().to_string(), error);
        let (child, (mut stdin, stdout, stderr)) = Child::start(program).map_err(cannot_start)?;
        let (input, lines) = mpsc::sync_channel::<Option<String>>(QUEUED_INPUT);
        let (sender, output) = mpsc::sync_channel(QUEUED_OUTPUT);
        let write = move || lines.iter().map_while(|line| line).try_for_each(|line| stdin.write_all(line.as_bytes()));
        thread::Builder::new().spawn(write).map_err(cannot_start)?;
        let (output_tap, stderr_tap) = (tap.clone(), tap.clone());
        thread::Builder::new().spawn(move || forward_output(stdout, &sender, &output_tap)).map_err(cannot_start)?;
        tap.traffic().open_streams += 1;
        thread::Builder::new().spawn(move || keep_stderr(stderr, &stderr_tap)).map_err(cannot_start)?;
        Ok(Self { child, input: ProcessInput(input), output, cancel, tap, volume: (0, 0) })
    }

    /// `awaited` says in words what should answer it.
    pub fn send(&mut self, request: &str, awaited: &str) {
        self.volume = (0, 0);
        self.tap.sending(request, awaited);
        self.input.send(request);
    }

    pub fn close_input(&mut self) {
        self.input.0.try_send(None).ok();
    }

    /// The next line, if it arrives in time and is no part of a flood.
    pub fn receive(&mut self, stopwatch: &mut Stopwatch) -> Result<Received, Fault> {
        let (line, moment) = self.await_line(stopwatch)?;
        self.volume = (self.volume.0 + 1, self.volume.1.saturating_add(line.len()));
        match stopwatch.reading_at(moment) {
            _ if self.volume.0 > FLOOD_LINES || self.volume.1 > FLOOD_BYTES => Err(Fault::Flood),
            time if stopwatch.allows(time) => Ok(Received { line, time }),
            _ => Err(Fault::Silent),
        }
    }

    /// The next line, however long it takes and however many came before.
    pub fn next_line(&mut self) -> Result<String, Fault> {
        Ok(self.await_line(&mut Stopwatch::start(Duration::MAX))?.0)
    }

    fn await_line(&mut self, stopwatch: &mut Stopwatch) -> Arrival {
        let mut has_crashed = false;
        while !self.cancel.is_set() {
            let left = stopwatch.left();
            match self.output.recv_timeout(left.min(TICK)) {
                Ok(arrival) => return arrival,
                // What a dead engine started can hold its output open. Its last words get one more
                // tick to arrive, and a launcher that has left the real engine running gets all.
                Err(RecvTimeoutError::Timeout) if !has_crashed => match self.child.exit_status() {
                    Some(status) => has_crashed = !status.success() || left.is_zero(),
                    None if left.is_zero() => return Err(Fault::Silent),
                    None => {}
                },
                Err(_) => return Err(Fault::Exited(self.child.kill().into())),
            }
        }
        Err(Fault::Cancelled)
    }
}

fn forward_output(stdout: ChildStdout, sender: &SyncSender<Arrival>, tap: &Tap) {
    for line in Lines::new(BufReader::new(stdout)).map_while(Result::ok) {
        let arrival = match line {
            Ok(line) | Err(BadLine::NotText(line)) => Ok((line, Instant::now())),
            Err(BadLine::TooLong(_)) => Err(Fault::Flood),
        };
        arrival.iter().for_each(|(line, _)| tap.hear(line));
        if sender.send(arrival).is_err() {
            return;
        }
    }
}

/// Reading all of it, however much, keeps the process from blocking.
fn keep_stderr(stderr: ChildStderr, tap: &Tap) {
    for line in Lines::new(BufReader::new(stderr)).map_while(Result::ok) {
        tap.hear_stderr(line.as_deref().unwrap_or_else(BadLine::beginning));
    }
    tap.traffic().open_streams -= 1;
}
