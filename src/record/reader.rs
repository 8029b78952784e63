//! Reads records one at a time, detecting the format of each. After a fault, it resumes at the next record.

use std::io::Read;

use encoding_rs::Encoding;

use super::draft::{Draft, Flaw, MAX_BYTES, Place, ReadError};
use super::model::{Record, is_among};
use super::replay::{Checked, ReplayError};
use super::source::{Cursor, Format, POSITION_KEYWORDS, Source, is_space};
use super::{championship, json, pgn, sgf};
use crate::engine::Variant;
use crate::util::words::{Words, split_at_keyword};

/// An iterator over the records of a file. It holds one record at a time, so a large file needs little memory. A bad
/// record yields an error, and reading continues with the next.
///
/// Each record may be PGN, SGF, the Chinese championship's format, a Botzone log, a Litama state, or a line with a FEN.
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
    variant: Option<Variant>,
    games: usize,
    /// The last record's location, and its draft with the record taken out.
    place: Place,
    last: Draft,
    /// The line of a JSON list of games that is still open.
    open_list: Option<usize>,
    /// The bytes that have been read again after faults.
    reread: u64,
}

impl<R: Read> Records<R> {
    /// Reads records from `input`. The encoding is taken from a byte order mark or SGF's `CA`, or else guessed from
    /// what the first `read` returns, up to 1 MiB.
    pub fn new(input: R) -> Self {
        Self::with_encoding(input, None)
    }

    /// Reads records in the given `encoding`, unless the input has a byte order mark. Use [`Encoding::for_label`] to
    /// look up an encoding by name.
    pub fn with_encoding(input: R, encoding: Option<&'static Encoding>) -> Self {
        let (source, last) = (Source::new(input, encoding), Draft::default());
        Self { source, variant: None, games: 0, place: Place::default(), last, open_list: None, reread: 0 }
    }

    /// Sets the variant to assume for records that do not name one.
    #[must_use]
    pub fn assuming(self, variant: Option<Variant>) -> Self {
        Self { variant, ..self }
    }

    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// The bytes up to the end of the last line read.
    pub(crate) fn offset(&self) -> u64 {
        self.source.offset()
    }

    /// Adds the last record's game number and line to an error from replaying it.
    pub(crate) fn explain(&self, error: &ReplayError) -> ReadError {
        let line = match error {
            ReplayError::Move { ply, .. } => self.last.move_lines.get(ply - 1).copied(),
            _ => None,
        };
        let place = Place { line: line.unwrap_or(self.place.line), ..self.place };
        ReadError { place, cause: Flaw::Meaning(error.to_string()) }
    }

    /// Reads the next record, and checks it against the rules.
    pub(crate) fn next_checked(&mut self) -> Option<Result<Checked, ReadError>> {
        Some(self.next()?.and_then(|record| {
            let mut checked = Checked::of(record).map_err(|error| self.explain(&error))?;
            checked.warnings.append(&mut self.last.warnings);
            checked.warnings.extend(self.source.guess.take().map(|guess| {
                format!("the encoding was guessed as {}; if the text looks wrong, name the encoding", guess.name())
            }));
            Ok(checked)
        }))
    }

    /// Reads the next record and normalises it as `kyudo convert` does. It gets the standard tags, moves in kyudo's
    /// notation, and a result that fits them. Returns it with any warnings, or an error if it cannot be replayed.
    pub fn next_standard(&mut self) -> Option<Result<(Record, Vec<String>), ReadError>> {
        Some(self.next_checked()?.map(|checked| (checked.record, checked.warnings)))
    }

    /// Returns `None` at the end of the input. A draft with neither a `start` nor a `fault` held only remarks.
    fn read(&mut self) -> Option<Draft> {
        let source = &mut self.source;
        let has_more = source.skip_to_record();
        let mut draft = Draft::default();
        (draft.line, draft.last_own_line) = (source.at.line, source.at.line);
        if !has_more {
            match source.error.take() {
                Some(error) => draft.fail_at(Flaw::Meaning(error.to_string()), source.at.line + 1),
                None => draft.fail_at(Flaw::Unclosed('['), self.open_list.take()?),
            }
            return Some(draft);
        }
        draft.format = Format::at(source).or(source.rest().starts_with('(').then_some(Format::Sgf));
        let outcome = match (draft.format, self.last.format) {
            (Some(Format::Sgf), _) => sgf::read(source, &mut draft),
            (Some(Format::Championship), _) => championship::read(source, &mut draft),
            (Some(Format::Json), _) => json::read(source, &mut draft, &mut self.open_list),
            (Some(Format::Position), _) => read_position(source, &mut draft),
            (None, Some(Format::Json)) if source.rest().starts_with([',', ']']) => {
                self.open_list.take_if(|_| source.rest().starts_with(']'));
                source.skip(1);
                Ok(())
            }
            (None, Some(Format::Sgf)) if sgf::is_left_over(source.rest()) => Err(Flaw::Stray(source.rest().into())),
            (None, _) if source.rest().starts_with(['#', '%']) => {
                source.skip_line();
                Ok(())
            }
            _ => pgn::read(source, &mut draft),
        };
        if let Err(flaw) = outcome {
            draft.fail(flaw);
            draft.is_abandoned = true;
        }
        // Unreadable text takes priority, because it may have caused any other fault.
        draft.fault = source.flaw().or(draft.fault);
        Some(draft)
    }

    /// Goes to the next line that starts a record, after a fault.
    fn resume(&mut self) {
        let (source, bad) = (&mut self.source, &self.last);
        // An unclosed bracket may have swallowed later records, so go back and read those lines again. Total rereading
        // is capped at four times the input, so that many unclosed brackets cannot make it quadratic.
        let (end, offset) = (source.at, source.offset());
        source.at = Cursor { line: bad.last_own_line, column: 0 };
        match self.reread + (offset - source.offset()) {
            reread if reread <= 4 * (offset + MAX_BYTES as u64) => self.reread = reread,
            _ => source.at = Cursor { column: 0, ..end },
        }
        let has_heading = bad.is_game && !matches!(bad.format, None | Some(Format::Moves));
        loop {
            let (previous, line) = (source.rest().trim_matches(is_space), source.at.line);
            let (is_tag, is_cut) = (previous.starts_with('[') && !previous.starts_with("[{"), !previous.ends_with(']'));
            let after_tag = is_tag && (!is_cut || bad.move_lines.is_empty())
                || bad.format == Some(Format::Pgn) && previous.ends_with("\"]");
            source.skip_line();
            let has_more = source.skip_to_record();
            let after_empty_line = source.at.line > line + 1;
            // Do not mistake the bad record's remaining tags, moves or nested objects for a new record.
            let starts_record = match Format::at(source) {
                None => false,
                Some(Format::Sgf | Format::Championship) => true,
                Some(Format::Pgn) => after_empty_line || !after_tag || is_cut && source.rest().starts_with("[Event "),
                Some(Format::Json) => json::is_at_game(source).unwrap_or(source.at.line > end.line),
                Some(Format::Moves | Format::Position) => !after_tag && (after_empty_line || !has_heading),
            };
            if starts_record || !has_more {
                return;
            }
        }
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if std::mem::take(&mut self.last.is_abandoned) {
            self.resume();
        }
        self.last = std::iter::from_fn(|| self.read()).find(|draft| draft.start.is_some() || draft.fault.is_some())?;
        let draft = &mut self.last;
        self.games += usize::from(draft.is_game);
        self.place = Place { game: draft.is_game.then_some(self.games), line: draft.start.unwrap_or_default() };
        let record = draft.finish(self.variant);
        Some(record.map_err(|(cause, line)| ReadError { place: Place { line, ..self.place }, cause }))
    }
}

/// A line with a FEN, EPD, or what follows `position` in the protocol.
fn read_position(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
    draft.start = Some(draft.line);
    let line = source.rest();
    let (text, comment) = line.split_once(['#', ';']).unwrap_or((line, ""));
    // A spreadsheet quotes a field that has a comma.
    let (start, moves) = split_at_keyword(text.trim_matches(is_space).trim_matches('"'), "moves");
    let mut fields = Vec::from_iter(Words(start).skip_while(|word| is_among(word, &POSITION_KEYWORDS)).take(20));
    // In EPD, an operation such as `hmvc 0` follows the FEN's fields before the first semicolon.
    let count = if fields.get(2).is_some_and(|hand| hand.contains(',')) { 5 } else { 4 };
    let has_operation = fields.get(count).is_some_and(|word| word.starts_with(char::is_alphabetic));
    if has_operation && line.contains(';') && moves.is_none() {
        fields.truncate(count);
    }
    draft.add_tag("FEN", fields.join(" "));
    Words(moves.unwrap_or_default()).for_each(|text| draft.play(text));
    draft.comment(comment);
    source.skip_line();
    Ok(())
}
