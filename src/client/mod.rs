//! The host's side of the protocol, shared by the arena and the boards for people.

mod child;
mod launch;
mod process;
pub mod reply;
mod stopwatch;

use std::io;
use std::time::Duration;

use thiserror::Error;

pub use child::Program;
pub use launch::Launch;
pub use process::{Cancel, Input, Process};
use reply::{Reply, Score};
pub use stopwatch::Stopwatch;

use crate::protocol::Dialect;
use crate::text::{excerpt, quote};

/// The most options that are remembered from a handshake.
const MAX_OPTIONS: usize = 1000;
/// How long an engine gets to tidy up after `quit`.
const FAREWELL: Duration = Duration::from_millis(200);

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
    #[error("has no option {}", quote(.0))]
    UnknownOption(String),
    #[error("does not play {0}")]
    UnknownVariant(String),
    #[error("reported an error: {0}")]
    Refused(String),
    #[error("was interrupted")]
    Cancelled,
}

/// The end of a search.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub best: String,
    pub score: Option<Score>,
    pub depth: Option<i32>,
    pub time: Duration,
}

pub struct Client {
    process: Process,
    pub dialect: Dialect,
    /// Each option's name and its choices.
    options: Vec<(String, Vec<String>)>,
    /// The longest wait for an answer that needs no thought.
    patience: Duration,
}

impl Client {
    pub fn start(program: &Program, dialect: Dialect, patience: Duration, cancel: Cancel) -> Result<Self, Fault> {
        let mut client = Self { process: Process::start(program, cancel)?, dialect, options: Vec::new(), patience };
        let (mut options, done) = (Vec::new(), Reply::Acknowledgement(format!("{}ok", dialect.name())));
        client.exchange(dialect.name(), patience, |reply| {
            if let Reply::Option { name, choices } = &reply
                && options.len() < MAX_OPTIONS
            {
                options.push((name.to_string(), choices.iter().map(ToString::to_string).collect()));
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
        limit: Duration,
        mut take: impl FnMut(Reply) -> Option<T>,
    ) -> Result<(T, Duration), Fault> {
        let mut stopwatch = Stopwatch::start(limit);
        self.process.send(line);
        loop {
            let received = self.process.receive(&mut stopwatch)?;
            if let Some(taken) = take(reply::parse(&received.line)) {
                return Ok((taken, received.time));
            }
        }
    }

    /// Sends a command that has no answer, and waits until it has been carried out or refused.
    pub fn command(&mut self, line: &str) -> Result<(), Fault> {
        self.process.send(line);
        let mut outcome = Ok(());
        self.exchange("isready", self.patience, |reply| {
            if let Reply::Error(error) = reply {
                outcome = Err(Fault::Refused(excerpt(error, 300)));
            }
            (reply == Reply::Acknowledgement("readyok".into())).then_some(())
        })?;
        outcome
    }

    /// Sends a command that is answered with `response`.
    pub fn ask(&mut self, line: &str) -> Result<String, Fault> {
        let answer = self.exchange(line, self.patience, |reply| match reply {
            Reply::Response(response) => Some(Ok(response.into())),
            Reply::Error(error) => Some(Err(Fault::Refused(excerpt(error, 300)))),
            _ => None,
        });
        answer?.0
    }

    /// The option's choices, if the engine has it.
    pub fn option(&self, name: &str) -> Option<&[String]> {
        self.options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, choices)| &choices[..])
    }

    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        let known = self.options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let (name, _) = known.ok_or_else(|| Fault::UnknownOption(name.into()))?;
        self.command(&format!("setoption name {name} value {value}"))
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        self.command(&format!("{}newgame", self.dialect.name()))
    }

    /// Sends `position`, if any, then `go` with `limits`, and waits for the move.
    pub fn search(&mut self, position: Option<&str>, limits: &str, allowed: Duration) -> Result<Answer, Fault> {
        let position = position.map(|position| format!("position {position}\n")).unwrap_or_default();
        let mut answer = Answer::default();
        let (best, time) = self.exchange(&format!("{position}go {limits}"), allowed, |reply| {
            match reply {
                Reply::Score { score, depth } => (answer.score, answer.depth) = (score, depth),
                Reply::BestMove(best) => return Some(best.into()),
                _ => {}
            }
            None
        })?;
        Ok(Answer { best, time, ..answer })
    }

    /// Lets the engine exit by itself. Dropping a client kills it.
    pub fn quit(mut self) {
        self.exchange("quit", FAREWELL, |_| None::<()>).ok();
    }
}
