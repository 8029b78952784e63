//! The two sides, and how a game between them ends.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// White in Amazons, Red in Onitama.
    P1,
    P2,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::P1, Self::P2];

    #[inline(always)]
    pub fn other(self) -> Self {
        match self {
            Self::P1 => Self::P2,
            Self::P2 => Self::P1,
        }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    P1Win,
    P2Win,
    Draw,
    None,
}

impl GameResult {
    pub fn win_for(winner: Side) -> Self {
        [Self::P1Win, Self::P2Win][winner.index()]
    }

    pub fn winner(self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self == Self::win_for(side))
    }
}
