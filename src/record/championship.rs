//! The records of the Chinese computer-games championship: a line of fields, then lines like `1 d1d6(g9) g10b5(j5)`.

use std::io::Read;

use nom::branch::alt;
use nom::bytes::complete::{is_a, is_not};
use nom::character::complete::{char, digit1, one_of, space0, u8 as small_number, u16 as number};
use nom::combinator::{opt, recognize};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::draft::{Draft, Flaw};
use super::source::{Format, Source, is_space, names_squares};
use super::start::{amazons_fen, mover_of, traditional_board};
use crate::engine::Variant;
use crate::game::{Coordinates, GameResult, Side};
use crate::util::text::quote;

/// "The first mover wins" and "the second mover wins".
const RESULTS: [&str; 2] = ["先手胜", "后手胜"];
const SEMICOLONS: [char; 2] = [';', '；'];

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
    draft.begin_game();
    let [first, second, result, occasion, event] = read_header(source, draft)?;
    while source.skip_space() && !is_at_end(source) {
        draft.line = source.at.line;
        let text = source.rest();
        let (rest, action) = token(text).map_err(|_| Flaw::Syntax(text.into(), "a move like d1d6(g9)"))?;
        action.into_iter().for_each(|text| draft.play(&text));
        source.skip(text.len() - rest.len());
    }

    let board = traditional_board();
    let mover = draft.current().plies.first().and_then(|first| mover_of(&board, &first.text)).unwrap_or(Side::P1);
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
    Ok(())
}

/// Reads the fields of the first line. Some programs follow them with a remark, or with the moves.
fn read_header(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<[String; 5], Flaw> {
    let line = source.rest();
    let (rest, fields) = fields(line).unwrap_or_default();
    let fields = [1, 2, 3, 4, 5].map(|index| fields.get(index).copied().unwrap_or_default().to_owned());
    let has_semicolon = rest.trim_start().starts_with(SEMICOLONS);
    let remark = rest.trim_start_matches(|c| is_space(c) || SEMICOLONS.contains(&c));
    source.skip(line.len() - remark.len());
    if !starts_with_move(source.rest()) && matches!(Format::at(source), None | Some(Format::Position)) {
        if !has_semicolon && source.rest().contains(['[', ']']) {
            return Err(Flaw::Syntax(source.rest().into(), "fields in brackets"));
        }
        draft.comment(source.rest().trim_end_matches(SEMICOLONS));
        source.skip_line();
    }
    Ok(fields)
}

/// Whether `text` starts with a move, with or without a move number.
fn starts_with_move(text: &str) -> bool {
    token(text).is_ok_and(|(rest, action)| action.is_some() || matches!(token(rest.trim_start()), Ok((_, Some(_)))))
}

/// The format has no end marker. A record ends where another starts, or at a line of prose after its last move.
fn is_at_end(source: &mut Source<impl Read>) -> bool {
    let text = source.rest();
    if starts_with_move(text) || matches!(token(text.trim_end()), Ok(("", None))) {
        return false;
    }
    let is_words = source.is_at_line_start() && (!names_squares(text) || text.starts_with(['[', '{', '%', ';', '#']));
    let has_later_round = |source: &mut Source<_>| {
        let has_line = source.next_line() && source.skip_space();
        has_line && starts_with_move(source.rest()) && digit1::<_, ()>(source.rest()).unwrap_or_default().1 != "1"
    };
    Format::at(source).is_some() || is_words && !source.peek(has_later_round)
}

fn fields(line: &str) -> IResult<&str, Vec<&str>> {
    let words = || is_not("[]");
    let text = recognize(many0_count(alt((words(), recognize((char('['), opt(words()), char(']')))))));
    preceded(char('#'), many0(delimited((space0, char('[')), text, char(']')).map(str::trim))).parse(line)
}

/// Parses a move, or a move number, which gives `None`.
fn token(text: &str) -> IResult<&str, Option<String>> {
    let arrow = delimited((space0, one_of("(（"), space0), Coordinates::parse, (space0, one_of(")）")));
    let action =
        (Coordinates::parse, Coordinates::parse, arrow).map(|(from, to, arrow)| format!("{from}{to}({arrow})"));
    alt((action.map(Some), (digit1, opt(char('.'))).map(|_| None))).parse(text)
}

/// Parses the date and time at the start of a field. The rest of the field is the site.
fn date_and_time(field: &str) -> IResult<&str, (String, Option<&str>)> {
    let part = || preceded(is_a("./- 年月"), small_number);
    let date =
        (number, part(), part(), opt(char('日'))).map(|(year, month, day, _)| format!("{year:04}.{month:02}.{day:02}"));
    (date, opt(preceded(space0, recognize((digit1, char(':'), is_a("0123456789:")))))).parse(field)
}
