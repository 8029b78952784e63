//! Sides, pieces and game results.

use serde::{Deserialize, Serialize};

/// One of the two players. Either may move first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// White in Amazons, Red in Onitama.
    P1,
    /// Black in Amazons, Blue in Onitama.
    P2,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::P1, Self::P2];

    /// The opponent.
    #[inline(always)]
    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::P1 => Self::P2,
            Self::P2 => Self::P1,
        }
    }

    /// The side to move this many plies earlier or later.
    pub(crate) fn after(self, plies: usize) -> Self {
        if plies.is_multiple_of(2) { self } else { self.other() }
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self as usize
    }
}

/// The contents of an occupied square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Piece {
    /// An amazon.
    Amazon(Side),
    /// An Amazons square on which an arrow has landed.
    Burnt,
    /// An Onitama pawn.
    Pawn(Side),
    /// An Onitama master.
    Master(Side),
}

impl Piece {
    /// The side that owns the piece, or `None` for a burnt square.
    pub fn owner(self) -> Option<Side> {
        match self {
            Self::Amazon(side) | Self::Pawn(side) | Self::Master(side) => Some(side),
            Self::Burnt => None,
        }
    }

    /// The piece's character in a FEN.
    pub fn symbol(self) -> char {
        let symbol = self.name_and_symbol().1;
        if self.owner() == Some(Side::P2) { symbol.to_ascii_lowercase() } else { symbol }
    }

    pub(crate) fn name_and_symbol(self) -> (&'static str, char) {
        match self {
            Self::Amazon(_) => ("amazon", 'Q'),
            Self::Burnt => ("burnt", '*'),
            Self::Pawn(_) => ("pawn", 'P'),
            Self::Master(_) => ("master", 'M'),
        }
    }
}

/// The result of a game, which may be unfinished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    /// White or Red has won.
    P1Win,
    /// Black or Blue has won.
    P2Win,
    /// The game is drawn. By the rules, this happens only by repetition in Onitama.
    Draw,
    /// The game is still in progress.
    #[serde(rename = "none")]
    Unfinished,
}

impl GameResult {
    /// The result as PGN writes it: `1-0`, `0-1`, `1/2-1/2` or `*`.
    pub fn to_pgn(self) -> &'static str {
        match self {
            Self::P1Win => "1-0",
            Self::P2Win => "0-1",
            Self::Draw => "1/2-1/2",
            Self::Unfinished => "*",
        }
    }

    /// Parses a PGN result. It also accepts typeset forms such as `½–½`.
    pub fn from_pgn(text: &str) -> Option<Self> {
        let text = text.trim().replace('–', "-").replace('½', "1/2");
        [Self::P1Win, Self::P2Win, Self::Draw, Self::Unfinished].into_iter().find(|result| result.to_pgn() == text)
    }

    pub(crate) fn win_for(winner: Side) -> Self {
        [Self::P1Win, Self::P2Win][winner.index()]
    }

    /// The winner, or `None` if the game is drawn or unfinished.
    pub fn winner(self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self == Self::win_for(side))
    }
}
