//! Where games start: seeded random openings, or the lines of a file.

use std::fs::File;
use std::path::Path;

use crate::engine::{Game, Variant};
use crate::onitama::{Deal, Deck};
use crate::util::lines::decoded_lines;
use crate::util::random::{Random, combine};
use crate::util::words::split_at_keyword;

const MAX_FILE_BYTES: u64 = 64 << 20;

pub enum Openings {
    /// Without a deck, Onitama is dealt from both.
    Random { seed: u64, plies: usize, deck: Option<Deck> },
    /// Checked lines in their standard spelling, used in turn.
    Listed(Vec<String>),
}

impl Openings {
    pub fn from_file(variant: Variant, path: &Path) -> Result<Self, String> {
        let file = File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
        Self::read(variant, file).map_err(|reason| format!("{}: {reason}", path.display()))
    }

    pub fn read(variant: Variant, input: impl std::io::Read) -> Result<Self, String> {
        let (mut lines, mut listed) = (decoded_lines(input), Vec::new());
        while let Some(line) = lines.next() {
            let at_line = |reason: String| format!("line {}: {reason}", lines.number);
            let line = match line.map_err(|error| error.to_string())? {
                _ if lines.offset > MAX_FILE_BYTES => return Err("an opening file may have at most 64 MiB".into()),
                Err(bad) if bad.beginning().starts_with('#') => continue,
                line => line.map_err(|bad| at_line(bad.to_string()))?,
            };
            // A spreadsheet quotes a field that has a comma.
            let text = line.split(['#', ';']).next().unwrap_or_default().trim().trim_matches('"');
            if !text.is_empty() {
                listed.push(parse(variant, text).map_err(at_line)?.position_arguments());
            }
        }
        if listed.is_empty() { Err("the file has no opening".into()) } else { Ok(Self::Listed(listed)) }
    }

    /// The opening of a round, which is the same on every run and machine.
    pub fn game(&self, variant: Variant, round: u64) -> Game {
        match *self {
            Self::Listed(ref lines) => {
                parse(variant, &lines[(round % lines.len() as u64) as usize]).expect("the line was checked")
            }
            Self::Random { seed, plies, deck } => {
                let mut random = Random::new(combine(combine(0, seed), round));
                let mut game = Game::new(variant).with_deal(Deal::shuffled(random.word(), deck));
                while game.plies() < plies {
                    random.pick(&game.legal_moves()).into_iter().for_each(|&action| game.play(action));
                    if game.ending().is_some() {
                        game.undo();
                        break;
                    }
                }
                game
            }
        }
    }

    /// After so many rounds in a row that repeat earlier games, no new one is to be expected.
    pub fn stale_rounds(&self) -> u64 {
        match self {
            Self::Random { .. } => 50,
            Self::Listed(lines) => (lines.len() as u64).max(10),
        }
    }

    pub fn all_begin_at_start(&self) -> bool {
        match self {
            Self::Random { .. } => true,
            Self::Listed(lines) => lines.iter().all(|line| line.starts_with("startpos")),
        }
    }
}

/// A FEN or `startpos`, perhaps with `moves`: what follows `position` in the protocol.
fn parse(variant: Variant, text: &str) -> Result<Game, String> {
    let (start, moves) = split_at_keyword(text, "moves");
    let mut game = match split_at_keyword(start, "fen") {
        _ if start.eq_ignore_ascii_case("startpos") => Game::new(variant),
        ("", Some(fen)) | (fen, None) => Game::from_fen(variant, fen).map_err(|error| error.to_string())?,
        _ => return Err("a line must be a FEN or startpos, and then perhaps moves".into()),
    };
    game.play_texts(moves.unwrap_or_default().split_whitespace()).map_err(|error| error.to_string())?;
    game.ending().map_or(Ok(game), |ending| Err(format!("the game is already over: {}", ending.reason)))
}
