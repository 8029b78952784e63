//! What can be wrong with the text of a record, and where.

use std::fmt;

use thiserror::Error;

use crate::util::lines::BadLine;
use crate::util::text::quote;

pub const MAX_BYTES: usize = 4 << 20;
pub const MAX_LINES: usize = 500_000;
pub const MAX_PLIES: usize = 100_000;
pub const MAX_TAGS: usize = 1000;
/// As JSON, deeper variations would pass the depth to which that is read.
pub const MAX_NESTING: usize = 30;
pub const MAX_WARNINGS: usize = 5;

#[derive(Clone, Debug, Error)]
pub enum Flaw {
    #[error("the line is not valid {0}; save the whole file as UTF-8, or name its encoding")]
    Encoding(&'static str),
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("cannot read {} as {}", quote(.0), .1)]
    Syntax(String, &'static str),
    #[error("{} stands outside any game; the one before may have ended too soon", quote(.0))]
    Stray(String),
    #[error("the record ends without a result such as 1-0; it may have been cut short")]
    Unfinished,
    #[error("the '{0}' is never closed; the record may have been cut short")]
    Unclosed(char),
    #[error("a ';' starts a comment, which hides the moves after it; separate moves with spaces")]
    Semicolon,
    #[error("the record has more than 4 MiB, {MAX_LINES} lines, {MAX_PLIES} plies or {MAX_TAGS} tags")]
    TooLong,
    #[error("the record has variations more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("{0}")]
    Meaning(String),
}

/// Where a record starts, or where its flaw is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Counted from 1, bad ones too. A position, and what stands between games, has no number.
    pub game: Option<usize>,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.game.iter().try_for_each(|game| write!(f, "game {game}, "))?;
        write!(f, "line {}", self.line)
    }
}

/// A record that cannot be read. It displays with the game and the line.
#[derive(Debug, Error)]
#[error("{place}: {cause}")]
pub struct ReadError {
    pub(super) place: Place,
    pub(super) cause: Flaw,
}

impl ReadError {
    /// The line of the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }
}
