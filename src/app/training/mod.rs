//! Training data for the evaluations: games that kyudo plays against itself, written as one
//! labelled position a line, and those lines turned into the networks' inputs.

mod inputs;
mod selfplay;

pub use inputs::write_inputs;
pub use selfplay::SelfPlay;
