//! A place in the text of a file, with a look at the lines to come.

use std::collections::VecDeque;
use std::io::Read;

use super::encoding::Decoder;
use super::flaw::{Flaw, MAX_BYTES};
use crate::util::lines::{Decoded, Lines, decoded_lines};

/// Nothing is looked at beyond so many lines, or beyond the size of a record.
const MAX_LINES_AHEAD: usize = 100_000;

pub struct Source<R> {
    lines: Lines<Decoded<R>>,
    decoder: Decoder,
    /// Each with the offset of its end.
    ahead: VecDeque<(Result<String, Flaw>, u64)>,
    is_unreadable: bool,
    current: String,
    /// How much of `current` has been read, and how much of it is leading space.
    column: usize,
    indent: usize,
    /// The bytes of `current` from its next heading on, once that has been sought.
    pub from_heading: Option<usize>,
    /// The number of `current`, and the bytes up to its end.
    pub line: usize,
    pub offset: u64,
    follows_empty_line: bool,
    /// Why `current` could not be read. The text seems to end here until this is taken.
    pub flaw: Option<Flaw>,
}

/// Files that were joined have byte order marks inside, and old programs end a file with Ctrl-Z.
pub fn is_space(sign: char) -> bool {
    sign.is_whitespace() || matches!(sign, '\u{feff}' | '\u{1a}')
}

impl<R: Read> Source<R> {
    pub fn new(input: R) -> Self {
        let (decoder, ahead, is_unreadable, current, column, indent, line, offset, flaw) = Default::default();
        let (lines, from_heading, follows_empty_line) = (decoded_lines(input), None, true);
        Self {
            lines,
            decoder,
            ahead,
            is_unreadable,
            current,
            column,
            indent,
            from_heading,
            line,
            offset,
            follows_empty_line,
            flaw,
        }
    }

    /// What is left of the line.
    pub fn rest(&self) -> &str {
        &self.current[self.column..]
    }

    /// Moves on until only so many `bytes` of the line are left.
    pub fn leave(&mut self, bytes: usize) {
        self.column = self.current.len() - bytes;
    }

    pub fn skip(&mut self, bytes: usize) {
        self.column += bytes;
    }

    pub fn skip_character(&mut self) {
        self.column += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    pub fn is_at_line_start(&self) -> bool {
        self.column <= self.indent
    }

    pub fn is_at_margin(&self) -> bool {
        self.column == 0
    }

    pub fn is_at_paragraph_start(&self) -> bool {
        self.is_at_line_start() && self.follows_empty_line
    }

    /// False at the end of the text.
    pub fn next_line(&mut self) -> bool {
        self.leave(0);
        if self.flaw.is_some() || self.ahead.is_empty() && !self.read_ahead() {
            return false;
        }
        let Some((line, offset)) = self.ahead.pop_front() else { return false };
        self.follows_empty_line = self.indent == self.current.len();
        self.current = line.map_err(|flaw| self.flaw = Some(flaw)).unwrap_or_default();
        (self.line, self.offset, self.column, self.from_heading) = (self.line + 1, offset, 0, None);
        self.indent = self.current.len() - self.current.trim_start_matches(is_space).len();
        self.flaw.is_none()
    }

    /// Moves to the next character that is no space, and is false if there is none.
    pub fn skip_space(&mut self) -> bool {
        loop {
            self.leave(self.rest().trim_start_matches(is_space).len());
            if !self.rest().is_empty() {
                return true;
            } else if !self.next_line() {
                return false;
            }
        }
    }

    /// The line that comes after `index` more, if it is near.
    pub fn peek(&mut self, index: usize) -> Option<&str> {
        while self.ahead.len() <= index {
            let is_near = index < MAX_LINES_AHEAD && self.lines.offset - self.offset < MAX_BYTES as u64;
            (is_near && self.read_ahead()).then_some(())?;
        }
        self.ahead[index].0.as_deref().ok()
    }

    /// About so many `bytes` that are no space, after the next `skip`, whichever lines they are on.
    pub fn glimpse(&mut self, skip: usize, bytes: usize) -> String {
        let add = |glimpse: &mut String, text: &str| {
            glimpse.extend(text.chars().take(8 * bytes).filter(|c| !c.is_whitespace()).take(bytes));
        };
        let mut glimpse = String::new();
        add(&mut glimpse, &self.rest()[skip..]);
        for index in 0..bytes / 4 {
            let Some(line) = (glimpse.len() < bytes).then(|| self.peek(index)).flatten() else { break };
            add(&mut glimpse, line);
        }
        glimpse
    }

    fn read_ahead(&mut self) -> bool {
        let Some(line) = (!self.is_unreadable).then(|| self.lines.next_bytes()).flatten() else { return false };
        self.is_unreadable = line.is_err();
        let line = line.map_err(Flaw::from).and_then(|bytes| Ok(self.decoder.decode(bytes?)));
        self.ahead.push_back((line, self.lines.offset));
        true
    }
}
