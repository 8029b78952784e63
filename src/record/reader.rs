//! Reads records one at a time, and finds the next after a bad one.

use std::fmt;
use std::io::Read;

use thiserror::Error;

use super::draft::{Draft, PgnError};
use super::lookahead::Lookahead;
use super::pgn::Record;
use super::token::{Token, comment_text, tag, token};
use crate::game::GameResult;
use crate::util::lines::{BadLine, decoded_lines};

/// Where a record starts, or where its flaw is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Counted from 1, bad ones too. What stands between games has no number.
    pub game: Option<usize>,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.game.iter().try_for_each(|game| write!(f, "game {game}, "))?;
        write!(f, "line {}", self.line)
    }
}

/// A record that cannot be read as PGN. It displays with the game and the line.
#[derive(Debug, Error)]
#[error("{place}: {cause}")]
pub struct ReadError {
    place: Place,
    cause: PgnError,
}

impl ReadError {
    /// The line of the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.place.line
    }
}

/// The records of a PGN file, one at a time, so that a file of any size takes little memory. A bad
/// one is an error in its place, and the rest follow.
///
/// ```
/// use kyudo::Records;
///
/// let pgn = "[Variant \"onitama\"]\n1. ox:c1c2\n\n[Variant \"amazons\"]\n1. d1d7,d7g7 *";
/// let mut records = Records::new(pgn.as_bytes());
/// assert_eq!(records.next().unwrap().unwrap_err().line(), 1);
/// assert_eq!(records.next().unwrap()?.replay()?.moves().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Records<R> {
    lines: Lookahead<R>,
    current: String,
    /// How much of `current` has been read.
    column: usize,
    after_empty_line: bool,
    place: Place,
    games: usize,
    /// What has been read since the last record, if it is wanted.
    text: Option<Text>,
    /// Why the current line, of which only a bracket is left, could not be read.
    bad_tag: Option<BadLine>,
    is_unreadable: bool,
}

/// A file's text as it was written, with all variations, marks and comments.
#[derive(Default)]
pub struct Text {
    /// Between the record and the one before it.
    pub before: String,
    pub record: String,
}

impl<R: Read> Records<R> {
    /// Takes UTF-8, or UTF-16 with a byte order mark, with any line ending.
    pub fn new(input: R) -> Self {
        let (current, column, place, text, bad_tag, is_unreadable) = Default::default();
        let lines = Lookahead::new(decoded_lines(input));
        Self { lines, current, column, after_empty_line: true, place, games: 0, text, bad_tag, is_unreadable }
    }

    pub(crate) fn keeping_text(input: R) -> Self {
        Self { text: Some(Text::default()), ..Self::new(input) }
    }

    /// The text of the last record, or at the end of the file what came after it.
    pub(crate) fn take_text(&mut self) -> Text {
        self.text.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(crate) fn place(&self) -> Place {
        self.place
    }

    /// The bytes up to the end of the last line read.
    pub(crate) fn offset(&self) -> u64 {
        self.lines.offset
    }

    /// Fills `draft` up to its result, if it has one.
    fn read(&mut self, draft: &mut Draft) -> Option<GameResult> {
        loop {
            let (text, line) = (self.current[self.column..].trim_start(), self.lines.number);
            if text.is_empty() {
                if self.next_line(draft) {
                    continue;
                }
                return None;
            }
            // A comment that is never closed must not swallow the games after it.
            let looks_like_heading = || self.column == 0 && tag(text).is_ok() && !text.contains('}');
            if draft.in_comment() && looks_like_heading() && !self.lines.closes_comment() {
                return None;
            }
            let parsed = if draft.in_comment() { comment_text(text) } else { token(text) }.ok();
            if self.starts_next_record(draft, text, parsed.as_ref().map(|(_, token)| token)) {
                return None;
            }
            let (after, result) = match parsed {
                Some((after, token)) => (after, draft.add(token, text.len() - after.len(), line)),
                None => {
                    let syntax = || PgnError::Syntax(text.chars().take(100).collect());
                    draft.fail(self.bad_tag.take().map_or_else(syntax, PgnError::Line), line);
                    (after_fault(draft, text), None)
                }
            };
            self.advance_to(self.current.len() - after.len(), draft);
            if result.is_some() {
                return result;
            }
        }
    }

    fn starts_next_record(&self, draft: &Draft, text: &str, token: Option<&Token>) -> bool {
        let after_empty_line = self.column == 0 && self.after_empty_line;
        match token {
            Some(Token::Tag(name, _)) => draft.is_ended_by_tag(Some(name), after_empty_line),
            None => text.starts_with('[') && draft.is_ended_by_tag(None, after_empty_line),
            _ => false,
        }
    }

    fn advance_to(&mut self, column: usize, draft: &Draft) {
        let passed = &self.current[std::mem::replace(&mut self.column, column)..column];
        if let Some(Text { before, record }) = &mut self.text {
            if draft.start.is_some() { record } else { before }.push_str(passed);
        }
    }

    /// False at the end of the input.
    fn next_line(&mut self, draft: &mut Draft) -> bool {
        let Some(line) = (!self.is_unreadable).then(|| self.lines.next()).flatten() else { return false };
        self.after_empty_line = self.current.is_empty();
        self.current.push('\n');
        self.advance_to(self.current.len(), draft);
        (self.current, self.column) = (String::new(), 0);
        match line {
            Ok(Ok(line)) => self.current = line,
            // A bad tag may be the next record's first, so it is left for the parser to trip over.
            Ok(Err(bad)) if bad.beginning().starts_with('[') && !draft.in_comment() => {
                (self.current, self.bad_tag) = ("[".into(), Some(bad));
            }
            Ok(Err(bad)) => draft.fail(bad.into(), self.lines.number),
            Err(error) => {
                draft.fail(error.into(), self.lines.number);
                self.is_unreadable = true;
            }
        }
        // A line that starts with a percent sign is for other programs.
        if self.current.starts_with('%') && !draft.in_comment() {
            self.advance_to(self.current.len(), draft);
        }
        true
    }
}

/// What is left of `text` after the bad tag or the stray sign that it starts with.
fn after_fault<'a>(draft: &mut Draft, text: &'a str) -> &'a str {
    if text.starts_with('[') {
        draft.note_tag();
        text.split_once("\"]").map_or("", |(_, after)| after)
    } else {
        &text[1..]
    }
}

impl<R: Read> Iterator for Records<R> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut draft = Draft::default();
        self.take_text();
        let result = self.read(&mut draft);
        self.games += usize::from(draft.has_heading);
        self.place = Place { game: draft.has_heading.then_some(self.games), line: draft.start.unwrap_or_default() };
        let record = if let Some(result) = result { draft.finish(result) } else { Err(draft.abandon()?) };
        Some(record.map_err(|(cause, line)| ReadError { place: Place { line, ..self.place }, cause }))
    }
}
