//! Tells where a game of SGF has ended, if its brackets do not.

use std::io::Read;

use super::token::{Token, token};
use crate::record::format::{Format, GLIMPSE};
use crate::record::source::Source;

/// How far the end of a value is sought. One that is longer is taken to be sound.
const BYTES_OF_VALUE: usize = 500;
/// Of the standard's properties, at most.
const LETTERS_OF_NAME: usize = 2;

/// Whether the heading that stands here, in a value or with the bracket that opens one, is only quoted.
pub fn is_quoted(source: &mut Source<impl Read>, heading: Format) -> bool {
    let text = source.glimpse(0, BYTES_OF_VALUE + GLIMPSE);
    let Some((inside, after)) = text.split_once(']').filter(|(inside, _)| inside.len() < BYTES_OF_VALUE) else {
        return true;
    };
    // A true record would end the value with a bracket of its own, and only one in SGF goes on like SGF.
    let has_own_bracket = inside.contains('[') && !inside.ends_with('\\');
    !has_own_bracket || heading != Format::Sgf && goes_on(after)
}

fn goes_on(after_value: &str) -> bool {
    match token(after_value) {
        Ok((rest, Token::Name(name))) => name.len() <= LETTERS_OF_NAME && rest.starts_with('['),
        next => next.is_ok_and(|(_, token)| !matches!(token, Token::Value(..))),
    }
}

/// Whether a value, as it is written, ends with the bracket of a later node, as `[B+R;B[djdegb]` does.
pub fn ends_in_node(value: &str) -> bool {
    let Some((before, last)) = value.rsplit_once('[') else { return false };
    let node = before.trim_end_matches(|letter: char| letter.is_ascii_uppercase());
    (1..=LETTERS_OF_NAME).contains(&(before.len() - node.len()))
        && node.trim_end().ends_with(';')
        && !last.contains("\\]")
}

/// Whether nodes or a `)` stand here without a game: after one with a `)` too many, or where one has lost its start.
pub fn is_at_stray(source: &mut Source<impl Read>) -> bool {
    // A comment of PGN starts with a semicolon too.
    let is_node = |text: String| {
        let Ok((rest, Token::Name(name))) = token(&text[1..]) else { return false };
        name.len() <= LETTERS_OF_NAME
            && matches!(token(rest), Ok((after, Token::Value(..))) if after.is_empty() || goes_on(after))
    };
    source.rest().starts_with(')') || source.rest().starts_with(';') && is_node(source.glimpse(0, BYTES_OF_VALUE))
}
