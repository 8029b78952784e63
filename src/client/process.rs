//! A child process that is talked to in lines, and that can neither block its parent nor outlive it.

use std::io::{self, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::Fault;
use crate::lines::{BadLine, Lines};
use crate::text::for_log;

/// Output beyond this much, between one line sent and the next, is a flood.
const FLOOD_LINES: usize = 200_000;
const FLOOD_BYTES: usize = 64 << 20;
const QUEUED_INPUT: usize = 1024;
const QUEUED_OUTPUT: usize = 16;
const CANCEL_INTERVAL: Duration = Duration::from_millis(50);

/// How to start a program. No shell is involved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub command: PathBuf,
    pub arguments: Vec<String>,
    pub directory: Option<PathBuf>,
}

impl Program {
    pub fn kyudo() -> io::Result<Self> {
        Ok(Self { command: std::env::current_exe()?, ..Self::default() })
    }
}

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

/// A line of output, and when it arrived.
pub struct Received {
    pub line: String,
    pub at: Instant,
}

/// The way to a process's standard input.
#[derive(Clone)]
pub struct Input(SyncSender<String>);

impl Input {
    /// False if the process has long stopped reading. The wait for its answer will tell too.
    pub fn send(&self, line: &str) -> bool {
        log::debug!("to engine: {}", for_log(line));
        self.0.try_send(format!("{line}\n")).is_ok()
    }
}

pub struct Process {
    /// Gone once it has been waited for, since its number may then be another's.
    child: Option<Child>,
    pub input: Input,
    output: Receiver<Result<Received, Fault>>,
    cancel: Cancel,
    /// The lines and bytes received since a line was sent.
    volume: (usize, usize),
}

impl Process {
    pub fn start(program: &Program, cancel: Cancel) -> Result<Self, Fault> {
        let cannot_start = |error| Fault::CannotStart(program.command.display().to_string(), error);
        let mut command = command_for(program).map_err(cannot_start)?;
        let (started, start) = mpsc::channel();
        let (input, lines) = mpsc::sync_channel::<String>(QUEUED_INPUT);
        // Linux ties the child's life to the thread that starts it, so that thread must last.
        let writer = move || {
            let mut child = command.spawn();
            let mut stdin = child.as_mut().ok().and_then(|child| child.stdin.take());
            started.send(child).ok();
            for line in lines {
                stdin.take_if(|stdin| stdin.write_all(line.as_bytes()).is_err());
            }
        };
        thread::Builder::new().spawn(writer).map_err(cannot_start)?;
        let mut child = start.recv().map_err(io::Error::other).flatten().map_err(cannot_start)?;
        let stdout = child.stdout.take().expect("stdout is piped");
        let (sender, output) = mpsc::sync_channel(QUEUED_OUTPUT);
        let process = Self { child: Some(child), input: Input(input), output, cancel, volume: (0, 0) };
        thread::Builder::new().spawn(move || forward_output(stdout, &sender)).map_err(cannot_start)?;
        Ok(process)
    }

    pub fn send(&mut self, line: &str) {
        self.volume = (0, 0);
        self.input.send(line);
    }

    /// The next line, if it arrives by `deadline`. Without one, any amount of output is welcome.
    pub fn receive(&mut self, deadline: Option<Instant>) -> Result<Received, Fault> {
        while !self.cancel.is_set() {
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            match self.output.recv_timeout(left.min(CANCEL_INTERVAL)) {
                Ok(received) => return self.accept(received?, deadline),
                Err(RecvTimeoutError::Timeout) if left.is_zero() => return Err(Fault::Silent),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Fault::Exited(self.kill())),
            }
        }
        Err(Fault::Cancelled)
    }

    fn accept(&mut self, received: Received, deadline: Option<Instant>) -> Result<Received, Fault> {
        log::debug!("from engine: {}", for_log(&received.line));
        self.volume = (self.volume.0 + 1, self.volume.1.saturating_add(received.line.len()));
        match deadline {
            Some(_) if self.volume.0 > FLOOD_LINES || self.volume.1 > FLOOD_BYTES => Err(Fault::Flood),
            Some(deadline) if received.at > deadline => Err(Fault::Silent),
            _ => Ok(received),
        }
    }

    /// Ends the process and all that it started, and says how it ended.
    fn kill(&mut self) -> String {
        let Some(mut child) = self.child.take() else { return "it had ended before".into() };
        #[cfg(unix)]
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&child), rustix::process::Signal::KILL)
            .ok();
        child.kill().ok();
        child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn command_for(program: &Program) -> io::Result<Command> {
    // A path is relative to the engine's own directory, as in other arenas.
    let mut command = Command::new(match &program.directory {
        Some(directory) if program.command.components().count() > 1 => {
            std::path::absolute(directory.join(&program.command))?
        }
        _ => program.command.clone(),
    });
    let stderr = if log::log_enabled!(log::Level::Debug) { Stdio::inherit() } else { Stdio::null() };
    command.args(&program.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr);
    if let Some(directory) = &program.directory {
        command.current_dir(directory);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(target_os = "linux")]
    die_with_parent(&mut command);
    Ok(command)
}

/// Covers the parent being killed outright, when no destructor runs.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn die_with_parent(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    let request = || Ok(set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: between fork and exec the closure makes one system call, and neither locks nor allocates.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, request) };
}

fn forward_output(stdout: ChildStdout, sender: &SyncSender<Result<Received, Fault>>) {
    for line in Lines::new(BufReader::new(stdout)).map_while(Result::ok) {
        let received = match line {
            Ok(line) | Err(BadLine::NotText(line)) => Ok(Received { line, at: Instant::now() }),
            Err(BadLine::TooLong(_)) => Err(Fault::Flood),
        };
        if sender.send(received).is_err() {
            return;
        }
    }
}
