//! Puts a record in the form that kyudo writes: the standard's tags first, and every move in kyudo's notation.

use std::fmt::Write;

use super::flaw::warn;
use super::model::{Record, STANDARD_TAGS, result_text};
use super::replay::ReplayError;
use super::tree::Variation;
use crate::engine::Game;

/// A record whose main line is legal, with the game that it reaches.
pub struct Checked {
    pub record: Record,
    pub game: Game,
    /// What else was wrong with it.
    pub warnings: Vec<String>,
}

impl Checked {
    pub fn of(mut record: Record) -> Result<Self, ReplayError> {
        let (mut game, mut warnings) = (record.start()?, Vec::new());
        respell(&mut record.main, &mut game, &mut warnings)?;
        let is_false = record.contradiction_by_moves(&game).is_some();
        warnings.extend(record.contradiction(&game));
        if is_false || game.result().winner().is_some() {
            record.result = game.result();
            record.tags.retain(|(name, value)| match name.to_ascii_lowercase().as_str() {
                "termination" => !is_false && value != "unterminated",
                "reason" => !is_false,
                _ => true,
            });
        }
        put_tags_in_order(&mut record, &game);
        Ok(Self { record, game, warnings })
    }
}

/// Plays `line`. A variation stays as it was written from its first bad move on.
fn respell(line: &mut Variation, game: &mut Game, warnings: &mut Vec<String>) -> Result<(), ReplayError> {
    for ply in &mut line.plies {
        let plies = game.plies();
        for variation in &mut ply.variations {
            if let Err(error) = respell(variation, game, warnings) {
                warn(warnings, format!("in a variation, {error}"));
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
            "Result" => result_text(record.result).into(),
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
