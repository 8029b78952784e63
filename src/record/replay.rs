//! Checks a record against the rules, and normalises it.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::draft::{Flaw, MAX_PLIES, MAX_TAGS, MAX_WARNINGS};
use super::model::{Record, STANDARD_TAGS, Variation, is_tag_letter};
use super::start::{variant_called, variant_of_fen, variant_of_moves, variant_of_size};
use crate::engine::{Game, UnknownVariant, Variant};
use crate::game::{FenError, GameResult, MoveError};
use crate::util::text::quote;

impl Record {
    /// Plays the main line, and checks that it is legal and agrees with the result. Without a `Variant` tag, the
    /// variant is inferred from the FEN, or else from the moves.
    pub fn replay(&self) -> Result<Game, ReplayError> {
        let game = self.play(usize::MAX)?;
        self.contradiction(&game).map_or(Ok(game), |reason| Err(ReplayError::Result { reason }))
    }

    /// The game after at most `plies` plies.
    pub(crate) fn play(&self, plies: usize) -> Result<Game, ReplayError> {
        let mut game = self.start()?;
        for (ply, text) in (1..).zip(self.moves()).take(plies) {
            game.play_texts([text]).map_err(|error| ReplayError::Move { ply, error })?;
        }
        Ok(game)
    }

    fn start(&self) -> Result<Game, ReplayError> {
        let variant = match (self.named_variant(), self.fen()) {
            (Some(name), _) => name.parse().or_else(|unknown| variant_called(name).ok_or(unknown))?,
            (None, Some(fen)) => variant_of_fen(fen, None),
            (None, None) => variant_of_moves(&self.main.plies).ok_or(ReplayError::NoVariant)?,
        };
        let mut game = self.fen().map_or_else(|| Ok(Game::new(variant)), |fen| Game::from_fen(variant, fen))?;
        let repetitions = self.tag("Repetitions").and_then(|count| count.trim().parse().ok());
        game.repetitions = repetitions.filter(|&count| count != 1).unwrap_or(game.repetitions);
        Ok(game)
    }

    /// Fills in a missing `Variant` tag: `preferred`, unless the FEN or the number of `ranks` fits another better.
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

    fn contradiction(&self, game: &Game) -> Option<String> {
        let Some(tagged) = self.tag("Result").filter(|tagged| GameResult::from_pgn(tagged) != Some(self.result)) else {
            return self.contradiction_by_moves(game);
        };
        Some(format!("the Result tag is {}, but the moves end in {}", quote(tagged), self.result.to_pgn()))
    }

    fn contradiction_by_moves(&self, game: &Game) -> Option<String> {
        // Only kyudo's match records are checked strictly. Other sources mark a resignation as `normal`, play on after
        // a repetition, or leave the result open.
        let is_from_match = self.tag("Match").is_some();
        let played_out = self.tag("Termination").is_some_and(|termination| termination.eq_ignore_ascii_case("normal"));
        let is_decided = self.result != GameResult::Unfinished;
        let truth = match game.ending() {
            Some(ending) if ending.result == self.result => return None,
            Some(ending) if is_from_match || is_decided && ending.result != GameResult::Draw => ending.reason,
            None if is_from_match && is_decided && played_out => "the game is not over".into(),
            _ => return None,
        };
        Some(format!("the result is {}, but {truth}", self.result.to_pgn()))
    }
}

/// The error for a record that does not describe a legal game.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayError {
    /// The record names no variant, and its moves do not identify one.
    #[error("the record has no Variant tag, and its moves do not tell the game")]
    NoVariant,
    /// The `Variant` tag is unknown.
    #[error(transparent)]
    Variant(#[from] UnknownVariant),
    /// The `FEN` tag is invalid.
    #[error(transparent)]
    Fen(#[from] FenError),
    /// A move is illegal or cannot be parsed.
    #[error("ply {ply}: {error}")]
    #[non_exhaustive]
    Move {
        /// The move's ply, counted from 1.
        ply: usize,
        /// What is wrong with the move.
        error: MoveError,
    },
    /// The result contradicts the moves or the `Result` tag.
    #[error("{reason}")]
    #[non_exhaustive]
    Result {
        /// A description of the contradiction.
        reason: String,
    },
}

/// A record whose main line is legal, with the standard's tags first and its moves in kyudo's notation.
pub struct Checked {
    pub record: Record,
    /// The game at the end of the main line.
    pub game: Game,
    /// Problems that did not prevent replaying it.
    pub warnings: Vec<String>,
}

impl Checked {
    pub fn of(mut record: Record) -> Result<Self, ReplayError> {
        let (mut game, mut warnings) = (record.start()?, Vec::new());
        normalise_moves(&mut record.main, &mut game, &mut warnings)?;
        warnings.truncate(MAX_WARNINGS);
        let is_wrong = record.contradiction_by_moves(&game).is_some();
        warnings.extend(record.contradiction(&game));
        if is_wrong || game.result().winner().is_some() {
            record.result = game.result();
            record.tags.retain(|(name, value)| match name.to_ascii_lowercase().as_str() {
                "termination" => !is_wrong && value != "unterminated",
                "reason" => !is_wrong,
                _ => true,
            });
        }
        put_tags_in_order(&mut record, &game);
        Ok(Self { record, game, warnings })
    }
}

/// Plays `line`, and rewrites its moves in kyudo's notation. A variation is kept as written from its first bad move.
fn normalise_moves(line: &mut Variation, game: &mut Game, warnings: &mut Vec<String>) -> Result<(), ReplayError> {
    for ply in &mut line.plies {
        let plies = game.plies();
        for variation in &mut ply.variations {
            if let Err(error) = normalise_moves(variation, game, warnings) {
                warnings.push(format!("in a variation, {error}"));
            }
            game.history.truncate(plies);
        }
        let action = game.parse_move(&ply.text).map_err(|error| ReplayError::Move { ply: plies + 1, error })?;
        game.play(action);
        ply.text.clear();
        write!(ply.text, "{action}").expect("a string takes any text");
    }
    Ok(())
}

fn put_tags_in_order(record: &mut Record, game: &Game) {
    let mut others = std::mem::take(&mut record.tags);
    for name in STANDARD_TAGS {
        let own = others.extract_if(.., |(known, _)| known.eq_ignore_ascii_case(name));
        let first = own.map(|(_, value)| value).reduce(|first, _| first);
        let value = match name {
            "Result" => record.result.to_pgn().into(),
            "Variant" => game.variant().name().into(),
            "SetUp" => "1".into(),
            "FEN" => game.start_fen(),
            "Date" => first.unwrap_or_else(|| "????.??.??".into()),
            _ => first.unwrap_or_else(|| "?".into()),
        };
        record.tags.push((name.into(), value));
    }
    record.tags.append(&mut others);
}

/// A record as JSON, for a front end to show and edit. Hosts rely on every field.
#[derive(Serialize, Deserialize)]
pub struct RecordView {
    tags: Vec<(String, String)>,
    main: Variation,
    result: GameResult,
}

impl RecordView {
    pub fn of(Record { tags, main, result }: Record) -> Self {
        Self { tags, main, result }
    }

    /// Checks the record, and fills in its result if the moves now end a game that was unfinished.
    pub fn concluded(self) -> Result<Record, String> {
        let was_open = self.result == GameResult::Unfinished;
        let Checked { mut record, game, .. } = self.checked()?;
        if let Some(ending) = game.ending().filter(|_| was_open) {
            record.conclude(ending.result, &ending.reason);
        }
        Ok(record)
    }

    pub fn checked(self) -> Result<Checked, String> {
        let Self { tags, main, result } = self;
        if main.size() > MAX_PLIES || tags.len() > MAX_TAGS {
            return Err(Flaw::TooLong.to_string());
        } else if let Some((name, _)) =
            tags.iter().find(|(name, _)| name.is_empty() || !name.chars().all(is_tag_letter))
        {
            return Err(format!("{} is no name for a tag", quote(name)));
        }
        Checked::of(Record { tags, main, result }).map_err(|error| error.to_string())
    }
}
