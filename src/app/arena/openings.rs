//! Where games start: random openings, or those of a file.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::random_openings::RandomOpenings;
use crate::engine::{Game, Variant};
use crate::record::{Record, Records};
use crate::util::lines::decoded_lines;
use crate::util::words::{Words, split_at_keyword};

const MAX_FILE_BYTES: u64 = 64 << 20;

pub enum Openings {
    Random(RandomOpenings),
    /// Checked lines in their standard spelling, used in turn.
    Listed(Vec<String>),
}

impl Openings {
    /// `plies` is the most that is taken of each opening's moves.
    pub fn from_file(variant: Variant, path: &Path, plies: Option<usize>) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot open {}: {error}", path.display()))?;
        Self::read(variant, &bytes, plies).map_err(|reason| format!("{}: {reason}", path.display()))
    }

    /// Lines of FENs and moves, or PGN.
    pub fn read(variant: Variant, bytes: &[u8], plies: Option<usize>) -> Result<Self, String> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err("an opening file may have at most 64 MiB".into());
        }
        let is_pgn = decoded_lines(bytes).flatten().flatten().any(|line| line.starts_with('['));
        let listed = if is_pgn { read_records(variant, bytes, plies)? } else { read_lines(variant, bytes, plies)? };
        if listed.is_empty() { Err("the file has no opening".into()) } else { Ok(Self::Listed(listed)) }
    }

    /// The opening of a round.
    pub fn game(&self, variant: Variant, round: u64) -> Game {
        match self {
            Self::Listed(lines) => {
                parse(variant, &lines[(round % lines.len() as u64) as usize]).expect("the line was checked")
            }
            Self::Random(random) => random.game(variant, round),
        }
    }

    /// All that are listed, or as many random ones as show what they are like.
    pub fn sample(&self, variant: Variant) -> impl Iterator<Item = Game> {
        (0..self.stale_rounds()).map(move |round| self.game(variant, round))
    }

    /// After so many rounds in a row that repeat earlier games, no new one is to be expected.
    pub fn stale_rounds(&self) -> u64 {
        match self {
            Self::Random(_) => 50,
            Self::Listed(lines) => (lines.len() as u64).max(10),
        }
    }

    pub fn all_begin_at_start(&self) -> bool {
        match self {
            Self::Random(random) => !random.as_codingame,
            Self::Listed(lines) => lines.iter().all(|line| line.starts_with("startpos")),
        }
    }
}

fn read_lines(variant: Variant, bytes: &[u8], plies: Option<usize>) -> Result<Vec<String>, String> {
    let (mut lines, mut listed) = (decoded_lines(bytes), Vec::new());
    while let Some(line) = lines.next() {
        let at_line = |reason: String| format!("line {}: {reason}", lines.number);
        let line = match line.map_err(|error| error.to_string())? {
            Err(bad) if bad.beginning().starts_with('#') => continue,
            line => line.map_err(|bad| at_line(bad.to_string()))?,
        };
        // A spreadsheet quotes a field that has a comma.
        let text = line.split(['#', ';']).next().unwrap_or_default().trim().trim_matches('"');
        if !text.is_empty() {
            let epd = || without_operation(variant, text).filter(|_| line.contains(';'));
            let game =
                parse(variant, text).or_else(|error| epd().and_then(|fen| parse(variant, &fen).ok()).ok_or(error));
            listed.push(game.and_then(|game| spell(game, plies)).map_err(at_line)?);
        }
    }
    Ok(listed)
}

/// In EPD, an operation such as `hmvc 0` follows the FEN's fields before the first semicolon.
fn without_operation(variant: Variant, text: &str) -> Option<String> {
    let (mut words, fields) = (Words(text), if variant.has_cards() { 5 } else { 4 });
    let fen = words.by_ref().take(fields).collect::<Vec<_>>().join(" ");
    let is_operation =
        |word: &str| word.starts_with(char::is_alphabetic) && split_at_keyword(text, "moves").1.is_none();
    words.next().is_some_and(is_operation).then_some(fen)
}

fn read_records(variant: Variant, bytes: &[u8], plies: Option<usize>) -> Result<Vec<String>, String> {
    let (mut records, mut listed) = (Records::new(bytes), Vec::new());
    while let Some(record) = records.next() {
        let game = opening_of(variant, &record.map_err(|error| error.to_string())?, plies);
        listed
            .push(game.and_then(|game| spell(game, plies)).map_err(|reason| format!("{}: {reason}", records.place()))?);
    }
    // A match has played each opening twice.
    let mut seen = HashSet::new();
    listed.retain(|opening| seen.insert(opening.clone()));
    Ok(listed)
}

/// Of a match's record it is the moves marked `book`, unless a number of `plies` is asked for.
fn opening_of(variant: Variant, record: &Record, plies: Option<usize>) -> Result<Game, String> {
    if let Some(other) =
        record.tag("Variant").and_then(|name| name.parse::<Variant>().ok()).filter(|&other| other != variant)
    {
        return Err(format!("the record is of {other}, and the match of {variant}"));
    }
    let book = record.plies.iter().take_while(|ply| ply.comment.as_deref() == Some("book")).count();
    let moves = record.moves().take(plies.or(record.tag("Match").map(|_| book)).unwrap_or(usize::MAX));
    parse(
        variant,
        &format!("{} moves {}", record.tag("FEN").unwrap_or("startpos"), moves.collect::<Vec<_>>().join(" ")),
    )
}

/// A FEN or `startpos`, perhaps with `moves`: what follows `position` in the protocol.
fn parse(variant: Variant, text: &str) -> Result<Game, String> {
    let (start, moves) = split_at_keyword(text, "moves");
    let mut game = match split_at_keyword(start, "fen") {
        _ if start.eq_ignore_ascii_case("startpos") => Game::new(variant),
        _ if start.starts_with("1.") => {
            return Err("PGN needs a tag before its moves; or write startpos moves ...".into());
        }
        ("", Some(fen)) | (fen, None) => Game::from_fen(variant, fen).map_err(|error| error.to_string())?,
        _ => return Err("a line must be a FEN or startpos, and then perhaps moves".into()),
    };
    game.play_texts(moves.unwrap_or_default().split_whitespace()).map_err(|error| error.to_string())?;
    Ok(game)
}

fn spell(mut game: Game, plies: Option<usize>) -> Result<String, String> {
    while plies.is_some_and(|plies| game.plies() > plies) {
        game.undo();
    }
    match game.ending() {
        Some(ending) => Err(format!("the game is already over: {}; --plies takes only its first moves", ending.reason)),
        None => Ok(game.position_arguments()),
    }
}
