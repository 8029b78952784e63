//! `Draft`, which the readers of all formats fill in to build a record, and the errors that they report.

use std::fmt;

use thiserror::Error;

use super::model::{Ply, Record, STANDARD_TAGS, Variation, append, find_tag, is_among};
use super::replay::ReplayError;
use super::source::Format;
use super::start::{mover_at, start_ply, take_back_slide};
use crate::engine::Variant;
use crate::game::GameResult;
use crate::util::lines::BadLine;
use crate::util::text::quote;

pub const MAX_BYTES: usize = 4 << 20;
pub const MAX_LINES: usize = 500_000;
pub const MAX_PLIES: usize = 100_000;
pub const MAX_TAGS: usize = 1000;
/// Deeper variations would exceed the JSON parser's recursion limit.
pub const MAX_NESTING: usize = 30;
pub const MAX_WARNINGS: usize = 5;

#[derive(Default)]
pub struct Draft {
    pub format: Option<Format>,
    /// The line on which the record starts, once that is known.
    pub start: Option<usize>,
    /// False for a bare position, and for text between games.
    pub is_game: bool,
    /// The line of the file that is being read. `move_lines` has the line of each main-line move.
    pub line: usize,
    pub move_lines: Vec<usize>,
    pub result: Option<GameResult>,
    /// Input that is valid, but probably a mistake.
    pub warnings: Vec<String>,
    /// The number of ranks, if the record gives only a board size and no start position.
    pub ranks: Option<u8>,
    pub tags: Vec<(String, String)>,
    pub has_resigned: bool,
    /// The first fault and its line. Later faults are dropped, since they may be caused by the first.
    pub fault: Option<(Flaw, usize)>,
    /// Valid but suspicious text, which is reported as the cause if the record turns out to be bad.
    pub suspect: Option<(Flaw, usize)>,
    /// Whether the record's end is unknown. The reader then looks for the next record after `last_own_line`.
    pub is_abandoned: bool,
    pub last_own_line: usize,
    pub main: Variation,
    /// The open variations, each with the index of the ply that it replaces.
    variations: Vec<(Variation, usize)>,
    /// Counts plies and variations.
    size: usize,
}

impl Draft {
    pub fn begin_game(&mut self) {
        self.start.get_or_insert(self.line);
        self.is_game = true;
    }

    pub fn fail_at(&mut self, flaw: Flaw, line: usize) {
        self.fault.get_or_insert((flaw, line));
    }

    pub fn fail(&mut self, flaw: Flaw) {
        self.fail_at(flaw, self.line);
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.extend((self.warnings.len() < MAX_WARNINGS).then_some(warning));
    }

    pub fn add_tag(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let (name, value) = (name.into(), value.into());
        match is_among(&name, &STANDARD_TAGS).then(|| self.tag(&name)).flatten() {
            Some(first) if first == value => {}
            Some(_) => {
                self.warn(format!("the tag {name} stands twice, and its second value {} is dropped", quote(&value)))
            }
            None if self.tags.len() == MAX_TAGS => self.fail(Flaw::TooLong),
            None => self.tags.push((name, value)),
        }
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        find_tag(&self.tags, name)
    }

    /// The innermost open variation, or else the main line.
    pub fn current(&mut self) -> &mut Variation {
        self.variations.last_mut().map_or(&mut self.main, |(line, _)| line)
    }

    pub fn is_in_main_line(&self) -> bool {
        self.variations.is_empty()
    }

    /// Counts a ply or a variation against the size limit. Returns false if the record has a fault.
    fn count_item(&mut self) -> bool {
        self.size += 1;
        if self.size > MAX_PLIES {
            self.fail(Flaw::TooLong);
        }
        self.fault.is_none()
    }

    pub fn play(&mut self, text: &str) {
        if !self.count_item() {
            return;
        }
        if is_among(text, &["resign", "resigns", "resigned"]) {
            self.has_resigned |= self.is_in_main_line();
        } else if let Some(slide) = self.current().plies.last_mut().filter(|_| is_lone_arrow(text)) {
            slide.text.extend([",", text]);
        } else {
            self.move_lines.extend(self.is_in_main_line().then_some(self.line));
            // Web pages typeset a hyphen as a dash.
            let text = if text.is_ascii() { text.into() } else { text.replace(['–', '—', '−'], "-") };
            self.current().plies.push(Ply::new(text));
        }
    }

    pub fn mark(&mut self, glyph: u8) {
        if let Some(ply) = self.current().plies.last_mut() {
            ply.marks.push(glyph);
        }
    }

    pub fn comment(&mut self, text: &str) {
        self.current().comment(text);
    }

    /// Opens an alternative to the ply at index `replaces` of the current variation, or by default to its last ply.
    pub fn open_variation(&mut self, replaces: Option<usize>) {
        let replaces = replaces.unwrap_or(self.current().plies.len().saturating_sub(1));
        if self.variations.len() >= MAX_NESTING {
            self.fail(Flaw::TooDeep);
        } else if self.count_item() {
            self.variations.push((Variation::default(), replaces));
        }
    }

    pub fn close_variation(&mut self) {
        let Some((line, replaces)) = self.variations.pop().filter(|(line, _)| *line != Variation::default()) else {
            return;
        };
        match self.current().plies.get_mut(replaces) {
            Some(ply) => ply.variations.push(line),
            None => self.current().add_continuation(line),
        }
    }

    /// Takes the finished record, or its fault and line. `variant` is the default for a record that names none.
    pub fn finish(&mut self, variant: Option<Variant>) -> Result<Record, (Flaw, usize)> {
        let record = self.take_record().assuming(variant, self.ranks);
        let is_illegal = || matches!(record.replay(), Err(ReplayError::Move { .. }));
        if let Some(suspect) = self.suspect.take().filter(|_| self.fault.is_some() || !self.is_game || is_illegal()) {
            (self.fault, self.is_abandoned) = (Some(suspect), true);
        }
        self.fault.take().map_or(Ok(record), Err)
    }

    fn take_record(&mut self) -> Record {
        let result = self.result.unwrap_or(GameResult::Unfinished);
        let mut record = Record { tags: std::mem::take(&mut self.tags), main: std::mem::take(&mut self.main), result };
        if let Some((fen, slide)) = record.tag("FEN").and_then(take_back_slide) {
            record.set_tag("FEN", &fen);
            match record.main.plies.first_mut().filter(|first| is_lone_arrow(&first.text)) {
                Some(arrow) => arrow.text = format!("{slide},{}", arrow.text),
                None => append(&mut record.main.intro, &unfinished_turn(&slide)),
            }
        }
        if self.has_resigned {
            let ply = start_ply(record.tag("FEN")) + record.main.plies.len() as u64;
            if result == GameResult::Unfinished {
                // A player may also resign out of turn, which only the tag can tell.
                let tagged = record.tag("Result").and_then(GameResult::from_pgn).and_then(GameResult::winner);
                record.set_result(GameResult::win_for(tagged.unwrap_or(mover_at(ply).other())));
            }
            record.set_tag("Termination", "resignation");
        }
        record
    }
}

/// PlayStrategy splits a turn of Amazons in two, as in `d1d6 P@g9`.
fn is_lone_arrow(text: &str) -> bool {
    text.starts_with("P@") || text.starts_with("p@")
}

pub fn unfinished_turn(slide: &str) -> String {
    format!("The next turn stopped after {slide}, before its arrow.")
}

/// What can be wrong with a record's text.
#[derive(Clone, Debug, Error)]
pub enum Flaw {
    #[error("the line is not valid {0}; save the whole file as UTF-8, or name its encoding")]
    Encoding(&'static str),
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("cannot read {} as {}", quote(.0), .1)]
    Syntax(String, &'static str),
    #[error("{} stands outside any game; the one before may have ended too soon", quote(.0))]
    Stray(String),
    #[error("the record ends without a result such as 1-0; it may have been cut short")]
    Unfinished,
    #[error("the '{0}' is never closed; the record may have been cut short")]
    Unclosed(char),
    #[error("a ';' starts a comment, which hides the moves after it; separate moves with spaces")]
    Semicolon,
    #[error("the record has more than 4 MiB, {MAX_LINES} lines, {MAX_PLIES} plies or {MAX_TAGS} tags")]
    TooLong,
    #[error("the record has variations more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("{0}")]
    Meaning(String),
}

/// The location of a record or a fault.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The game's number from 1, counting bad games too. `None` for a bare position or text between games.
    pub game: Option<usize>,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.game.iter().try_for_each(|game| write!(f, "game {game}, "))?;
        write!(f, "line {}", self.line)
    }
}

/// The error for a record that cannot be read. Its message gives the game's number and the line.
#[derive(Debug, Error)]
#[error("{place}: {cause}")]
pub struct ReadError {
    pub(super) place: Place,
    pub(super) cause: Flaw,
}

impl ReadError {
    /// The line of the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }
}
