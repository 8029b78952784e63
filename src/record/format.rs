//! Tells where a record begins, and its format.

use std::io::Read;

use nom::Parser;
use nom::bytes::complete::{is_not, tag_no_case, take_while1};
use nom::character::complete::{alpha1, char, space0, space1};
use nom::combinator::verify;
use nom::multi::many0_count;
use nom::sequence::delimited;

use super::encoding::CHAMPIONSHIP_MARK;
use super::model::is_tag_letter;
use super::source::Source;
use crate::game::MAX_BOARD_FIELD;

/// The properties that an SGF game begins with, and that no variation does.
const ROOT_PROPERTIES: [&str; 8] = ["FF", "GM", "CA", "SZ", "AP", "EV", "PB", "PW"];
/// Enough bytes to tell any format by.
pub const GLIMPSE: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Pgn,
    Sgf,
    Championship,
    Json,
    /// A FEN, or what follows `position` in the protocol.
    PositionLine,
}

fn begins<'a, O>(mut parser: impl Parser<&'a str, Output = O, Error = ()>, text: &'a str) -> bool {
    parser.parse(text).is_ok()
}

impl Format {
    /// The format of a record that begins here, unless that is only to be guessed.
    pub fn at(source: &mut Source<impl Read>) -> Option<Self> {
        Self::heading_at(source).or_else(|| match source.rest().as_bytes().first()? {
            b'(' => source.glimpse(0, GLIMPSE).starts_with("(;").then_some(Self::Sgf),
            // Its slashes must not make a comment or a tag a FEN.
            b'{' | b'[' => None,
            _ if is_first_move(source.rest()) => Some(Self::Pgn),
            _ => is_position(source.rest()).then_some(Self::PositionLine),
        })
    }

    /// The same for a heading, a beginning that is known anywhere on a line.
    pub fn heading_at(source: &mut Source<impl Read>) -> Option<Self> {
        may_start_heading(source.rest().bytes().next()?).then(|| heading(source, 0))?
    }
}

/// The bytes up to the next heading after this place, or else to the line's end. Readers let no word go on past it, and
/// a text only if that is properly closed. So a record that was cut short ends where another was joined to it.
pub fn length_to_heading(source: &mut Source<impl Read>) -> usize {
    let length = source.rest().len();
    let known = source.from_heading.filter(|&beyond| beyond < length).map(|beyond| length - beyond);
    let found = known.or_else(|| find_heading(source)).unwrap_or(length);
    source.from_heading = Some(length - found);
    found
}

fn find_heading(source: &mut Source<impl Read>) -> Option<usize> {
    let mut skip = 0;
    loop {
        skip += 1 + source.rest().as_bytes().get(skip + 1..)?.iter().position(|&sign| may_start_heading(sign))?;
        if heading(source, skip).is_some() {
            return Some(skip);
        }
    }
}

fn may_start_heading(sign: u8) -> bool {
    matches!(sign, b'#' | b'[' | b'{' | b'(')
}

fn heading(source: &mut Source<impl Read>, skip: usize) -> Option<Format> {
    let text = &source.rest()[skip..];
    // Most brackets are told from a heading by what comes next, which is quicker than a glimpse.
    let may_precede = |next: char| text[1..].starts_with([next, ' ', '\t']) || text.len() == 1;
    match text.as_bytes()[0] {
        b'#' => begins(tag_no_case(CHAMPIONSHIP_MARK), text).then_some(Format::Championship),
        b'[' if begins((char('['), space0, take_while1(is_tag_letter), space1, char('"')), text) => Some(Format::Pgn),
        b'[' if may_precede('{') || may_precede('[') => is_json(&source.glimpse(skip, GLIMPSE)).then_some(Format::Json),
        b'{' if may_precede('"') => is_json(&source.glimpse(skip, GLIMPSE)).then_some(Format::Json),
        b'(' if may_precede(';') => is_sgf_root(&source.glimpse(skip, GLIMPSE)).then_some(Format::Sgf),
        _ => None,
    }
}

/// A comment of PGN starts with a brace too, but hardly with a key.
fn is_json(text: &str) -> bool {
    begins((many0_count(char('[')), char('{'), delimited(char('"'), is_not("\""), char('"')), char(':')), text)
}

fn is_sgf_root(text: &str) -> bool {
    let is_root = |name: &str| ROOT_PROPERTIES.iter().any(|root| root.eq_ignore_ascii_case(name));
    begins((tag_no_case("(;"), verify(alpha1, is_root), char('[')), text)
}

/// Moves without tags begin so.
pub fn is_first_move(line: &str) -> bool {
    begins((tag_no_case("1."), space0, alpha1), line)
}

/// Whether it is a move, perhaps a mistyped one, rather than other words.
pub fn names_squares(text: &str) -> bool {
    let is_square = |pair: &&[u8]| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit();
    text.as_bytes().windows(2).filter(is_square).count() >= 2
}

fn is_position(line: &str) -> bool {
    let line = line.strip_prefix('"').unwrap_or(line);
    let end = line.char_indices().take(MAX_BOARD_FIELD).find(|&(_, c)| c.is_whitespace() || "\"#;".contains(c));
    let first = end.map(|(end, _)| &line[..end]).or((line.len() < MAX_BOARD_FIELD).then_some(line)).unwrap_or_default();
    let is_keyword = ["position", "fen", "fen:", "startpos"].iter().any(|known| known.eq_ignore_ascii_case(first));
    let is_board = |c: char| c.is_ascii_digit() || "Qq*/".contains(c);
    let is_small_board = first.contains('Q') && first.contains('q') && first.chars().all(is_board);
    let has_ranks = first.matches('/').nth(1).is_some() && !first.contains(['-', ':', '{', '%', ')']);
    is_keyword || is_small_board || has_ranks
}

/// Whether a file has whole games, rather than a position on each line.
pub fn holds_games(input: impl Read) -> bool {
    let mut source = Source::new(input);
    while source.skip_space() {
        let is_numbered = source.rest().starts_with("1.") || source.rest().starts_with('[');
        if is_numbered || Format::at(&mut source).is_some_and(|format| format != Format::PositionLine) {
            return true;
        }
        source.leave(0);
    }
    false
}
