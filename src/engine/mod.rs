//! The engine's state: the current game, the options and the search's memory.

mod bench;
mod instance;
mod job;
mod options;
#[cfg(test)]
mod tests;
mod variant;

pub use instance::{Engine, EngineError};
pub use job::{Conclusion, Event, Go, Job};
pub use options::{DEFAULT_HASH, Options, Setting};
pub use variant::{AnyGame, DEFAULT_REPETITIONS, UnknownVariant, Variant};
