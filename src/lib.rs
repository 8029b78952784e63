//! kyudo plays Amazons and Onitama. This library has the rules of both, the engine, and game records.
//!
//! - A [`Game`] is a position of any [`Variant`] with its moves. It tells the [`Piece`] on each [`Square`].
//! - An [`Engine`] searches one under [`Limits`], and gives an [`Analysis`].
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
//! The default feature `cli` is the program, with its protocol, arena and boards. A crate that wants only
//! the library sets `default-features = false`.

#![deny(missing_docs)]
// The library keeps what only the program calls, rather than a condition on each such item.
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
pub use engine::{Analysis, CardsError, Engine, EngineError, Game, Line, UnknownVariant, Variant};
pub use game::{
    CardView as Card, Coordinates as Square, FenError, GameResult, LazyMoves, Move, MoveError, Piece, Planes, Side,
    SquareError,
};
pub use record::{ReadError, Record, Records, ReplayError};
pub use search::{Chances, Limits, Proof, Score, Stopper};
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use util::clock::set_clock;
pub use util::threads::builder as thread_builder;

/// The protocol, and the browser board's services, for a host with one thread and no processes.
#[cfg(feature = "embed")]
pub mod embed {
    pub use crate::protocol::{Input, speak};
    pub use crate::services::{read_records, review, write_record};
}
