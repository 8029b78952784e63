//! Tells where a game of SGF has ended, if its brackets do not.

use std::io::Read;

use super::token::{Token, token};
use crate::record::format::{Format, GLIMPSE};
use crate::record::source::Source;

/// How far the end of a value is sought. One that is longer is taken to be sound.
const BYTES_OF_VALUE: usize = 500;

/// Whether the heading that stands here, in a value or with the bracket that opens one, is only quoted.
pub fn is_quoted(source: &mut Source<impl Read>, heading: Format) -> bool {
    let text = source.glimpse(0, BYTES_OF_VALUE + GLIMPSE);
    let Some((inside, after)) = text.split_once(']').filter(|(inside, _)| inside.len() < BYTES_OF_VALUE) else {
        return true;
    };
    // A true record would end the value with a bracket of its own, and go on in its own format.
    let has_own_bracket = inside.contains('[') && !inside.ends_with('\\');
    !has_own_bracket
        || match (heading, token(after)) {
            (Format::Sgf, _) => false,
            (_, Ok((_, Token::Value(next, _)))) => heading != Format::Championship && !next.contains('"'),
            _ => may_follow_value(after),
        }
}

fn may_follow_value(text: &str) -> bool {
    token(text).is_ok_and(|(rest, token)| !matches!(token, Token::Name(_)) || rest.starts_with('['))
}

/// Whether a value, as it is written, ends with the bracket of a later move or game, as `[B+R;B[djdegb]` does.
pub fn ends_in_node(value: &str) -> bool {
    let Some((before, last)) = value.rsplit_once('[') else { return false };
    let (node, name) = before.split_at(before.trim_end_matches(|letter: char| letter.is_ascii_uppercase()).len());
    let start = if ["B", "W"].contains(&name) { ";" } else { "(;" };
    !name.is_empty() && node.trim_end().ends_with(start) && !last.contains("\\]")
}

/// Whether a line starts with a `)` or a node, rather than with a comment of PGN. Without a game they are left over from
/// one with a `)` too many, or one that has lost its start.
pub fn is_stray(line: &str) -> bool {
    let is_node = |node: &str| {
        let value = node.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
        let Ok((after, Token::Value(..))) = token(value) else { return false };
        let is_alone = after.trim_start().is_empty() && !line.starts_with("; ");
        value.len() < node.len() && (is_alone || may_follow_value(after.trim_start()))
    };
    line.starts_with(')') || line.strip_prefix(';').is_some_and(|node| is_node(node.trim_start()))
}
