//! The records of the Chinese computer-games championship: a line of fields, then lines like `1 d1d6(g9) g10b5(j5)`.

use std::io::Read;

use nom::branch::alt;
use nom::bytes::complete::{is_a, is_not};
use nom::character::complete::{char, digit1, one_of, space0, u8 as small_number, u16 as number};
use nom::combinator::{opt, recognize};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::draft::Draft;
use super::flaw::Flaw;
use super::format::{Format, GLIMPSE, is_first_move, length_to_heading, names_squares};
use super::source::{Source, is_space};
use super::start::{amazons_fen, mover_of, traditional_board};
use crate::engine::Variant;
use crate::game::{Coordinates, GameResult, Side};
use crate::util::text::quote;

/// Won by the first mover, and by the second.
const RESULTS: [&str; 2] = ["先手胜", "后手胜"];
const SEMICOLONS: [char; 2] = [';', '；'];

fn fields(line: &str) -> IResult<&str, Vec<&str>> {
    let words = || is_not("[]");
    let text = recognize(many0_count(alt((words(), recognize((char('['), opt(words()), char(']')))))));
    preceded(char('#'), many0(delimited((space0, char('[')), text, char(']')).map(str::trim))).parse(line)
}

/// A move, or the number of a round.
fn token(text: &str) -> IResult<&str, Option<String>> {
    let arrow = delimited((space0, one_of("(（"), space0), Coordinates::parse, (space0, one_of(")）")));
    let action =
        (Coordinates::parse, Coordinates::parse, arrow).map(|(from, to, arrow)| format!("{from}{to}({arrow})"));
    alt((action.map(Some), (digit1, opt(char('.'))).map(|_| None))).parse(text)
}

/// The date and the time that stand before the place.
fn date_and_time(field: &str) -> IResult<&str, (String, Option<&str>)> {
    let part = || preceded(is_a("./- 年月"), small_number);
    let date =
        (number, part(), part(), opt(char('日'))).map(|(year, month, day, _)| format!("{year:04}.{month:02}.{day:02}"));
    (date, opt(preceded(space0, recognize((digit1, char(':'), is_a("0123456789:")))))).parse(field)
}

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) {
    draft.begin_game();
    let [first, second, result, occasion, event] = take_fields(source);
    take_remark(source, draft);
    read_moves(source, draft);

    let board = traditional_board();
    let mover = draft.plies().first().and_then(|first| mover_of(&board, &first.text)).unwrap_or(Side::P1);
    let (site, (date, time)) = date_and_time(&occasion).unwrap_or((&occasion, Default::default()));
    let [white, black] = if mover == Side::P1 { [&first, &second] } else { [&second, &first] };
    let tags = [
        ("Event", event.as_str()),
        ("Site", site.trim()),
        ("Date", &date),
        ("Time", time.unwrap_or_default()),
        ("White", white),
        ("Black", black),
        ("Variant", Variant::Amazons.name()),
        ("FEN", &amazons_fen(&board, mover)),
    ];
    tags.into_iter().filter(|(_, value)| !value.is_empty()).for_each(|(name, value)| draft.add_tag(name, value));
    let simplified = result.replace('後', "后").replace('勝', "胜").replace(' ', "");
    let winner = RESULTS.iter().zip([mover, mover.other()]).find(|(text, _)| **text == simplified);
    if winner.is_none() && !result.is_empty() {
        draft.warn(format!("the result {} is neither {}, so it is left open", quote(&result), RESULTS.join(" nor ")));
    }
    draft.result = winner.map(|(_, winner)| GameResult::win_for(winner));
}

/// A field such as `[Team "A"]` is no tag of PGN if the record goes on after the fields.
fn take_fields(source: &mut Source<impl Read>) -> [String; 5] {
    let whole = source.rest().len() - fields(source.rest()).unwrap_or_default().0.len();
    let after = source.glimpse(whole, GLIMPSE);
    let is_closed = after.starts_with(SEMICOLONS) || starts_with_move(&after);
    let reach = if is_closed { whole } else { length_to_heading(source) };
    let (rest, fields) = fields(&source.rest()[..reach]).unwrap_or_default();
    let fields = [1, 2, 3, 4, 5].map(|index| fields.get(index).copied().unwrap_or_default().to_owned());
    source.skip(reach - rest.len());
    fields
}

/// Perhaps after the number of its round.
fn starts_with_move(text: &str) -> bool {
    token(text).is_ok_and(|(rest, action)| action.is_some() || matches!(token(rest.trim_start()), Ok((_, Some(_)))))
}

/// Programs put remarks after the fields, and some their moves.
fn take_remark(source: &mut Source<impl Read>, draft: &mut Draft) {
    let has_semicolon = source.rest().trim_start().starts_with(SEMICOLONS);
    source.leave(source.rest().trim_start_matches(|sign| is_space(sign) || SEMICOLONS.contains(&sign)).len());
    let to_heading = length_to_heading(source);
    let has_moves = source.rest()[..to_heading].contains(['(', '（']) && token(source.rest()).is_ok();
    if has_moves || Format::heading_at(source).is_some() {
        return;
    }
    let remark = if has_semicolon { source.rest() } else { &source.rest()[..to_heading] };
    if !has_semicolon && remark.contains(['[', ']']) {
        draft.fail(Flaw::syntax(remark, "fields in brackets"));
    }
    draft.comment(remark.trim_end_matches(SEMICOLONS));
    source.skip(remark.len());
}

fn is_at_end(source: &mut Source<impl Read>, has_moves: bool) -> bool {
    match source.rest() {
        _ if !source.is_at_line_start() => Format::heading_at(source).is_some(),
        line if is_first_move(line) => has_moves && !starts_with_move(line),
        _ => Format::at(source).is_some() || has_moves && is_at_title(source),
    }
}

/// Whether the line has words, and no later round follows them.
fn is_at_title(source: &mut Source<impl Read>) -> bool {
    let line = source.rest();
    if names_squares(line) && !line.starts_with(['[', '{', '%', ';', '#'])
        || matches!(token(line.trim_end()), Ok(("", None)))
    {
        return false;
    }
    let next = source.glimpse(line.len(), GLIMPSE);
    let round = next.split(|sign: char| !sign.is_ascii_digit()).next();
    round == Some("1") || !starts_with_move(&next)
}

fn read_moves(source: &mut Source<impl Read>, draft: &mut Draft) {
    while source.skip_space() && !is_at_end(source, !draft.move_lines.is_empty()) {
        draft.line = source.line;
        let reach = length_to_heading(source);
        let text = &source.rest()[..reach];
        let Ok((rest, action)) = token(text) else {
            draft.fail(Flaw::syntax(text, "a move like d1d6(g9)"));
            source.skip(reach);
            continue;
        };
        action.into_iter().for_each(|text| draft.play(&text));
        source.skip(reach - rest.len());
    }
}
