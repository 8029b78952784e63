//! A record while it is being read. After a fault it is still followed to its end, so that the
//! next one is read from its true start.

use std::io;

use thiserror::Error;

use super::pgn::{Ply, Record};
use super::token::Token;
use crate::game::GameResult;
use crate::util::lines::BadLine;
use crate::util::text::quote;

const MAX_BYTES: usize = 4 << 20;
const MAX_PLIES: usize = 100_000;
const MAX_TAGS: usize = 1000;

#[derive(Debug, Error)]
pub enum PgnError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("cannot read {} as PGN", quote(.0))]
    Syntax(String),
    #[error("{} stands before this tag, where no move can", quote(.0))]
    TagAfter(String),
    #[error("the record ends without a result such as 1-0; it may have been cut short")]
    Unfinished,
    #[error("the '{0}' is never closed; the record may have been cut short")]
    Unclosed(char),
    #[error("the record has more than 4 MiB, {MAX_PLIES} plies or {MAX_TAGS} tags")]
    TooLong,
}

/// What is wrong with a record, and on which line.
pub type Flaw = (PgnError, usize);

#[derive(Default)]
pub struct Draft {
    /// The line of the first tag or move, once there is one.
    pub start: Option<usize>,
    tags: Vec<(String, String)>,
    plies: Vec<Ply>,
    /// Whether a tag has come, even a bad one, and whether a move has come since.
    pub has_heading: bool,
    in_moves: bool,
    /// The line of the open comment, and that of the outermost open variation with their number.
    comment: Option<usize>,
    variations: (usize, usize),
    bytes: usize,
    fault: Option<Flaw>,
}

impl Draft {
    pub fn in_comment(&self) -> bool {
        self.comment.is_some()
    }

    /// Whether a tag is the next record's. A bad one has no `name`.
    pub fn is_ended_by_tag(&self, name: Option<&str>, after_empty_line: bool) -> bool {
        let is_repeated = self.tags.iter().any(|(known, _)| Some(known.as_str()) == name);
        let is_first = after_empty_line || name == Some("Event");
        if !self.has_heading {
            // What stands between two records is no part of the second.
            self.start.is_some()
        } else if self.in_moves {
            is_first || is_repeated
        } else {
            is_repeated && (is_first || self.fault.is_some())
        }
    }

    /// Only the first fault is told, since the others may follow from it.
    pub fn fail(&mut self, error: PgnError, line: usize) {
        self.start.get_or_insert(line);
        self.fault.get_or_insert((error, line));
    }

    pub fn note_tag(&mut self) {
        (self.has_heading, self.in_moves) = (true, false);
    }

    /// Takes a token of `bytes` on `line`, and returns the result if that is the record's.
    pub fn add(&mut self, token: Token, bytes: usize, line: usize) -> Option<GameResult> {
        self.bytes += bytes;
        if self.bytes > MAX_BYTES || self.plies.len() > MAX_PLIES || self.tags.len() > MAX_TAGS {
            self.fail(PgnError::TooLong, self.start.unwrap_or(line));
        }
        if matches!(token, Token::Tag(..) | Token::Move(_) | Token::Result(_)) {
            self.start.get_or_insert(line);
        }
        let (is_main_line, is_sound) = (self.variations.1 == 0, self.fault.is_none());
        match token {
            Token::Tag(name, value) => {
                if self.in_moves {
                    let stray = self.plies.first().map(|ply| ply.text.clone()).unwrap_or_default();
                    self.fail(PgnError::TagAfter(stray), line);
                }
                self.note_tag();
                self.tags.extend((self.tags.len() <= MAX_TAGS).then(|| (name.into(), value)));
            }
            Token::Comment(text, closed) => {
                self.comment = self.comment.or(Some(line)).filter(|_| !closed);
                if let Some(ply) = self.plies.last_mut().filter(|_| is_main_line && is_sound) {
                    let comment = ply.comment.get_or_insert_default();
                    comment.extend([if comment.is_empty() { "" } else { " " }, text.trim()]);
                }
            }
            Token::OpenVariation if is_main_line => self.variations = (line, 1),
            Token::OpenVariation => self.variations.1 += 1,
            Token::CloseVariation if is_main_line => self.fail(PgnError::Syntax(")".into()), line),
            Token::CloseVariation => self.variations.1 -= 1,
            Token::Result(result) if is_main_line => return Some(result),
            Token::Move(text) => {
                self.in_moves = true;
                if !self.has_heading {
                    self.fail(PgnError::Syntax(text.into()), line);
                } else if is_main_line && is_sound {
                    self.plies.push(Ply { text: text.into(), comment: None });
                }
            }
            Token::Result(_) | Token::MoveNumber | Token::Ignored => {}
        }
        None
    }

    pub fn finish(self, result: GameResult) -> Result<Record, Flaw> {
        self.fault.map_or(Ok(Record { tags: self.tags, plies: self.plies, result }), Err)
    }

    /// Why the record cannot end here, unless none has begun.
    pub fn abandon(self) -> Option<Flaw> {
        let comment = self.comment.map(|line| (PgnError::Unclosed('{'), line));
        let variation = (self.variations.1 > 0).then_some((PgnError::Unclosed('('), self.variations.0));
        self.fault.or(comment).or(variation).or(self.start.map(|line| (PgnError::Unfinished, line)))
    }
}
