//! Reads records one at a time, so that a file of any size takes little memory.

use std::io::{self, BufRead, Read};

use nom::branch::alt;
use nom::bytes::complete::{take_till, take_till1, take_while1};
use nom::character::complete::{anychar, char, digit1, none_of, space0};
use nom::combinator::{opt, rest};
use nom::multi::fold_many0;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};
use thiserror::Error;

use super::{Ply, RESULTS, Record};
use crate::lines::{BadLine, Lines, decoded_lines};
use crate::text::quote;
use crate::view::GameResult;

const MAX_RECORD: usize = 4 << 20;

#[derive(Debug, Error)]
pub enum PgnError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("cannot read {} as PGN", quote(.0))]
    Syntax(String),
    #[error("the record ends without a result such as 1-0; it may have been cut short")]
    Unfinished,
    #[error("the record is longer than 4 MiB")]
    TooLong,
}

enum Token<'a> {
    Tag(&'a str, String),
    /// The text, and whether its brace is closed on this line.
    Comment(&'a str, bool),
    OpenVariation,
    CloseVariation,
    Word(&'a str),
    Ignored,
}

fn tag(input: &str) -> IResult<&str, Token<'_>> {
    let character = alt((preceded(char('\\'), anychar), none_of("\"")));
    let text = fold_many0(character, String::new, |mut text, character| {
        text.push(character);
        text
    });
    let name = delimited(space0, take_while1(|c: char| c.is_ascii_alphanumeric() || c == '_'), space0);
    let pair = (name, delimited(char('"'), text, char('"')));
    delimited(char('['), pair, (space0, char(']'))).map(|(name, value)| Token::Tag(name, value)).parse(input)
}

fn comment_text(input: &str) -> IResult<&str, Token<'_>> {
    (take_till(|c| c == '}'), opt(char('}'))).map(|(text, end)| Token::Comment(text, end.is_some())).parse(input)
}

fn token(input: &str) -> IResult<&str, Token<'_>> {
    alt((
        tag,
        preceded(char('{'), comment_text),
        preceded(char(';'), rest).map(|_| Token::Ignored),
        char('(').map(|_| Token::OpenVariation),
        char(')').map(|_| Token::CloseVariation),
        preceded(char('$'), digit1).map(|_| Token::Ignored),
        (opt(digit1), take_while1(|c| c == '.')).map(|_| Token::Ignored),
        take_till1(|c: char| c.is_whitespace() || "[]{}();\"".contains(c)).map(Token::Word),
    ))
    .parse(input)
}

/// A record that has not reached its result.
#[derive(Default)]
struct Draft {
    tags: Vec<(String, String)>,
    plies: Vec<Ply>,
    in_comment: bool,
    variations: usize,
    bytes: usize,
}

impl Draft {
    fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.plies.is_empty()
    }

    /// Returns the result, if `token` is one.
    fn add(&mut self, token: Token) -> Result<Option<GameResult>, PgnError> {
        match token {
            Token::Tag(..) if !self.plies.is_empty() => return Err(PgnError::Unfinished),
            Token::Tag(name, _) if name == "Event" && self.tags.iter().any(|(known, _)| known == name) => {
                return Err(PgnError::Unfinished);
            }
            Token::Tag(name, value) => self.tags.push((name.into(), value)),
            Token::Comment(text, closed) => {
                self.in_comment = !closed;
                if let Some(ply) = self.plies.last_mut().filter(|_| self.variations == 0) {
                    let comment = ply.comment.get_or_insert_default();
                    comment.extend([if comment.is_empty() { "" } else { " " }, text.trim()]);
                }
            }
            Token::OpenVariation => self.variations += 1,
            Token::CloseVariation => {
                self.variations = self.variations.checked_sub(1).ok_or(PgnError::Syntax(")".into()))?
            }
            Token::Word(word) if self.variations == 0 => match RESULTS.iter().find(|(_, text)| *text == word) {
                Some(&(result, _)) => return Ok(Some(result)),
                None if self.tags.is_empty() => return Err(PgnError::Syntax(word.into())),
                None => {
                    self.plies.push(Ply { text: word.trim_end_matches(['!', '?', '#', '+']).into(), comment: None })
                }
            },
            Token::Word(_) | Token::Ignored => {}
        }
        Ok(None)
    }
}

/// The records of a file. Nothing follows an error, since what comes after it cannot be trusted.
pub struct Records<'a> {
    lines: Lines<Box<dyn BufRead + 'a>>,
    current: String,
    /// How much of `current` has been read.
    column: usize,
    failed: bool,
    /// The line at which the last record starts, or at which the error is.
    pub line: usize,
}

impl<'a> Records<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        Self { lines: decoded_lines(input), current: String::new(), column: 0, failed: false, line: 1 }
    }

    /// The bytes up to the end of the last line read.
    pub fn offset(&self) -> u64 {
        self.lines.offset
    }

    fn read(&mut self) -> Result<Option<Record>, PgnError> {
        let mut draft = Draft::default();
        loop {
            let text = self.current[self.column..].trim_start();
            if text.is_empty() {
                let Some(line) = self.lines.next().transpose()? else {
                    return if draft.is_empty() && !draft.in_comment { Ok(None) } else { Err(PgnError::Unfinished) };
                };
                self.current = line?;
                // A line that starts with a percent sign is for other programs.
                self.column = if self.current.starts_with('%') && !draft.in_comment { self.current.len() } else { 0 };
                continue;
            }
            if draft.is_empty() {
                self.line = self.lines.number;
            }
            let parsed = if draft.in_comment { comment_text(text) } else { token(text) };
            let (after, token) = parsed.map_err(|_| PgnError::Syntax(text.into()))?;
            draft.bytes += text.len() - after.len();
            self.column = self.current.len() - after.len();
            if let Some(result) = draft.add(token)? {
                return Ok(Some(Record { tags: draft.tags, plies: draft.plies, result }));
            } else if draft.bytes > MAX_RECORD {
                return Err(PgnError::TooLong);
            }
        }
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Record, PgnError>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = if self.failed { Ok(None) } else { self.read() };
        self.failed |= record.is_err();
        if matches!(record, Err(PgnError::Line(_) | PgnError::Syntax(_))) {
            self.line = self.lines.number;
        }
        record.transpose()
    }
}
