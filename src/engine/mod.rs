//! The library's `Game` and `Engine`, which work for any variant, and the list of variants.

mod any_game;
mod batch;
mod game;
mod instance;
#[cfg(test)]
mod tests;
mod variant;

pub use batch::{ActionError, Batch, Episode};
pub use game::{CardsError, Game};
pub use instance::{
    Analysis, DEFAULT_HASH, Engine, EngineError, HASH_RANGE, MULTIPV_RANGE, THREADS_RANGE, load_weights,
};
pub use variant::{UnknownVariant, Variant};
