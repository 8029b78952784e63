//! Reads one record of PGN. After a fault it is still followed to its end, so that the next is read from its true start.

use std::io::Read;

use nom::combinator::iterator;

use super::dialects::{standard_name, translate_cutegames};
use super::token::{Token, comment_text, tag, token};
use crate::record::draft::Draft;
use crate::record::flaw::{Flaw, MAX_NESTING};
use crate::record::format::{Format, length_to_heading};
use crate::record::model::is_unique_tag;
use crate::record::source::Source;

/// A tag that is broken over lines is short.
const MOST_LINES_OF_TAG: usize = 4;
const MOST_BYTES_OF_BROKEN_TAG: usize = 1000;

/// The tags that every record has come within so many.
const BYTES_OF_FIRST_TAGS: usize = 400;

#[derive(Default)]
struct Reading {
    /// Whether a tag has come, even a bad one, and the first move since.
    has_tags: bool,
    first_move: Option<String>,
    /// Whether the last tag broke off before its bracket.
    is_cut: bool,
    /// The line of the open comment, that of its latest words, and the last on which a comment was seen to close.
    comment: Option<usize>,
    words_line: usize,
    closing_line: usize,
    /// How many variations are open, and the line of the outermost.
    variations: usize,
    variation_line: usize,
}

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) {
    let mut reading = Reading::default();
    while draft.result.is_none() && source.skip_space() && !reading.is_at_other_record(source, draft) {
        draft.line = source.line;
        let (text, in_comment) = (source.rest(), reading.comment.is_some());
        if !in_comment && source.is_at_line_start() && reading.is_remark(text) {
            source.leave(0);
        } else if in_comment || !text.starts_with('[') {
            reading.take_token(source, draft);
        } else if !reading.take_tag(source, draft) {
            break;
        }
    }
    translate_cutegames(draft);
    match draft.result {
        Some(_) => reading.take_last_comments(source, draft),
        None => reading.end_without_result(draft),
    }
}

impl Reading {
    /// Whether a line is for other programs, or for people.
    fn is_remark(&self, line: &str) -> bool {
        line.starts_with('%') || line.starts_with('#') && self.first_move.is_none()
    }

    fn is_at_other_record(&mut self, source: &mut Source<impl Read>, draft: &Draft) -> bool {
        // After an empty line among the moves, any format may begin.
        let is_between = !draft.is_game || self.first_move.is_some() && source.is_at_paragraph_start();
        match Format::heading_at(source) {
            Some(_) if self.comment.is_some() => !self.closes_comment(source),
            None if self.comment.is_some() => false,
            _ if is_between && source.is_at_line_start() => Format::at(source).is_some_and(|at| at != Format::Pgn),
            Some(Format::Json) => !self.closes_comment(source),
            heading => heading.is_some_and(|format| format != Format::Pgn),
        }
    }

    /// Whether the comment that is open, or that opens here, closes before another opens.
    fn closes_comment(&mut self, source: &mut Source<impl Read>) -> bool {
        let next_brace = |text: &str| text.bytes().find(|sign| b"{}".contains(sign));
        let words = source.rest().strip_prefix('{').filter(|_| self.comment.is_none()).unwrap_or(source.rest());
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

    /// How much of the line the next token may take.
    fn reach(&mut self, source: &mut Source<impl Read>) -> usize {
        let (plain, line) = (length_to_heading(source), source.rest().len());
        let is_braced = self.comment.is_some() || source.rest().starts_with('{');
        let may_quote =
            plain < line && if is_braced { self.closes_comment(source) } else { source.rest().starts_with(';') };
        if may_quote { line } else { plain }
    }

    fn take_token(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) {
        let reach = self.reach(source);
        let text = &source.rest()[..reach];
        if let Ok((rest, token)) = if self.comment.is_some() { comment_text(text) } else { token(text) } {
            self.take(token, draft);
            source.skip(reach - rest.len());
        } else {
            draft.fail(Flaw::syntax(text, "PGN"));
            source.skip_character();
        }
    }

    /// False if the tag is the next record's.
    fn take_tag(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) -> bool {
        let found = tag_at(source);
        let is_one_word = || source.rest().matches([' ', '\t', '"', ']']).next() == Some("]");
        if found.is_none() && !self.has_tags && (!source.is_at_line_start() || is_one_word()) {
            // Such a bracket starts no record. It may be the rest of an SGF game.
            draft.fail(Flaw::syntax(source.rest(), "PGN"));
            source.skip_character();
            return true;
        }
        let name = found.as_ref().map(|found| found.name.as_str());
        let is_repeated = || name.is_some_and(|name| draft.tag(name).is_some());
        let is_first = source.is_at_paragraph_start() || name == Some("Event");
        let starts_next_record = match &self.first_move {
            // What stands between two records is no part of the second.
            _ if !self.has_tags => draft.start.is_some() || self.variations > 0,
            Some(word) => is_first || is_repeated() || name.is_some() && draft.is_sound() && names_squares(word),
            None if self.is_cut && (name == Some("Event") || !source.is_at_line_start()) => true,
            None if is_first => is_repeated() || will_repeat_tag(source, draft),
            None => !draft.is_sound() && is_repeated(),
        };
        if starts_next_record {
            return false;
        }
        draft.begin_game();
        (self.has_tags, self.is_cut) = (true, false);
        let stray = self.first_move.take();
        match found {
            Some(FoundTag { name, value, more_lines, left }) => {
                stray.into_iter().for_each(|stray| draft.fail(Flaw::TagAfter(stray)));
                draft.add_tag(&name, value);
                (0..more_lines).for_each(|_| _ = source.next_line());
                source.leave(left);
            }
            None => {
                let plain = length_to_heading(source);
                let bad = source.rest()[..plain].split_inclusive("\"]").next().unwrap_or_default();
                draft.fail(Flaw::syntax(bad, "PGN"));
                self.is_cut = !bad.contains(']');
                source.skip(bad.len());
            }
        }
        true
    }

    fn take(&mut self, token: Token, draft: &mut Draft) {
        // The first release skipped variations, so it read any depth. What is too deep to keep as moves is kept as words.
        let is_too_deep = self.variations > MAX_NESTING;
        match token {
            Token::OpenVariation if self.variations >= MAX_NESTING => {
                self.variations += 1;
                draft.comment("(");
            }
            Token::CloseVariation if is_too_deep => {
                self.variations -= 1;
                draft.comment(")");
            }
            Token::Move(text, glyph) if is_too_deep => {
                draft.comment(text);
                glyph.into_iter().for_each(|glyph| self.take(Token::Glyph(glyph), draft));
            }
            Token::Glyph(glyph) if is_too_deep => draft.comment(&format!("${glyph}")),
            Token::Comment(text, is_closed) => {
                let is_paragraph = self.comment.is_some() && draft.line > self.words_line + 1;
                self.comment = self.comment.or(Some(draft.line)).filter(|_| !is_closed);
                self.words_line = draft.line;
                draft.comment_after(if is_paragraph { "\n\n" } else { " " }, text);
            }
            Token::OpenVariation => {
                self.variation_line = if self.variations == 0 { draft.line } else { self.variation_line };
                self.variations += 1;
                let last = draft.plies().len().saturating_sub(1);
                draft.open_variation(last);
            }
            Token::CloseVariation if self.variations == 0 => draft.fail(Flaw::syntax(")", "PGN")),
            Token::CloseVariation => {
                self.variations -= 1;
                draft.close_variation();
            }
            Token::Move(text, _) if !draft.is_game && !names_squares(text) => draft.fail(Flaw::syntax(text, "PGN")),
            Token::Move(text, glyph) => {
                draft.begin_game();
                self.first_move.get_or_insert_with(|| text.into());
                draft.play(text);
                glyph.into_iter().for_each(|glyph| draft.mark(glyph));
            }
            Token::Glyph(glyph) => draft.mark(glyph),
            Token::Result(result) if self.variations == 0 => {
                draft.start.get_or_insert(draft.line);
                draft.result = Some(result);
            }
            Token::Result(_) | Token::Ignored => {}
        }
    }

    /// Those that follow the result before any empty line. A brace that stands alone or before a quote starts JSON.
    fn take_last_comments(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) {
        let starts_comment = |line: &str| {
            line.trim().strip_prefix('{').is_some_and(|text| !text.is_empty() && !text.trim_start().starts_with('"'))
        };
        loop {
            source.leave(source.rest().trim_start().len());
            if source.rest().is_empty() && (self.comment.is_some() || source.peek(0).is_some_and(starts_comment)) {
                source.skip_space();
                draft.line = source.line;
            }
            let is_whole = match source.rest().chars().next() {
                Some(_) if self.comment.is_some() => true,
                Some('{') => {
                    let plain = length_to_heading(source);
                    source.rest()[..plain].contains('}') || self.closes_comment(source)
                }
                first => first == Some(';'),
            };
            if !is_whole {
                return;
            }
            self.take_token(source, draft);
        }
    }

    /// Only moves that a person has pasted or resigned from may lack a result.
    fn end_without_result(&self, draft: &mut Draft) {
        if let Some(line) = self.comment {
            draft.fail_at(Flaw::Unclosed('{'), line);
        } else if self.variations > 0 {
            draft.fail_at(Flaw::Unclosed('('), self.variation_line);
        } else if let Some(start) = draft.start.filter(|_| self.has_tags && !draft.has_resigned()) {
            draft.fail_at(Flaw::Unfinished, start);
        }
    }
}

/// Without tags, only this tells a game from other words.
fn names_squares(text: &str) -> bool {
    let is_square = |pair: &&[u8]| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit();
    text.as_bytes().windows(2).filter(is_square).count() >= 2
}

/// Whether one of the tags that start here cannot be the draft's.
fn will_repeat_tag(source: &mut Source<impl Read>, draft: &Draft) -> bool {
    let text = source.glimpse(0, BYTES_OF_FIRST_TAGS);
    let mut names = iterator(text.as_str(), tag).map(|(name, _)| standard_name(name));
    names.any(|name| is_unique_tag(&name) && draft.tag(&name).is_some())
}

struct FoundTag {
    name: String,
    value: String,
    /// It ends so many lines on, with so many bytes left there.
    more_lines: usize,
    left: usize,
}

fn tag_at(source: &mut Source<impl Read>) -> Option<FoundTag> {
    let parse = |text: &str, more_lines| {
        let (rest, (name, value)) = tag(text).ok()?;
        Some(FoundTag { name: standard_name(name), value, more_lines, left: rest.len() })
    };
    parse(source.rest(), 0).or_else(|| {
        let mut joined = (source.rest().len() < MOST_BYTES_OF_BROKEN_TAG).then(|| source.rest().to_owned())?;
        (1..MOST_LINES_OF_TAG).find_map(|more_lines| {
            let next = source.peek(more_lines - 1).filter(|next| next.len() < MOST_BYTES_OF_BROKEN_TAG)?;
            joined = format!("{} {}", joined.trim_end(), next.trim_start());
            parse(&joined, more_lines)
        })
    })
}
