//! Scores an Onitama position with a network that knows the cards by their steps.
//!
//! Every move changes the cards, and with them every man's row of weights. So nothing is updated
//! incrementally: the rows are worked out once for each deal, and an evaluation adds them up.

mod evaluator;
mod inputs;
mod network;
#[cfg(test)]
mod tests;

pub use evaluator::Evaluator;
pub use inputs::{Inputs, Tactic};
pub use network::{MEN, Network, Row, TraitLayer, step_sets};
