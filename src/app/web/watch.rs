//! The routes of `kyudo match --watch`: the match's news over a WebSocket, and its finished games.

use std::io;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tokio::time::MissedTickBehavior;

use super::guests::Guests;
use super::server::Server;
use super::socket::{MAX_MESSAGE, Refusal, Slots, close, limited, next_text};
use crate::app::arena::{Live, Seen};

const MAX_PAGES: usize = 16;
/// How often the match is checked for news. Polling spares the referees from waking another thread at every move.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long the program waits for the pages to take the final results.
const FINAL_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Watch {
    pub live: Arc<Live>,
    slots: Slots,
}

impl Watch {
    /// Runs `server` on its own thread.
    pub fn start(server: Server, live: Arc<Live>) -> io::Result<Self> {
        let watch = Self { live, slots: Slots::new(MAX_PAGES, "pages are watching already") };
        let routes = Router::new().route("/live", get(connect)).route("/games/{id}", get(finished_game));
        let routes = routes.with_state(watch.clone()).merge(Guests::default().routes());
        let serve = move || server.run(routes, "match/index.html").inspect_err(|error| log::error!("{error}"));
        thread::Builder::new().spawn(serve).map(|_| watch)
    }

    /// Tells the pages that the match is over. Each socket closes when it has sent that.
    pub fn end(&self) {
        self.live.end();
        let started = Instant::now();
        while !self.slots.are_all_free() && started.elapsed() < FINAL_WAIT {
            thread::sleep(POLL_INTERVAL / 4);
        }
    }
}

async fn connect(State(Watch { live, slots }): State<Watch>, upgrade: WebSocketUpgrade) -> Result<Response, Refusal> {
    let slot = slots.take()?;
    Ok(limited(upgrade, MAX_MESSAGE).on_upgrade(async move |mut socket| {
        send_news(&mut socket, &live).await;
        close(socket, close_code::NORMAL).await;
        drop(slot);
    }))
}

/// The page answers each message when it has drawn it, and gets no other until then. So a slow page skips moves
/// instead of falling behind, and a hidden tab costs nothing. Only the final results are sent unasked.
async fn send_news(socket: &mut WebSocket, live: &Live) -> Option<()> {
    let (mut seen, mut is_ready, mut polls) = (Seen::default(), true, tokio::time::interval(POLL_INTERVAL));
    polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            answer = next_text(socket) => is_ready = answer.map(|_| true)?,
            _ = polls.tick() => {
                let is_over = live.is_over();
                if (is_ready || is_over) && let Some(news) = live.news(&mut seen) {
                    socket.send(Message::text(news)).await.ok()?;
                    is_ready = false;
                }
                if is_over {
                    return Some(());
                }
            }
        }
    }
}

async fn finished_game(
    State(Watch { live, .. }): State<Watch>,
    Path(id): Path<u64>,
) -> Result<String, impl IntoResponse> {
    live.pgn(id).ok_or((StatusCode::NOT_FOUND, "The match no longer keeps this game. Open its --pgn file instead.\n"))
}
