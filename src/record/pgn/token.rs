//! The words and signs of PGN.

use nom::branch::alt;
use nom::bytes::complete::{is_a, is_not, take_till, take_till1, take_while1};
use nom::character::complete::{alpha1, char, digit1, one_of, space0};
use nom::combinator::{eof, opt, peek, recognize, rest};
use nom::multi::fold_many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::game::{Coordinates, GameResult};
use crate::record::model::{is_tag_letter, result_named};
use crate::record::source::is_space;

/// The signs that stand for numeric annotation glyphs.
const GLYPHS: [(&str, u8); 20] = [
    ("!", 1),
    ("?", 2),
    ("!!", 3),
    ("??", 4),
    ("!?", 5),
    ("?!", 6),
    ("=", 10),
    ("∞", 13),
    ("+=", 14),
    ("+/=", 14),
    ("⩲", 14),
    ("=+", 15),
    ("=/+", 15),
    ("⩱", 15),
    ("+/-", 16),
    ("±", 16),
    ("-/+", 17),
    ("∓", 17),
    ("+-", 18),
    ("-+", 19),
];
const SIGNS: &str = "!?#+-=/∞±∓⩲⩱";

pub enum Token<'a> {
    /// The text, and whether it ends on this line.
    Comment(&'a str, bool),
    OpenVariation,
    CloseVariation,
    /// With the glyph that is written on to it.
    Move(&'a str, Option<u8>),
    Glyph(u8),
    Result(GameResult),
    /// Of a move.
    Number(u32),
    /// A sign such as `#`.
    Ignored,
}

/// Its name and its value.
pub fn tag(input: &str) -> IResult<&str, (&str, String)> {
    // Any other backslash is itself, as in a path.
    let piece = alt((is_not("\\\""), preceded(char('\\'), recognize(one_of("\\\""))), recognize(char('\\'))));
    let text = fold_many0(piece, String::new, |text, piece| text + piece);
    let name = take_while1(is_tag_letter);
    let pair = (delimited(space0, name, space0), delimited(char('"'), text, char('"')));
    delimited(char('['), pair, (space0, char(']'))).parse(input)
}

/// What follows the opening brace.
pub fn comment_text(input: &str) -> IResult<&str, Token<'_>> {
    (take_till(|c| c == '}'), opt(char('}'))).map(|(text, end)| Token::Comment(text, end.is_some())).parse(input)
}

fn glyph(signs: &str) -> Option<u8> {
    let find = |signs: &str| GLYPHS.iter().find(|(known, _)| *known == signs).map(|&(_, glyph)| glyph);
    find(signs).or_else(|| find(signs.trim_matches(['#', '+'])))
}

fn meaning(word: &str) -> Token<'_> {
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        if let Some(result) = result_named(word) {
            return Token::Result(result);
        } else if let Some(glyph) = glyph(word) {
            return Token::Glyph(glyph);
        }
    }
    match word.trim_end_matches(|sign: char| !sign.is_ascii_alphanumeric() && SIGNS.contains(sign)) {
        "" => Token::Ignored,
        text => Token::Move(text, (text.len() < word.len()).then(|| glyph(&word[text.len()..])).flatten()),
    }
}

fn word(input: &str) -> IResult<&str, Token<'_>> {
    let letters =
        take_till1(|c: char| is_space(c) || matches!(c, '[' | ']' | '{' | '}' | '(' | ')' | ';' | '"' | '$' | '*'));
    // A lone square is no variation, but the arrow of `d1-d7(g7)`.
    let arrow = (space0, char('('), Coordinates::parse, char(')'), opt(is_a(SIGNS)));
    recognize((letters, opt(arrow))).map(meaning).parse(input)
}

fn move_number(input: &str) -> IResult<&str, Token<'_>> {
    let dot = recognize((opt((digit1, space0)), one_of(".…")));
    let without_dot = recognize((digit1, space0, peek(alt((alpha1, eof)))));
    let number = |text: &str| text.trim_end_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    alt((dot, without_dot)).map(|text| number(text).map_or(Token::Ignored, Token::Number)).parse(input)
}

/// A number past the standard's 255 is kept as words.
fn numbered_glyph(input: &str) -> IResult<&str, Token<'_>> {
    let (rest, text) = recognize((char('$'), digit1)).parse(input)?;
    Ok((rest, text[1..].parse().map_or(Token::Comment(text, true), Token::Glyph)))
}

pub fn token(input: &str) -> IResult<&str, Token<'_>> {
    match input.as_bytes().first() {
        Some(b'{') => comment_text(&input[1..]),
        Some(b';') => rest.map(|text| Token::Comment(text, true)).parse(&input[1..]),
        Some(b'$') => numbered_glyph(input),
        Some(b'(') => Ok((&input[1..], Token::OpenVariation)),
        Some(b')') => Ok((&input[1..], Token::CloseVariation)),
        Some(b'*') => Ok((&input[1..], Token::Result(GameResult::Unfinished))),
        Some(b'a'..=b'z') => word(input),
        _ => alt((move_number, word)).parse(input),
    }
}
