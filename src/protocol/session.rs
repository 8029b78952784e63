//! The session queues commands while a search runs. Only the session changes the setup or prints `bestmove`, so no
//! answer is lost or duplicated. It never blocks: its host runs each job, and passes the result to `conclude`.

use std::collections::VecDeque;
use std::sync::Arc;

use super::command::{Command, CommandError, Go, Query};
use super::grammar::{next_word, parse_command};
use super::job::{Job, Task};
use super::reply::{Conclusion, Reply, Sink};
use super::setup::{Setup, SetupError};
use crate::game::{GameResult, Move, Side};
use crate::onitama::{Card, Deal, fair_deal};
use crate::record::Record;
use crate::search::{Limits, Signals};
use crate::util::lines::BadLine;
use crate::util::random::fresh_seed;
use crate::util::text::for_log;

const QUIT_WARNING: &str = "quit cut the search short; a script should leave quit out, and ends by itself";

pub struct Session {
    setup: Setup,
    sink: Sink,
    running: Option<(Limits, Arc<Signals>)>,
    /// The running job, until the host takes it.
    task: Option<Task>,
    /// Commands that are waiting for the running job to end.
    waiting: VecDeque<Result<Command, Refusal>>,
    /// How many of the waiting commands were sent before a `stop`.
    stopped: usize,
    /// After `quit` or the end of input, nothing more is read.
    closing: bool,
    /// Whether to print a warning if `quit` cuts a search short.
    warn_of_quit: bool,
    /// Whether a refused command ends the session.
    strict: bool,
    /// The refusal that has ended a strict session.
    pub fatal: Option<String>,
}

impl Session {
    pub fn new(setup: Setup, sink: Sink, strict: bool) -> Self {
        Self {
            setup,
            sink,
            running: None,
            task: None,
            waiting: VecDeque::new(),
            stopped: 0,
            closing: false,
            warn_of_quit: false,
            strict,
            fatal: None,
        }
    }

    pub fn is_closing(&self) -> bool {
        self.closing
    }

    pub fn is_over(&self) -> bool {
        self.closing && self.activity() == Activity::Idle
    }

    /// Whether the running job has been told to stop. The next message must then wait for its conclusion.
    pub fn is_stopping(&self) -> bool {
        self.activity() == Activity::Stopping
    }

    /// Handles one message, and runs all commands that need not wait.
    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Wake => {}
            _ if self.closing => {}
            Message::EndOfInput => self.closing = true,
            Message::Line(Ok(command @ (Command::Stop | Command::Quit))) => {
                (self.closing, self.warn_of_quit) = (command == Command::Quit, command == Command::Quit);
                self.stopped = self.waiting.len();
                self.stop();
            }
            Message::Line(line) => self.waiting.push_back(line),
        }
        self.advance();
    }

    /// Takes the job to run, if any. Call this after each `receive` and `conclude`, since both may start one.
    pub fn take_task(&mut self) -> Option<Task> {
        self.task.take()
    }

    pub fn conclude(&mut self, conclusion: Conclusion) {
        self.running = None;
        self.setup.latency_meter.stop();
        self.sink.say(Reply::Conclusion(conclusion));
        self.advance();
    }

    fn activity(&self) -> Activity {
        match &self.running {
            None => Activity::Idle,
            Some((_, signals)) if signals.has_stop() => Activity::Stopping,
            Some((limits, signals)) if signals.open_ended(limits) => Activity::OpenEnded,
            Some(_) => Activity::Busy,
        }
    }

    /// Carries out waiting commands until one of them must wait for the running job.
    fn advance(&mut self) {
        while let Some(line) = self.waiting.front() {
            match self.activity() {
                Activity::Stopping => return,
                Activity::Busy if !matches!(line, Ok(Command::IsReady | Command::PonderHit)) => return,
                Activity::OpenEnded if line.as_ref().is_ok_and(needs_engine) => return self.stop(),
                _ => {}
            }
            if let Some(line) = self.waiting.pop_front() {
                self.execute(line);
            }
            self.stopped = self.stopped.saturating_sub(1);
        }
        if self.closing && self.activity() == Activity::OpenEnded {
            self.stop();
        }
    }

    fn stop(&mut self) {
        if self.activity() == Activity::Busy && std::mem::take(&mut self.warn_of_quit) {
            self.sink.say(Reply::Info(QUIT_WARNING));
        }
        self.running.iter().for_each(|(_, signals)| signals.stop());
    }

    fn start(&mut self, job: Job) {
        let signals = Arc::default();
        self.running = Some((job.limits, Arc::clone(&signals)));
        self.task = Some(Task { job, signals, sink: self.sink.clone() });
        if self.stopped > 0 {
            self.stop();
        }
    }

    fn execute(&mut self, line: Result<Command, Refusal>) {
        match line.map(|command| self.run_command(command)) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.refuse(&error),
            Err(Refusal { error, was_position }) => {
                self.setup.position_refused |= was_position;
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
            self.sink.say(Reply::Error(error));
        }
    }

    /// Every `go` gets a `bestmove`. Despite a `flaw`, it searches if it has a valid limit.
    fn go(&mut self, go: &Go, flaw: Option<CommandError>) {
        let (job, illegal) = match self.setup.search_job(go) {
            Ok((job, illegal)) => (Some(job), illegal.map(SetupError::from)),
            Err(error) => (None, Some(error)),
        };
        let is_valid = flaw.is_none() && illegal.is_none();
        flaw.iter().for_each(|error| self.refuse(error));
        illegal.iter().for_each(|error| self.refuse(error));
        match job.filter(|_| is_valid || go.has_limit()) {
            _ if self.fatal.is_some() => {}
            Some(job) => self.start(job),
            None => self.sink.say(Reply::Conclusion(Conclusion::NoMove)),
        }
    }

    /// An open-ended search has its own copy of the game. So a command that changes the game is tried first, and stops
    /// the search only if it succeeds.
    fn run_command(&mut self, command: Command) -> Result<(), SetupError> {
        match command {
            Command::Handshake(dialect) => {
                self.setup.dialect = dialect;
                self.sink.say(Reply::Handshake(dialect, self.setup.game().variant()));
            }
            Command::IsReady => self.sink.say(Reply::ReadyOk),
            Command::NewGame => self.setup.new_game(),
            Command::SetOption(setting) => {
                for note in self.setup.apply(setting)? {
                    self.sink.say(Reply::Info(&format!("tablebase: {note}")));
                }
            }
            Command::Position { fen, moves } => {
                self.setup.set_position(fen.as_deref(), &moves).map(|()| self.stop())?
            }
            Command::Play(moves) => self.setup.play(&moves).map(|()| self.stop())?,
            Command::Undo(plies) => self.setup.undo(plies).map(|()| self.stop())?,
            Command::Deal { seed, deck, is_fair } => {
                let seed = seed.unwrap_or_else(fresh_seed);
                self.setup.deal(if is_fair { fair_deal(seed, deck)? } else { Deal::shuffled(seed, deck) });
                self.answer(Query::Fen)?;
            }
            Command::Go { go, flaw } => self.go(&go, flaw),
            Command::Perft(depth) => self.start(self.setup.perft_job(depth)?),
            Command::Bench => self.start(Job::bench(&self.setup.engine.options)?),
            Command::PonderHit => self.running.iter().for_each(|(_, signals)| signals.ponder_hit()),
            Command::Query(query) => self.answer(query)?,
            Command::Display => self.sink.say(Reply::Board(&self.setup.game().state())),
            Command::Eval => {
                let (game, options) = (self.setup.game(), &self.setup.engine.options);
                let (state, centipawns) = (game.state(), game.history.evaluate(options));
                let (mover, instruction_set) = (state.players.name(state.turn), options.instruction_set);
                self.sink.say(Reply::Evaluation { mover, centipawns, instruction_set });
            }
            Command::Help => self.sink.say(Reply::Help),
            Command::Debug | Command::Stop | Command::Quit => {}
        }
        Ok(())
    }

    fn answer(&self, query: Query) -> Result<(), SetupError> {
        let game = self.setup.game();
        let json = |value: serde_json::Result<String>| value.expect("views hold only strings, numbers and lists");
        let answer = match query {
            Query::P1Turn => (game.turn() == Side::P1).to_string(),
            Query::GameOver => (game.result() != GameResult::Unfinished).to_string(),
            Query::Result => json(serde_json::to_string(&game.result())).replace('"', ""),
            Query::Fen => game.fen(),
            Query::Moves => game.legal_moves().iter().map(Move::to_string).collect::<Vec<_>>().join(" "),
            Query::State => game.state_json(),
            Query::Regions => {
                let regions = game.history.regions(&self.setup.engine.options).ok_or(SetupError::NoRegions)?;
                json(serde_json::to_string(&regions))
            }
            Query::Pgn => json(serde_json::to_string(&Record::from_game(game).to_string())),
            Query::Cards(deck) => {
                json(serde_json::to_string(&Card::in_deck(deck).into_iter().map(Card::view).collect::<Vec<_>>()))
            }
        };
        self.sink.say(Reply::Response(&answer));
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Idle,
    /// Running a job that will end by itself.
    Busy,
    /// Running a job that waits for `stop` or `ponderhit`.
    OpenEnded,
    Stopping,
}

/// Whether an open-ended search must be stopped before `command` runs.
fn needs_engine(command: &Command) -> bool {
    use Command::{Bench, Deal, Go, NewGame, Perft, SetOption};
    matches!(command, NewGame | SetOption(_) | Deal { .. } | Go { .. } | Perft(_) | Bench)
}

pub enum Message {
    Line(Result<Command, Refusal>),
    EndOfInput,
    /// A job may have finished.
    Wake,
}

pub struct Refusal {
    error: CommandError,
    was_position: bool,
}

impl Message {
    /// `None` for an empty line or a comment.
    pub fn of_line(line: &Result<String, BadLine>) -> Option<Self> {
        let text = line.as_deref().unwrap_or_else(BadLine::beginning);
        log::debug!("<< {}", for_log(text));
        let is_attempt_at = |name| next_word(text).is_some_and(|first| first.eq_ignore_ascii_case(name));
        let parsed = match line {
            Ok(text) => parse_command(text).transpose()?,
            Err(_) if text.starts_with('#') => return None,
            Err(bad) if is_attempt_at("go") => Ok(Command::Go { go: Box::default(), flaw: Some(bad.clone().into()) }),
            Err(bad) => Err(bad.clone().into()),
        };
        Some(Self::Line(parsed.map_err(|error| Refusal { error, was_position: is_attempt_at("position") })))
    }
}
