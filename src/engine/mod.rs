//! Where the games meet: their list, a game of any of them, and an engine that searches it.

mod analysis;
mod any_game;
mod bench;
mod game;
mod instance;
mod spec;
#[cfg(test)]
mod tests;
mod variant;

pub use analysis::{Analysis, Line};
pub use bench::{bench_engine, bench_nodes};
pub use game::Game;
pub use instance::{DEFAULT_HASH, Engine, EngineError, HASH_RANGE, MULTIPV_RANGE, THREADS_RANGE, load_weights};
pub use variant::{UnknownVariant, Variant};
