//! The protocol's commands, the limits of `go`, and parse errors.

use std::path::PathBuf;
use std::time::Duration;

use thiserror::Error;

use crate::engine::{UnknownVariant, Variant};
use crate::game::Side;
use crate::onitama::{Deal, DealError, Deck};
use crate::search::{Clock, Limits, Tunable};
use crate::util::lines::BadLine;
use crate::util::text::quote;

/// `Position` without a FEN is the start position. `Deal` without a deck uses the base and Sensei decks. `Go` holds the
/// limits that were understood, and the first error. `Debug` does nothing: `RUST_LOG` controls logging.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Handshake(Dialect),
    IsReady,
    NewGame,
    SetOption(Setting),
    Position { fen: Option<String>, moves: String },
    Go { go: Box<Go>, flaw: Option<CommandError> },
    Perft(u32),
    Stop,
    PonderHit,
    Quit,
    Query(Query),
    Play(String),
    Undo(usize),
    Deal { seed: Option<u64>, deck: Option<Deck>, is_fair: bool },
    Display,
    Eval,
    Help,
    Bench,
    Debug,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Uci,
    Ugi,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Uci => "uci",
            Self::Ugi => "ugi",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    P1Turn,
    GameOver,
    Result,
    Fen,
    Moves,
    State,
    Regions,
    Pgn,
    Cards(Option<Deck>),
}

/// One change of one option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Variant(Variant),
    Threads(usize),
    Hash(usize),
    ClearHash,
    MultiPv(usize),
    Ponder(bool),
    ShowWdl(bool),
    MoveOverhead(Duration),
    SkillLevel(u32),
    Seed(u64),
    Cards(Deal),
    Repetitions(u32),
    TablebaseMen(usize),
    TablebasePath(Option<PathBuf>),
    Tunable(&'static Tunable, u64),
}

/// The arguments of `go`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Go {
    /// The limits other than the clock, which depends on whose turn it is.
    pub limits: Limits,
    pub times: [Option<Duration>; 2],
    pub increments: [Option<Duration>; 2],
    pub moves_to_go: Option<u32>,
    pub search_moves: Vec<String>,
}

impl Go {
    /// Whether the host gave any limit, including an explicit `infinite`.
    pub fn has_limit(&self) -> bool {
        self.limits.infinite || !self.limits_for(Side::P1, Duration::ZERO).infinite
    }

    /// The limits for the side to move. The caller fills in the clock's `latency`.
    pub fn limits_for(&self, mover: Side, overhead: Duration) -> Limits {
        // With only the opponent's time given, that is the best guess at the mover's.
        let guess = self.times[mover.other().index()].or(self.increments[mover.index()]).filter(|_| !self.limits.any());
        let clock = self.times[mover.index()].or(guess).map(|time| Clock {
            time,
            increment: self.increments[mover.index()].unwrap_or_default(),
            moves_to_go: self.moves_to_go.filter(|&moves| moves > 0),
            overhead,
            ..Clock::default()
        });
        let mut limits = Limits { clock, ..self.limits };
        if !limits.any() && (self.moves_to_go.is_some() || self.increments != [None; 2]) {
            limits.clock = Some(Clock::default());
        }
        Limits { infinite: limits.infinite || !limits.any(), ..limits }
    }
}

/// Why a line is not a command.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum CommandError {
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("unknown command {}; 'help' lists the commands", quote(.0))]
    Unknown(String),
    #[error("{} needs {expected}", quote(.after))]
    Missing { after: String, expected: String },
    #[error("{} needs {expected}, not {}", quote(.after), quote(.found))]
    Wrong { after: String, expected: String, found: String },
    #[error("unexpected {} at the end of {}", quote(.found), quote(.command))]
    Surplus { command: String, found: String },
    #[error("unknown option {}", quote(.0))]
    UnknownOption(String),
    #[error(transparent)]
    Variant(#[from] UnknownVariant),
    #[error(transparent)]
    Cards(#[from] DealError),
}

impl CommandError {
    /// The word `after` was followed by `found` instead of what was `expected`.
    pub fn expected(after: &str, expected: impl Into<String>, found: Option<&str>) -> Self {
        let (after, expected) = (after.into(), expected.into());
        match found.filter(|found| !found.is_empty()) {
            Some(found) => Self::Wrong { after, expected, found: found.into() },
            None => Self::Missing { after, expected },
        }
    }
}
