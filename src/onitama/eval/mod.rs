//! The Onitama evaluation: a network that sees the cards as sets of steps, so that it also works for invented cards.
//!
//! Every move changes the cards, and with them every man's row of weights. So nothing is updated incrementally: the
//! rows are precomputed for each deal, and an evaluation adds them up.

mod inputs;
mod network;
#[cfg(test)]
mod tests;

pub use inputs::{Inputs, Tactic, Tactics};
pub use network::{BoardWeights, Evaluator, MEN, Network, Row, TraitLayer, step_sets};
