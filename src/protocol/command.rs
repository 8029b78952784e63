//! The commands as types, and the reasons why a line is not a command.

use std::path::PathBuf;
use std::time::Duration;

use thiserror::Error;

use super::go::Go;
use crate::engine::{UnknownVariant, Variant};
use crate::onitama::{Deal, DealError, Deck};
use crate::search::Tunable;
use crate::util::lines::BadLine;
use crate::util::text::quote;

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Handshake(Dialect),
    IsReady,
    NewGame,
    SetOption(Setting),
    /// Without a FEN, the start position.
    Position {
        fen: Option<String>,
        moves: String,
    },
    /// What was understood of it, and the first word that was not.
    Go {
        go: Box<Go>,
        flaw: Option<CommandError>,
    },
    Perft(u32),
    Stop,
    PonderHit,
    Quit,
    Query(Query),
    Play(String),
    Undo(usize),
    /// Without a deck, both decks.
    Deal {
        seed: Option<u64>,
        deck: Option<Deck>,
    },
    Display,
    Eval,
    Help,
    Bench,
    /// `debug on` and `debug off`, which UCI hosts may send. `RUST_LOG` does that job here.
    Debug,
}

// Why a line is no command.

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
    /// `after` wanted something else than `found`.
    pub fn expected(after: &str, expected: impl Into<String>, found: Option<&str>) -> Self {
        let (after, expected) = (after.into(), expected.into());
        match found.filter(|found| !found.is_empty()) {
            Some(found) => Self::Wrong { after, expected, found: found.into() },
            None => Self::Missing { after, expected },
        }
    }
}
