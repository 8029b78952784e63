//! Passes protocol lines between a WebSocket and an engine that lives as long as the socket.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{CloseCode, CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade, close_code};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use crate::app::client::{Cancel, Process, ProcessInput, Program, Tap};
use crate::onitama::DEFAULT_TABLEBASE_MEN;
use crate::protocol::{Command, Setting, parse_command};
use crate::util::lines::Lines;

const MAX_ENGINES: usize = 8;
pub const MAX_MESSAGE: usize = 256 << 10;
const MAX_THREADS: usize = 4;
const MAX_HASH: usize = 256;
pub const QUEUED_LINES: usize = 64;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// The route that starts `engine` for each WebSocket.
pub fn route(engine: Program) -> MethodRouter {
    get(connect).with_state((engine, Arc::new(Semaphore::new(MAX_ENGINES))))
}

async fn connect(State((engine, slots)): State<(Program, Arc<Semaphore>)>, upgrade: WebSocketUpgrade) -> Response {
    let Ok(slot) = slots.try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_ENGINES} boards are open already\n")).into_response();
    };
    let cancel = Cancel::default();
    match Process::start(&engine, cancel.clone(), Tap::default()) {
        Ok(process) => {
            upgrade.max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE).on_upgrade(async move |mut socket| {
                let code = relay(&mut socket, process, slot).await;
                cancel.set();
                close(socket, code).await;
            })
        }
        Err(fault) => (StatusCode::INTERNAL_SERVER_ERROR, format!("the engine {fault}\n")).into_response(),
    }
}

/// Returns the code to close the socket with.
async fn relay(socket: &mut WebSocket, mut process: Process, slot: OwnedSemaphorePermit) -> u16 {
    let (input, (sender, mut output)) = (process.input.clone(), mpsc::channel(QUEUED_LINES));
    tokio::task::spawn_blocking(move || {
        while process.next_line().is_ok_and(|line| sender.blocking_send(line).is_ok()) {}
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

/// The next text message, skipping pings and pongs. Returns `None` for any other message.
pub async fn next_text(socket: &mut WebSocket) -> Option<Utf8Bytes> {
    loop {
        match socket.recv().await?.ok()? {
            Message::Text(text) => return Some(text),
            Message::Ping(_) | Message::Pong(_) => {}
            Message::Binary(_) | Message::Close(_) => return None,
        }
    }
}

/// Closes a WebSocket as RFC 6455 requires: each side sends a Close frame, and waits for the other's.
pub async fn close(mut socket: WebSocket, code: CloseCode) {
    let handshake = async {
        // If the client closed first, this send fails, and the read below replies to the client's Close frame.
        socket.send(Message::Close(Some(CloseFrame { code, reason: "".into() }))).await.ok();
        while let Some(Ok(_)) = socket.recv().await {}
    };
    tokio::time::timeout(CLOSE_TIMEOUT, handshake).await.ok();
}
