//! kyudo plays Amazons and Onitama. Programs use it through its line protocol, which
//! `protocol.md` describes; the only Rust item on offer is the program itself, [`run`].
//!
//! `docs/architecture.md` is the map of the modules.

mod amazons;
mod app;
mod engine;
mod game;
mod onitama;
mod protocol;
mod record;
mod search;
mod util;

pub use app::cli::run;
#[cfg(feature = "fuzz")]
#[doc(hidden)]
pub use app::fuzz::{fuzz_fens, fuzz_moves, fuzz_openings, fuzz_protocol, fuzz_records, fuzz_replies};
