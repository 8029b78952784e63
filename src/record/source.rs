//! Decodes a file in one encoding, splits it into lines, and detects the format of the record at the cursor. The
//! current record's lines are kept, so that a reader can backtrack.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use nom::Parser;
use nom::bytes::complete::{is_not, tag_no_case, take_while1};
use nom::character::complete::{alpha1, char, space0};
use nom::combinator::verify;

use super::draft::{Flaw, MAX_BYTES, MAX_LINES};
use super::model::{is_among, is_tag_letter};
use super::sgf;
use crate::game::MAX_BOARD_FIELD;
use crate::util::lines::Lines;

/// The encoding is chosen from this much of a file's start.
const SAMPLE_BYTES: usize = 1 << 20;
/// chardetng is slow, so the sample ends this many bytes after its first non-ASCII byte.
const DETECTED_BYTES: usize = 64 << 10;

#[derive(Default)]
struct Line {
    text: String,
    /// The offset of its end in the decoded text. For UTF-8, that is also its offset in the file.
    end: u64,
    /// Set if the line was too long or could not be decoded.
    flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub line: usize,
    pub column: usize,
}

pub struct Source<R> {
    input: Lines<BufReader<DecodeReaderBytes<BufReader<R>, Vec<u8>>>>,
    encoding: &'static Encoding,
    /// The encoding, if it is only a guess and the user has not yet been told. Valid UTF-8 needs no warning.
    pub guess: Option<&'static Encoding>,
    /// The lines from the record's `start` on.
    kept: VecDeque<Line>,
    start: Cursor,
    pub at: Cursor,
    /// The I/O error that ended the input, if any.
    pub error: Option<io::Error>,
    has_ended: bool,
}

impl<R: Read> Source<R> {
    pub fn new(input: R, encoding: Option<&'static Encoding>) -> Self {
        let mut input = BufReader::with_capacity(SAMPLE_BYTES, input);
        // This reads only what a pipe already holds, so that each game is returned as soon as it arrives.
        let (sample, error) = input.fill_buf().map_or_else(|error| (&[][..], Some(error)), |sample| (sample, None));
        let encoding = Encoding::for_bom(sample).map(|(marked, _)| marked).or(encoding);
        let guess = encoding.unwrap_or_else(|| guess_encoding(sample));
        let named = encoding.or_else(|| sgf::declared_encoding(&guess.decode(sample).0));
        let encoding = named.unwrap_or(guess);
        // UTF-8 is not transcoded, so that offsets match the file, and invalid bytes differ from a real U+FFFD.
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding).filter(|&encoding| encoding != UTF_8))
            .utf8_passthru(true)
            .bom_override(true)
            .build(input);
        Self {
            input: Lines::new(BufReader::new(decoded)),
            encoding,
            guess: (named.is_none() && guess != UTF_8).then_some(guess),
            kept: VecDeque::from([Line::default()]),
            start: Cursor::default(),
            at: Cursor::default(),
            has_ended: error.is_some(),
            error,
        }
    }

    fn current(&self) -> &Line {
        &self.kept[self.at.line - self.start.line]
    }

    /// What is left of the line.
    pub fn rest(&self) -> &str {
        &self.current().text[self.at.column..]
    }

    /// The bytes up to the end of the line.
    pub fn offset(&self) -> u64 {
        self.current().end
    }

    pub fn is_at_line_start(&self) -> bool {
        self.current().text[..self.at.column].trim_end_matches(is_space).is_empty()
    }

    pub fn is_at_paragraph_start(&self) -> bool {
        let previous = (self.at.line - self.start.line).checked_sub(1).map(|index| &self.kept[index].text);
        self.is_at_line_start() && previous.is_some_and(|text| text.chars().all(is_space))
    }

    pub fn skip(&mut self, bytes: usize) {
        self.at.column += bytes;
    }

    pub fn skip_line(&mut self) {
        self.skip(self.rest().len());
    }

    /// Skips whitespace on this line, and returns whether anything follows it.
    pub fn has_more_on_line(&mut self) -> bool {
        let rest = self.rest();
        let left = rest.trim_start_matches(is_space).len();
        self.at.column += rest.len() - left;
        left > 0
    }

    /// Skips whitespace, across lines. Returns false at the end of the input.
    pub fn skip_space(&mut self) -> bool {
        while !self.has_more_on_line() {
            if !self.next_line() {
                return false;
            }
        }
        true
    }

    /// Like `skip_space`, but starts a new record and discards all earlier lines.
    pub fn skip_to_record(&mut self) -> bool {
        loop {
            let has_more = self.has_more_on_line();
            self.kept.drain(..self.at.line - self.start.line);
            self.start = self.at;
            if has_more || !self.next_line() {
                return has_more;
            }
        }
    }

    /// Consumes an opening bracket or quote, and the text up to `close`. `None` if that never comes.
    pub fn enclosed(&mut self, close: u8, escape: Option<u8>) -> Option<String> {
        self.skip(1);
        let mut text = String::new();
        loop {
            let (rest, mut unescaped) = (self.rest(), 0);
            for at in memchr::memchr2_iter(close, escape.unwrap_or(close), rest.as_bytes()) {
                if at >= unescaped && rest.as_bytes()[at] == close {
                    text.push_str(&rest[..at]);
                    self.skip(at + 1);
                    return Some(text);
                } else if at >= unescaped {
                    unescaped = at + 2;
                }
            }
            text.extend([rest, "\n"]);
            self.next_line().then_some(())?;
        }
    }

    /// Runs `read` without consuming anything.
    pub fn peek<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.at;
        let found = read(self);
        self.at = before;
        found
    }

    /// The first decoding or size fault in the text that the record has consumed, and its line.
    pub fn flaw(&self) -> Option<(Flaw, usize)> {
        let end = self.at.line + usize::from(self.at.line == self.start.line || !self.is_at_line_start());
        let in_line =
            self.kept.iter().zip(self.start.line..end).find_map(|(line, number)| Some((line.flaw.clone()?, number)));
        in_line.or(self.is_too_long().then_some((Flaw::TooLong, self.start.line)))
    }

    fn is_too_long(&self) -> bool {
        let (lines, first) = (self.at.line - self.start.line, &self.kept[0]);
        let bytes = (self.offset() - first.end) as usize + first.text.len() - self.start.column;
        lines > 0 && bytes.saturating_sub(self.rest().len()) > MAX_BYTES || lines >= MAX_LINES
    }

    /// Moves to the next line. Returns false at the end of the input, or if the record has grown too long.
    pub fn next_line(&mut self) -> bool {
        self.skip_line();
        if self.is_too_long() {
            return false;
        }
        if self.at.line + 1 == self.start.line + self.kept.len() {
            let Some(line) = self.read_line() else { return false };
            self.kept.push_back(line);
        }
        self.at = Cursor { line: self.at.line + 1, column: 0 };
        true
    }

    fn read_line(&mut self) -> Option<Line> {
        let read = if self.has_ended { None } else { self.input.next_bytes() };
        self.has_ended = !matches!(read, Some(Ok(_)));
        let malformed = Some(Flaw::Encoding(self.encoding.name()));
        let (text, flaw) = match read?.map_err(|error| self.error = Some(error)).ok()? {
            Ok(bytes) => match String::from_utf8(bytes) {
                Ok(text) if self.encoding == UTF_8 || !text.contains(char::REPLACEMENT_CHARACTER) => (text, None),
                Ok(text) => (text, malformed),
                Err(error) => (String::from_utf8_lossy(error.as_bytes()).into(), malformed),
            },
            Err(too_long) => (format!("{}…", too_long.beginning()), Some(too_long.into())),
        };
        Some(Line { text, end: self.input.offset, flaw })
    }
}

/// Concatenated files contain byte order marks, and old programs end a file with Ctrl-Z.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}')
}

fn guess_encoding(sample: &[u8]) -> &'static Encoding {
    let sample = &sample[..sample.len().min(Encoding::ascii_valid_up_to(sample) + DETECTED_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    // The championship's format is Chinese, but a record may have too few characters to show it.
    let country = sample.trim_ascii_start().starts_with(CHAMPIONSHIP_MARK.as_bytes()).then_some(&b"cn"[..]);
    detector.guess(country, Utf8Detection::Allow)
}

const CHAMPIONSHIP_MARK: &str = "#[AM]";
pub const POSITION_KEYWORDS: [&str; 3] = ["position", "fen", "fen:"];
/// After `(;`, these properties indicate an SGF variation, and any other indicates a new game.
const MOVE_PROPERTIES: [&str; 13] = ["B", "W", "C", "N", "TE", "BM", "IT", "DO", "BL", "WL", "LB", "TR", "CR"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Pgn,
    /// PGN without tags.
    Moves,
    Sgf,
    Championship,
    Json,
    /// A line with a FEN, or with what follows `position` in the protocol.
    Position,
}

impl Format {
    /// The format of the record that starts here, if one does.
    pub fn at(source: &mut Source<impl Read>) -> Option<Self> {
        match source.rest() {
            text if text.starts_with(['(', '[', '{']) => source.peek(Self::in_brackets),
            text if begins(tag_no_case(CHAMPIONSHIP_MARK), text) => Some(Self::Championship),
            text if begins((tag_no_case("1."), space0, alpha1), text) => Some(Self::Moves),
            text => is_position(text).then_some(Self::Position),
        }
    }

    fn in_brackets(source: &mut Source<impl Read>) -> Option<Self> {
        let mut opening = String::new();
        while opening.len() < 3 && source.skip_space() && source.rest().starts_with(['(', '[', '{', ';']) {
            opening.push_str(&source.rest()[..1]);
            source.skip(1);
        }
        source.skip_space();
        let (text, quote) = (source.rest(), || char('"'));
        let root_property = verify(alpha1, |name| !is_among(name, &MOVE_PROPERTIES));
        match opening.as_str() {
            "[" if begins((take_while1(is_tag_letter), space0, quote()), text) => Some(Self::Pgn),
            "(;" if text.contains("GM[") || begins((root_property, space0, char('[')), text) => Some(Self::Sgf),
            "{" | "[{" | "[[{" if begins((quote(), is_not("\"}"), quote(), space0, char(':')), text) => {
                Some(Self::Json)
            }
            _ => None,
        }
    }
}

pub fn begins<'a, O>(mut parser: impl Parser<&'a str, Output = O, Error = ()>, text: &'a str) -> bool {
    parser.parse(text).is_ok()
}

/// Whether `text` names at least two squares, and so is probably a move, even if mistyped.
pub fn names_squares(text: &str) -> bool {
    let is_square = |pair: &&[u8]| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit();
    text.as_bytes().windows(2).filter(is_square).count() >= 2
}

fn is_position(line: &str) -> bool {
    let letters = line.strip_prefix('"').unwrap_or(line).chars().take(MAX_BOARD_FIELD);
    let word = String::from_iter(letters.take_while(|&c| !c.is_whitespace() && !"\"#;".contains(c)));
    let is_board = |c: char| c.is_ascii_digit() || "Qq*/".contains(c);
    let is_small_board = word.contains('Q') && word.contains('q') && word.chars().all(is_board);
    let has_ranks = word.matches('/').count() >= 2 && !word.contains(['-', ':', '.', '{', '%', '(', ')']);
    is_among(&word, &POSITION_KEYWORDS) || is_among(&word, &["startpos"]) || is_small_board || has_ranks
}
