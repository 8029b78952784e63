//! kyudo plays Amazons and Onitama. This library has the rules of both, the engine, and game records.
//!
//! - A [`Game`] is a position of any [`Variant`] with the moves that led to it. It lists and plays [`Move`]s.
//! - An [`Engine`] searches a game within [`Limits`], and returns an [`Analysis`].
//! - A [`Batch`] plays many games by small numbered actions, for training an agent.
//! - [`Records`] reads PGN, SGF and other formats, and a [`Record`] writes PGN.
//!
//! ```
//! use kyudo::{Engine, Game, GameResult, Limits, Record, Variant};
//!
//! let (mut engine, mut game) = (Engine::new()?, Game::new(Variant::Onitama));
//! while game.result() == GameResult::Unfinished {
//!     let analysis = engine.search(&game, Limits::depth(4))?;
//!     println!("{} ({})", analysis.best_move(), analysis.score());
//!     game.play(analysis.best_move());
//! }
//! print!("{}", Record::from_game(&game));
//! # Ok::<(), kyudo::EngineError>(())
//! ```
//!
//! The default feature `cli` adds the `kyudo` program, with its protocol, match runner and boards. To use only the
//! library, set `default-features = false`.

#![deny(missing_docs)]
// Items that only the program uses stay in a library build, which saves a `cfg` on each of them.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod amazons;
#[cfg(feature = "cli")]
mod app;
mod engine;
mod game;
#[cfg(test)]
mod nim;
mod onitama;
#[cfg(feature = "embed")]
mod protocol;
mod record;
mod review;
mod search;
#[cfg(feature = "embed")]
mod services;
mod stored;
mod util;

#[cfg(feature = "cli")]
pub use app::cli::{run, run_as};
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use app::fuzz::{fuzz_fens, fuzz_moves, fuzz_openings, fuzz_protocol, fuzz_records, fuzz_replies};
pub use encoding_rs::Encoding;
pub use engine::{
    ActionError, Analysis, Batch, CardsError, Engine, EngineError, Episode, Game, UnknownVariant, Variant,
};
pub use game::{
    CardView as Card, Coordinates as Square, FenError, GameResult, LazyMoves, Move, MoveError, Piece, Planes, Side,
    SquareError, Symmetry,
};
pub use onitama::Deck;
pub use record::{ReadError, Record, Records, ReplayError};
pub use search::{Candidate, Chances, Limits, Line, Proof, Score, Stopper};
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use util::clock::set_clock;
pub use util::threads::builder as thread_builder;

/// The protocol and the browser board's requests, for a host without threads or processes, such as WebAssembly.
#[cfg(feature = "embed")]
pub mod embed {
    pub use crate::protocol::{Input, speak};
    pub use crate::services::{read_records, review, write_record};
}
