//! The loop that puts commands in order around a running search.
//!
//! One thread reads input, so that `stop` is always heard; one runs the current job; this one
//! owns the engine and is the only one to change it or to print a `bestmove`.

use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{self, SyncSender};

use thiserror::Error;

use super::command;
use super::command::{Command, CommandError, Dialect, Query, parse_command};
use super::reply::{Reply, say};
use super::runner::{Runner, thread_builder};
use crate::engine::{Conclusion, Engine, EngineError, Go, Job, Setting, Variant};
use crate::game::{GameResult, Side};
use crate::onitama::{Card, Deal};
use crate::util::lines::{BadLine, decoded_lines};
use crate::util::random::fresh_seed;
use crate::util::text::for_log;

/// How far the reader may run ahead of a session that is busy with something other than a job.
const READ_AHEAD: usize = 256;

#[derive(Debug, Error)]
pub enum SessionError {
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Only when the session is strict.
    #[error("{0}")]
    Refused(String),
}

/// Speaks the protocol on stdin and stdout until `quit` or the end of input, or if `strict` until
/// a command is refused.
pub fn serve_standard_streams(variant: Variant, strict: bool) -> Result<(), SessionError> {
    let (messages, inbox) = mpsc::sync_channel(READ_AHEAD);
    // A full inbox wakes the session anyway.
    let wake = messages.clone();
    let runner = Runner::new(move || drop(wake.try_send(Message::Wake)))?;
    thread_builder()?.spawn(move || read_input(&messages))?;
    // The engine comes after the threads, and takes a smaller `Hash` if they have left it no room.
    let mut session = Session::new(Engine::new(variant).map_err(io::Error::other)?, runner, strict);
    while !session.is_over() {
        let Ok(message) = inbox.recv() else { break };
        session.receive(message);
        session.advance();
    }
    session.fatal.map_or(Ok(()), |reason| Err(SessionError::Refused(reason)))
}

enum Message {
    Line(Result<Command, Refusal>),
    EndOfInput,
    /// A job may have finished.
    Wake,
}

struct Refusal {
    error: CommandError,
    was_position: bool,
}

fn read_input(messages: &SyncSender<Message>) {
    for line in decoded_lines(io::stdin()).map_while(Result::ok) {
        let text = line.as_deref().unwrap_or_else(BadLine::beginning);
        log::debug!("<< {}", for_log(text));
        let parsed = match &line {
            Ok(text) => parse_command(text),
            Err(_) if text.starts_with('#') => continue,
            Err(bad) if command::is_attempt_at("go", text) => {
                Ok(Some(Command::Go { go: Box::default(), flaw: Some(bad.clone().into()) }))
            }
            Err(bad) => Err(bad.clone().into()),
        };
        let refusal = |error| Refusal { error, was_position: command::is_attempt_at("position", text) };
        if let Some(parsed) = parsed.map_err(refusal).transpose()
            && messages.send(Message::Line(parsed)).is_err()
        {
            return;
        }
    }
    // The session may already have quit.
    messages.send(Message::EndOfInput).ok();
}

struct Session {
    engine: Engine,
    runner: Runner,
    /// Commands that wait for a search with a limit.
    waiting: VecDeque<Result<Command, Refusal>>,
    /// How many of the waiting commands were sent before a `stop`.
    stopped: usize,
    /// After `quit` or the end of input, nothing more is read.
    closing: bool,
    /// A `quit` has yet to explain itself, should it cut a search short.
    owes_warning: bool,
    dialect: Dialect,
    strict: bool,
    /// The refusal that has ended a strict session.
    fatal: Option<String>,
}

impl Session {
    fn new(engine: Engine, runner: Runner, strict: bool) -> Self {
        Self {
            engine,
            runner,
            waiting: VecDeque::new(),
            stopped: 0,
            closing: false,
            owes_warning: false,
            dialect: Dialect::Uci,
            strict,
            fatal: None,
        }
    }

    fn is_over(&self) -> bool {
        self.closing && self.runner.is_idle()
    }

    fn receive(&mut self, message: Message) {
        self.runner.collect();
        match message {
            Message::Wake => {}
            _ if self.closing => {}
            Message::EndOfInput => self.closing = true,
            Message::Line(Ok(command @ (Command::Stop | Command::Quit))) => {
                (self.closing, self.owes_warning) = (command == Command::Quit, command == Command::Quit);
                self.stopped = self.waiting.len();
                self.stop();
            }
            Message::Line(Ok(command @ (Command::IsReady | Command::PonderHit))) if self.waiting.is_empty() => {
                self.execute(Ok(command));
            }
            Message::Line(line) => self.waiting.push_back(line),
        }
    }

    /// Carries out waiting commands until one of them starts a search with a limit.
    fn advance(&mut self) {
        while let Some(line) = self.waiting.front() {
            if self.runner.is_busy() && !matches!(line, Ok(Command::IsReady | Command::PonderHit)) {
                return;
            }
            if let Some(line) = self.waiting.pop_front() {
                self.execute(line);
            }
            self.stopped = self.stopped.saturating_sub(1);
        }
        if self.closing && !self.runner.is_busy() {
            self.stop();
        }
    }

    /// Ends the running job, if there is one, and prints its conclusion.
    fn stop(&mut self) {
        if self.runner.is_busy() && std::mem::take(&mut self.owes_warning) {
            say(Reply::CutShortByQuit);
        }
        self.runner.stop();
    }

    fn start(&mut self, job: Job) {
        self.runner.start(job, self.stopped > 0);
        if self.stopped > 0 {
            self.stop();
        }
    }

    fn execute(&mut self, line: Result<Command, Refusal>) {
        match line.map(|command| self.obey(command)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.refuse(&error),
            Err(Refusal { error, was_position }) => {
                if was_position {
                    self.engine.refuse_position();
                }
                self.refuse(&error);
            }
        }
    }

    fn refuse(&mut self, error: &dyn std::fmt::Display) {
        if self.strict {
            self.fatal.get_or_insert_with(|| error.to_string());
            self.waiting.clear();
            self.closing = true;
        } else {
            say(Reply::Error(error));
        }
    }

    /// Every `go` gets its `bestmove`. One with a `flaw` searches if it has a limit all the same.
    fn go(&mut self, go: &Go, flaw: Option<CommandError>) {
        self.stop();
        let (job, illegal) = match self.engine.search_job(go) {
            Ok((job, illegal)) => (Some(job), illegal.map(EngineError::from)),
            Err(error) => (None, Some(error)),
        };
        let is_sound = flaw.is_none() && illegal.is_none();
        flaw.iter().for_each(|error| self.refuse(error));
        illegal.iter().for_each(|error| self.refuse(error));
        match job.filter(|_| is_sound || go.has_limit()) {
            _ if self.fatal.is_some() => {}
            Some(job) => self.start(job),
            None => say(Reply::Conclusion(Conclusion::NoMove)),
        }
    }

    /// An open-ended search has its own copy of the game, so a change can be tried first and end
    /// the search only if it is accepted.
    fn obey(&mut self, command: Command) -> Result<(), EngineError> {
        match command {
            Command::Handshake(dialect) => {
                self.dialect = dialect;
                say(Reply::Handshake(dialect, self.engine.options().variant));
            }
            Command::IsReady => say(Reply::ReadyOk),
            Command::NewGame => {
                self.stop();
                self.engine.new_game();
            }
            Command::SetOption(setting) => {
                self.stop();
                self.engine.apply(setting)?;
                if let (Setting::TablebaseMen(_), mebibytes @ 1..) = (setting, self.engine.tablebase_mebibytes()) {
                    say(Reply::TablebaseMemory { mebibytes });
                }
            }
            Command::Position { fen, moves } => {
                self.engine.set_position(fen.as_deref(), &moves).map(|()| self.stop())?
            }
            Command::Play(moves) => self.engine.play(&moves).map(|()| self.stop())?,
            Command::Undo(plies) => self.engine.undo(plies).map(|()| self.stop())?,
            Command::Deal { seed, deck } => {
                self.stop();
                self.engine.deal(Deal::shuffled(seed.unwrap_or_else(fresh_seed), deck));
                self.answer(Query::Fen);
            }
            Command::Go { go, flaw } => {
                // UGI's `bestmove` has no room for a second move.
                let names_reply = self.engine.options().ponder && self.dialect == Dialect::Uci;
                self.go(&Go { names_reply, ..*go }, flaw);
            }
            Command::Perft(depth) => self.start(self.engine.perft_job(depth)?),
            Command::Bench => self.start(Job::bench()),
            Command::PonderHit => self.runner.ponder_hit(),
            Command::Query(query) => self.answer(query),
            Command::Display => say(Reply::Board(&self.engine.state())),
            Command::Eval => {
                let state = self.engine.state();
                say(Reply::Evaluation { mover: state.players.name(state.turn), centipawns: self.engine.evaluate() });
            }
            Command::Help => say(Reply::Help),
            Command::Debug | Command::Stop | Command::Quit => {}
        }
        Ok(())
    }

    fn answer(&self, query: Query) {
        let game = self.engine.game();
        let json = |value: serde_json::Result<String>| value.expect("views hold only strings, numbers and lists");
        let answer = match query {
            Query::P1Turn => (game.turn() == Side::P1).to_string(),
            Query::GameOver => (self.engine.result() != GameResult::None).to_string(),
            Query::Result => json(serde_json::to_string(&self.engine.result())).replace('"', ""),
            Query::Fen => game.fen(),
            Query::Moves => game.legal_moves().join(" "),
            Query::State => json(serde_json::to_string(&self.engine.state())),
            Query::Cards => json(serde_json::to_string(&Card::all().map(Card::view).collect::<Vec<_>>())),
        };
        say(Reply::Response(&answer));
    }
}
