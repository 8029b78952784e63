//! What all of the server's WebSockets share: a limit on their number, reading and closing.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseCode, CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub const MAX_MESSAGE: usize = 256 << 10;
/// How many of an engine's lines may wait for a slow page before the engine has to wait too.
pub const QUEUED_LINES: usize = 64;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

pub type Refusal = (StatusCode, String);

/// The places for one kind of socket.
#[derive(Clone)]
pub struct Slots {
    free: Arc<Semaphore>,
    count: usize,
    /// What a refusal says after the count.
    when_full: &'static str,
}

impl Slots {
    pub fn new(count: usize, when_full: &'static str) -> Self {
        Self { free: Arc::new(Semaphore::new(count)), count, when_full }
    }

    /// The place is free again when the result is dropped.
    pub fn take(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        let refusal = |_| (StatusCode::SERVICE_UNAVAILABLE, format!("{} {}\n", self.count, self.when_full));
        Arc::clone(&self.free).try_acquire_owned().map_err(refusal)
    }

    pub fn are_all_free(&self) -> bool {
        self.free.available_permits() == self.count
    }
}

pub fn limited(upgrade: WebSocketUpgrade, message_bytes: usize) -> WebSocketUpgrade {
    upgrade.max_message_size(message_bytes).max_frame_size(message_bytes)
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
