//! Where the games meet: their list, a game of any of them, and an engine that searches it.

mod any_game;
mod bench;
mod game;
mod instance;
#[cfg(test)]
mod tests;
mod variant;

pub use bench::{bench_engine, bench_nodes};
pub use game::{CardsError, Game};
pub use instance::{
    Analysis, DEFAULT_HASH, Engine, EngineError, HASH_RANGE, Line, MULTIPV_RANGE, THREADS_RANGE, load_weights,
};
pub use variant::{UnknownVariant, Variant};
