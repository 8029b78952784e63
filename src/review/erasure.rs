//! Takes an earlier review out of a record, and leaves what people have written around it.

use std::ops::Range;

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till1};
use nom::character::complete::digit1;
use nom::combinator::{opt, recognize, verify};
use nom::multi::many1_count;
use nom::{IResult, Parser};

use super::wording::{ACCURACY_TAGS, BEST_LINE, EVALUATION, MARKS, TURNING_POINT, TURNING_POINT_TAG, moves_of, seal};
use crate::game::Players;
use crate::record::{Ply, Record, Variation};

pub fn remove_review(record: &mut Record, players: &Players) {
    take_own(&mut record.main.intro, players);
    for Ply { comment, marks, variations, .. } in &mut record.main.plies {
        let own = take_own(comment, players).unwrap_or_default();
        marks.retain(|&mark| !MARKS.iter().any(|&(_, glyph, name)| glyph == mark && own.contains(&format!("{name}:"))));
        if let Some(better) = variations.iter().rposition(|line| is_own(line, players)).filter(|_| !own.is_empty()) {
            variations.remove(better);
        }
    }
    record.tags.retain(|(name, _)| !ACCURACY_TAGS.contains(&name.as_str()) && name != TURNING_POINT_TAG);
}

/// Whether it is a better line that nobody has added to.
fn is_own(variation: &Variation, players: &Players) -> bool {
    let mut bare = variation.clone();
    let mut sealed = Variation::of(moves_of(variation));
    sealed.comment(&seal(variation));
    bare.plies.last_mut().and_then(|last| take_own(&mut last.comment, players)).is_some() && bare == sealed
}

/// Cuts the review's own sentences out of a comment, and returns those about a fault.
fn take_own(comment: &mut Option<String>, players: &Players) -> Option<String> {
    let text = comment.as_mut()?;
    let outlook = |input| own_outlook(input, players);
    let mut evaluations = text.rmatch_indices(EVALUATION).filter_map(|(start, _)| span(text, start, evaluation));
    let untouched = |value: Range<usize>| Some((span(text, value.end, outlook)?, value));
    // A note may have been typed between the two. Without a figure, a sentence may be the note's.
    let has_figure = |words: &Range<usize>| text[words.clone()].contains(|sign: char| sign.is_ascii_digit());
    let parted = |value: Range<usize>| Some((spans(text, value.end, outlook).find(has_figure)?, value));
    let (outlook, value) = evaluations.clone().find_map(untouched).or_else(|| parted(evaluations.next()?))?;
    let verdict = spans(text, outlook.end, own_verdict).next();
    let turning_point = verdict.as_ref().and_then(|verdict| spans(text, verdict.end, own_turning_point).next());
    turning_point.into_iter().for_each(|words| drop(cut(text, words)));
    let own = verdict.map(|verdict| cut(text, verdict)).unwrap_or_default();
    cut(text, outlook);
    cut(text, value);
    *comment = Some(text.trim().to_owned()).filter(|others| !others.is_empty());
    Some(own)
}

fn span<'a>(
    text: &'a str,
    start: usize,
    parser: impl Fn(&'a str) -> IResult<&'a str, &'a str>,
) -> Option<Range<usize>> {
    Some(start..start + parser(text.get(start..)?).ok()?.1.len())
}

/// All that start at `start` or later.
fn spans<'a>(
    text: &'a str,
    start: usize,
    parser: impl Fn(&'a str) -> IResult<&'a str, &'a str>,
) -> impl Iterator<Item = Range<usize>> {
    (start..text.len()).filter_map(move |start| span(text, start, &parser))
}

/// With the spaces before it, which would pile up.
fn cut(text: &mut String, span: Range<usize>) -> String {
    let start =
        if text[span.end..].starts_with(' ') { text[..span.start].trim_end_matches(' ').len() } else { span.start };
    text.drain(start..span.end).collect()
}

fn evaluation(input: &str) -> IResult<&str, &str> {
    recognize((tag(EVALUATION), take_till1(|sign| sign == ']'), tag("]"))).parse(input)
}

/// Just the forms that a review writes, since people's sentences may begin alike.
fn own_outlook<'a>(input: &'a str, players: &Players) -> IResult<&'a str, &'a str> {
    let player = alt((tag(players.p1.as_str()), tag(players.p2.as_str())));
    let win = recognize((tag(" wins"), opt((tag(" in "), digit1)), opt((tag(", by "), digit1))));
    let words = alt((recognize((player, alt((win, recognize((tag(" "), digit1, tag("%"))))))), tag("Drawn")));
    let action = verify(take_till1(|sign| sign == ' ' || sign == '.'), |word: &str| word.contains([',', ':']));
    let line = (tag(" "), tag(BEST_LINE), many1_count((tag(" "), action)), tag("."));
    recognize((tag(" "), words, tag("."), opt(line))).parse(input)
}

fn own_verdict(input: &str) -> IResult<&str, &str> {
    let name = alt(MARKS.map(|(.., name)| tag(name)));
    recognize((name, opt(tag(", as marked")), tag(": it costs "), digit1, tag("%."))).parse(input)
}

fn own_turning_point(input: &str) -> IResult<&str, &str> {
    recognize((tag(" "), tag(TURNING_POINT), tag("."))).parse(input)
}
