//! The evaluation: counts of squares, a network that turns them into a score, and another, the
//! policy, that picks the steps worth scoring.

mod evaluator;
mod features;
mod format1;
mod policy;
mod ratings;
mod rows;
mod squares;
mod survey;
mod terrain;
#[cfg(test)]
mod tests;
mod value;
mod weights;

pub use evaluator::{Evaluator, ScoredStep};
pub use rows::{add_policy_row, add_value_inputs};
pub use weights::NetworkSet;
