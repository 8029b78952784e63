//! Finds the games in a JSON value, and which site's they are.

use std::io::Read;

use serde_json::{Deserializer, Value};

use super::extent::take_value;
use super::{botzone, litama};
use crate::record::draft::Draft;
use crate::record::flaw::Flaw;
use crate::record::source::Source;

/// Each may cost a reading of the whole text.
const MOST_BAD_VALUES: usize = 32;

/// A game, or the flaw in its place with its line.
pub type Listed = Result<Value, (Flaw, usize)>;

/// The games of the value that begins here: itself, or those that it lists.
pub fn read_games(source: &mut Source<impl Read>) -> Vec<Listed> {
    let (mut text, start) = (String::new(), source.line);
    let flaw = match take_value(source, &mut text).map(|()| serde_json::from_str(&text)) {
        Ok(Ok(Value::Array(games))) if games.iter().any(is_game) => return games.into_iter().map(Ok).collect(),
        Ok(Ok(game)) => return vec![Ok(game)],
        Ok(Err(error)) => {
            let cause = error.to_string().split(" at line").next().unwrap_or_default().to_owned();
            (Flaw::Meaning(format!("the JSON is malformed: {cause}")), start + error.line().max(1) - 1)
        }
        Err(Flaw::TooLong) => return vec![Err((Flaw::TooLong, start))],
        Err(flaw) => (flaw, start),
    };
    salvage(&text, flaw)
}

fn is_game(value: &Value) -> bool {
    litama::is_game(value) || botzone::is_match(value)
}

/// A bad value may hold whole games: the others of its list, or one that was joined to it where it was cut short.
fn salvage(text: &str, flaw: (Flaw, usize)) -> Vec<Listed> {
    let (mut listed, mut flaw, mut bad_values) = (Vec::new(), Some(flaw), 0);
    let mut rest = text.strip_prefix('[').unwrap_or(text);
    while let Some(start) = rest.find(['{', '[']).filter(|_| bad_values < MOST_BAD_VALUES) {
        let mut values = Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        if let Some(Ok(value)) = values.next() {
            let is_kept = is_game(&value) || botzone::is_bare_log(&value, &rest[..start]);
            listed.extend(is_kept.then_some(Ok(value)));
            rest = &rest[start + values.byte_offset()..];
        } else {
            listed.extend(flaw.take().map(Err));
            (rest, bad_values) = (&rest[start + 1..], bad_values + 1);
        }
    }
    listed.extend(flaw.map(Err));
    listed
}

pub fn read_game(listed: Listed, draft: &mut Draft) {
    draft.begin_game();
    let outcome = match listed {
        Ok(game) if litama::is_game(&game) => litama::read(&game, draft),
        Ok(game) if game.is_array() || botzone::is_match(&game) => botzone::read(&game, draft),
        Ok(other) if litama::is_message(&other) => {
            Err("this message of Litama's has no game: only a state has, once both players have joined".into())
        }
        Ok(_) => Err("the JSON is neither a Botzone log nor a Litama state".into()),
        Err((flaw, line)) => return draft.fail_at(flaw, line),
    };
    outcome.unwrap_or_else(|cause| draft.fail(Flaw::Meaning(cause)));
}
