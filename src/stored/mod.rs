//! Loads the weights formats of earlier releases, so that the games' own code need not know them.

mod amazons;
mod onitama;

pub use amazons::load_amazons_weights;
pub use onitama::load_onitama_weights;
