//! Reviews a game for the page as `kyudo analyse` does, and tells it how far that has come.

use std::io;
use std::sync::{Arc, mpsc};

use axum::extract::State;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade, close_code};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::closing::close;
use super::listener::IDLE;
use crate::app::analysts::Analysts;
use crate::review::Effort;
use crate::search::Options;
use crate::services::{MAX_UPLOAD, annotated, game_to_review, searched};
use crate::util::threads::cores;

const MAX_REVIEWS: usize = 8;
const MAX_THREADS: usize = 4;

#[derive(Clone)]
pub struct Reviews {
    options: Options,
    places: Arc<Semaphore>,
}

impl Reviews {
    pub fn new(options: Options) -> Self {
        Self { options, places: Arc::new(Semaphore::new(MAX_REVIEWS)) }
    }
}

pub async fn connect(State(Reviews { options, places }): State<Reviews>, upgrade: WebSocketUpgrade) -> Response {
    let Ok(place) = places.try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_REVIEWS} reviews are running already\n"))
            .into_response();
    };
    upgrade.max_message_size(MAX_UPLOAD).max_frame_size(MAX_UPLOAD).on_upgrade(async move |mut socket: WebSocket| {
        let (sender, mut news) = unbounded_channel();
        if let Ok(Some(record)) = tokio::time::timeout(IDLE, next_text(&mut socket)).await {
            tokio::task::spawn_blocking(move || {
                review(&record, &options, &sender)
                    .unwrap_or_else(|error| _ = sender.send(json!({"problem": error.to_string()}).to_string()));
                drop(place);
            });
            // The review ends when nobody listens to it any more.
            while let Some(news) = tokio::select! { news = news.recv() => news, _ = next_text(&mut socket) => None } {
                socket.send(Message::text(news)).await.ok();
            }
        }
        drop(news);
        close(socket, close_code::NORMAL).await;
    })
}

/// `None` if anything else comes but signs of life.
async fn next_text(socket: &mut WebSocket) -> Option<Utf8Bytes> {
    loop {
        match socket.recv().await?.ok()? {
            Message::Text(text) => return Some(text),
            Message::Ping(_) | Message::Pong(_) => {}
            Message::Binary(_) | Message::Close(_) => return None,
        }
    }
}

fn review(record: &str, options: &Options, news: &UnboundedSender<String>) -> Result<(), Box<dyn std::error::Error>> {
    let (checked, analysts) =
        (game_to_review(record)?, Analysts { threads: cores().min(MAX_THREADS), effort: Effort::default() });
    let (plies, (sender, games)) = (checked.game.plies(), mpsc::channel());
    sender.send(checked).ok();
    drop(sender);
    let tell = |message| news.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into());
    let progress = |share| tell(searched(share, plies));
    Ok(analysts
        .review_all(options, &games, progress, |checked, review| tell(annotated(checked, &review, analysts.effort)))?)
}
