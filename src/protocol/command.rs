//! From a line to a typed command.

use std::ops::RangeInclusive;

use thiserror::Error;

use super::{go, options};
use crate::engine::{Go, Setting, UnknownVariant};
use crate::onitama::{DealError, Deck};
use crate::util::lines::BadLine;
use crate::util::text::quote;
use crate::util::words::{Words, integer, split_at_keyword};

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
    Cards,
}

#[derive(Debug, PartialEq, Eq)]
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

#[derive(Debug, Error, PartialEq, Eq)]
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

/// Reads the number that `after` needs.
pub fn number_in(range: RangeInclusive<u64>, after: &str, text: Option<&str>) -> Result<u64, CommandError> {
    let number = text.and_then(integer).and_then(|number| u64::try_from(number).ok());
    let expected = || format!("a number from {} to {}", range.start(), range.end());
    number.filter(|number| range.contains(number)).ok_or_else(|| CommandError::expected(after, expected(), text))
}

/// Reads one line. Empty lines and comments give `None`.
pub fn parse_command(line: &str) -> Result<Option<Command>, CommandError> {
    let mut words = Words(line);
    let Some(name) = words.next().filter(|name| !name.starts_with('#')) else { return Ok(None) };
    let command = match name.to_ascii_lowercase().as_str() {
        "uci" => Command::Handshake(Dialect::Uci),
        "ugi" => Command::Handshake(Dialect::Ugi),
        "isready" => Command::IsReady,
        "ucinewgame" | "uginewgame" => Command::NewGame,
        "setoption" => set_option(&mut words)?,
        "position" => position(&mut words)?,
        "go" => go::parse(&mut words)?,
        "stop" => Command::Stop,
        "ponderhit" => Command::PonderHit,
        "quit" => Command::Quit,
        "query" => Command::Query(query(words.next())?),
        "play" => match words.rest() {
            "" => return Err(CommandError::expected("play", "a move", None)),
            moves => Command::Play(moves.into()),
        },
        "undo" => Command::Undo(number_in(0..=u32::MAX.into(), "undo", words.next().or(Some("1")))? as usize),
        "deal" => deal(&mut words)?,
        "d" => Command::Display,
        "eval" => Command::Eval,
        "help" => Command::Help,
        "bench" => Command::Bench,
        "debug" => match words.next_if(|word| ["on", "off"].iter().any(|state| word.eq_ignore_ascii_case(state))) {
            Some(_) => Command::Debug,
            None => return Err(CommandError::expected("debug", "on or off", words.next())),
        },
        _ => return Err(CommandError::Unknown(name.into())),
    };
    match words.next() {
        Some(found) if command.ignores_surplus() => log::warn!("ignoring {} after {}", quote(found), quote(name)),
        Some(found) => return Err(CommandError::Surplus { command: name.into(), found: found.into() }),
        None => {}
    }
    Ok(Some(command))
}

impl Command {
    /// UCI and UGI tell an engine to pass over words that it does not know.
    fn ignores_surplus(&self) -> bool {
        use Command::{Debug, Handshake, IsReady, NewGame, PonderHit, Query, Quit, Stop};
        matches!(self, Handshake(_) | IsReady | NewGame | Stop | PonderHit | Quit | Query(_) | Debug)
    }
}

/// Whether a line, however bad, starts with the command `name`.
pub fn is_attempt_at(name: &str, line: &str) -> bool {
    Words(line).next().is_some_and(|first| first.eq_ignore_ascii_case(name))
}

fn set_option(words: &mut Words) -> Result<Command, CommandError> {
    if words.next_if(|word| word.eq_ignore_ascii_case("name")).is_none() {
        return Err(CommandError::expected("setoption", "'name'", words.next()));
    }
    match split_at_keyword(words.rest(), "value") {
        ("", _) => Err(CommandError::expected("name", "an option", None)),
        (name, value) => options::parse(name, value).map(Command::SetOption),
    }
}

fn position(words: &mut Words) -> Result<Command, CommandError> {
    let kind = words.next();
    let (start, moves) = split_at_keyword(words.rest(), "moves");
    let fen = match (kind.map(str::to_ascii_lowercase).as_deref(), start) {
        (Some("startpos"), "") => None,
        (Some("startpos"), _) => return Err(CommandError::expected("startpos", "'moves' next", Words(start).next())),
        (Some("fen"), "") => return Err(CommandError::expected("fen", "a FEN", None)),
        (Some("fen"), fen) => Some(fen.into()),
        _ => return Err(CommandError::expected("position", "startpos or fen", kind)),
    };
    Ok(Command::Position { fen, moves: moves.unwrap_or_default().into() })
}

fn query(word: Option<&str>) -> Result<Query, CommandError> {
    Ok(match word.unwrap_or_default().to_ascii_lowercase().as_str() {
        "p1turn" => Query::P1Turn,
        "gameover" => Query::GameOver,
        "result" => Query::Result,
        "fen" => Query::Fen,
        "moves" => Query::Moves,
        "state" => Query::State,
        "cards" => Query::Cards,
        _ => return Err(CommandError::expected("query", "p1turn, gameover, result, fen, moves, state or cards", word)),
    })
}

fn deal(words: &mut Words) -> Result<Command, CommandError> {
    let is_number = |word: &str| integer(word).is_some();
    let (seed, name) = (words.next_if(is_number), words.next());
    let deck = match name.map(str::to_ascii_lowercase).as_deref() {
        None | Some("base") => Some(Deck::Base),
        Some("sensei") => Some(Deck::Sensei),
        Some("all") => None,
        Some(_) => return Err(CommandError::expected("deal", "a seed, then base, sensei or all", name)),
    };
    let seed = seed.or_else(|| words.next_if(is_number));
    let seed = seed.map(|seed| number_in(0..=u64::MAX, "deal", Some(seed))).transpose()?;
    Ok(Command::Deal { seed, deck })
}
