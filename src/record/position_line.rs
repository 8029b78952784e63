//! A line with a position: a FEN, EPD, or what follows `position` in the protocol.

use std::io::Read;

use super::draft::Draft;
use super::format::length_to_heading;
use super::source::{Source, is_space};
use crate::util::words::{Words, split_at_keyword};

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) {
    draft.start = Some(draft.line);
    let reach = length_to_heading(source);
    // Its comment may quote a heading.
    let line = Some(&source.rest()[..reach]).filter(|text| !text.contains(['#', ';'])).unwrap_or(source.rest());
    // A spreadsheet quotes a field that has a comma.
    let text = line.split(['#', ';']).next().unwrap_or_default().trim_matches(is_space).trim_matches('"');
    let (start, moves) = split_at_keyword(text, "moves");
    let is_keyword = |word: &&str| ["position", "fen", "fen:"].iter().any(|known| known.eq_ignore_ascii_case(word));
    let mut fields = Vec::from_iter(Words(start).skip_while(is_keyword).take(20));
    // In EPD, an operation such as `hmvc 0` follows the FEN's fields before the first semicolon.
    let count = if fields.get(2).is_some_and(|hand| hand.contains(',')) { 5 } else { 4 };
    if line.contains(';')
        && moves.is_none()
        && fields.get(count).is_some_and(|word| word.starts_with(char::is_alphabetic))
    {
        fields.truncate(count);
    }
    draft.add_tag("FEN", fields.join(" "));
    Words(moves.unwrap_or_default()).for_each(|text| draft.play(text));
    draft.comment(line.split_once(['#', ';']).unwrap_or_default().1);
    source.skip(line.len());
}
