//! Finds where a JSON value ends, even a bad one.

use std::io::Read;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::is_not;
use nom::character::complete::{anychar, char, one_of, space0};
use nom::combinator::{eof, peek, recognize};
use nom::multi::many0_count;
use nom::sequence::terminated;

use crate::record::flaw::{Flaw, MAX_BYTES};
use crate::record::format::{Format, length_to_heading};
use crate::record::source::Source;

#[derive(Default)]
struct Brackets {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Brackets {
    /// The length of the part of `line` that closes the last bracket, if it does.
    fn close_in(&mut self, line: &str) -> Option<usize> {
        let closes = |byte| {
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => {}
                b'"' => self.in_string ^= true,
                _ if self.in_string => self.is_escaped = byte == b'\\',
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            self.depth == 0
        };
        line.bytes().position(closes).map(|last| last + 1)
    }
}

/// The length of what is left of a string, if it is properly closed.
fn rest_of_string(line: &str) -> Option<usize> {
    let pieces = many0_count(alt((is_not::<_, _, ()>("\\\""), recognize((char('\\'), anychar)))));
    let follows = peek((space0, alt((recognize(one_of(",:]}")), eof))));
    terminated(recognize((pieces, char('"'))), follows).parse(line).ok().map(|(_, rest)| rest.len())
}

/// Adds the value that begins here to `text`, or as much as there is of it.
pub fn take_value(source: &mut Source<impl Read>, text: &mut String) -> Result<(), Flaw> {
    let (mut brackets, mut is_too_long, mut quoting) = (Brackets::default(), false, None);
    let is_closed = loop {
        let reach = quoting.unwrap_or_else(|| length_to_heading(source));
        let end = brackets.close_in(&source.rest()[..reach]);
        let part = &source.rest()[..end.unwrap_or(reach)];
        is_too_long |= text.len() + part.len() > MAX_BYTES;
        text.push_str(if is_too_long { "" } else { part });
        let (awaits_value, line_before) = (part.trim_end().ends_with([',', ':', '[']), source.line);
        source.skip(part.len());
        quoting = brackets.in_string.then(|| rest_of_string(source.rest())).flatten();
        if quoting.is_some() {
            continue;
        }
        // No string goes on to another line.
        let is_broken = std::mem::take(&mut brackets.in_string);
        if end.is_some() || !source.skip_space() || is_at_other_record(source, is_broken, awaits_value) {
            break end.is_some();
        }
        text.extend(std::iter::repeat_n('\n', (source.line - line_before).min(MAX_BYTES.saturating_sub(text.len()))));
    };
    match text.chars().next() {
        _ if is_too_long => Err(Flaw::TooLong),
        Some(bracket) if !is_closed => Err(Flaw::Unclosed(bracket)),
        _ => Ok(()),
    }
}

fn is_at_other_record(source: &mut Source<impl Read>, follows_broken_string: bool, awaits_value: bool) -> bool {
    match Format::heading_at(source) {
        Some(Format::Json) => follows_broken_string || source.is_at_line_start() && !awaits_value,
        heading => heading.is_some(),
    }
}
