//! Opens the weights that earlier releases stored. The games know nothing of these formats.

mod amazons;
mod onitama;

pub use amazons::load_amazons_weights;
pub use onitama::load_onitama_weights;
