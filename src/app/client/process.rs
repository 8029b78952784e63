//! Line-based I/O with a child process, under a time limit. The child can never block its parent.

use std::io::{BufReader, Write};
use std::process::{ChildStderr, ChildStdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::child::Child;
use super::exchange::Fault;
use super::program::Program;
use super::tap::Tap;
use crate::util::lines::{BadLine, Lines};

/// More output than this in reply to one request counts as a flood.
const FLOOD_LINES: usize = 200_000;
const FLOOD_BYTES: usize = 64 << 20;
const QUEUED_INPUT: usize = 1024;
const QUEUED_OUTPUT: usize = 16;
/// A stopwatch must be read at least this often.
const TICK: Duration = Duration::from_millis(25);
/// A gap this long between two readings means that the process was suspended.
const SUSPENSION: Duration = Duration::from_millis(100);

type Arrival = Result<(String, Instant), Fault>;

pub struct Process {
    child: Child,
    pub input: ProcessInput,
    output: Receiver<Arrival>,
    cancel: Cancel,
    pub tap: Tap,
    /// The lines and bytes received since the last request.
    volume: (usize, usize),
    /// Whether `info` lines are dropped instead of queued.
    skips_info: Arc<AtomicBool>,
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
        let skips_info = Arc::new(AtomicBool::new(false));
        let shared = Arc::clone(&skips_info);
        let forward = move || forward_output(stdout, &sender, &output_tap, &shared);
        thread::Builder::new().spawn(forward).map_err(cannot_start)?;
        tap.traffic().open_streams += 1;
        thread::Builder::new().spawn(move || keep_stderr(stderr, &stderr_tap)).map_err(cannot_start)?;
        Ok(Self { child, input: ProcessInput(input), output, cancel, tap, volume: (0, 0), skips_info })
    }

    /// `awaited` describes the expected answer, for the diagnosis of a failure.
    pub fn send(&mut self, request: &str, awaited: &str) {
        self.volume = (0, 0);
        self.skips_info.store(false, Relaxed);
        self.tap.record_request(request, awaited);
        self.input.send(request);
    }

    /// Drops `info` lines until the next request, so that a pondering engine does not block on a full pipe.
    pub fn skip_info(&mut self) {
        self.skips_info.store(true, Relaxed);
    }

    pub fn close_input(&mut self) {
        self.input.0.try_send(None).ok();
    }

    /// Sends `request`, and passes each line to `take` until it returns a value. Also returns the stopwatch's reading.
    pub fn ask<T>(
        &mut self,
        request: &str,
        awaited: &str,
        stopwatch: &mut Stopwatch,
        mut take: impl FnMut(&str) -> Option<T>,
    ) -> Result<(T, Duration), Fault> {
        self.send(request, awaited);
        loop {
            let (line, time) = self.receive(stopwatch)?;
            if let Some(taken) = take(&line) {
                return Ok((taken, time));
            }
        }
    }

    /// The next line, and the stopwatch's reading when it arrived. Fails if it is late, or if the process floods its
    /// output. An endless search may print any amount.
    pub fn receive(&mut self, stopwatch: &mut Stopwatch) -> Result<(String, Duration), Fault> {
        let (line, moment) = self.await_line(stopwatch)?;
        self.volume = (self.volume.0 + 1, self.volume.1.saturating_add(line.len()));
        match stopwatch.read(Instant::now()).saturating_sub(moment.elapsed()) {
            time if stopwatch.limit == Duration::MAX => Ok((line, time)),
            _ if self.volume.0 > FLOOD_LINES || self.volume.1 > FLOOD_BYTES => Err(Fault::Flood),
            time if time <= stopwatch.limit => Ok((line, time)),
            _ => Err(Fault::Timeout),
        }
    }

    fn await_line(&mut self, stopwatch: &mut Stopwatch) -> Arrival {
        let mut has_crashed = false;
        while !self.cancel.is_set() {
            let left = stopwatch.left();
            match self.output.recv_timeout(left.min(TICK)) {
                Ok(arrival) => return arrival,
                // A descendant can hold the output open after the child exits. After a crash, wait one more tick for
                // the last lines. A clean exit may be a launcher that left the real engine running, so wait the full
                // time.
                Err(RecvTimeoutError::Timeout) if !has_crashed => match self.child.process.try_wait().ok().flatten() {
                    Some(status) => has_crashed = !status.success() || left.is_zero(),
                    None if left.is_zero() => return Err(Fault::Timeout),
                    None => {}
                },
                Err(_) => return Err(Fault::Exited(self.child.kill())),
            }
        }
        Err(Fault::Cancelled)
    }
}

fn forward_output(stdout: ChildStdout, sender: &SyncSender<Arrival>, tap: &Tap, skips_info: &AtomicBool) {
    for line in Lines::new(BufReader::new(stdout)).map_while(Result::ok) {
        let arrival = match line {
            Ok(line) | Err(BadLine::NotText(line)) => Ok((line, Instant::now())),
            Err(BadLine::TooLong(_)) => Err(Fault::Flood),
        };
        arrival.iter().for_each(|(line, _)| tap.record_stdout(line));
        let is_skipped = skips_info.load(Relaxed) && arrival.as_ref().is_ok_and(|(line, _)| line.starts_with("info"));
        if !is_skipped && sender.send(arrival).is_err() {
            return;
        }
    }
}

/// Reads standard error to its end, so that the process never blocks on a full pipe.
fn keep_stderr(stderr: ChildStderr, tap: &Tap) {
    for line in Lines::new(BufReader::new(stderr)).map_while(Result::ok) {
        tap.record_stderr(line.as_deref().unwrap_or_else(BadLine::beginning));
    }
    tap.traffic().open_streams -= 1;
}

/// Times an answer, leaving out any time for which this process was suspended. After Ctrl-Z the answer waits in the
/// pipe until `fg`, and the engine must not be charged for that.
pub struct Stopwatch {
    limit: Duration,
    elapsed: Duration,
    read_at: Instant,
}

impl Stopwatch {
    pub fn start(limit: Duration) -> Self {
        Self { limit, elapsed: Duration::ZERO, read_at: Instant::now() }
    }

    fn read(&mut self, now: Instant) -> Duration {
        let gap = now - std::mem::replace(&mut self.read_at, now);
        if gap < SUSPENSION {
            self.elapsed += gap;
        }
        self.elapsed
    }

    pub fn left(&mut self) -> Duration {
        self.limit.saturating_sub(self.read(Instant::now()))
    }
}

/// A shared flag. Setting it aborts every wait on the processes that hold it.
#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn set(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn clear(&self) {
        self.0.store(false, Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// The queue to a process's standard input. `None` closes the input.
#[derive(Clone)]
pub struct ProcessInput(SyncSender<Option<String>>);

impl ProcessInput {
    /// Returns false if the process has stopped reading. Callers that wait for an answer can ignore this.
    pub fn send(&self, line: &str) -> bool {
        self.0.try_send(Some(format!("{line}\n"))).is_ok()
    }
}

#[test]
fn no_engine_is_charged_for_the_time_that_its_host_is_suspended() {
    let mut stopwatch = Stopwatch::start(Duration::from_secs(1));
    let start = stopwatch.read_at;
    let readings = [25, 50, 60_050, 60_075].map(|time| stopwatch.read(start + Duration::from_millis(time)).as_millis());
    assert_eq!(readings, [25, 50, 50, 75]);
}
