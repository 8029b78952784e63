//! Replays records, checks them against the rules, and adds them up.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;

use super::referee::NORMAL;
use super::standings::{GameId, Standings};
use crate::onitama::Deal;
use crate::pgn::{Record, Records, result_text};
use crate::random::combine;
use crate::text::quote;
use crate::variant::{DEFAULT_REPETITIONS, Variant};
use crate::view::GameResult;

/// Whether the moves are legal and the result is the one that they give.
pub fn check(record: &Record) -> Result<(), String> {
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
        _ => Ok(()),
    }
}

#[derive(Default)]
pub struct Report {
    pub standings: Standings,
    /// A hash of the moves of each game of a match, so that none is counted twice.
    seen: HashMap<GameId, u64>,
    pub duplicates: u64,
}

impl Report {
    /// Adds the sound records of a file, and tells `complain` about the others.
    pub fn read(&mut self, path: &Path, complain: &mut impl FnMut(String)) {
        let mut records = match File::open(path) {
            Ok(file) => Records::new(file),
            Err(error) => return complain(format!("cannot open {}: {error}", path.display())),
        };
        while let Some(record) = records.next() {
            if let Err(reason) = record.map_err(|error| error.to_string()).and_then(|record| self.add(&record)) {
                complain(format!("{}: line {}: {reason}", path.display(), records.line));
            }
        }
    }

    fn add(&mut self, record: &Record) -> Result<(), String> {
        check(record)?;
        let bytes = record.plies.iter().flat_map(|ply| ply.text.bytes().map(|byte| byte.to_ascii_lowercase()));
        let moves = bytes.fold(record.result as u64, |hash, byte| combine(hash, byte.into()));
        if GameId::of(record).is_some_and(|id| self.seen.insert(id, moves) == Some(moves)) {
            self.duplicates += 1;
        } else {
            self.standings.add(record);
        }
        Ok(())
    }
}
