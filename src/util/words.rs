//! The smallest pieces of the protocol: words and numbers with any space between them.

use nom::bytes::complete::{take_till1, take_while};
use nom::character::complete::{digit1, one_of};
use nom::combinator::{all_consuming, opt, recognize, verify};
use nom::multi::many0_count;
use nom::sequence::preceded;
use nom::{IResult, Parser};

pub fn word(input: &str) -> IResult<&str, &str> {
    preceded(take_while(char::is_whitespace), take_till1(char::is_whitespace)).parse(input)
}

/// A given word in any letter case.
pub fn keyword<'a>(expected: &str) -> impl Parser<&'a str, Output = &'a str, Error = nom::error::Error<&'a str>> {
    verify(word, move |found: &str| found.eq_ignore_ascii_case(expected))
}

/// Splits `input` at the keyword `end`: the words before it, and those after it if it is there.
pub fn split_at_keyword<'a>(input: &'a str, end: &str) -> (&'a str, Option<&'a str>) {
    let other_word = verify(word, |found: &str| !found.eq_ignore_ascii_case(end));
    let (rest, before) = recognize(many0_count(other_word)).parse(input).unwrap_or((input, ""));
    (before.trim(), keyword(end).parse(rest).ok().map(|(after, _)| after.trim()))
}

/// A whole number. One too large to hold becomes the nearest that is not.
pub fn integer(text: &str) -> Option<i128> {
    let parsed: IResult<_, _> = all_consuming((opt(one_of("+-")), digit1)).parse(text);
    let (_, (sign, digits)) = parsed.ok()?;
    let size = digits.parse().unwrap_or(i128::MAX);
    Some(if sign == Some('-') { -size } else { size })
}

/// The words of a command that are still to be read.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let (rest, found) = word(self.0).ok()?;
        self.0 = rest;
        Some(found)
    }
}

impl<'a> Words<'a> {
    /// Takes the next word if it passes `test`.
    pub fn next_if(&mut self, test: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (rest, found) = verify(word, |found: &str| test(found)).parse(self.0).ok()?;
        self.0 = rest;
        Some(found)
    }

    /// Takes all that is left.
    pub fn rest(&mut self) -> &'a str {
        std::mem::take(&mut self.0).trim()
    }
}
