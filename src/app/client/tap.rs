//! Records one engine's traffic. The latest lines are kept to explain a failure, and all lines go to the `--log` file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::util::text::{excerpt, for_log};

const KEPT_LINES: usize = 12;
const KEPT_COLUMNS: usize = 300;
const MAX_SCRIPT_BYTES: usize = 32 << 10;
/// The limit per request, so that a flood cannot fill the disk.
const MAX_LOGGED_STDERR_LINES: usize = 1000;

#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Traffic>>);

impl Tap {
    pub fn new(label: &str, log: Option<Arc<File>>) -> Self {
        Self(Arc::new(Mutex::new(Traffic { label: label.into(), log, ..Traffic::default() })))
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets the traffic of the previous process.
    pub fn restart(&self) {
        let mut traffic = self.traffic();
        (traffic.sent, traffic.awaited, traffic.received, traffic.stderr) = Default::default();
        traffic.script = Some(String::new());
    }

    pub fn record_request(&self, request: &str, awaited: &str) {
        let mut traffic = self.traffic();
        request.split('\n').for_each(|line| traffic.log('>', line));
        traffic.script.iter_mut().for_each(|script| script.extend([request, "\n"]));
        traffic.script.take_if(|script| script.len() > MAX_SCRIPT_BYTES);
        (traffic.sent, traffic.awaited) = (request.into(), awaited.into());
        (traffic.received, traffic.logged_stderr) = Default::default();
    }

    pub fn record_stdout(&self, line: &str) {
        let mut traffic = self.traffic();
        traffic.log('<', line);
        traffic.received.push(line);
    }

    pub fn record_stderr(&self, line: &str) {
        let mut traffic = self.traffic();
        traffic.logged_stderr += 1;
        match traffic.logged_stderr {
            ..MAX_LOGGED_STDERR_LINES => traffic.log('!', &for_log(line)),
            MAX_LOGGED_STDERR_LINES => traffic.log('!', "(the rest, until the next request, is left out)"),
            _ => {}
        }
        traffic.stderr.push(line);
    }
}

#[derive(Clone, Default)]
pub struct Traffic {
    /// The input that brings a new process to the same point, or `None` if that has grown too long.
    pub script: Option<String>,
    /// The last request, a description of the expected answer, and the lines received since.
    pub sent: String,
    pub awaited: String,
    pub received: Tail,
    pub stderr: Tail,
    /// How many processes' standard error has not yet been read to its end.
    pub open_streams: usize,
    logged_stderr: usize,
    /// Identifies the engine in the log.
    pub label: String,
    log: Option<Arc<File>>,
}

impl Traffic {
    fn log(&mut self, sign: char, line: &str) {
        log::debug!("{} {sign} {}", self.label, for_log(line));
        let Some(file) = &self.log else { return };
        let line = format!("{:.3} {} {sign} {}\n", jiff::Timestamp::now(), self.label, excerpt(line, usize::MAX));
        if let Err(error) = (&**file).write_all(line.as_bytes()) {
            writeln!(io::stderr(), "warning: the log of {} ends here: {error}", self.label).ok();
            self.log = None;
        }
    }
}

/// The last few lines of a stream, and how many lines it had in all.
#[derive(Clone, Default)]
pub struct Tail {
    pub lines: VecDeque<String>,
    pub count: usize,
}

impl Tail {
    fn push(&mut self, line: &str) {
        if self.lines.len() == KEPT_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back(excerpt(line, KEPT_COLUMNS));
        self.count += 1;
    }
}
