//! Reads records one at a time, so that a file of any size takes little memory.

use std::fmt;
use std::io::{BufRead, Read};

use super::draft::{Draft, Fault, PgnError};
use super::token::{Token, comment_text, tag, token};
use super::{RESULTS, Record};
use crate::lines::{BadLine, Lines, decoded_lines};

/// Where a record starts, or where its fault is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Counted from 1, bad ones too.
    pub game: usize,
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "game {}, line {}", self.game, self.line)
    }
}

/// The records of a file. A bad one is an error in its place, and the rest follow.
pub struct Records<'a> {
    lines: Lines<Box<dyn BufRead + 'a>>,
    current: String,
    /// How much of `current` has been read.
    column: usize,
    previous: Previous,
    place: Place,
    /// What has been read since the last record, if it is wanted.
    text: Option<String>,
    /// Why the current line, of which only a bracket is left, could not be read.
    bad_tag: Option<BadLine>,
    is_unreadable: bool,
}

/// How the line before the current one looked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    Empty,
    EndsInTagOrResult,
    Other,
}

impl<'a> Records<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        let (current, column, place, text, bad_tag, is_unreadable) = Default::default();
        let (lines, previous) = (decoded_lines(input), Previous::Empty);
        Self { lines, current, column, previous, place, text, bad_tag, is_unreadable }
    }

    pub fn keeping_text(input: impl Read + 'a) -> Self {
        Self { text: Some(String::new()), ..Self::new(input) }
    }

    /// The last record as it was written, with its variations, its marks and the comments before it.
    pub fn take_text(&mut self) -> String {
        self.text.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn place(&self) -> Place {
        self.place
    }

    /// The bytes up to the end of the last line read.
    pub fn offset(&self) -> u64 {
        self.lines.offset
    }

    fn read(&mut self) -> Option<Result<Record, Fault>> {
        let mut draft = Draft::default();
        self.take_text();
        loop {
            let (text, line) = (self.current[self.column..].trim_start(), self.lines.number);
            if text.is_empty() {
                if self.next_line(&mut draft) {
                    continue;
                }
                return draft.abandon().map(Err);
            }
            let parsed = if draft.in_comment() { comment_text(text) } else { token(text) }.ok();
            if self.starts_next_record(&draft, text, parsed.as_ref().map(|(_, token)| token)) {
                return draft.abandon().map(Err);
            }
            let (after, result) = match parsed {
                Some((after, token)) => (after, draft.add(token, text.len() - after.len(), line)),
                None => {
                    let syntax = || PgnError::Syntax(text.chars().take(100).collect());
                    draft.fail(self.bad_tag.take().map_or_else(syntax, PgnError::Line), line);
                    (after_fault(&mut draft, text), None)
                }
            };
            self.advance_to(self.current.len() - after.len());
            if let Some(result) = result {
                self.place.line = draft.start.unwrap_or(line);
                return Some(draft.finish(result));
            }
        }
    }

    fn starts_next_record(&self, draft: &Draft, text: &str, token: Option<&Token>) -> bool {
        let after_empty_line = self.column == 0 && self.previous == Previous::Empty;
        match token {
            // A comment that is never closed must not swallow the games after it.
            Some(Token::Comment(..)) if draft.in_comment() => {
                self.column == 0
                    && self.previous != Previous::Other
                    && tag(text).is_ok_and(|(rest, _)| !rest.contains('}'))
            }
            Some(Token::Tag(name, _)) => draft.is_ended_by_tag(Some(name), after_empty_line),
            None => text.starts_with('[') && draft.is_ended_by_tag(None, after_empty_line),
            _ => false,
        }
    }

    fn advance_to(&mut self, column: usize) {
        let passed = &self.current[std::mem::replace(&mut self.column, column)..column];
        self.text.iter_mut().for_each(|text| text.push_str(passed));
    }

    /// False at the end of the input.
    fn next_line(&mut self, draft: &mut Draft) -> bool {
        let Some(line) = (!self.is_unreadable).then(|| self.lines.next()).flatten() else { return false };
        self.text.iter_mut().for_each(|text| text.push('\n'));
        self.previous = match self.current.as_str() {
            "" => Previous::Empty,
            last if last.ends_with("\"]") || RESULTS.iter().any(|(_, result)| last.ends_with(result)) => {
                Previous::EndsInTagOrResult
            }
            _ => Previous::Other,
        };
        (self.current, self.column) = (String::new(), 0);
        match line {
            Ok(Ok(line)) => self.current = line,
            // A bad tag may be the next record's first, so it is left for the parser to trip over.
            Ok(Err(bad)) if bad.beginning().starts_with('[') && !draft.in_comment() => {
                (self.current, self.bad_tag) = ("[".into(), Some(bad));
            }
            Ok(Err(bad)) => draft.fail(bad.into(), self.lines.number),
            Err(error) => {
                draft.fail(error.into(), self.lines.number + 1);
                self.is_unreadable = true;
            }
        }
        // A line that starts with a percent sign is for other programs.
        if self.current.starts_with('%') && !draft.in_comment() {
            self.advance_to(self.current.len());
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

impl Iterator for Records<'_> {
    type Item = Result<Record, PgnError>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = self.read()?;
        self.place.game += 1;
        Some(record.map_err(|(error, line)| {
            self.place.line = line;
            error
        }))
    }
}
