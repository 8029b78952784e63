//! Checks a record against the rules. Only a record that has passed can be counted.

use crate::engine::Variant;
use crate::game::{GameResult, Side};
use crate::record::{Ply, Record, ReplayError};
use crate::util::random::{combine, hash_text};
use crate::util::text::excerpt;

pub struct Replayed<'a> {
    pub record: &'a Record,
    pub variant: Variant,
    /// The record's, or the one that the rules give if it leaves that open.
    pub result: GameResult,
    pub first_mover: Side,
    /// How the game ended, in words that name no side.
    pub ending: String,
    /// A hash of the players, the start, the moves and the result, however they were spelt.
    pub fingerprint: u64,
    /// The same without the players, and up to the first report of a mate. What follows decides nothing, and
    /// `--trust-mate` leaves it out.
    pub course: u64,
}

/// Refuses a record unless the moves are legal and the result is the one that they give.
pub fn replay(record: &Record) -> Result<Replayed<'_>, ReplayError> {
    if record.tag("Match").is_some() && (record.tag("White").is_none() || record.tag("Black").is_none()) {
        let reason = "the record is of a match, but has lost its White or Black tag".into();
        return Err(ReplayError::Result { reason });
    }
    let game = record.replay()?;
    let result = if game.result().winner().is_some() { game.result() } else { record.result };
    let names = ["White", "Black"].map(|tag| record.tag(tag).unwrap_or("?"));
    let heading = || [game.start_fen(), result.to_pgn().into()].into_iter();
    let is_open =
        |ply: &&Ply| !ply.comment.as_ref().is_some_and(|text| text.starts_with("+M") || text.starts_with("-M"));
    let (moves, open) = (game.move_texts(), record.main.plies.iter().take_while(is_open).count());
    let [fingerprint, course] = [moves.len(), open].map(|plies| hash_text(heading().chain(moves[..plies].to_vec())));
    let fingerprint = combine(fingerprint, hash_text(names));
    let first_mover = if moves.len() % 2 == 0 { game.turn() } else { game.turn().other() };
    let ending = match (game.ending().filter(|ending| ending.result == result), record.tag("Termination")) {
        (Some(ending), _) if ending.result == GameResult::Draw => "repetition".into(),
        (Some(ending), _) => ending.reason.split_once(' ').map_or(ending.reason.clone(), |(_, deed)| deed.into()),
        (None, Some(termination)) if termination.eq_ignore_ascii_case("normal") => "resignation".into(),
        (None, termination) => excerpt(&termination.unwrap_or("unknown").to_lowercase(), 40),
    };
    Ok(Replayed { record, variant: game.variant(), result, first_mover, ending, fingerprint, course })
}
