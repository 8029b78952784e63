//! Reads and writes PGN for the page, so that the format has one implementation.

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};

use crate::pgn::{Record, Records};
use crate::view::{GameResult, State};

#[derive(Serialize)]
pub struct ReadGame {
    variant: Option<String>,
    fen: Option<String>,
    round: Option<String>,
    players: [Option<String>; 2],
    moves: Vec<String>,
    result: GameResult,
    reason: Option<String>,
    pgn: String,
}

/// The games up to the first that cannot be read, and what is wrong with that one.
#[derive(Serialize)]
pub struct ReadFile {
    games: Vec<ReadGame>,
    problem: Option<String>,
}

pub async fn read(file: Bytes) -> Result<Json<ReadFile>, StatusCode> {
    tokio::task::spawn_blocking(move || Json(read_file(&file))).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}

fn read_file(file: &[u8]) -> ReadFile {
    let (mut records, mut read) = (Records::new(file), ReadFile { games: Vec::new(), problem: None });
    while let Some(record) = records.next() {
        match record {
            Ok(record) => read.games.push(game(&record)),
            Err(error) => read.problem = Some(format!("line {}: {error}", records.line)),
        }
    }
    read
}

fn game(record: &Record) -> ReadGame {
    let tag = |name| record.tag(name).map(String::from);
    ReadGame {
        variant: tag("Variant"),
        fen: tag("FEN"),
        round: tag("Round"),
        players: [tag("White"), tag("Black")],
        moves: record.plies.iter().map(|ply| ply.text.clone()).collect(),
        result: record.result,
        reason: tag("Reason").or(tag("Termination")),
        pgn: record.to_string(),
    }
}

#[derive(Deserialize)]
pub struct GameToWrite {
    state: State,
    players: [String; 2],
}

pub async fn write(Json(game): Json<GameToWrite>) -> String {
    Record::casual(&game.state, [&game.players[0], &game.players[1]]).to_string()
}
