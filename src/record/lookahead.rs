//! The lines of a file, with a look at those to come.

use std::collections::VecDeque;
use std::io::{self, Read};

use crate::util::lines::{BadLine, Decoded, Lines};

/// How far ahead a comment's end is looked for.
const MAX_BYTES_AHEAD: u64 = 64 << 10;

type RawLine = io::Result<Result<String, BadLine>>;

pub struct Lookahead<R> {
    lines: Lines<Decoded<R>>,
    /// Each with the offset of its end.
    ahead: VecDeque<(RawLine, u64)>,
    /// Those of the last line handed out.
    pub number: usize,
    pub offset: u64,
    /// The last line on which a comment was seen to close.
    closing_line: usize,
}

impl<R: Read> Lookahead<R> {
    pub fn new(lines: Lines<Decoded<R>>) -> Self {
        Self { lines, ahead: VecDeque::new(), number: 0, offset: 0, closing_line: 0 }
    }

    fn read_ahead(&mut self) -> Option<()> {
        self.lines.next().map(|line| self.ahead.push_back((line, self.lines.offset)))
    }

    /// Whether a later line closes the open comment before any opens another.
    pub fn closes_comment(&mut self) -> bool {
        let mut index = 0;
        while self.closing_line <= self.number && (index < self.ahead.len() || self.read_ahead().is_some()) {
            let (Ok(Ok(line)), offset) = &self.ahead[index] else { break };
            index += 1;
            match line.matches(['{', '}']).next() {
                Some("}") => self.closing_line = self.number + index,
                None if offset - self.offset < MAX_BYTES_AHEAD => {}
                _ => break,
            }
        }
        self.closing_line > self.number
    }
}

impl<R: Read> Iterator for Lookahead<R> {
    type Item = RawLine;

    fn next(&mut self) -> Option<RawLine> {
        if self.ahead.is_empty() {
            self.read_ahead()?;
        }
        let (line, offset) = self.ahead.pop_front()?;
        (self.number, self.offset) = (self.number + 1, offset);
        Some(line)
    }
}
