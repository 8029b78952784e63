//! Writes a record as PGN. No value can end its tag or its comment, and no move the record.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::token::{Token, token};
use crate::record::model::{RESULTS, Record, result_text};
use crate::record::start::first_place;
use crate::record::tree::Variation;
use crate::util::text::printable;

const LINE_WIDTH: usize = 79;

/// The whole record with the empty line after it.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, value) in &self.tags {
            writeln!(f, "[{name} \"{}\"]", as_tag_value(value))?;
        }
        let mut movetext = Movetext::default();
        movetext.line(&self.main, first_place(self.tag("FEN")))?;
        movetext.word(result_text(self.result));
        writeln!(f, "\n{}\n", movetext.text)
    }
}

impl Record {
    /// The move at this index of the main line, as in `17... a4b4,b4b1`.
    pub(crate) fn numbered_move(&self, index: usize) -> String {
        format!("{}{}", MoveNumber(first_place(self.tag("FEN")) + index as u64), self.main.plies[index].text)
    }
}

/// Of the move after so many plies.
struct MoveNumber(u64);

impl fmt::Display for MoveNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.0 / 2 + 1, if self.0.is_multiple_of(2) { ". " } else { "... " })
    }
}

#[derive(Default)]
struct Movetext {
    text: String,
    line_start: usize,
    /// What is to stay on one line with the next word.
    prefix: String,
    starts_paragraph: bool,
}

impl Movetext {
    fn word(&mut self, word: &str) {
        let fits = self.text.len() - self.line_start + 1 + self.prefix.len() + word.len() <= LINE_WIDTH;
        // Readers take a line that starts with one of these for a tag, a remark or another record.
        let start = if self.prefix.is_empty() { word } else { &self.prefix };
        let may_start_line =
            start.starts_with("[%") || !(start.starts_with(['[', '%', '#']) || start.starts_with("(;"));
        let starts_paragraph = std::mem::take(&mut self.starts_paragraph);
        if (starts_paragraph || !fits) && may_start_line && !self.text.is_empty() {
            self.text.push_str(if starts_paragraph { "\n\n" } else { "\n" });
            self.line_start = self.text.len();
        } else if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.extend([&self.prefix, word]);
        self.prefix.clear();
    }

    /// `place` counts the plies before the line.
    fn line(&mut self, line: &Variation, place: u64) -> fmt::Result {
        line.intro.iter().for_each(|intro| self.comment(intro));
        let mut is_interrupted = true;
        for (place, ply) in (place..).zip(&line.plies) {
            if is_interrupted || place.is_multiple_of(2) {
                write!(self.prefix, "{}", MoveNumber(place))?;
            }
            self.word(&as_one_move(&ply.text));
            ply.marks.iter().for_each(|glyph| self.word(&format!("${glyph}")));
            ply.comment.iter().for_each(|comment| self.comment(comment));
            for variation in ply.variations.iter().filter(|&variation| *variation != Variation::default()) {
                self.prefix.push('(');
                self.line(variation, place)?;
                self.close();
            }
            is_interrupted = ply.comment.is_some() || !ply.variations.is_empty();
        }
        Ok(())
    }

    fn close(&mut self) {
        if self.text.len() - self.line_start >= LINE_WIDTH {
            self.text.push('\n');
            self.line_start = self.text.len();
        }
        self.text.push(')');
    }

    /// PGN has no way to write a brace in a comment. Its lines are wrapped anew, but an empty one is kept.
    fn comment(&mut self, comment: &str) {
        let safe = |character| match character {
            '{' => '(',
            '}' => ')',
            '\n' => '\n',
            '\r' => ' ',
            _ => printable(character),
        };
        let comment =
            if is_plain_text(comment, ['{', '}']) { comment.into() } else { Cow::from_iter(comment.chars().map(safe)) };
        let comment = ["{", &comment, "}"].concat();
        if comment.len() <= LINE_WIDTH / 2 && !comment.contains('\n') {
            return self.word(&comment);
        }
        for line in comment.split('\n') {
            self.starts_paragraph |= line.trim().is_empty();
            for word in line.split(' ').filter(|word| !word.is_empty()) {
                // A command such as `[%eval 0.35]` stays on one line.
                if word.contains("[%") && !word.contains([']', '}']) {
                    self.prefix.extend([word, " "]);
                } else {
                    self.word(word);
                }
            }
        }
    }
}

fn as_tag_value(text: &str) -> Cow<'_, str> {
    if is_plain_text(text, ['\\', '"']) {
        return text.into();
    }
    String::from_iter(text.replace('\n', " ").chars().map(printable)).replace('\\', "\\\\").replace('"', "\\\"").into()
}

/// Most texts need no change, and are much quicker to copy than to take apart.
fn is_plain_text(text: &str, special: [char; 2]) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !special.contains(&byte.into()))
}

/// A text that is no move must not become one, nor anything else.
fn as_one_move(text: &str) -> Cow<'_, str> {
    let is_plain = |sign: char| sign.is_ascii_alphanumeric() || matches!(sign, ',' | ':' | '-' | '/');
    let is_result = RESULTS.iter().any(|(_, result)| *result == text);
    let is_word = text.starts_with(|first: char| first.is_ascii_alphanumeric()) && !is_result;
    let reads_back = || {
        text.chars().all(|sign| sign == ' ' || sign.is_ascii_graphic())
            && matches!(token(text), Ok(("", Token::Move(read, None))) if read == text)
    };
    if is_word && (text.chars().all(is_plain) || reads_back()) {
        text.into()
    } else {
        format!("~{}", text.replace(|sign| !is_plain(sign), "~")).into()
    }
}
