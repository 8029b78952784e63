//! Finds the next record after one of PGN that lacks its result.

use std::io::Read;

use nom::combinator::iterator;

use super::dialects::standard_name;
use super::token::tag;
use crate::record::draft::Draft;
use crate::record::format::{Format, is_first_move, length_to_heading, names_squares};
use crate::record::model::is_standard_tag;
use crate::record::source::Source;

/// How far a record's first tags are searched for one that the record before has too.
const BYTES_OF_FIRST_TAGS: usize = 400;

/// How far a record has come.
#[derive(Default)]
pub struct Progress {
    /// Whether a tag has come, even a bad one, and the first move since.
    pub has_tags: bool,
    pub first_move: Option<String>,
    /// Whether the last tag broke off before its bracket.
    pub is_cut: bool,
    /// The line of the open comment, and the last on which a comment was seen to close.
    pub comment: Option<usize>,
    closing_line: usize,
    /// How many are open.
    pub variations: usize,
}

impl Progress {
    /// Outside a comment, a tag is left to `is_at_other_tags`.
    pub fn is_at_other_record(&mut self, source: &mut Source<impl Read>, draft: &Draft) -> bool {
        if self.comment.is_some() {
            return Format::heading_at(source).is_some() && !self.closes_comment(source);
        }
        // Some programs number both moves of the first round.
        let is_late = draft.move_lines.len() > 1 || source.is_at_paragraph_start() && !self.has_tags;
        let is_in_main_line = self.first_move.is_some() && self.variations == 0;
        if is_late && is_in_main_line && source.is_at_line_start() && is_first_move(source.rest()) {
            return true;
        }
        // After an empty line among the moves, even a format without a heading may begin.
        let is_between = !draft.is_game || self.first_move.is_some() && source.is_at_paragraph_start();
        if is_between && source.is_at_line_start() {
            return Format::at(source).is_some_and(|format| format != Format::Pgn);
        }
        match Format::heading_at(source) {
            // A game in JSON has objects within, and a comment in JSON cannot.
            Some(Format::Json) => !self.closes_comment(source),
            heading => heading.is_some_and(|format| format != Format::Pgn),
        }
    }

    /// Whether the tag that starts here is the next record's. A bad one has no `name`.
    pub fn is_at_other_tags(&self, source: &mut Source<impl Read>, draft: &Draft, name: Option<&str>) -> bool {
        let is_repeated = || name.is_some_and(|name| draft.tag(name).is_some());
        let may_be_first = source.is_at_paragraph_start() || name == Some("Event");
        match &self.first_move {
            // What stands between two records is no part of the second.
            _ if !self.has_tags => draft.start.is_some() || self.variations > 0,
            // No tag follows a move, but one may follow stray words.
            Some(word) => may_be_first || is_repeated() || name.is_some() && draft.is_sound() && names_squares(word),
            // After a tag that broke off, only the next line may go on with the same record.
            None if self.is_cut && (may_be_first || !source.is_at_line_start()) => true,
            // Some programs sort their tags, and people leave empty lines among them.
            None if may_be_first => is_repeated() || will_repeat_tag(source, draft),
            None => !draft.is_sound() && is_repeated(),
        }
    }

    /// How much of the line the next token may take.
    pub fn reach(&mut self, source: &mut Source<impl Read>) -> usize {
        let (to_heading, line) = (length_to_heading(source), source.rest().len());
        let is_braced = self.comment.is_some() || source.rest().starts_with('{');
        let may_quote =
            to_heading < line && if is_braced { self.closes_comment(source) } else { source.rest().starts_with(';') };
        if may_quote { line } else { to_heading }
    }

    /// Whether the comment that opens here, or else the open one, closes before another opens.
    pub fn closes_comment(&mut self, source: &mut Source<impl Read>) -> bool {
        let next_brace = |text: &str| text.bytes().find(|sign| b"{}".contains(sign));
        let words = source.rest().strip_prefix('{').unwrap_or(source.rest());
        let (mut brace, mut ahead) = (next_brace(words), 0);
        if brace.is_none() && self.closing_line > source.line {
            return true;
        }
        while let Some(later) = brace.is_none().then(|| source.peek(ahead)).flatten() {
            (brace, ahead) = (next_brace(later), ahead + 1);
        }
        self.closing_line = if brace == Some(b'}') { source.line + ahead } else { 0 };
        brace == Some(b'}')
    }
}

fn will_repeat_tag(source: &mut Source<impl Read>, draft: &Draft) -> bool {
    let text = source.glimpse(0, BYTES_OF_FIRST_TAGS);
    let mut names = iterator(text.as_str(), tag).map(|(name, _)| standard_name(name));
    names.any(|name| is_standard_tag(&name) && draft.tag(&name).is_some())
}
