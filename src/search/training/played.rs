//! A game of self-play as it is stored. `docs/training.md` describes the fields.

use serde::{Deserialize, Serialize};

use super::sample::TrainingError;
use super::trainable::Candidate;
use crate::game::{GameResult, Move, Rules};
use crate::search::score::Score;

#[derive(Serialize, Deserialize)]
pub struct PlayedGame {
    pub result: GameResult,
    pub margin: Option<u32>,
    pub plies: Vec<PlayedPly>,
}

/// One search. Its choice is the first of the moves, and the others follow by their visits.
#[derive(Serialize, Deserialize)]
pub struct PlayedPly {
    pub fen: String,
    pub played: String,
    moves: Vec<String>,
    scores: Vec<i32>,
    visits: Vec<u32>,
}

impl PlayedPly {
    pub fn new<G: Rules>(position: &G, played: G::Move, candidates: &[Candidate<G::Move>]) -> Self {
        let text = |action| Move::of(position, action).to_string();
        Self {
            fen: position.to_string(),
            played: text(played),
            moves: candidates.iter().map(|candidate| text(candidate.action)).collect(),
            scores: candidates.iter().map(|candidate| candidate.score.rank()).collect(),
            visits: candidates.iter().map(|candidate| candidate.visits).collect(),
        }
    }

    /// Whether the game went on with the move that the search chose.
    pub fn was_followed(&self) -> bool {
        self.moves.first() == Some(&self.played)
    }

    /// Never empty.
    pub fn candidates<G: Rules>(&self, position: &G) -> Result<Vec<Candidate<G::Move>>, TrainingError> {
        if self.moves.is_empty() || self.scores.len() != self.moves.len() || self.visits.len() != self.moves.len() {
            return Err("a ply needs moves, and a score and a number of visits for each".into());
        }
        let candidate = |((text, &rank), &visits): ((&String, _), _)| {
            Ok(Candidate { action: position.parse_move(text)?, score: Score::of_rank(rank), visits })
        };
        self.moves.iter().zip(&self.scores).zip(&self.visits).map(candidate).collect()
    }
}
