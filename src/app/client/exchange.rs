//! Talks to a UCI or UGI engine, one request at a time. `Fault` lists the ways in which that can fail.

use std::io;
use std::time::Duration;

use thiserror::Error;

use super::process::{Process, Stopwatch};
use super::reply::{self, EngineLine, EngineOption, Info};
use crate::protocol::Dialect;
use crate::util::text::{excerpt, for_log, quote};

/// The most options that are remembered from a handshake.
const MAX_OPTIONS: usize = 1000;
/// The most remarks that are kept from one command.
const MAX_REMARKS: usize = 20;
/// How long an engine gets to tidy up after `quit`.
const QUIT_TIMEOUT: Duration = Duration::from_millis(200);

/// An engine's move, with the last best line that it reported and the time that it took.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub best: String,
    /// The reply that it expects.
    pub ponder: Option<String>,
    pub info: Info,
    pub time: Duration,
}

pub struct Client {
    process: Process,
    pub dialect: Dialect,
    pub options: Vec<EngineOption>,
    /// The `info string` lines that the last [`Self::command`] produced.
    pub remarks: Vec<String>,
    /// The handshake and every option that was set. A replay sends this, and then the one request.
    setup: Option<String>,
    /// The longest wait for an answer that needs no search.
    timeout: Duration,
}

impl Client {
    pub fn start(mut process: Process, dialect: Dialect, timeout: Duration) -> Result<Self, Fault> {
        let (mut options, done) = (Vec::new(), format!("{}ok", dialect.name()));
        process.ask(dialect.name(), &done, &mut Stopwatch::start(timeout), |line| {
            match reply::parse(line) {
                EngineLine::Option(option) if options.len() < MAX_OPTIONS => options.push(option),
                EngineLine::Acknowledgement(word) if word == done => return Some(()),
                _ => {}
            }
            None
        })?;
        Ok(Self { process, dialect, options, remarks: Vec::new(), setup: None, timeout })
    }

    /// Sends a command that has no answer, and waits until it has been carried out or refused.
    pub fn command(&mut self, line: &str) -> Result<(), Fault> {
        let (mut outcome, mut remarks) = (Ok(()), Vec::new());
        self.process.ask(&format!("{line}\nisready"), "readyok", &mut Stopwatch::start(self.timeout), |line| {
            match reply::parse(line) {
                EngineLine::Error(error) => outcome = Err(Fault::refused(error)),
                EngineLine::Remark(remark) if remarks.len() < MAX_REMARKS => remarks.push(for_log(remark)),
                EngineLine::Acknowledgement(word) if word == "readyok" => return Some(()),
                _ => {}
            }
            None
        })?;
        self.remarks = remarks;
        outcome
    }

    /// Sends a command that is answered with `response`.
    pub fn ask(&mut self, line: &str) -> Result<String, Fault> {
        let take = |line: &str| match reply::parse(line) {
            EngineLine::Response(response) => Some(Ok(response.into())),
            EngineLine::Error(error) => Some(Err(Fault::refused(error))),
            _ => None,
        };
        self.process.ask(line, "response", &mut Stopwatch::start(self.timeout), take)?.0
    }

    pub fn option(&self, name: &str) -> Option<&EngineOption> {
        self.options.iter().find(|option| option.name.eq_ignore_ascii_case(name))
    }

    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), Fault> {
        let option = self.option(name).ok_or_else(|| Fault::UnknownOption(name.into()))?;
        let (name, command) = (option.name.clone(), option.command(value).map_err(Fault::BadValue)?);
        self.command(&command)?;
        self.options.iter_mut().filter(|option| option.name == name).for_each(|option| option.value = value.into());
        self.setup.iter_mut().for_each(|setup| setup.extend([&command, "\n"]));
        Ok(())
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        self.shorten_script();
        self.command(&format!("{}newgame", self.dialect.name()))
    }

    /// Sends `request`, which ends with `go`, and waits for the move. `on_info` gets each line that has a score.
    pub fn search(&mut self, request: &str, allowed: Duration, on_info: &dyn Fn(&Info)) -> Result<Answer, Fault> {
        self.shorten_script();
        self.await_move(request, allowed, on_info)
    }

    /// Sends `request`, which ends with `go ponder`, and does not wait.
    pub fn ponder(&mut self, request: &str) {
        self.shorten_script();
        self.process.send(request, "bestmove");
        self.process.skip_info();
    }

    pub fn ponderhit(&mut self, allowed: Duration, on_info: &dyn Fn(&Info)) -> Result<Answer, Fault> {
        self.await_move("ponderhit", allowed, on_info)
    }

    /// Ends the running search and discards its move. Returns the time that this took.
    pub fn stop(&mut self, allowed: Duration) -> Result<Duration, Fault> {
        Ok(self.await_move("stop", allowed, &|_| ())?.time)
    }

    fn await_move(&mut self, request: &str, allowed: Duration, on_info: &dyn Fn(&Info)) -> Result<Answer, Fault> {
        let mut best_line = Info::default();
        let ((best, ponder), time) = self.process.ask(request, "bestmove", &mut Stopwatch::start(allowed), |line| {
            match reply::parse(line) {
                EngineLine::Info(info) => {
                    on_info(&info);
                    if info.multipv == 1 {
                        best_line = info;
                    }
                }
                EngineLine::BestMove(best, ponder) => return Some((best.into(), ponder.map(String::from))),
                _ => {}
            }
            None
        })?;
        Ok(Answer { best, ponder, info: best_line, time })
    }

    /// Resets the replay script to the set-up commands, since a request does not depend on earlier ones.
    fn shorten_script(&mut self) {
        let script = &mut self.process.tap.traffic().script;
        *script = Some(self.setup.get_or_insert_with(|| script.clone().unwrap_or_default()).clone());
    }

    /// Lets the engine exit by itself. Dropping a client kills it.
    pub fn quit(mut self) {
        self.process.ask("quit", "its end", &mut Stopwatch::start(QUIT_TIMEOUT), |_| None::<()>).ok();
    }
}

/// What went wrong with an engine. Each message reads on from the engine's name.
#[derive(Debug, Error)]
pub enum Fault {
    #[error("cannot be started as {}: {}", excerpt(.0, 200), .1)]
    CannotStart(String, io::Error),
    #[error("exited ({0})")]
    Exited(String),
    #[error("did not answer in time")]
    Timeout,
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
    #[error("cannot play this game: {0}")]
    Unable(String),
    #[error("resigned")]
    Resigned,
    #[error("was interrupted")]
    Cancelled,
}

impl Fault {
    fn refused(error: &str) -> Self {
        Self::Refused(excerpt(error, 300))
    }
}
