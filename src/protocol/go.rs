//! The arguments of `go`. A host waits for a `bestmove` whatever it sent, so a bad word is noted
//! and the rest is read.

use std::time::Duration;

use super::command::{Command, CommandError, number_in};
use crate::engine::Go;
use crate::util::words::{Words, integer};

const MAX_PERFT_DEPTH: u64 = 64;
/// About thirty years. Longer times are cut to this, so that sums of them cannot overflow.
const MAX_MILLISECONDS: u64 = 1 << 40;

const KEYWORDS: [&str; 18] = [
    "depth",
    "nodes",
    "movetime",
    "mate",
    "infinite",
    "ponder",
    "solve",
    "searchmoves",
    "movestogo",
    "perft",
    "wtime",
    "btime",
    "winc",
    "binc",
    "p1time",
    "p2time",
    "p1inc",
    "p2inc",
];

fn is_value(word: &str) -> bool {
    !KEYWORDS.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
}

pub fn parse(words: &mut Words) -> Result<Command, CommandError> {
    if words.next_if(|word| word.eq_ignore_ascii_case("perft")).is_some() {
        return Ok(Command::Perft(number_in(0..=MAX_PERFT_DEPTH, "perft", words.next())? as u32));
    }
    let (mut go, mut flaw) = (Box::<Go>::default(), None);
    while let Some(name) = words.next() {
        let error = read_limit(&mut go, name, words).err();
        flaw = flaw.or(error);
    }
    Ok(Command::Go { go, flaw })
}

fn read_limit(go: &mut Go, name: &str, words: &mut Words) -> Result<(), CommandError> {
    // Any number will do: a negative clock still has to give a move.
    let mut number = |most: u64| {
        let text = words.next_if(is_value);
        let number = text.and_then(integer).ok_or_else(|| CommandError::expected(name, "a whole number", text));
        number.map(|number| number.clamp(0, most.into()) as u64)
    };
    let time = |milliseconds| Some(Duration::from_millis(milliseconds));
    match name.to_ascii_lowercase().as_str() {
        "depth" => go.limits.depth = Some(number(u32::MAX.into())? as u32),
        "mate" => go.limits.mate = Some(number(u32::MAX.into())? as u32),
        "nodes" => go.limits.nodes = Some(number(u64::MAX)?),
        "movetime" => go.limits.movetime = time(number(MAX_MILLISECONDS)?),
        "wtime" | "p1time" => go.times[0] = time(number(MAX_MILLISECONDS)?),
        "btime" | "p2time" => go.times[1] = time(number(MAX_MILLISECONDS)?),
        "winc" | "p1inc" => go.increments[0] = time(number(MAX_MILLISECONDS)?),
        "binc" | "p2inc" => go.increments[1] = time(number(MAX_MILLISECONDS)?),
        "movestogo" => go.moves_to_go = Some(number(u32::MAX.into())? as u32),
        "infinite" => go.limits.infinite = true,
        "ponder" => go.limits.ponder = true,
        "solve" => go.limits.solve = true,
        "searchmoves" => {
            go.search_moves.extend(std::iter::from_fn(|| words.next_if(is_value)).map(String::from));
            if go.search_moves.is_empty() {
                return Err(CommandError::expected(name, "a move", None));
            }
        }
        _ => return Err(CommandError::expected("go", "a limit such as depth, nodes or movetime", Some(name))),
    }
    Ok(())
}
