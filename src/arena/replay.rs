//! Checks a record against the rules. Only a record that has passed can be counted.

use super::referee::NORMAL;
use crate::onitama::Deal;
use crate::pgn::{Record, result_text};
use crate::random::hash_text;
use crate::text::quote;
use crate::variant::{DEFAULT_REPETITIONS, Variant};
use crate::view::GameResult;

pub struct Replayed<'a> {
    pub record: &'a Record,
    pub variant: Variant,
    /// A hash of the players, the start, the moves and the result, however they were spelt.
    pub course: u64,
}

/// Refuses a record unless the moves are legal and the result is the one that they give.
pub fn replay(record: &Record) -> Result<Replayed<'_>, String> {
    let name = record.tag("Variant").ok_or("the record has no Variant tag")?;
    let variant = name.trim().parse::<Variant>().map_err(|error| error.to_string())?;
    let start = record.tag("FEN").map(|fen| variant.game_from(fen)).transpose().map_err(|error| error.to_string())?;
    let mut game = start.unwrap_or_else(|| variant.start(Deal::default()));
    for (number, ply) in (1..).zip(&record.plies) {
        game.play([ply.text.as_str()]).map_err(|error| format!("ply {number}: {error}"))?;
    }
    let claimed = result_text(record.result);
    if let Some(tagged) = record.tag("Result").filter(|tagged| tagged.trim() != claimed) {
        return Err(format!("the Result tag is {}, but the moves end in {claimed}", quote(tagged)));
    }
    let played_out = record.tag("Termination").is_some_and(|termination| termination.eq_ignore_ascii_case(NORMAL));
    match game.ending(DEFAULT_REPETITIONS) {
        Some(ending) if ending.result != record.result => {
            Err(format!("the result is {claimed}, but {}", ending.reason))
        }
        None if played_out && record.result != GameResult::None => {
            Err(format!("the result is {claimed}, but the game is not over"))
        }
        _ => {
            let names = ["White", "Black"].map(|tag| record.tag(tag).unwrap_or("?").to_owned());
            let facts = names.into_iter().chain([game.start_fen(), claimed.into()]).chain(game.move_texts());
            Ok(Replayed { record, variant, course: hash_text(facts) })
        }
    }
}
