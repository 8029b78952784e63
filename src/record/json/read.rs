//! Finds the games in a JSON value, and which site's they are.

use std::io::Read;

use serde_json::Value;

use super::extent::{Extent, Part};
use super::{botzone, litama};
use crate::record::draft::Draft;
use crate::record::flaw::Flaw;
use crate::record::source::Source;

/// What has been found in a value, with its line.
pub enum Listed {
    Game(Value, usize),
    BadGame(Flaw, usize),
    /// In a list whose games are whole.
    Flaw(Flaw, usize),
}

/// The games of the value that begins here: itself, or those that it lists.
pub fn read_games(source: &mut Source<impl Read>) -> Vec<Listed> {
    let start = source.line;
    let extent = Extent::at(source);
    if extent.is_too_long {
        return vec![Listed::BadGame(Flaw::TooLong, start)];
    }
    let unclosed = |part: &Part| Err((Flaw::Unclosed(part.bracket), part.line));
    match extent.open.first().map_or_else(|| parse(&extent.text, start), unclosed) {
        Ok(Value::Array(items)) if items.iter().any(is_game) => {
            let mut lines = extent.closed.iter().map(|part| part.line).peekable();
            // An item such as `null` is no part, and stands before the next.
            let mut line_of = |item: &Value| {
                if item.is_object() || item.is_array() { lines.next() } else { lines.peek().copied() }.unwrap_or(start)
            };
            items.into_iter().map(|item| (line_of(&item), item)).map(|(line, item)| Listed::Game(item, line)).collect()
        }
        Ok(game) => vec![Listed::Game(game, start)],
        Err(flaw) => salvage(&extent, flaw),
    }
}

fn parse(text: &str, line: usize) -> Result<Value, (Flaw, usize)> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string().split(" at line").next().unwrap_or_default().to_owned();
        (Flaw::Meaning(format!("the JSON is malformed: {cause}")), line + error.line().max(1) - 1)
    })
}

fn is_game(value: &Value) -> bool {
    litama::is_game(value) || botzone::is_match(value) || botzone::is_log(value)
}

/// A bad value may hold whole games: the others of its list, or one that was joined to it where it was cut short.
fn salvage(extent: &Extent, flaw: (Flaw, usize)) -> Vec<Listed> {
    let is_list = extent.text.starts_with('[');
    let read =
        |part: &Part| parse(&extent.text[part.bytes.clone()], part.line).map(|value| games_in(value, part, extent));
    let parts = Vec::from_iter(extent.closed.iter().map(|part| (is_list && part.depth == 1, read(part))));
    if !parts.iter().any(|(_, games)| games.as_ref().is_ok_and(|games| !games.is_empty())) {
        return vec![Listed::BadGame(flaw.0, flaw.1)];
    }
    // The flaw is that of the first item which is not whole, if there is one.
    let cut_item = extent.open.get(1).filter(|_| is_list);
    let mut flaw = Some(cut_item.map_or(flaw, |item| (Flaw::Unclosed(item.bracket), item.line)));
    let mut listed = Vec::new();
    for (is_item, games) in parts {
        match games {
            Ok(games) if is_item && !games.is_empty() => listed.extend(games),
            Err((own, line)) if is_item => {
                flaw.take_if(|_| extent.open.is_empty());
                listed.push(Listed::BadGame(own, line));
            }
            games => {
                listed.extend(flaw.take().map(|(flaw, line)| Listed::BadGame(flaw, line)));
                listed.extend(games.into_iter().flatten());
            }
        }
    }
    let last = if cut_item.is_some() { Listed::BadGame } else { Listed::Flaw };
    listed.extend(flaw.map(|(flaw, line)| last(flaw, line)));
    listed
}

fn games_in(value: Value, part: &Part, extent: &Extent) -> Vec<Listed> {
    let values = match value {
        Value::Array(items) if items.iter().any(is_game) => items,
        // A log without the object that it belongs to would lack its players.
        Value::Array(_) if botzone::awaits_log(&extent.text[..part.bytes.start]) => Vec::new(),
        value => Vec::from_iter(Some(value).filter(is_game)),
    };
    values.into_iter().map(|game| Listed::Game(game, part.line)).collect()
}

pub fn read_game(listed: Listed, draft: &mut Draft) {
    draft.is_game = !matches!(listed, Listed::Flaw(..));
    match listed {
        Listed::Game(game, line) => {
            (draft.start, draft.line) = (Some(line), line);
            read_site(&game, draft).unwrap_or_else(|cause| draft.fail(Flaw::Meaning(cause)));
        }
        Listed::BadGame(flaw, line) | Listed::Flaw(flaw, line) => draft.fail_at(flaw, line),
    }
}

fn read_site(game: &Value, draft: &mut Draft) -> Result<(), String> {
    if litama::is_game(game) {
        litama::read(game, draft)
    } else if game.is_array() || botzone::is_match(game) {
        botzone::read(game, draft)
    } else if litama::is_message(game) {
        Err("this message of Litama's has no game: only a state has, once both players have joined".into())
    } else {
        Err("the JSON is neither a Botzone log nor a Litama state".into())
    }
}
