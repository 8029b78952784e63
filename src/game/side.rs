//! The two sides, and how a game between them ends.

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

    /// The side to move so many plies after this one, or before it.
    pub(crate) fn after(self, plies: usize) -> Self {
        if plies.is_multiple_of(2) { self } else { self.other() }
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self as usize
    }
}

/// How a game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    /// White or Red has won.
    P1Win,
    /// Black or Blue has won.
    P2Win,
    /// In Onitama, by repetition.
    Draw,
    /// The game goes on.
    #[serde(rename = "none")]
    Unfinished,
}

impl GameResult {
    pub(crate) fn win_for(winner: Side) -> Self {
        [Self::P1Win, Self::P2Win][winner.index()]
    }

    /// The side that has won, if one has.
    pub fn winner(self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self == Self::win_for(side))
    }
}
