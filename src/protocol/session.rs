//! The loop that puts commands in order around a running search.
//!
//! One thread reads input, so that `stop` is always heard; one runs the current job; this one
//! owns the engine and is the only one to change it or to print a `bestmove`.

use std::collections::VecDeque;
use std::sync::mpsc::{self, SyncSender};
use std::{io, thread};

use super::command::{self, Command, CommandError, Query};
use super::reply::{Reply, say};
use super::runner::Runner;
use crate::engine::{Engine, EngineError, Job};
use crate::lines::{BadLine, decoded_lines};
use crate::onitama::{Card, Deal};
use crate::random::fresh_seed;
use crate::text::for_log;
use crate::view::{GameResult, Side};

/// How far the reader may run ahead of a session that is busy with something other than a job.
const READ_AHEAD: usize = 256;

/// Speaks the protocol on stdin and stdout until `quit` or the end of input.
pub fn serve_standard_streams(engine: Engine) -> io::Result<()> {
    let (messages, inbox) = mpsc::sync_channel(READ_AHEAD);
    let mut session = Session::new(engine, messages.clone())?;
    thread::Builder::new().spawn(move || read_input(&messages))?;
    while !session.is_over() {
        let Ok(message) = inbox.recv() else { break };
        session.receive(message);
        session.advance();
    }
    Ok(())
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
            Ok(text) => command::parse(text),
            Err(_) if text.starts_with('#') => continue,
            Err(bad) => Err(bad.clone().into()),
        };
        let refusal = |error| Refusal { error, was_position: command::is_position(text) };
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
}

impl Session {
    fn new(engine: Engine, wake: SyncSender<Message>) -> io::Result<Self> {
        // A full inbox wakes the session anyway.
        let runner = Runner::new(move || drop(wake.try_send(Message::Wake)))?;
        Ok(Self { engine, runner, waiting: VecDeque::new(), stopped: 0, closing: false, owes_warning: false })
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
            Ok(Err(error)) => say(Reply::Error(&error)),
            Err(Refusal { error, was_position }) => {
                if was_position {
                    self.engine.refuse_position();
                }
                say(Reply::Error(&error));
            }
        }
    }

    /// An open-ended search has its own copy of the game, so a change can be tried first and end
    /// the search only if it is accepted.
    fn obey(&mut self, command: Command) -> Result<(), EngineError> {
        match command {
            Command::Handshake(dialect) => say(Reply::Handshake(dialect, self.engine.options().variant)),
            Command::IsReady => say(Reply::ReadyOk),
            Command::NewGame => {
                self.stop();
                self.engine.new_game();
            }
            Command::SetOption(setting) => {
                self.stop();
                if let mebibytes @ 1.. = self.engine.apply(setting)? {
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
            Command::Go(go) => match self.engine.search_job(&go) {
                Err(error @ EngineError::NoPosition) => {
                    self.stop();
                    say(Reply::Error(&error));
                    say(Reply::NoMove);
                }
                job => self.start(job?),
            },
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
