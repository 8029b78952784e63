//! Listens to one engine's traffic: keeps the latest of it to explain a failure, and all of it in a log.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::util::text::{excerpt, for_log};

const KEPT_LINES: usize = 12;
const KEPT_COLUMNS: usize = 300;
const MAX_SCRIPT_BYTES: usize = 32 << 10;
/// Between one request and the next, so that a flood cannot fill the disk.
const MAX_LOGGED_STDERR_LINES: usize = 1000;

/// A file that all engines' traffic is added to.
#[derive(Clone)]
pub struct TrafficLog(Arc<File>);

impl TrafficLog {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().append(true).create(true).open(path).map(|file| Self(Arc::new(file)))
    }
}

/// The last few of some lines.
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

#[derive(Clone, Default)]
pub struct Traffic {
    /// What to send a new process to bring it to the same point, unless that has grown too long.
    pub script: Option<String>,
    /// The last request, what should answer it, and what has come since.
    pub sent: String,
    pub awaited: String,
    pub came: Tail,
    pub stderr: Tail,
    /// The processes whose standard error has not been read to its end.
    pub open_streams: usize,
    logged_stderr: usize,
    label: String,
    log: Option<TrafficLog>,
}

impl Traffic {
    fn log(&mut self, sign: char, line: &str) {
        log::debug!("{} {sign} {}", self.label, for_log(line));
        let Some(TrafficLog(file)) = &self.log else { return };
        let line = format!("{:.3} {} {sign} {}\n", jiff::Timestamp::now(), self.label, excerpt(line, usize::MAX));
        if let Err(error) = (&**file).write_all(line.as_bytes()) {
            writeln!(io::stderr(), "warning: the log of {} ends here: {error}", self.label).ok();
            self.log = None;
        }
    }
}

#[derive(Clone, Default)]
pub struct Tap(Arc<Mutex<Traffic>>);

impl Tap {
    pub fn new(label: &str, log: Option<TrafficLog>) -> Self {
        Self(Arc::new(Mutex::new(Traffic { label: label.into(), log, ..Traffic::default() })))
    }

    pub fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn relabel(&self, label: String) {
        self.traffic().label = label;
    }

    /// A new process is about to start.
    pub fn restart(&self) {
        let mut traffic = self.traffic();
        (traffic.sent, traffic.awaited, traffic.came, traffic.stderr) = Default::default();
        traffic.script = Some(String::new());
    }

    pub fn sending(&self, request: &str, awaited: &str) {
        let mut traffic = self.traffic();
        request.split('\n').for_each(|line| traffic.log('>', line));
        traffic.script.iter_mut().for_each(|script| script.extend([request, "\n"]));
        traffic.script.take_if(|script| script.len() > MAX_SCRIPT_BYTES);
        (traffic.sent, traffic.awaited) = (request.into(), awaited.into());
        (traffic.came, traffic.logged_stderr) = Default::default();
    }

    pub fn hear(&self, line: &str) {
        let mut traffic = self.traffic();
        traffic.log('<', line);
        traffic.came.push(line);
    }

    pub fn hear_stderr(&self, line: &str) {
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
