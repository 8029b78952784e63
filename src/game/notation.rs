//! The notation that both games share: squares, the board field of a FEN, and the errors for bad FENs and moves.

use std::fmt::{self, Write};
use std::str::FromStr;

use nom::branch::alt;
use nom::character::complete::{char, satisfy, u8 as number};
use nom::combinator::{all_consuming, verify};
use nom::multi::{many_m_n, separated_list1};
use nom::{IResult, Parser};
use thiserror::Error;

use crate::util::bits::{Bitboard, Bitboard128, Square};
use crate::util::text::quote;

/// The maximum number of files or ranks.
pub const MAX_SIDE: usize = 12;
/// No valid board field is longer, so a longer one is rejected without parsing.
pub const MAX_BOARD_FIELD: usize = 400;

/// A square on a board of any size. It is displayed and parsed as `d10`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Coordinates {
    /// 0 is the a-file.
    pub file: u8,
    /// 0 is the first rank.
    pub rank: u8,
}

/// The error for text that does not name a [`Square`](crate::Square).
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{} is not a square such as d1", quote(.0))]
pub struct SquareError(String);

impl Coordinates {
    /// The coordinates of a square on a board with `files` files.
    pub(crate) fn at(Square(index): Square, files: u8) -> Self {
        Self { file: index % files, rank: index / files }
    }

    /// The square's number on a board of this size, or an error message if it is off the board.
    pub(crate) fn square(self, files: u8, ranks: u8) -> Result<Square, String> {
        if self.file < files && self.rank < ranks {
            Ok(Square(self.rank * files + self.file))
        } else {
            Err(format!("{self} is off the board"))
        }
    }

    pub(crate) fn parse(input: &str) -> IResult<&str, Self> {
        (Self::parse_file, Self::parse_rank).map(|(file, rank)| Self { file, rank }).parse(input)
    }

    pub(crate) fn parse_file(input: &str) -> IResult<&str, u8> {
        satisfy(|c| c.is_ascii_alphabetic()).map(|c| c.to_ascii_lowercase() as u8 - b'a').parse(input)
    }

    pub(crate) fn parse_rank(input: &str) -> IResult<&str, u8> {
        verify(number, |&rank| rank > 0).map(|rank| rank - 1).parse(input)
    }
}

impl FromStr for Coordinates {
    type Err = SquareError;

    fn from_str(text: &str) -> Result<Self, SquareError> {
        all_consuming(Self::parse).parse(text.trim()).map(|(_, square)| square).map_err(|_| SquareError(text.into()))
    }
}

impl fmt::Display for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char(char::from(self.file.saturating_add(b'a')))?;
        // Integer formatting would take most of the time that it takes to write a move.
        if self.rank < 9 {
            f.write_char(char::from(b'1' + self.rank))
        } else {
            write!(f, "{}", u16::from(self.rank) + 1)
        }
    }
}

/// The board field of a FEN, before a game interprets its letters.
pub struct Grid {
    pub files: u8,
    pub ranks: u8,
    /// The letter on each square, rank by rank from a1.
    pub cells: Vec<Option<char>>,
}

impl Grid {
    /// Parses `field`, accepting only `letters` as pieces. `expected` describes them in an error message.
    pub fn parse(field: &str, letters: &'static str, expected: &'static str) -> Result<Self, FenFlaw> {
        if field.len() > MAX_BOARD_FIELD {
            return Err(FenFlaw::TooLarge(field.into()));
        }
        let gap = verify(number, |&squares| squares > 0).map(|squares| vec![None; squares.into()]);
        let man = satisfy(|c| letters.contains(c)).map(|letter| vec![Some(letter)]);
        let rank = many_m_n(1, MAX_BOARD_FIELD, alt((gap, man))).map(|runs| runs.concat());
        let parsed: IResult<_, Vec<Vec<_>>> = separated_list1(char('/'), rank).parse(field);
        let mut rows = match parsed {
            Ok(("", rows)) => rows,
            Ok((rest, _)) => return Err(FenFlaw::unexpected(rest, expected)),
            Err(_) => return Err(FenFlaw::unexpected(field, expected)),
        };

        let (files, ranks) = (rows[0].len(), rows.len());
        if let Some(row) = rows.iter().position(|row| row.len() != files) {
            let (rank, found) = (ranks - row, rows[row].len());
            return Err(FenFlaw::Ragged { board: field.into(), rank, found, expected: files });
        }
        if files > MAX_SIDE || ranks > MAX_SIDE || files * ranks > 128 {
            return Err(FenFlaw::TooLarge(field.into()));
        }
        rows.reverse();
        Ok(Self { files: files as u8, ranks: ranks as u8, cells: rows.concat() })
    }

    /// The set of squares that hold one of `letters`.
    pub fn squares_with(&self, letters: &str) -> Bitboard128 {
        let holds = |cell: &Option<char>| cell.is_some_and(|letter| letters.contains(letter));
        Bitboard(self.cells.iter().rev().fold(0, |set, cell| set << 1 | u128::from(holds(cell))))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, row) in self.cells.chunks(self.files.into()).rev().enumerate() {
            if index > 0 {
                f.write_str("/")?;
            }
            for run in row.chunk_by(|left, right| left.is_none() && right.is_none()) {
                match run[0] {
                    Some(letter) => write!(f, "{letter}")?,
                    None => write!(f, "{}", run.len())?,
                }
            }
        }
        Ok(())
    }
}

/// The error for an invalid FEN. It displays as one line that names the cause.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error(transparent)]
pub struct FenError(pub(crate) FenFlaw);

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum FenFlaw {
    #[error("the FEN lacks {0}")]
    Missing(&'static str),
    #[error("the FEN has {} where {expected} belongs", quote(.found))]
    Unexpected { found: String, expected: &'static str },
    #[error("the FEN goes on after its last field with {}", quote(.0))]
    Surplus(String),
    #[error("rank {rank} of the FEN {} has {found} squares, but the top rank has {expected}", quote(.board))]
    Ragged { board: String, rank: usize, found: usize, expected: usize },
    #[error("the board {} is too large: the limits are 12 files, 12 ranks and 128 squares", quote(.0))]
    TooLarge(String),
    #[error("the FEN {} is impossible: {reason}", quote(.board))]
    Impossible { board: String, reason: String },
    #[error("{0}")]
    Cards(String),
}

impl FenFlaw {
    pub fn unexpected(found: &str, expected: &'static str) -> Self {
        Self::Unexpected { found: found.into(), expected }
    }

    pub fn impossible(board: &str, reason: impl Into<String>) -> Self {
        Self::Impossible { board: board.into(), reason: reason.into() }
    }
}

/// The error for a move that cannot be parsed or played. It displays as one line that names the cause.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum MoveError {
    /// The text is not in the game's notation.
    #[error("cannot read the move {}: write it like {example}", quote(.text))]
    #[non_exhaustive]
    Unreadable {
        /// The move as it was given.
        text: String,
        /// An example of the notation.
        example: &'static str,
    },
    /// The move is not legal in this position.
    #[error("illegal move {}: {reason}", quote(.text))]
    #[non_exhaustive]
    Illegal {
        /// The move as it was given.
        text: String,
        /// Which rule the move breaks.
        reason: String,
    },
    /// The text leaves out the card or the origin, and matches more than one legal move.
    #[error("ambiguous move {}: choose {first} or {second}", quote(.text))]
    #[non_exhaustive]
    Ambiguous {
        /// The move as it was given.
        text: String,
        /// One matching move.
        first: String,
        /// Another matching move.
        second: String,
    },
}

impl MoveError {
    pub(crate) fn illegal(text: &str, reason: impl Into<String>) -> Self {
        Self::Illegal { text: text.into(), reason: reason.into() }
    }
}
