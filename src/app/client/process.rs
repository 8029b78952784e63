//! A child process that is talked to in lines. It cannot block its parent, and neither it nor anything that it starts
//! outlives the parent.

use std::io::{BufReader, Write};
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{io, thread};

use super::exchange::{Fault, Stopwatch, TICK};
use super::program::Program;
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

// A child process that does not outlive its parent, and nor does anything that it starts.

pub struct Child {
    process: process::Child,
    watchdog: Option<process::Child>,
    /// Once it has been waited for, its number may be another's.
    ended: Option<String>,
}

impl Child {
    pub fn start(program: &Program) -> io::Result<(Self, (ChildStdin, ChildStdout, ChildStderr))> {
        let mut command = Command::new(program.path()?);
        command.args(&program.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(directory) = &program.directory {
            command.current_dir(directory);
        }
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn().map_err(|error| program.explain(error))?;
        let stderr = process.stderr.take().expect("it is piped");
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok((Self { watchdog: watchdog(&process), process, ended: None }, (stdin, stdout, stderr)))
    }

    /// How it has ended, if it has. What it started may still hold its pipes.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    /// Ends the process and all that it started, and says how it ended.
    pub fn kill(&mut self) -> &str {
        self.ended.get_or_insert_with(|| {
            #[cfg(unix)]
            {
                use rustix::process::{Pid, Signal, kill_process_group};
                // The watchdog has not been waited for, which keeps the group's number ours.
                kill_process_group(Pid::from_child(&self.process), Signal::KILL).ok();
            }
            self.watchdog.take().map(|mut watchdog| watchdog.wait());
            self.process.kill().ok();
            self.process.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
        })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Covers this process being killed outright, when no destructor runs: a shell in the child's
/// process group waits for its pipe from here to close, and then kills the group.
#[cfg(unix)]
fn watchdog(child: &process::Child) -> Option<process::Child> {
    use std::os::unix::process::CommandExt;
    Command::new("/bin/sh")
        .args(["-c", "trap '' HUP INT TERM; read -r _; kill -s KILL 0"])
        .process_group(child.id().cast_signed())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .inspect_err(|error| log::warn!("an engine has no watchdog: {error}"))
        .ok()
}

#[cfg(not(unix))]
fn watchdog(_: &process::Child) -> Option<process::Child> {
    None
}
