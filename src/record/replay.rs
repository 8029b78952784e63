//! Sets a record against the rules.

use thiserror::Error;

use super::pgn::{Record, result_text};
use crate::engine::{Game, UnknownVariant};
use crate::game::{FenError, GameResult, MoveError};
use crate::util::text::quote;

/// Why a record is no game by the rules.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayError {
    /// It does not say which game it is.
    #[error("the record has no Variant tag")]
    NoVariant,
    /// Its `Variant` tag is not known.
    #[error(transparent)]
    Variant(#[from] UnknownVariant),
    /// Its `FEN` tag is refused.
    #[error(transparent)]
    Fen(#[from] FenError),
    /// One of its moves is refused.
    #[error("ply {ply}: {error}")]
    #[non_exhaustive]
    Move {
        /// Counted from 1.
        ply: usize,
        /// What is wrong with it.
        error: MoveError,
    },
    /// Its result contradicts its moves or its tags.
    #[error("{reason}")]
    #[non_exhaustive]
    Result {
        /// In words for people.
        reason: String,
    },
}

impl Record {
    /// Plays the moves, and checks that they are legal and that the result fits them.
    pub fn replay(&self) -> Result<Game, ReplayError> {
        let variant = self.tag("Variant").ok_or(ReplayError::NoVariant)?.trim().parse()?;
        let mut game = self.tag("FEN").map_or_else(|| Ok(Game::new(variant)), |fen| Game::from_fen(variant, fen))?;
        for (number, ply) in (1..).zip(&self.plies) {
            game.play_texts([ply.text.as_str()]).map_err(|error| ReplayError::Move { ply: number, error })?;
        }
        self.contradiction(&game).map_or(Ok(game), |reason| Err(ReplayError::Result { reason }))
    }

    fn contradiction(&self, game: &Game) -> Option<String> {
        let claimed = result_text(self.result);
        if let Some(tagged) = self.tag("Result").filter(|tagged| tagged.trim() != claimed) {
            return Some(format!("the Result tag is {}, but the moves end in {claimed}", quote(tagged)));
        }
        let played_out = self.tag("Termination").is_some_and(|termination| termination.eq_ignore_ascii_case("normal"));
        let truth = match game.ending() {
            Some(ending) if ending.result != self.result => ending.reason,
            None if played_out && self.result != GameResult::Unfinished => "the game is not over".into(),
            _ => return None,
        };
        Some(format!("the result is {claimed}, but {truth}"))
    }
}
