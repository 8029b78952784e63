//! The words and signs of PGN.

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_till1, take_while1};
use nom::character::complete::{anychar, char, digit1, none_of, space0};
use nom::combinator::opt;
use nom::multi::fold_many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::pgn::RESULTS;
use crate::game::GameResult;

pub enum Token<'a> {
    Tag(&'a str, String),
    /// The text, and whether its brace is closed.
    Comment(&'a str, bool),
    OpenVariation,
    CloseVariation,
    MoveNumber,
    Move(&'a str),
    Result(GameResult),
    Ignored,
}

pub fn tag(input: &str) -> IResult<&str, Token<'_>> {
    let character = alt((preceded(char('\\'), anychar), none_of("\"")));
    let text = fold_many0(character, String::new, |mut text, character| {
        text.push(character);
        text
    });
    let name = delimited(space0, take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_'), space0);
    let pair = (name, delimited(char('"'), text, char('"')));
    delimited(char('['), pair, (space0, char(']'))).map(|(name, value)| Token::Tag(name, value)).parse(input)
}

/// What follows the opening brace.
pub fn comment_text(input: &str) -> IResult<&str, Token<'_>> {
    (take_till(|c| c == '}'), opt(char('}'))).map(|(text, end)| Token::Comment(text, end.is_some())).parse(input)
}

fn word(word: &str) -> Token<'_> {
    match RESULTS.iter().find(|(_, text)| *text == word) {
        Some(&(result, _)) => Token::Result(result),
        None => match word.trim_end_matches(['!', '?', '#', '+']) {
            "" => Token::Ignored,
            text => Token::Move(text),
        },
    }
}

pub fn token(input: &str) -> IResult<&str, Token<'_>> {
    alt((
        tag,
        preceded(char('{'), comment_text),
        preceded(char(';'), take_till(|c| c == '\n')).map(|_| Token::Ignored),
        char('(').map(|_| Token::OpenVariation),
        char(')').map(|_| Token::CloseVariation),
        preceded(char('$'), digit1).map(|_| Token::Ignored),
        (opt(digit1), take_while1(|c| c == '.')).map(|_| Token::MoveNumber),
        take_till1(|c: char| c.is_whitespace() || "[]{}();\"".contains(c)).map(word),
    ))
    .parse(input)
}
