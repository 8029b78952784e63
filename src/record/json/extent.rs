//! Finds where a JSON value and its parts end, even a bad one.

use std::io::Read;
use std::ops::Range;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::is_not;
use nom::character::complete::{anychar, char, one_of, space0};
use nom::combinator::{eof, peek, recognize};
use nom::multi::many0_count;
use nom::sequence::terminated;

use crate::record::flaw::MAX_BYTES;
use crate::record::format::{Format, length_to_heading};
use crate::record::source::Source;

/// serde_json reads nothing deeper.
const MAX_DEPTH: usize = 128;

/// A list or an object within a value.
pub struct Part {
    pub bracket: char,
    pub bytes: Range<usize>,
    pub line: usize,
    /// How many enclose it.
    pub depth: usize,
}

/// A value, or as much as there is of it.
#[derive(Default)]
pub struct Extent {
    pub text: String,
    pub is_too_long: bool,
    /// Itself and its parts that are not closed, and the largest that are.
    pub open: Vec<Part>,
    pub closed: Vec<Part>,
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Extent {
    /// Of the value that begins here.
    pub fn at(source: &mut Source<impl Read>) -> Self {
        let (mut extent, mut quoting) = (Self::default(), None);
        loop {
            let reach = quoting.unwrap_or_else(|| length_to_heading(source));
            let taken = extent.take(&source.rest()[..reach], source.line);
            let (awaits_value, line) = (taken.trim_end().ends_with([',', ':', '[']), source.line);
            source.skip(taken.len());
            // A string goes on past a heading only if it is properly closed, and never to another line.
            quoting = extent.in_string.then(|| rest_of_string(source.rest())).flatten();
            if quoting.is_some() {
                continue;
            }
            (extent.in_string, extent.is_escaped) = (false, false);
            if extent.depth == 0 || !source.skip_space() || is_at_other_record(source, awaits_value) {
                return extent;
            }
            let line_breaks = (source.line - line).min(MAX_BYTES.saturating_sub(extent.text.len()));
            extent.text.extend(std::iter::repeat_n('\n', line_breaks));
        }
    }

    /// As much of `text` as belongs to the value.
    fn take<'a>(&mut self, text: &'a str, line: usize) -> &'a str {
        let start = self.text.len();
        let is_last = |(offset, byte)| {
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => {}
                b'"' => self.in_string ^= true,
                _ if self.in_string => self.is_escaped = byte == b'\\',
                b'{' | b'[' => self.enter(offset, line, byte),
                b'}' | b']' => self.leave(offset, byte),
                _ => {}
            }
            self.depth == 0
        };
        let taken = (start..).zip(text.bytes()).position(is_last).map_or(text, |last| &text[..=last]);
        self.is_too_long |= start + taken.len() > MAX_BYTES;
        self.text.push_str(if self.is_too_long { "" } else { taken });
        taken
    }

    fn enter(&mut self, offset: usize, line: usize, byte: u8) {
        let part = Part { bytes: offset..offset, line, depth: self.depth, bracket: byte.into() };
        self.open.extend((self.depth < MAX_DEPTH).then_some(part));
        self.depth += 1;
    }

    fn leave(&mut self, offset: usize, byte: u8) {
        self.depth -= 1;
        let Some(mut part) = self.open.pop_if(|part| part.depth == self.depth) else { return };
        // Where a bracket is missing, the wrong one closes a part that has swallowed the sound ones after it.
        if part.depth > 0 && !self.is_too_long && matches!((part.bracket, byte), ('{', b'}') | ('[', b']')) {
            while self.closed.pop_if(|inner| inner.bytes.start > part.bytes.start).is_some() {}
            part.bytes.end = offset + 1;
            self.closed.push(part);
        }
    }
}

/// The length of what is left of a string, if it is properly closed.
fn rest_of_string(line: &str) -> Option<usize> {
    let pieces = many0_count(alt((is_not::<_, _, ()>("\\\""), recognize((char('\\'), anychar)))));
    let follows = peek((space0, alt((recognize(one_of(",:]}")), eof))));
    terminated(recognize((pieces, char('"'))), follows).parse(line).ok().map(|(_, string)| string.len())
}

fn is_at_other_record(source: &mut Source<impl Read>, awaits_value: bool) -> bool {
    let may_lack_heading = source.is_at_paragraph_start() && !source.rest().starts_with('"');
    match if may_lack_heading { Format::at(source) } else { Format::heading_at(source) } {
        // Anywhere else it looks like a part, and is taken for one.
        Some(Format::Json) => source.is_at_margin() && !awaits_value,
        format => format.is_some(),
    }
}
