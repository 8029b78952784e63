//! Parsers for whitespace-separated words, integers and `KEY=VALUE` settings.

use nom::bytes::complete::{take_till1, take_while};
use nom::character::complete::{digit1, one_of};
use nom::combinator::{all_consuming, not, opt, recognize, verify};
use nom::error::ParseError;
use nom::multi::many0_count;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::text::quote;

pub fn word<'a, E: ParseError<&'a str>>(input: &'a str) -> IResult<&'a str, &'a str, E> {
    preceded(take_while(char::is_whitespace), take_till1(char::is_whitespace)).parse(input)
}

/// Matches the word `expected`, ignoring case.
pub fn keyword<'a, E: ParseError<&'a str>>(expected: &str) -> impl Parser<&'a str, Output = &'a str, Error = E> {
    verify(word, move |found: &str| found.eq_ignore_ascii_case(expected))
}

/// Zero or more words, up to the keyword `end` or the end of the line.
pub fn words_until<'a, E: ParseError<&'a str>>(end: &str) -> impl Parser<&'a str, Output = &'a str, Error = E> {
    recognize(many0_count(preceded(not(keyword(end)), word))).map(str::trim)
}

/// Splits `input` into the words before the keyword `end` and, if it occurs, those after it.
pub fn split_at_keyword<'a>(input: &'a str, end: &str) -> (&'a str, Option<&'a str>) {
    let (rest, before) = words_until::<()>(end).parse(input).unwrap_or((input, ""));
    (before, keyword::<()>(end).parse(rest).ok().map(|(after, _)| after.trim()))
}

/// Parses an integer, saturating on overflow.
pub fn integer(text: &str) -> Option<i128> {
    let parsed: IResult<_, _> = all_consuming((opt(one_of("+-")), digit1)).parse(text);
    let (_, (sign, digits)) = parsed.ok()?;
    let size = digits.parse().unwrap_or(i128::MAX);
    Some(if sign == Some('-') { -size } else { size })
}

/// Passes the key and the value of each `KEY=VALUE` word to `set`, in lower case. `set` returns `None` to refuse one.
pub fn read_settings(
    words: &[String],
    usage: &str,
    mut set: impl FnMut(&str, &str) -> Option<()>,
) -> Result<(), String> {
    words.iter().try_for_each(|word| {
        let accepted = word.to_ascii_lowercase().split_once('=').and_then(|(key, value)| set(key, value));
        accepted.ok_or_else(|| format!("{usage}, not {}", quote(word)))
    })
}

/// The words of a command that are still to be read.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (rest, found) = word::<()>(self.0).ok()?;
        self.0 = rest;
        Some(found)
    }
}

impl<'a> Words<'a> {
    /// Consumes the rest of the line.
    pub fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.0).trim()
    }
}
