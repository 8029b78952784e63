//! kyudo plays Amazons and Onitama. Programs use it through its line protocol, which
//! `protocol.md` describes; the only Rust item on offer is the program itself, [`run`].
//!
//! `docs/architecture.md` is the map of the modules.

mod amazons;
mod arena;
mod bits;
mod cli;
mod client;
mod engine;
#[cfg(any(test, feature = "fuzz"))]
#[doc(hidden)]
pub mod fuzz;
mod game;
mod history;
mod lines;
mod memory;
mod notation;
mod onitama;
mod pgn;
mod protocol;
mod random;
mod search;
mod simd;
mod table;
mod terminal;
mod text;
mod threads;
mod training;
mod variant;
mod view;
mod web;
mod weights;

pub use cli::run;
