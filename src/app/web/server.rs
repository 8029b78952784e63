//! The server and its common routes: the pages' files, reading and writing records, and reviews with their progress.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc;

use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use include_dir::{Dir, include_dir};
use serde_json::json;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::guard::IDLE;
use super::socket::{Refusal, Slots, close, limited, next_text};
use super::{guard, relay};
use crate::app::client::Launch;
use crate::app::review_pool::ReviewPool;
use crate::app::system::dated;
use crate::review::{Effort, Reviewer};
use crate::search::Options;
use crate::services::{MAX_UPLOAD, RecordToWrite, annotated, game_to_review, preview, read_records, searched};
use crate::util::threads::cores;

const MAX_REVIEWS: usize = 8;
const MAX_THREADS: usize = 4;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/app/web/page");

pub struct Server {
    listener: TcpListener,
    launch: Launch,
    options: Options,
}

impl Server {
    /// Port 0 picks a free port.
    pub fn bind(port: u16, launch: Launch, options: Options) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            let cause =
                if error.kind() == io::ErrorKind::AddrInUse { "it is in use".into() } else { error.to_string() };
            io::Error::other(format!("cannot listen on port {port}: {cause}; choose another with --port"))
        })?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, launch, options })
    }

    pub fn address(&self) -> io::Result<String> {
        Ok(format!("http://{}/", self.listener.local_addr()?))
    }

    /// Serves the board and the routes of `router` until the process ends. `home` is the file at `/`.
    pub fn run(self, mut router: Router, home: &str) -> io::Result<()> {
        for file in PAGES.files().chain(PAGES.dirs().flat_map(Dir::files)) {
            let (name, content) = (file.path().to_string_lossy(), file.contents());
            let Some(kind) = content_type(&name) else { continue };
            let file = get(move || async move { ([(CONTENT_TYPE, kind)], content) });
            if name == home {
                router = router.route("/", file.clone());
            }
            router = router.route(&format!("/{name}"), file);
        }
        let router = router
            .route("/engine", relay::route(self.launch.program(&[])?))
            .route(
                "/review",
                get(connect_review).with_state((self.options, Slots::new(MAX_REVIEWS, "reviews are running already"))),
            )
            .route("/pgn/read", post(read_route))
            .route("/pgn/write", post(write_route))
            .layer(DefaultBodyLimit::max(MAX_UPLOAD))
            .layer(axum::middleware::from_fn(guard::only_own_page));
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            // Protocol lines are short, and Nagle's algorithm would delay them.
            let listener =
                tokio::net::TcpListener::from_std(self.listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            guard::accept_all(listener, router).await;
            Ok(())
        })
    }
}

/// `None` for a file that is not served, such as the type declarations.
fn content_type(name: &str) -> Option<&'static str> {
    match name.rsplit('.').next()? {
        "html" => Some("text/html; charset=utf-8"),
        "css" => Some("text/css; charset=utf-8"),
        "svg" => Some("image/svg+xml"),
        "js" => Some("text/javascript; charset=utf-8"),
        _ => None,
    }
}

async fn read_route(file: Bytes) -> Response {
    match tokio::task::spawn_blocking(move || read_records(&file)).await {
        Ok(Ok(json)) => ([(CONTENT_TYPE, "application/json")], json).into_response(),
        Ok(Err(refusal)) => (StatusCode::PAYLOAD_TOO_LARGE, refusal + "\n").into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn write_route(Json(game): Json<RecordToWrite>) -> Result<String, Refusal> {
    let written = tokio::task::spawn_blocking(|| game.pgn(dated)).await;
    let written = written.map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    written.map_err(|cause| (StatusCode::UNPROCESSABLE_ENTITY, cause + "\n"))
}

/// Receives a record over a WebSocket, reviews it as `kyudo analyse` does, and sends the progress and the result.
async fn connect_review(
    State((options, slots)): State<(Options, Slots)>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let slot = slots.take()?;
    Ok(limited(upgrade, MAX_UPLOAD).on_upgrade(async move |mut socket: WebSocket| {
        let (sender, mut updates) = unbounded_channel();
        if let Ok(Some(record)) = tokio::time::timeout(IDLE, next_text(&mut socket)).await {
            tokio::task::spawn_blocking(move || {
                review(&record, &options, &sender)
                    .unwrap_or_else(|error| _ = sender.send(json!({"problem": error.to_string()}).to_string()));
                drop(slot);
            });
            // Leaving this loop drops the receiver, which stops the review.
            while let Some(text) = tokio::select! { text = updates.recv() => text, _ = next_text(&mut socket) => None }
            {
                socket.send(Message::text(text)).await.ok();
            }
        }
        drop(updates);
        close(socket, close_code::NORMAL).await;
    }))
}

fn review(
    record: &str,
    options: &Options,
    updates: &UnboundedSender<String>,
) -> Result<(), Box<dyn std::error::Error>> {
    let checked = game_to_review(record)?;
    let pool = ReviewPool { threads: cores().min(MAX_THREADS), effort: Effort::default() };
    let (plies, (sender, games)) = (checked.game.plies(), mpsc::channel());
    let tell = |message| updates.send(message).map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe));
    preview(&checked.game, &mut pool.effort.engine(options.clone())?, tell)?;
    sender.send(checked).ok();
    drop(sender);
    let progress = |reviewer: &Reviewer| tell(searched(reviewer, plies));
    Ok(pool.review_all(options, &games, progress, |checked, review| tell(annotated(checked, &review, pool.effort)))?)
}
