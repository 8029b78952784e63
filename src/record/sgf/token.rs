//! The words and signs of SGF.

use nom::branch::alt;
use nom::bytes::complete::{is_a, is_not};
use nom::character::complete::{alpha1, anychar, char};
use nom::combinator::{opt, recognize, success, value};
use nom::multi::fold_many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

pub enum Token {
    OpenTree,
    CloseTree,
    Node,
    Name(String),
    /// As much of it as there is.
    Value(String, End),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Bracket,
    /// It takes away a line break that follows.
    Backslash,
    Open,
}

/// What follows the opening bracket.
pub fn value_text(input: &str) -> IResult<&str, Token> {
    let piece = alt((is_not("\\]"), preceded(char('\\'), recognize(anychar))));
    let text = fold_many0(piece, String::new, |text, piece| text + piece);
    let end = alt((value(End::Bracket, char(']')), value(End::Backslash, char('\\')), success(End::Open)));
    (text, end).map(|(text, end)| Token::Value(text, end)).parse(input)
}

/// A FEN whose pocket's bracket is not escaped.
pub fn fen_with_pocket(input: &str) -> IResult<&str, Token> {
    let fen = recognize((is_not("[]"), char('['), opt(is_a("Pp")), char(']'), is_not("[]")));
    delimited(char('['), fen, char(']')).map(|fen: &str| Token::Value(fen.into(), End::Bracket)).parse(input)
}

/// Old files spell `GM` as `GaMe`, and people type `gm`.
fn name(letters: &str) -> Token {
    let is_spelt_out = letters.len() > 2 && letters.contains(char::is_uppercase);
    Token::Name(if is_spelt_out { letters.replace(char::is_lowercase, "") } else { letters.to_ascii_uppercase() })
}

pub fn token(input: &str) -> IResult<&str, Token> {
    alt((
        char('(').map(|_| Token::OpenTree),
        char(')').map(|_| Token::CloseTree),
        char(';').map(|_| Token::Node),
        alpha1.map(name),
        preceded(char('['), value_text),
    ))
    .parse(input)
}
