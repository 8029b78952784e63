//! Passes protocol lines between a WebSocket and an engine that lives as long as the socket.

use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade, close_code};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{MethodRouter, get};
use tokio::sync::{OwnedSemaphorePermit, mpsc};

use super::socket::{MAX_MESSAGE, QUEUED_LINES, Refusal, Slots, close, limited};
use crate::app::client::{Cancel, Process, ProcessInput, Program, Stopwatch, Tap};
use crate::onitama::DEFAULT_TABLEBASE_MEN;
use crate::protocol::{Command, Setting, parse_command};
use crate::util::lines::Lines;

const MAX_ENGINES: usize = 8;
const MAX_THREADS: usize = 4;
const MAX_HASH: usize = 256;

/// The route that starts `engine` for each WebSocket.
pub fn route(engine: Program) -> MethodRouter {
    get(connect).with_state((engine, Slots::new(MAX_ENGINES, "boards are open already")))
}

async fn connect(
    State((engine, slots)): State<(Program, Slots)>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let (slot, cancel) = (slots.take()?, Cancel::default());
    let process = Process::start(&engine, cancel.clone(), Tap::default());
    let process = process.map_err(|fault| (StatusCode::INTERNAL_SERVER_ERROR, format!("the engine {fault}\n")))?;
    Ok(limited(upgrade, MAX_MESSAGE).on_upgrade(async move |mut socket| {
        let code = relay(&mut socket, process, slot).await;
        cancel.set();
        close(socket, code).await;
    }))
}

/// Returns the code to close the socket with.
async fn relay(socket: &mut WebSocket, mut process: Process, slot: OwnedSemaphorePermit) -> u16 {
    let (input, (sender, mut output)) = (process.input.clone(), mpsc::channel(QUEUED_LINES));
    tokio::task::spawn_blocking(move || {
        let mut endless = Stopwatch::start(Duration::MAX);
        while process.receive(&mut endless).is_ok_and(|(line, _)| sender.blocking_send(line).is_ok()) {}
        drop((process, slot));
    });
    loop {
        let lines = tokio::select! {
            line = output.recv() => line.map(|line| vec![line]),
            message = socket.recv() => match message {
                Some(Ok(Message::Text(text))) => Some(forward(&text, &input)),
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                Some(Ok(Message::Binary(_))) => return close_code::UNSUPPORTED,
                Some(Err(_)) => return close_code::POLICY,
                Some(Ok(Message::Close(_))) | None => None,
            },
        };
        let Some(lines) = lines else { return close_code::NORMAL };
        for line in lines {
            if socket.send(Message::text(line)).await.is_err() {
                return close_code::ERROR;
            }
        }
    }
}

/// Parses a message as the engine would, forwards the allowed commands, and returns an error line for each other one.
fn forward(message: &str, input: &ProcessInput) -> Vec<String> {
    let refuse = |line: String| match parse_command(&line) {
        Ok(Some(Command::SetOption(Setting::Threads(threads)))) if threads > MAX_THREADS => {
            Some(format!("Threads up to {MAX_THREADS}"))
        }
        Ok(Some(Command::SetOption(Setting::Hash(size)))) if size > MAX_HASH => Some(format!("Hash up to {MAX_HASH}")),
        Ok(Some(Command::SetOption(Setting::TablebaseMen(men)))) if men > DEFAULT_TABLEBASE_MEN => {
            Some(format!("Tablebase Men up to {DEFAULT_TABLEBASE_MEN}"))
        }
        Ok(Some(Command::SetOption(Setting::TablebasePath(Some(_))))) => Some("no Tablebase Path".into()),
        _ => (!input.send(&line)).then(|| "only as many commands as the engine can read".into()),
    };
    let refusals = Lines::new(message.as_bytes()).flatten().flatten().filter_map(refuse);
    refusals.map(|limit| format!("info string ERROR: this server allows {limit}")).collect()
}
