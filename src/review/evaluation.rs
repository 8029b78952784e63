//! How a position stands: an estimate or a proof, always for the first side.

use serde::{Deserialize, Serialize};

use crate::engine::Game;
use crate::game::{GameResult, Side};
use crate::search::Score;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Evaluation {
    /// The points that the first side can expect, in whole thousandths. Only a proof gives 0 or 1.
    pub chance: f64,
    pub centipawns: Option<i32>,
    pub proved: Option<GameResult>,
    /// The most that a proved win still takes.
    pub plies: Option<u32>,
    pub margin: Option<u32>,
}

/// A record keeps no more digits, so a review that is read back equals the one that was written.
pub fn to_thousandths(share: f64) -> f64 {
    (share * 1000.0).round() / 1000.0
}

impl Evaluation {
    /// `centipawns` are those of the side to move.
    pub fn estimate(game: &Game, centipawns: i32) -> Self {
        let centipawns = if game.turn() == Side::P1 { centipawns } else { -centipawns };
        let chance = to_thousandths(game.chances(Score::Estimate(centipawns)).points()).clamp(0.001, 0.999);
        Self { chance, centipawns: Some(centipawns), ..Self::default() }
    }

    pub fn proof(result: GameResult, plies: Option<u32>, margin: Option<u32>) -> Self {
        let chance = result.winner().map_or(0.5, |winner| f64::from(winner == Side::P1));
        Self { chance, centipawns: None, proved: Some(result), plies, margin }
    }

    pub fn chance_of(&self, side: Side) -> f64 {
        if side == Side::P1 { self.chance } else { 1.0 - self.chance }
    }

    pub fn winner(&self) -> Option<Side> {
        self.proved?.winner()
    }

    /// The same result a ply later. Only the best move is known to keep the margin.
    pub fn one_ply_later(self, is_best: bool) -> Self {
        Self { plies: self.plies.map(|plies| plies.saturating_sub(1)), margin: self.margin.filter(|_| is_best), ..self }
    }

    /// The value of a position from those of the move that was `played` and of the best `other` move: the greater
    /// for the `mover`. One move proves a win, but any other result takes a proof of both.
    pub fn minimax(mover: Side, played: Self, other: Self) -> Self {
        let played = Self { plies: played.plies.map(|plies| plies + 1), margin: None, ..played };
        let (best, rest) =
            if played.chance_of(mover) > other.chance_of(mover) { (played, other) } else { (other, played) };
        match (best.proved, rest.proved) {
            (Some(GameResult::Draw), None) => Self { centipawns: Some(0), proved: None, plies: None, ..best },
            (one, another) if one != another => best,
            // The winner takes the shorter way, and the loser the longer.
            _ if best.winner() == Some(mover) => Self { plies: best.plies.min(rest.plies), ..best },
            _ => Self { plies: best.plies.max(rest.plies), ..best },
        }
    }
}
