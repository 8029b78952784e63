//! Reads and writes PGN for the page, so that the format has one implementation.

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};

use crate::app::today::dated;
use crate::game::{GameResult, State};
use crate::record::{Record, Records, amend};

/// An answer takes some hundred bytes for a record of two, so the size of a file does not bound it.
const MAX_RECORDS: usize = 100_000;
const MAX_NAMED_PROBLEMS: usize = 5;

#[derive(Serialize)]
struct ReadGame<'a> {
    variant: Option<&'a str>,
    fen: Option<&'a str>,
    round: Option<&'a str>,
    players: [Option<&'a str>; 2],
    moves: Vec<&'a str>,
    result: GameResult,
    reason: Option<&'a str>,
    pgn: String,
}

pub async fn read(file: Bytes) -> Response {
    match tokio::task::spawn_blocking(move || read_file(&file)).await {
        Ok(Some(json)) => ([(CONTENT_TYPE, "application/json")], json).into_response(),
        Ok(None) => {
            (StatusCode::PAYLOAD_TOO_LARGE, format!("A file may have at most {MAX_RECORDS} records.\n")).into_response()
        }
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// The games that can be read and what is wrong with the others, or `None` if there are too many.
/// Each game becomes JSON at once, which takes a fraction of the memory.
fn read_file(file: &[u8]) -> Option<String> {
    let (mut records, mut games, mut problems) = (Records::keeping_text(file), String::new(), Vec::new());
    let mut add = |(record, text): (Record, String)| {
        let json = serde_json::to_string(&game(&record, format!("{}\n\n", text.trim())));
        games.extend([if games.is_empty() { "" } else { "," }, &json.expect("a game is plain data")]);
    };
    // Each game is held back for the comments that follow its result.
    let mut held: Option<(Record, String)> = None;
    for count in 0.. {
        let (record, mut text) = (records.next(), records.take_text());
        if let Some((record, own)) = held.take() {
            add((record, own + &std::mem::take(&mut text.before)));
        }
        match record {
            None => break,
            _ if count == MAX_RECORDS => return None,
            Some(Ok(record)) => held = Some((record, text.before + &text.record)),
            Some(Err(error)) => problems.push(error.to_string()),
        }
    }
    if let more @ 1.. = problems.len().saturating_sub(MAX_NAMED_PROBLEMS) {
        problems.splice(MAX_NAMED_PROBLEMS.., [format!("and {more} more")]);
    }
    let problem = serde_json::Value::from((!problems.is_empty()).then(|| problems.join("; ")));
    Some(format!(r#"{{"games":[{games}],"problem":{problem}}}"#))
}

fn game(record: &Record, pgn: String) -> ReadGame<'_> {
    ReadGame {
        variant: record.tag("Variant"),
        fen: record.tag("FEN"),
        round: record.tag("Round"),
        players: [record.tag("White"), record.tag("Black")],
        moves: record.moves().collect(),
        result: record.result,
        reason: record.tag("Reason").or(record.tag("Termination")),
        pgn,
    }
}

#[derive(Deserialize)]
pub struct GameToWrite {
    state: State,
    players: [String; 2],
    /// The record that the game was opened from.
    pgn: Option<String>,
    /// Other lines from the same start.
    #[serde(default)]
    variations: Vec<Vec<String>>,
}

pub async fn write(Json(game): Json<GameToWrite>) -> Result<String, (StatusCode, &'static str)> {
    let text = game
        .pgn
        .unwrap_or_else(|| dated(Record::casual(&game.state, [&game.players[0], &game.players[1]])).to_string());
    amend(&text, &game.state, &game.variations)
        .ok_or((StatusCode::UNPROCESSABLE_ENTITY, "The pgn is no record that the state goes on from.\n"))
}
