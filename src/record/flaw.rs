//! What can be wrong with the text of a record, and where.

use std::{fmt, io};

use thiserror::Error;

use crate::util::lines::BadLine;
use crate::util::text::{excerpt, quote};

pub const MAX_BYTES: usize = 4 << 20;
pub const MAX_PLIES: usize = 100_000;
pub const MAX_TAGS: usize = 1000;
/// As JSON, deeper variations would pass the depth to which that is read.
pub const MAX_NESTING: usize = 30;
const MAX_WARNINGS: usize = 5;
const MAX_EXCERPT: usize = 100;

#[derive(Debug, Error)]
pub enum Flaw {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("cannot read {} as {format}", quote(.text))]
    Syntax { text: String, format: &'static str },
    #[error("{} stands before this tag, where no move can", quote(.0))]
    TagAfter(String),
    #[error("{} stands outside any game; the one before may have ended too soon", quote(.0))]
    Stray(String),
    #[error("the record ends without a result such as 1-0; it may have been cut short")]
    Unfinished,
    #[error("the '{0}' is never closed; the record may have been cut short")]
    Unclosed(char),
    #[error("the record has more than 4 MiB, {MAX_PLIES} plies or {MAX_TAGS} tags")]
    TooLong,
    #[error("the record has variations more than {MAX_NESTING} deep")]
    TooDeep,
    /// It is well formed, but makes no sense.
    #[error("{0}")]
    Meaning(String),
}

impl Flaw {
    pub fn syntax(text: &str, format: &'static str) -> Self {
        Self::Syntax { text: excerpt(text, MAX_EXCERPT), format }
    }

    pub fn stray(text: &str) -> Self {
        Self::Stray(excerpt(text, MAX_EXCERPT))
    }
}

/// Only a record's first few are kept.
pub fn warn(warnings: &mut Vec<String>, warning: String) {
    warnings.extend((warnings.len() < MAX_WARNINGS).then_some(warning));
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
    place: Place,
    cause: Flaw,
}

impl ReadError {
    pub(super) fn new(place: Place, cause: Flaw) -> Self {
        Self { place, cause }
    }

    /// The line of the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }
}
