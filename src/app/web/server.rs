//! The routes, and the page's files.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};

use super::{guard, listener, records, relay, reviews};
use crate::app::client::Program;
use crate::search::Options;
use crate::services::MAX_UPLOAD;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = &embedded![
    "index.html",
    "style.css",
    "board.css",
    "layout.css",
    "icon.svg",
    "main.js",
    "analysis.js",
    "board.js",
    "cards.js",
    "choices.js",
    "dialogs.js",
    "dom.js",
    "dragging.js",
    "engine.js",
    "game.js",
    "host.js",
    "moves.js",
    "open.js",
    "picker.js",
    "records.js",
    "review.js",
    "storage.js",
    "table.js",
    "territory.js",
    "upgrade.js",
    "view.js"
];

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

fn router(engine: Program, options: Options) -> Router {
    let mut router = Router::new().route("/engine", get(relay::connect)).with_state(relay::Relays::new(engine));
    for &(name, content) in FILES {
        let path = format!("/{}", name.trim_start_matches("index.html"));
        router = router.route(&path, get(move || async move { ([(CONTENT_TYPE, content_type(name))], content) }));
    }
    router
        .route("/review", get(reviews::connect).with_state(reviews::Reviews::new(options)))
        .route("/pgn/read", post(records::read))
        .route("/pgn/write", post(records::write))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD))
        .layer(axum::middleware::from_fn(guard::only_own_page))
}

/// Serves until the process is ended. Port 0 takes any that is free.
pub fn serve(port: u16, engine: Program, options: Options) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        let cause = if error.kind() == io::ErrorKind::AddrInUse { "it is in use".into() } else { error.to_string() };
        io::Error::other(format!("cannot listen on port {port}: {cause}; choose another with --port"))
    })?;
    listener.set_nonblocking(true)?;
    writeln!(io::stdout(), "kyudo is serving the board at http://{}/ (Ctrl-C stops it)", listener.local_addr()?)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        listener::accept_all(tokio::net::TcpListener::from_std(listener)?, router(engine, options)).await;
        Ok(())
    })
}
