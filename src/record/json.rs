//! Reads games in JSON: Botzone's logs, Litama's states and kyudo's self-play, alone or in a list.

use std::io::{self, Read};

use serde::Deserialize;
use serde_json::Value;

use super::draft::{Draft, Flaw};
use super::source::{Cursor, Source};
use super::start::board_of;
use crate::engine::Variant;
use crate::game::{Coordinates, GameResult, Side};
use crate::search::PlayedGame;
use crate::util::text::{excerpt, quote};

/// Reads one game. At the start of a list, it reads the bracket and the first game, and sets `open_list`.
pub fn read(source: &mut Source<impl Read>, draft: &mut Draft, open_list: &mut Option<usize>) -> Result<(), Flaw> {
    let first_item = |source: &mut Source<_>| {
        source.skip(1);
        parse(source).is_ok_and(|item| is_game(&item) || item.get("messageType").is_some())
    };
    if source.rest().starts_with('[') && source.peek(first_item) {
        *open_list = Some(draft.line);
        source.skip(1);
        source.skip_space();
        (draft.line, draft.last_own_line) = (source.at.line, source.at.line);
    }
    draft.begin_game();
    let game = parse(source).inspect_err(|flaw| {
        // The rest of the list may be lost too, so do not also report a missing `]`.
        *open_list = None;
        draft.line = if matches!(flaw, Flaw::Unclosed(_)) { draft.line } else { source.at.line };
    })?;
    let outcome = if game.get("startingCards").is_some() {
        read_litama(&game, draft)
    } else if game["plies"].is_array() {
        read_self_play(&game, draft)
    } else if log_items(&game).is_some() {
        read_botzone(&game, draft)
    } else if game.get("messageType").is_some() {
        Err("this message of Litama's has no game: only a state has, once both players have joined".into())
    } else {
        Err("the JSON is neither a Botzone log nor a Litama state nor a self-play game".into())
    };
    outcome.unwrap_or_else(|cause| draft.fail(Flaw::Meaning(cause)));
    Ok(())
}

/// Whether the value that starts here holds a game. `None` if it is malformed.
pub fn is_at_game(source: &mut Source<impl Read>) -> Option<bool> {
    source.peek(parse).ok().map(|value| is_game(&value) || is_game(&value[0]))
}

fn is_game(value: &Value) -> bool {
    value.get("startingCards").is_some()
        || value["plies"].is_array()
        || value.is_object() && log_items(value).is_some()
        || value[0]["output"].is_object()
}

fn parse(source: &mut Source<impl Read>) -> Result<Value, Flaw> {
    let (start, bracket) = (source.at.line, if source.rest().starts_with('[') { '[' } else { '{' });
    let mut stream = Stream { source, taken: 0 };
    let parsed = Value::deserialize(&mut serde_json::Deserializer::from_reader(&mut stream));
    let Stream { source, taken } = stream;
    let error = match parsed.inspect(|_| source.skip(taken.min(source.rest().len()))) {
        Ok(value) => return Ok(value),
        Err(error) if error.is_eof() => return Err(Flaw::Unclosed(bracket)),
        Err(error) => error,
    };
    // serde_json reads past an error, so go back. An error in column 0 is a line break inside a string or a word.
    let is_cut = error.column() == 0;
    source.at = Cursor { line: start + error.line() - 1 - usize::from(is_cut), column: 0 };
    let cause = format!("the JSON is malformed: {}", error.to_string().split(" at line").next().unwrap_or_default());
    Err(if is_cut { Flaw::Unclosed(bracket) } else { Flaw::Meaning(cause) })
}

/// Feeds serde_json one byte at a time, so that it consumes nothing after its value.
struct Stream<'a, R> {
    source: &'a mut Source<R>,
    /// The bytes taken from the rest of the line, with its line break.
    taken: usize,
}

impl<R: Read> Read for Stream<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.taken > self.source.rest().len() {
            if !self.source.next_line() {
                return Ok(0);
            }
            self.taken = 0;
        }
        buffer[0] = self.source.rest().as_bytes().get(self.taken).copied().unwrap_or(b'\n');
        self.taken += 1;
        Ok(1)
    }
}

/// A line of `kyudo selfplay`. The record starts after the game's random opening, which is not stored.
fn read_self_play(value: &Value, draft: &mut Draft) -> Result<(), String> {
    let game = PlayedGame::deserialize(value)
        .map_err(|error| format!("the self-play game is malformed: {}", excerpt(&error.to_string(), 100)))?;
    draft.add_tag("Event", "kyudo selfplay");
    value["seed"].as_u64().into_iter().for_each(|seed| draft.add_tag("Round", seed.to_string()));
    ["White", "Black"].into_iter().for_each(|tag| draft.add_tag(tag, "kyudo"));
    value["variant"].as_str().into_iter().for_each(|variant| draft.add_tag("Variant", variant));
    draft.add_tag("FEN", &game.plies.first().ok_or("the self-play game ended in its random opening")?.fen);
    game.plies.iter().for_each(|ply| draft.play(&ply.played));
    draft.result = Some(game.result);
    Ok(())
}

// Botzone's Amazons logs. The judge's output shows each accepted move, and finally the winner's seat.

fn log_items(log: &Value) -> Option<&Vec<Value>> {
    log.as_array().or(log["logs"].as_array()).or(log["log"].as_array())
}

fn number(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

fn move_text(display: &Value) -> Option<String> {
    let coordinate = |name| number(&display[name]).filter(|&number| number < 8).map(|number| number as u8);
    let square = |file, rank| Some(Coordinates { file: coordinate(file)?, rank: coordinate(rank)? });
    Some(format!("{}{}/{}", square("x0", "y0")?, square("x1", "y1")?, square("x2", "y2")?))
}

fn termination(error: &str) -> &'static str {
    match error.to_ascii_uppercase() {
        error if error.contains("TLE") || error.contains("TIME") => "time forfeit",
        error if error.contains("MOVE") => "illegal move",
        error if error.ends_with("VERDICT_RE") => "abandoned",
        _ => "rules infraction",
    }
}

fn read_botzone(log: &Value, draft: &mut Draft) -> Result<(), String> {
    draft.add_tag("Site", "Botzone");
    for (seat, tag) in ["White", "Black"].into_iter().enumerate() {
        let player = &log["players"][seat];
        let name = [player, &player["name"], &player["bot"], &player["user"]].into_iter().find_map(Value::as_str);
        name.into_iter().for_each(|name| draft.add_tag(tag, name));
    }
    draft.add_tag("Variant", Variant::Amazons8x4.name());
    let judged = log_items(log).into_iter().flatten().map(|item| &item["output"]).filter(|output| output.is_object());
    let displays = Vec::from_iter(judged.map(|output| &output["display"]));
    let last = displays.last().ok_or("the JSON has nothing from Botzone's judge")?;
    for display in displays.iter().filter(|display| !display["x0"].is_null() && display["x0"] != -1) {
        let ply = draft.current().plies.len() + 1;
        draft.play(&move_text(display).ok_or_else(|| format!("ply {ply}: x0 to y2 must be numbers from 0 to 7"))?);
    }
    let winner = number(&last["winner"]).and_then(|seat| Side::BOTH.get(usize::try_from(seat).ok()?));
    draft.result = winner.map(|&winner| GameResult::win_for(winner));
    if let Some(error) = last["err"].as_str().filter(|error| !error.is_empty()) {
        draft.add_tag("Termination", termination(error));
        draft.add_tag("Reason", error);
    }
    Ok(())
}

// The state of a game of Onitama on a Litama server.

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    starting_cards: Cards,
    moves: Vec<String>,
    #[serde(default)]
    usernames: Value,
    current_turn: Option<String>,
    winner: Option<String>,
}

#[derive(Deserialize)]
struct Cards {
    red: [String; 2],
    blue: [String; 2],
    side: String,
}

/// Rotates a move by 180°, because Litama has Blue on rank 1.
fn turned(text: &str) -> Option<String> {
    let (card, squares) = text.split_once(':')?;
    let (rest, from) = Coordinates::parse(squares).ok()?;
    let ("", to) = Coordinates::parse(rest).ok()? else { return None };
    let turn =
        |Coordinates { file, rank }| Some(Coordinates { file: 4u8.checked_sub(file)?, rank: 4u8.checked_sub(rank)? });
    Some(format!("{card}:{}{}", turn(from)?, turn(to)?))
}

fn read_litama(value: &Value, draft: &mut Draft) -> Result<(), String> {
    let State { starting_cards: Cards { red, blue, side }, moves, usernames, current_turn, winner } =
        State::deserialize(value)
            .map_err(|error| format!("the Litama state is malformed: {}", excerpt(&error.to_string(), 100)))?;
    let is_blue = |colour: &str| colour.eq_ignore_ascii_case("blue");
    let blue_starts = match moves.first().and_then(|first| first.split_once(':')) {
        Some((card, _)) => blue.iter().any(|held| held.eq_ignore_ascii_case(card)),
        None => current_turn.as_deref().is_some_and(is_blue),
    };
    let (board, turn) = (board_of(Variant::Onitama.spec().start), if blue_starts { 'b' } else { 'w' });
    draft.add_tag("Site", "Litama");
    usernames["red"].as_str().into_iter().for_each(|name| draft.add_tag("White", name));
    usernames["blue"].as_str().into_iter().for_each(|name| draft.add_tag("Black", name));
    draft.add_tag("Variant", Variant::Onitama.name());
    draft.add_tag("FEN", format!("{board} {turn} {} {} {side}", red.join(","), blue.join(",")));
    for (ply, text) in (1..).zip(&moves) {
        draft.play(&turned(text).ok_or_else(|| format!("ply {ply}: {} is no move like boar:a1a2", quote(text)))?);
    }
    draft.result = match winner.unwrap_or_default() {
        colour if is_blue(&colour) => Some(GameResult::P2Win),
        colour => colour.eq_ignore_ascii_case("red").then_some(GameResult::P1Win),
    };
    Ok(())
}
