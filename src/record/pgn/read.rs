//! Reads one record of PGN. After a fault it is still followed to its end, so that the next is read from its true start.

use std::io::Read;

use super::dialects::{standard_name, translate_cutegames};
use super::recovery::Progress;
use super::token::{Token, comment_text, tag, token};
use crate::record::draft::Draft;
use crate::record::flaw::{Flaw, MAX_NESTING};
use crate::record::format::{GLIMPSE, length_to_heading, names_squares};
use crate::record::source::Source;

/// A tag that is broken over lines is short.
const MOST_LINES_OF_TAG: usize = 4;
const MOST_BYTES_OF_BROKEN_TAG: usize = 1000;

#[derive(Default)]
struct Reading {
    progress: Progress,
    /// The line of the open comment's latest words, and that of the outermost open variation.
    words_line: usize,
    variation_line: usize,
    /// The last number of a move.
    number: u32,
}

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) {
    let mut reading = Reading::default();
    while draft.result.is_none() && source.skip_space() && !reading.progress.is_at_other_record(source, draft) {
        draft.line = source.line;
        let (text, in_comment) = (source.rest(), reading.progress.comment.is_some());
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
        line.starts_with('%') || line.starts_with('#') && self.progress.first_move.is_none()
    }

    fn take_token(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) {
        let reach = self.progress.reach(source);
        let text = &source.rest()[..reach];
        if let Ok((rest, token)) = if self.progress.comment.is_some() { comment_text(text) } else { token(text) } {
            let is_braced = self.progress.comment.is_some() || text.starts_with('{');
            if is_braced && matches!(token, Token::Comment(words, _) if words.contains('{')) {
                draft.warn(format!("a comment holds a '{{' on line {}, so a '}}' may be missing", draft.line));
            }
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
        if found.is_none() && !self.progress.has_tags && (!source.is_at_line_start() || is_one_word()) {
            // Such a bracket starts no record. It may be the rest of an SGF game.
            draft.fail(Flaw::syntax(source.rest(), "PGN"));
            source.skip_character();
            return true;
        }
        if self.progress.is_at_other_tags(source, draft, found.as_ref().map(|found| found.name.as_str())) {
            return false;
        }
        draft.begin_game();
        (self.progress.has_tags, self.progress.is_cut) = (true, false);
        let stray = self.progress.first_move.take();
        match found {
            Some(FoundTag { name, value, more_lines, left }) => {
                stray.into_iter().for_each(|stray| draft.fail(Flaw::TagAfter(stray)));
                draft.add_tag(&name, value);
                (0..more_lines).for_each(|_| _ = source.next_line());
                source.leave(left);
            }
            None => {
                let reach = length_to_heading(source);
                let bad = source.rest()[..reach].split_inclusive("\"]").next().unwrap_or_default();
                draft.fail(Flaw::syntax(bad, "PGN"));
                self.progress.is_cut = !bad.contains(']');
                source.skip(bad.len());
            }
        }
        true
    }

    fn take(&mut self, token: Token, draft: &mut Draft) {
        // The first release skipped variations, so it read any depth. What is too deep to keep as moves is kept as words.
        let is_too_deep = self.progress.variations > MAX_NESTING;
        match token {
            Token::OpenVariation if self.progress.variations >= MAX_NESTING => {
                self.progress.variations += 1;
                draft.comment("(");
            }
            Token::CloseVariation if is_too_deep => {
                self.progress.variations -= 1;
                draft.comment(")");
            }
            Token::Move(text, glyph) if is_too_deep => {
                draft.comment(text);
                glyph.into_iter().for_each(|glyph| self.take(Token::Glyph(glyph), draft));
            }
            Token::Glyph(glyph) if is_too_deep => draft.comment(&format!("${glyph}")),
            Token::Comment(text, is_closed) => {
                let is_paragraph = self.progress.comment.is_some() && draft.line > self.words_line + 1;
                self.progress.comment = self.progress.comment.or(Some(draft.line)).filter(|_| !is_closed);
                self.words_line = draft.line;
                draft.comment_after(if is_paragraph { "\n\n" } else { " " }, text);
            }
            Token::OpenVariation => {
                self.variation_line = if self.progress.variations == 0 { draft.line } else { self.variation_line };
                self.progress.variations += 1;
                let last = draft.plies().len().saturating_sub(1);
                draft.open_variation(last);
            }
            Token::CloseVariation if self.progress.variations == 0 => draft.fail(Flaw::syntax(")", "PGN")),
            Token::CloseVariation => {
                self.progress.variations -= 1;
                draft.close_variation();
            }
            Token::Move(text, _) if !draft.is_game && !names_squares(text) => {
                draft.fail(Flaw::syntax(text, "a record"))
            }
            Token::Move(text, _) if !draft.is_game && self.number > 1 => draft.fail(Flaw::stray(text)),
            Token::Move(text, glyph) => {
                draft.begin_game();
                self.progress.first_move.get_or_insert_with(|| text.into());
                draft.play(text);
                glyph.into_iter().for_each(|glyph| draft.mark(glyph));
            }
            Token::Glyph(glyph) => draft.mark(glyph),
            Token::Result(result) if self.progress.variations == 0 => {
                draft.start.get_or_insert(draft.line);
                draft.result = Some(result);
            }
            Token::Number(number) => self.number = number,
            Token::Result(_) | Token::Ignored => {}
        }
    }

    /// Those that follow the result before any empty line.
    fn take_last_comments(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) {
        loop {
            source.leave(source.rest().trim_start().len());
            if source.rest().is_empty() && (self.progress.comment.is_some() || is_before_comment(source)) {
                source.skip_space();
                draft.line = source.line;
            }
            let is_whole = match source.rest().chars().next() {
                Some(_) if self.progress.comment.is_some() => true,
                Some('{') => {
                    let reach = length_to_heading(source);
                    source.rest()[..reach].contains('}') || self.progress.closes_comment(source)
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
        if let Some(line) = self.progress.comment {
            draft.fail_at(Flaw::Unclosed('{'), line);
        } else if self.progress.variations > 0 {
            draft.fail_at(Flaw::Unclosed('('), self.variation_line);
        } else if let Some(start) = draft.start.filter(|_| self.progress.has_tags && !draft.has_resigned()) {
            draft.fail_at(Flaw::Unfinished, start);
        }
    }
}

/// Whether the next line starts with a comment. A brace before a quote starts JSON.
fn is_before_comment(source: &mut Source<impl Read>) -> bool {
    source.peek(0).is_some_and(|line| line.trim_start().starts_with('{'))
        && !source.glimpse(0, GLIMPSE).starts_with("{\"")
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
