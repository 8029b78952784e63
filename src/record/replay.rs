//! Sets a record against the rules.

use thiserror::Error;

use super::model::{Record, result_named, result_text};
use super::start::{variant_called, variant_of_fen, variant_of_moves, variant_of_size};
use crate::engine::{Game, UnknownVariant, Variant};
use crate::game::{FenError, GameResult, MoveError};
use crate::util::text::quote;

/// Why a record is no game by the rules.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayError {
    /// It does not say which game it is, and its moves do not tell.
    #[error("the record has no Variant tag, and its moves do not tell the game")]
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
    /// Plays the main line, and checks that it is legal and that the result fits it. A record without a `Variant` is
    /// taken for the one that its FEN is most like, or else the only one that its moves fit.
    pub fn replay(&self) -> Result<Game, ReplayError> {
        let game = self.play(usize::MAX)?;
        self.contradiction(&game).map_or(Ok(game), |reason| Err(ReplayError::Result { reason }))
    }

    /// The game after at most so many `plies`.
    pub(crate) fn play(&self, plies: usize) -> Result<Game, ReplayError> {
        let mut game = self.start()?;
        for (ply, text) in (1..).zip(self.moves()).take(plies) {
            game.play_texts([text]).map_err(|error| ReplayError::Move { ply, error })?;
        }
        Ok(game)
    }

    pub(super) fn start(&self) -> Result<Game, ReplayError> {
        let variant = match (self.named_variant(), self.fen()) {
            (Some(name), _) => name.parse().or_else(|unknown| variant_called(name).ok_or(unknown))?,
            (None, Some(fen)) => variant_of_fen(fen, None),
            (None, None) => variant_of_moves(&self.main.plies).ok_or(ReplayError::NoVariant)?,
        };
        Ok(self.fen().map_or_else(|| Ok(Game::new(variant)), |fen| Game::from_fen(variant, fen))?)
    }

    /// With the `preferred` variant, unless it names one or has another's FEN or number of `ranks`.
    pub(super) fn assuming(mut self, preferred: Option<Variant>, ranks: Option<u8>) -> Self {
        let variant = match (self.fen(), ranks) {
            _ if self.named_variant().is_some() => None,
            (Some(fen), _) => preferred.map(|_| variant_of_fen(fen, preferred)),
            (None, Some(ranks)) => variant_of_size(ranks, preferred, &self.main.plies),
            (None, None) => preferred,
        };
        if let Some(variant) = variant {
            self.set_tag("Variant", variant.name());
        }
        self
    }

    fn named_variant(&self) -> Option<&str> {
        self.tag("Variant").map(str::trim).filter(|name| !["", "?"].contains(name))
    }

    fn fen(&self) -> Option<&str> {
        self.tag("FEN").map(str::trim).filter(|fen| !fen.is_empty() && !fen.eq_ignore_ascii_case("startpos"))
    }

    pub(super) fn contradiction(&self, game: &Game) -> Option<String> {
        self.contradiction_by_tag().or_else(|| self.contradiction_by_moves(game))
    }

    fn contradiction_by_tag(&self) -> Option<String> {
        let tagged = self.tag("Result").filter(|tagged| result_named(tagged) != Some(self.result))?;
        Some(format!("the Result tag is {}, but the moves end in {}", quote(tagged), result_text(self.result)))
    }

    pub(super) fn contradiction_by_moves(&self, game: &Game) -> Option<String> {
        // Elsewhere a resignation is `normal` too, a repetition need not draw, and a result may be left open.
        let is_of_match = self.tag("Match").is_some();
        let played_out = self.tag("Termination").is_some_and(|termination| termination.eq_ignore_ascii_case("normal"));
        let is_decided = self.result != GameResult::Unfinished;
        let truth = match game.ending() {
            Some(ending) if ending.result == self.result => return None,
            Some(ending) if is_of_match || is_decided && ending.result != GameResult::Draw => ending.reason,
            None if is_of_match && is_decided && played_out => "the game is not over".into(),
            _ => return None,
        };
        Some(format!("the result is {}, but {truth}", result_text(self.result)))
    }
}
