//! Checks a record against the rules. Only a record that has passed can be counted.

use super::referee::NORMAL;
use crate::engine::{DEFAULT_REPETITIONS, Variant};
use crate::game::GameResult;
use crate::onitama::Deal;
use crate::record::{Ply, Record, result_text};
use crate::util::random::hash_text;
use crate::util::text::quote;

pub struct Replayed<'a> {
    pub record: &'a Record,
    pub variant: Variant,
    /// A hash of the players, the start, the moves and the result, however they were spelt.
    pub fingerprint: u64,
    /// The same up to the first report of a mate. What follows decides nothing, and `--trust-mate` leaves it out.
    pub course: u64,
}

/// Refuses a record unless the moves are legal and the result is the one that they give.
pub fn replay(record: &Record) -> Result<Replayed<'_>, String> {
    if record.tag("Match").is_some() && (record.tag("White").is_none() || record.tag("Black").is_none()) {
        return Err("the record is of a match, but has lost its White or Black tag".into());
    }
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
            let heading = || names.iter().cloned().chain([game.start_fen(), claimed.into()]);
            let is_open =
                |ply: &&Ply| !ply.comment.as_ref().is_some_and(|text| text.starts_with("+M") || text.starts_with("-M"));
            let (moves, open) = (game.move_texts(), record.plies.iter().take_while(is_open).count());
            let [fingerprint, course] =
                [moves.len(), open].map(|plies| hash_text(heading().chain(moves[..plies].to_vec())));
            Ok(Replayed { record, variant, fingerprint, course })
        }
    }
}
