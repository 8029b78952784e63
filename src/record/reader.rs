//! Reads records one at a time, each in its own format, and finds the next after a bad one.

use std::io::Read;

use super::draft::Draft;
use super::flaw::{Flaw, Place, ReadError};
use super::format::Format;
use super::model::Record;
use super::replay::ReplayError;
use super::source::Source;
use super::standard::Checked;
use super::{championship, json, pgn, position_line, sgf};
use crate::engine::Variant;

/// The records of a file, one at a time, so that a file of any size takes little memory. A bad one is an error in
/// its place, and the rest follow. Each may be PGN, SGF, a record of the Chinese championship, a Botzone log, a
/// Litama state or a line with a FEN.
///
/// ```
/// use kyudo::Records;
///
/// let text = "[Variant \"onitama\"]\n1. ox:c1c2\n\n(;GM[18];B[djdegb])";
/// let mut records = Records::new(text.as_bytes());
/// assert_eq!(records.next().unwrap().unwrap_err().line(), 1);
/// assert_eq!(records.next().unwrap()?.replay()?.moves()[0].to_string(), "d1d6,d6g9");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Records<R> {
    source: Source<R>,
    /// The games of a JSON list that are still to come.
    listed: std::vec::IntoIter<json::Listed>,
    variant: Option<Variant>,
    games: usize,
    /// Of the last record.
    place: Place,
    move_lines: Vec<usize>,
    warnings: Vec<String>,
}

impl<R: Read> Records<R> {
    /// Takes UTF-8, UTF-16 with a byte order mark, or the older encoding that a format has, with any line ending.
    pub fn new(input: R) -> Self {
        let (listed, variant, games, place, move_lines, warnings) = Default::default();
        Self { source: Source::new(input), listed, variant, games, place, move_lines, warnings }
    }

    /// With the variant of the records that name none.
    #[must_use]
    pub fn assuming(self, variant: Option<Variant>) -> Self {
        Self { variant, ..self }
    }

    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// The bytes up to the end of the last line read.
    pub(crate) fn offset(&self) -> u64 {
        self.source.offset
    }

    /// Why the last record cannot be replayed, with its game and line.
    pub(crate) fn explain(&self, error: &ReplayError) -> ReadError {
        let line = match error {
            ReplayError::Move { ply, .. } => self.move_lines.get(ply - 1).copied(),
            _ => None,
        };
        ReadError::new(Place { line: line.unwrap_or(self.place.line), ..self.place }, Flaw::Meaning(error.to_string()))
    }

    /// The next record in its standard form, or its game, its line and what is wrong with it.
    pub(crate) fn next_checked(&mut self) -> Option<Result<Checked, ReadError>> {
        Some(self.next()?.and_then(|record| {
            let mut checked = Checked::of(record).map_err(|error| self.explain(&error))?;
            checked.warnings.append(&mut self.warnings);
            Ok(checked)
        }))
    }

    /// The next record as `kyudo convert` writes it, with that command's warnings. It has the standard's tags, a result
    /// that fits its moves, and those in kyudo's notation. One that cannot be replayed is an error.
    pub fn next_standard(&mut self) -> Option<Result<(Record, Vec<String>), ReadError>> {
        Some(self.next_checked()?.map(|checked| (checked.record, checked.warnings)))
    }

    /// `None` at the end of the input. A draft that has not started held no more than remarks.
    fn read(&mut self) -> Option<Draft> {
        let (source, mut draft) = (&mut self.source, Draft::default());
        if let Some(game) = self.listed.next() {
            json::read_game(game, &mut draft);
        } else if source.skip_space() {
            draft.line = source.line;
            match Format::at(source).unwrap_or(Format::Pgn) {
                Format::Pgn if sgf::is_stray(source.rest()) => sgf::skip_stray(source, &mut draft),
                Format::Pgn => pgn::read(source, &mut draft),
                Format::Sgf => sgf::read(source, &mut draft),
                Format::Championship => championship::read(source, &mut draft),
                Format::PositionLine => position_line::read(source, &mut draft),
                Format::Json => {
                    self.listed = json::read_games(source).into_iter();
                    self.listed.next().into_iter().for_each(|first| json::read_game(first, &mut draft));
                }
            }
            // The text only seemed to end.
            if let Some(flaw) = source.flaw.take_if(|_| !draft.is_sound()) {
                draft.blame(flaw, source.line);
            }
        } else {
            draft.blame(source.flaw.take()?, source.line);
        }
        Some(draft)
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut draft = std::iter::from_fn(|| self.read()).find(|draft| draft.start.is_some())?;
        self.games += usize::from(draft.is_game);
        self.place = Place { game: draft.is_game.then_some(self.games), line: draft.start.unwrap_or_default() };
        self.move_lines = std::mem::take(&mut draft.move_lines);
        self.warnings = std::mem::take(&mut draft.warnings);
        let ranks = draft.ranks;
        let record = draft.finish().map_err(|(cause, line)| ReadError::new(Place { line, ..self.place }, cause));
        Some(record.map(|record| record.assuming(self.variant, ranks)))
    }
}
