//! The evaluation: counts of squares, and a network that turns them into a score.

mod evaluator;
mod features;
mod network;

pub use evaluator::Evaluator;
pub use features::AMAZON_PAIRS;
pub use network::{Inputs, Network};
