//! An engine that speaks UCI or UGI, asked one thing at a time, and the ways in which it can fail.

use std::io;
use std::time::{Duration, Instant};

use thiserror::Error;

use super::process::{Cancel, Process};
use super::program::Program;
use super::reply;
use super::reply::{EngineLine, EngineOption, ReportedScore};
use super::tap::Tap;
use crate::protocol::Dialect;
use crate::search::Chances;
use crate::util::text::{excerpt, for_log, quote};

/// The most options that are remembered from a handshake.
const MAX_OPTIONS: usize = 1000;
/// The most remarks that are kept from one command.
const MAX_REMARKS: usize = 20;
/// How long an engine gets to tidy up after `quit`.
const FAREWELL: Duration = Duration::from_millis(200);
/// A stopwatch must be read at least this often.
pub const TICK: Duration = Duration::from_millis(25);
/// Between two readings, this is longer than any delay but a suspension.
const SUSPENSION: Duration = Duration::from_millis(100);

/// The end of a search.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub best: String,
    pub score: Option<ReportedScore>,
    pub depth: Option<i32>,
    pub nodes: Option<u64>,
    pub chances: Option<Chances>,
    pub time: Duration,
}

pub struct Client {
    process: Process,
    pub dialect: Dialect,
    options: Vec<EngineOption>,
    /// What the engine said about the last [`Self::command`].
    pub remarks: Vec<String>,
    /// All that was sent before the first game. It and one request are enough to replay that request.
    setup: Option<String>,
    /// The longest wait for an answer that needs no thought.
    patience: Duration,
}

impl Client {
    pub fn start(
        program: &Program,
        dialect: Dialect,
        patience: Duration,
        cancel: Cancel,
        tap: Tap,
    ) -> Result<Self, Fault> {
        let mut client = Self {
            process: Process::start(program, cancel, tap)?,
            dialect,
            options: Vec::new(),
            remarks: Vec::new(),
            setup: None,
            patience,
        };
        let (mut options, done) = (Vec::new(), EngineLine::Acknowledgement(format!("{}ok", dialect.name())));
        client.exchange(dialect.name(), &format!("{}ok", dialect.name()), patience, |reply| {
            if let EngineLine::Option(option) = &reply
                && options.len() < MAX_OPTIONS
            {
                options.push(option.clone());
            }
            (reply == done).then_some(())
        })?;
        client.options = options;
        Ok(client)
    }

    /// Sends `line`, and offers the replies to `take` until it makes something of one.
    fn exchange<T>(
        &mut self,
        line: &str,
        awaited: &str,
        limit: Duration,
        mut take: impl FnMut(EngineLine) -> Option<T>,
    ) -> Result<(T, Duration), Fault> {
        let mut stopwatch = Stopwatch::start(limit);
        self.process.send(line, awaited);
        loop {
            let received = self.process.receive(&mut stopwatch)?;
            if let Some(taken) = take(reply::parse(&received.line)) {
                return Ok((taken, received.time));
            }
        }
    }

    /// Sends a command that has no answer, and waits until it has been carried out or refused.
    pub fn command(&mut self, line: &str) -> Result<(), Fault> {
        let (mut outcome, mut remarks) = (Ok(()), Vec::new());
        self.exchange(&format!("{line}\nisready"), "readyok", self.patience, |reply| {
            match &reply {
                EngineLine::Error(error) => outcome = Err(Fault::refused(error)),
                EngineLine::Remark(remark) if remarks.len() < MAX_REMARKS => remarks.push(for_log(remark)),
                _ => {}
            }
            (reply == EngineLine::Acknowledgement("readyok".into())).then_some(())
        })?;
        self.remarks = remarks;
        outcome
    }

    /// Sends a command that is answered with `response`.
    pub fn ask(&mut self, line: &str) -> Result<String, Fault> {
        let answer = self.exchange(line, "response", self.patience, |reply| match reply {
            EngineLine::Response(response) => Some(Ok(response.into())),
            EngineLine::Error(error) => Some(Err(Fault::refused(error))),
            _ => None,
        });
        answer?.0
    }

    pub fn option(&self, name: &str) -> Option<&EngineOption> {
        self.options.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        let option = self.option(name).ok_or_else(|| Fault::UnknownOption(name.into()))?;
        self.command(&option.command(value).map_err(Fault::BadValue)?)
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        self.shorten_script();
        self.command(&format!("{}newgame", self.dialect.name()))
    }

    /// Sends `position`, if any, then `go` with `limits`, and waits for the move.
    pub fn search(&mut self, position: Option<&str>, limits: &str, allowed: Duration) -> Result<Answer, Fault> {
        self.shorten_script();
        let position = position.map(|position| format!("position {position}\n")).unwrap_or_default();
        let mut answer = Answer::default();
        let (best, time) = self.exchange(&format!("{position}go {limits}"), "bestmove", allowed, |reply| {
            match reply {
                EngineLine::Score { score, depth, nodes, chances } => {
                    (answer.score, answer.depth, answer.nodes, answer.chances) = (score, depth, nodes, chances)
                }
                EngineLine::BestMove(best) => return Some(best.into()),
                _ => {}
            }
            None
        })?;
        Ok(Answer { best, time, ..answer })
    }

    fn shorten_script(&mut self) {
        let script = &mut self.process.tap.traffic().script;
        *script = Some(self.setup.get_or_insert_with(|| script.clone().unwrap_or_default()).clone());
    }

    /// Lets the engine exit by itself. Dropping a client kills it.
    pub fn quit(mut self) {
        self.exchange("quit", "its end", FAREWELL, |_| None::<()>).ok();
    }
}

// The ways in which an engine can fail its host.

/// What went wrong with an engine, in words that follow its name.
#[derive(Debug, Error)]
pub enum Fault {
    #[error("cannot be started as {}: {}", excerpt(.0, 200), .1)]
    CannotStart(String, io::Error),
    #[error("exited ({0})")]
    Exited(String),
    #[error("did not answer in time")]
    Silent,
    #[error("flooded its output")]
    Flood,
    #[error("answered {}, which is not {}", quote(.0), .1)]
    Malformed(String, &'static str),
    #[error("has no option {}", quote(.0))]
    UnknownOption(String),
    #[error("cannot be set up: {}", excerpt(.0, 400))]
    BadValue(String),
    #[error("does not play {0}")]
    UnknownVariant(String),
    #[error("reported an error: {0}")]
    Refused(String),
    #[error("was interrupted")]
    Cancelled,
}

impl Fault {
    pub fn refused(error: &str) -> Self {
        Self::Refused(excerpt(error, 300))
    }
}

// Times an answer, leaving out the time in which this process did not run.
//
// After Ctrl-Z an engine's answer lies in the pipe until `fg`, and nobody knows when it came.

pub struct Stopwatch {
    limit: Duration,
    elapsed: Duration,
    read_at: Instant,
}

impl Stopwatch {
    pub fn start(limit: Duration) -> Self {
        Self { limit, elapsed: Duration::ZERO, read_at: Instant::now() }
    }

    /// The time taken until `moment`, which has just passed.
    pub fn reading_at(&mut self, moment: Instant) -> Duration {
        let now = Instant::now();
        let gap = now - std::mem::replace(&mut self.read_at, now);
        if gap < SUSPENSION {
            self.elapsed += gap;
        }
        self.elapsed.saturating_sub(now.saturating_duration_since(moment))
    }

    pub fn left(&mut self) -> Duration {
        self.limit.saturating_sub(self.reading_at(Instant::now()))
    }

    pub fn allows(&self, time: Duration) -> bool {
        time <= self.limit
    }
}
