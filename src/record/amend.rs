//! Adds moves to the text of a record, and leaves all else in it as it was written.

use std::ops::Range;

use super::pgn::{Record, numbered, result_text, tag_line};
use super::token::{Token, token};
use crate::game::{GameResult, State};

/// Where things are in a record's text.
#[derive(Default)]
struct TextLayout<'a> {
    tags: Vec<(&'a str, Range<usize>)>,
    /// Where each move of the main line starts, with its number.
    moves: Vec<usize>,
    result: Range<usize>,
}

fn layout(text: &str) -> Option<TextLayout<'_>> {
    let (mut layout, mut rest, mut variations, mut number) = (TextLayout::default(), text, 0usize, None);
    loop {
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        if rest.starts_with('%') && (start == 0 || text[..start].ends_with('\n')) {
            rest = rest.split_once('\n')?.1;
            continue;
        }
        let (after, token) = token(rest).ok()?;
        let span = start..text.len() - after.len();
        match token {
            Token::Tag(name, _) => layout.tags.push((name, span)),
            Token::OpenVariation => variations += 1,
            Token::CloseVariation => variations = variations.checked_sub(1)?,
            _ if variations > 0 => {}
            Token::MoveNumber => number = number.or(Some(start)),
            Token::Move(_) => layout.moves.push(number.take().unwrap_or(start)),
            Token::Result(_) => return Some(TextLayout { result: span, ..layout }),
            Token::Comment(..) | Token::Ignored => {}
        }
        rest = after;
    }
}

/// The record `text` of a game that has since reached `state`, with other `lines` from the same
/// start as its variations. `None` if the text is no record, or has more moves or an earlier end.
pub fn amend(text: &str, state: &State, lines: &[Vec<String>]) -> Option<String> {
    let (layout, main) = (layout(text)?, &state.history);
    if main.len() < layout.moves.len() || main.len() > layout.moves.len() && &text[layout.result.clone()] != "*" {
        return None;
    }
    let movetext = |moves: &[String], from: usize| {
        let pieces = moves.iter().enumerate().skip(from);
        pieces.map(|(ply, text)| numbered(&state.start, ply, text, ply == from)).collect::<Vec<_>>().join(" ")
    };
    // A variation replaces a move, so one that only goes on repeats the last.
    let fork = |line: &[String]| line.iter().zip(main).take_while(|(a, b)| a == b).count().min(main.len().max(1) - 1);
    let mut variations = vec![String::new(); main.len().max(1)];
    for line in lines.iter().filter(|line| !main.starts_with(line)) {
        variations[fork(line)] += &format!("({}) ", movetext(line, fork(line)));
    }

    let mut edits = Vec::new();
    for (ply, variations) in variations.into_iter().enumerate() {
        let at = layout.moves.get(ply + 1).copied().unwrap_or(layout.result.start);
        let new_move = main.get(ply).filter(|_| ply >= layout.moves.len());
        let new_move = new_move.map(|text| numbered(&state.start, ply, text, ply == layout.moves.len()) + " ");
        edits.push((at..at, new_move.unwrap_or_default() + &variations));
    }
    if main.len() > layout.moves.len() && state.result != GameResult::Unfinished {
        edits.push((layout.result.clone(), result_text(state.result).into()));
        let ended = Record::casual(state, ["?"; 2]);
        for (name, span) in layout.tags {
            let is_outdated = ["Result", "Termination"].iter().any(|known| known.eq_ignore_ascii_case(name));
            edits.extend(ended.tag(name).filter(|_| is_outdated).map(|value| (span, tag_line(name, value))));
        }
    }

    edits.sort_by_key(|(span, _)| span.start);
    let (mut amended, mut copied) = (String::new(), 0);
    for (span, new) in edits {
        amended.extend([&text[copied..span.start], &new]);
        copied = span.end;
    }
    Some(amended + &text[copied..])
}
