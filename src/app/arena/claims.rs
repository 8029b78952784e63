//! Ends a game early on the engines' word that it is decided.

use crate::app::client::ReportedScore;
use crate::game::Side;

/// Whose report of a mate ends a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Trust {
    /// One engine's mate score is enough
    Either,
    /// Both must name the same winner, one after the other
    Both,
}

/// The reports of one game.
pub struct Claims {
    trust: Option<Trust>,
    /// The winner according to the last move's score.
    last: Option<Side>,
}

impl Claims {
    pub fn new(trust: Option<Trust>) -> Self {
        Self { trust, last: None }
    }

    /// Takes the score of a move that has not ended the game, and returns the winner if that settles it.
    pub fn hear(&mut self, mover: Side, score: Option<ReportedScore>) -> Option<Side> {
        let winner = match score {
            // `mate 1` and `mate 0` say that the game is over, which it is not.
            Some(ReportedScore::Mate(2..)) => Some(mover),
            Some(ReportedScore::Mate(..0)) => Some(mover.other()),
            _ => None,
        };
        let is_agreed = std::mem::replace(&mut self.last, winner) == winner;
        self.trust.filter(|&trust| trust == Trust::Either || is_agreed).and(winner)
    }
}
