//! Finds the games in a JSON value, and which site's they are.

use std::io::Read;

use serde_json::Value;

use super::extent::{Extent, Part};
use super::{botzone, litama};
use crate::record::draft::Draft;
use crate::record::flaw::Flaw;
use crate::record::source::Source;

/// A game that has been found in a value, or a flaw.
pub struct Listed {
    value: Result<Value, Flaw>,
    line: usize,
    /// A flaw of a list whose games are all whole is not counted among them.
    is_game: bool,
}

impl Listed {
    fn game(value: Result<Value, Flaw>, line: usize) -> Self {
        Self { value, line, is_game: true }
    }

    fn unclosed(part: &Part) -> Self {
        Self::game(Err(Flaw::Unclosed(part.bracket)), part.line)
    }

    fn parse(text: &str, line: usize) -> Self {
        let parsed = serde_json::from_str(text);
        let line = parsed.as_ref().err().map_or(line, |error| line + error.line().max(1) - 1);
        let cause =
            |error: serde_json::Error| error.to_string().split(" at line").next().unwrap_or_default().to_owned();
        Self::game(parsed.map_err(|error| Flaw::Meaning(format!("the JSON is malformed: {}", cause(error)))), line)
    }

    fn has_games(&self) -> bool {
        self.value.as_ref().is_ok_and(|value| is_game(value) || is_list_of_games(value))
    }

    /// Itself, or the games that it lists, with the lines of the `parts` that they are.
    fn spread(self, parts: &[Part]) -> Vec<Self> {
        let (mut lines, line) = (parts.iter().map(|part| part.line).peekable(), self.line);
        // An item such as `null` is no part, and stands before the next.
        let listed = |item: Value| {
            let own = if item.is_object() || item.is_array() { lines.next() } else { lines.peek().copied() };
            Self::game(Ok(item), own.unwrap_or(line))
        };
        match self.value {
            Ok(Value::Array(items)) if items.iter().any(is_game) => items.into_iter().map(listed).collect(),
            _ => vec![self],
        }
    }
}

/// The games of the value that begins here: itself, or those that it lists.
pub fn read_games(source: &mut Source<impl Read>) -> Vec<Listed> {
    let start = source.line;
    let extent = Extent::at(source);
    if extent.is_too_long {
        return vec![Listed::game(Err(Flaw::TooLong), start)];
    }
    let whole = extent.open.first().map_or_else(|| Listed::parse(&extent.text, start), Listed::unclosed);
    if whole.value.is_ok() { whole.spread(&extent.closed) } else { salvage(&extent, whole) }
}

fn is_game(value: &Value) -> bool {
    litama::is_game(value) || botzone::is_match(value) || botzone::is_log(value)
}

fn is_list_of_games(value: &Value) -> bool {
    value.as_array().is_some_and(|items| items.iter().any(is_game))
}

/// A bad value may hold whole games: the others of its list, or one that was joined to it where it was cut short.
fn salvage(extent: &Extent, flaw: Listed) -> Vec<Listed> {
    // A log without the match that it belongs to would lack its players.
    let is_own_log = |part: &Part| part.bracket == '[' && botzone::awaits_log(&extent.text[..part.bytes.start]);
    let read = |part: &Part| Listed::parse(&extent.text[part.bytes.clone()], part.line);
    let parts = Vec::from_iter(extent.closed.iter().filter(|part| !is_own_log(part)).map(|part| (part, read(part))));
    if !parts.iter().any(|(_, found)| found.has_games()) {
        return vec![flaw];
    }
    let is_list = extent.text.starts_with('[');
    let cut_item = extent.open.get(1).filter(|_| is_list);
    let (mut flaw, mut listed) = (Some(cut_item.map_or(flaw, Listed::unclosed)), Vec::new());
    for (part, found) in parts {
        let is_item = is_list && part.depth == 1;
        if is_item && found.value.is_err() {
            // In a list that is closed, this is the flaw.
            flaw = flaw.filter(|_| !extent.open.is_empty());
            listed.push(found);
            continue;
        } else if !is_item || !found.has_games() {
            // This is a piece of the bad game, or was joined to it.
            listed.extend(flaw.take());
        }
        listed.extend(found.has_games().then(|| found.spread(&[])).into_iter().flatten());
    }
    listed.extend(flaw.map(|flaw| Listed { is_game: cut_item.is_some(), ..flaw }));
    listed
}

pub fn read_game(Listed { value, line, is_game }: Listed, draft: &mut Draft) {
    (draft.start, draft.line, draft.is_game) = (Some(line), line, is_game);
    value.and_then(|game| read_site(&game, draft).map_err(Flaw::Meaning)).unwrap_or_else(|flaw| draft.fail(flaw));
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
