//! The pieces that the grammar is made of. A parser that does not match lets the next alternative
//! try, and one that refuses ends the parse with its reason.

use std::ops::RangeInclusive;

use nom::combinator::{eof, map_opt, rest, verify};
use nom::error::{ErrorKind, ParseError};
use nom::{Err, IResult, Parser};

use super::error::CommandError;
use crate::util::words::{Words, integer, word};

/// A mismatch has no reason.
pub struct Snag(pub Option<CommandError>);

impl ParseError<&str> for Snag {
    fn from_error_kind(_: &str, _: ErrorKind) -> Self {
        Self(None)
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

pub type Parsed<'a, T> = IResult<&'a str, T, Snag>;

pub fn refusal(error: impl Into<CommandError>) -> Err<Snag> {
    Err::Failure(Snag(Some(error.into())))
}

/// The next word, without taking it.
pub fn next_word(input: &str) -> Option<&str> {
    Words(input).next()
}

/// Refuses unless `parser` matches: the word `after` needs what is `expected`.
pub fn needs<'a, T>(
    after: &str,
    expected: &str,
    mut parser: impl Parser<&'a str, Output = T, Error = Snag>,
) -> impl Parser<&'a str, Output = T, Error = Snag> {
    move |input| match parser.parse(input) {
        Err(Err::Error(_)) => Err(refusal(CommandError::expected(after, expected, next_word(input)))),
        matched => matched,
    }
}

/// All that is left of the line, which must be something.
pub fn text(input: &str) -> Parsed<'_, &str> {
    verify(rest.map(str::trim), |text: &str| !text.is_empty()).parse(input)
}

pub fn end_of_line(input: &str) -> Parsed<'_, ()> {
    eof(input.trim_start()).map(|(rest, _)| (rest, ()))
}

/// Refuses any further word after `command`.
pub fn nothing_more<'a>(command: &str) -> impl Parser<&'a str, Output = (), Error = Snag> {
    move |input| match next_word(input) {
        Some(found) => Err(refusal(CommandError::Surplus { command: command.into(), found: found.into() })),
        None => Ok((input, ())),
    }
}

pub fn whole_number(input: &str) -> Parsed<'_, i128> {
    map_opt(word, integer).parse(input)
}

/// The number in `range` that `after` needs.
pub fn number_in(range: RangeInclusive<u64>, after: &str, text: Option<&str>) -> Result<u64, CommandError> {
    let number = text.and_then(integer).and_then(|number| u64::try_from(number).ok());
    let expected = || format!("a number from {} to {}", range.start(), range.end());
    number.filter(|number| range.contains(number)).ok_or_else(|| CommandError::expected(after, expected(), text))
}

/// Refuses unless the next word is a number in `range`.
pub fn number<'a>(after: &str, range: RangeInclusive<u64>) -> impl Parser<&'a str, Output = u64, Error = Snag> {
    move |input| {
        let mut words = Words(input);
        number_in(range.clone(), after, words.next()).map(|number| (words.0, number)).map_err(refusal)
    }
}
