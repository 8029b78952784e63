//! Parses a line into a command. Each parser's comment gives its syntax as in `protocol.md`. A parser that does not
//! match lets the next alternative try. One that *refuses* ends the parse with an error message.

use std::ops::RangeInclusive;
use std::time::Duration;

use nom::branch::alt;
use nom::combinator::{eof, map_opt, opt, peek, rest, value, verify};
use nom::error::{ErrorKind, ParseError};
use nom::multi::{many0_count, many1};
use nom::sequence::{preceded, terminated};
use nom::{Err, IResult, Parser};

use super::command::{Command, CommandError, Dialect, Go, Query};
use super::options::read_setting;
use crate::onitama::Deck;
use crate::search::LONGEST_TIME;
use crate::util::text::quote;
use crate::util::words::{Words, integer, keyword, word, words_until};

const MAX_PERFT_DEPTH: u64 = 64;

/// Reads one line. Empty lines and comments give `None`.
pub fn parse_command(line: &str) -> Result<Option<Command>, CommandError> {
    let Some(name) = next_word(line).filter(|name| !name.starts_with('#')) else { return Ok(None) };
    match alt((terminated(own_command, nothing_more(name)), standard_command)).parse(line) {
        Ok((rest, command)) => {
            next_word(rest).into_iter().for_each(|found| log::warn!("ignoring {} after {}", quote(found), quote(name)));
            Ok(Some(command))
        }
        Err(Err::Failure(Rejection(Some(error)))) => Err(error),
        Err(_) => Err(CommandError::Unknown(name.into())),
    }
}

/// The commands of UCI and UGI. Those standards require an engine to ignore any extra words.
fn standard_command(input: &str) -> Parsed<'_, Command> {
    alt((
        value(Command::Handshake(Dialect::Uci), keyword("uci")),
        value(Command::Handshake(Dialect::Ugi), keyword("ugi")),
        value(Command::IsReady, keyword("isready")),
        value(Command::NewGame, alt((keyword("ucinewgame"), keyword("uginewgame")))),
        value(Command::Debug, (keyword("debug"), needs("debug", "on or off", alt((keyword("on"), keyword("off")))))),
        preceded(keyword("setoption"), set_option),
        preceded(keyword("position"), position),
        preceded(keyword("query"), query),
        preceded(keyword("go"), go),
        value(Command::Stop, keyword("stop")),
        value(Command::PonderHit, keyword("ponderhit")),
        value(Command::Quit, keyword("quit")),
    ))
    .parse(input)
}

/// kyudo's own commands, which refuse extra words.
fn own_command(input: &str) -> Parsed<'_, Command> {
    alt((
        preceded((keyword("go"), keyword("perft")), perft),
        preceded(keyword("play"), play),
        preceded(keyword("undo"), undo),
        preceded(keyword("deal"), deal),
        value(Command::Display, keyword("d")),
        value(Command::Eval, keyword("eval")),
        value(Command::Help, keyword("help")),
        value(Command::Bench, keyword("bench")),
    ))
    .parse(input)
}

/// `setoption name N [value V]`
fn set_option(input: &str) -> Parsed<'_, Command> {
    let name = preceded(needs("setoption", "'name'", keyword("name")), words_until("value"));
    let value = opt(preceded(keyword("value"), opt(text).map(Option::unwrap_or_default)));
    match (name, value).parse(input)? {
        (_, ("", _)) => Err(refusal(CommandError::expected("name", "an option", None))),
        (rest, (name, value)) => Ok((rest, Command::SetOption(read_setting(name, value).map_err(refusal)?))),
    }
}

/// `position startpos|fen F [moves M…]`
fn position(input: &str) -> Parsed<'_, Command> {
    let moves_or_end = alt((peek(keyword("moves")).map(drop), end_of_line));
    let startpos = value(None, (keyword("startpos"), needs("startpos", "'moves' next", moves_or_end)));
    let fen = preceded(keyword("fen"), words_until("moves")).map(Some);
    let moves = opt(preceded(keyword("moves"), text)).map(Option::unwrap_or_default);
    match (needs("position", "startpos or fen", alt((startpos, fen))), moves).parse(input)? {
        (_, (Some(""), _)) => Err(refusal(CommandError::expected("fen", "a FEN", None))),
        (rest, (fen, moves)) => Ok((rest, Command::Position { fen: fen.map(String::from), moves: moves.into() })),
    }
}

/// `play M…`
fn play(input: &str) -> Parsed<'_, Command> {
    needs("play", "a move", text).map(|moves| Command::Play(moves.into())).parse(input)
}

/// `undo [N]`
fn undo(input: &str) -> Parsed<'_, Command> {
    let plies = alt((value(1, end_of_line), number("undo", 0..=u32::MAX.into())));
    plies.map(|plies| Command::Undo(plies as usize)).parse(input)
}

/// `base|sensei|promo|all`
fn deck(input: &str) -> Parsed<'_, Option<Deck>> {
    let names = [Deck::Base, Deck::Sensei, Deck::Promo].map(|deck| value(Some(deck), keyword(deck.name())));
    alt((alt(names), value(None, keyword("all")))).parse(input)
}

/// `deal [SEED] [base|sensei|promo|all] [fair]`. The deck may also come before the seed.
fn deal(input: &str) -> Parsed<'_, Command> {
    let seed = || preceded(peek(whole_number), number("deal", 0..=u64::MAX));
    let deck = || {
        let deck = alt((deck, value(Some(Deck::Base), alt((end_of_line, peek(keyword("fair")).map(drop))))));
        needs("deal", "a seed, then base, sensei, promo or all", deck)
    };
    let seed_and_deck = alt(((seed().map(Some), deck()), (deck(), opt(seed())).map(|(deck, seed)| (seed, deck))));
    let command = |((seed, deck), fair): (_, Option<&str>)| Command::Deal { seed, deck, is_fair: fair.is_some() };
    (seed_and_deck, opt(keyword("fair"))).map(command).parse(input)
}

/// `query p1turn|gameover|result|fen|moves|state|regions|pgn|cards [DECK]`
fn query(input: &str) -> Parsed<'_, Command> {
    let question = alt((
        value(Query::P1Turn, keyword("p1turn")),
        value(Query::GameOver, keyword("gameover")),
        value(Query::Result, keyword("result")),
        value(Query::Fen, keyword("fen")),
        value(Query::Moves, keyword("moves")),
        value(Query::State, keyword("state")),
        value(Query::Regions, keyword("regions")),
        value(Query::Pgn, keyword("pgn")),
        preceded(keyword("cards"), needs("cards", "base, sensei, promo or all", alt((deck, value(None, end_of_line)))))
            .map(Query::Cards),
    ));
    needs("query", "p1turn, gameover, result, fen, moves, state, regions, pgn or cards", question)
        .map(Command::Query)
        .parse(input)
}

/// `go perft N`
fn perft(input: &str) -> Parsed<'_, Command> {
    number("perft", 0..=MAX_PERFT_DEPTH).map(|depth| Command::Perft(depth as u32)).parse(input)
}

/// `go [LIMIT…]`. A host waits for `bestmove` whatever it sent, so parsing continues after a bad word.
fn go(mut input: &str) -> Parsed<'_, Command> {
    let (mut go, mut flaw) = (Box::<Go>::default(), None);
    while next_word(input).is_some() {
        match needs("go", "a limit such as depth, nodes or movetime", |input| limit(input, &mut go)).parse(input) {
            Ok((rest, ())) => input = rest,
            Err(Err::Failure(Rejection(error))) => {
                (input, flaw) = ((word, many0_count(operand)).parse(input)?.0, flaw.or(error))
            }
            Err(mismatch) => return Err(mismatch),
        }
    }
    Ok((input, Command::Go { go, flaw }))
}

/// Reads one limit into `go`.
fn limit<'a>(input: &'a str, go: &mut Go) -> Parsed<'a, ()> {
    let (mut rest, name) = word(input)?;
    let mut count = || count(name, &mut rest);
    let small = |count| Some(u32::try_from(count).unwrap_or(u32::MAX));
    let time = |milliseconds| Some(Duration::from_millis(milliseconds).min(LONGEST_TIME));
    match name.to_ascii_lowercase().as_str() {
        "depth" => go.limits.depth = small(count()?),
        "nodes" => go.limits.nodes = Some(count()?),
        "mate" => go.limits.mate = small(count()?),
        "movetime" => go.limits.movetime = time(count()?),
        "wtime" | "p1time" => go.times[0] = time(count()?),
        "btime" | "p2time" => go.times[1] = time(count()?),
        "winc" | "p1inc" => go.increments[0] = time(count()?),
        "binc" | "p2inc" => go.increments[1] = time(count()?),
        "movestogo" => go.moves_to_go = small(count()?),
        "solve" => go.limits.solve = true,
        "infinite" => go.limits.infinite = true,
        "ponder" => go.limits.ponder = true,
        "searchmoves" => {
            let moves = needs("searchmoves", "a move", many1(operand.map(String::from)));
            return moves.map(|moves| go.search_moves.extend(moves)).parse(rest);
        }
        _ => return Err(Err::Error(Rejection(None))),
    }
    Ok((rest, ()))
}

/// Consumes the `N` of `name N`. Any integer is accepted and clamped, because even a negative clock must give a move.
fn count(name: &str, input: &mut &str) -> Result<u64, Err<Rejection>> {
    let (rest, text) = opt(operand).parse(*input)?;
    let number = text.and_then(integer).ok_or_else(|| refusal(CommandError::expected(name, "a whole number", text)))?;
    *input = rest;
    Ok(number.clamp(0, u64::MAX.into()) as u64)
}

/// A word after `go` that is not the name of a limit.
fn operand(input: &str) -> Parsed<'_, &str> {
    let is_unknown = |found: &str| matches!(limit(found, &mut Go::default()), Err(Err::Error(_)));
    verify(word, |found: &str| is_unknown(found) && !found.eq_ignore_ascii_case("perft")).parse(input)
}

// The building blocks of the grammar.

/// The parsers' error: `Some` for a refusal, and `None` for a mere mismatch.
struct Rejection(Option<CommandError>);

impl ParseError<&str> for Rejection {
    fn from_error_kind(_: &str, _: ErrorKind) -> Self {
        Self(None)
    }

    fn append(_: &str, _: ErrorKind, other: Self) -> Self {
        other
    }
}

type Parsed<'a, T> = IResult<&'a str, T, Rejection>;

fn refusal(error: impl Into<CommandError>) -> Err<Rejection> {
    Err::Failure(Rejection(Some(error.into())))
}

/// The next word, without consuming it.
pub fn next_word(input: &str) -> Option<&str> {
    Words(input).next()
}

/// Turns a mismatch of `parser` into the refusal "`after` needs `expected`".
fn needs<'a, T>(
    after: &str,
    expected: &str,
    mut parser: impl Parser<&'a str, Output = T, Error = Rejection>,
) -> impl Parser<&'a str, Output = T, Error = Rejection> {
    move |input| match parser.parse(input) {
        Err(Err::Error(_)) => Err(refusal(CommandError::expected(after, expected, next_word(input)))),
        matched => matched,
    }
}

/// The rest of the line, which must not be empty.
fn text(input: &str) -> Parsed<'_, &str> {
    verify(rest.map(str::trim), |text: &str| !text.is_empty()).parse(input)
}

fn end_of_line(input: &str) -> Parsed<'_, ()> {
    eof(input.trim_start()).map(|(rest, _)| (rest, ()))
}

/// Refuses any further word after `command`.
fn nothing_more<'a>(command: &str) -> impl Parser<&'a str, Output = (), Error = Rejection> {
    move |input| match next_word(input) {
        Some(found) => Err(refusal(CommandError::Surplus { command: command.into(), found: found.into() })),
        None => Ok((input, ())),
    }
}

fn whole_number(input: &str) -> Parsed<'_, i128> {
    map_opt(word, integer).parse(input)
}

/// Parses `text`, the argument of the word `after`, as a number in `range`.
pub fn number_in(range: RangeInclusive<u64>, after: &str, text: Option<&str>) -> Result<u64, CommandError> {
    let number = text.and_then(integer).and_then(|number| u64::try_from(number).ok());
    let expected = || format!("a number from {} to {}", range.start(), range.end());
    number.filter(|number| range.contains(number)).ok_or_else(|| CommandError::expected(after, expected(), text))
}

/// Refuses unless the next word is a number in `range`.
fn number<'a>(after: &str, range: RangeInclusive<u64>) -> impl Parser<&'a str, Output = u64, Error = Rejection> {
    move |input| {
        let mut words = Words(input);
        number_in(range.clone(), after, words.next()).map(|number| (words.0, number)).map_err(refusal)
    }
}
