//! The evaluation: counts of squares, a network that turns them into a score, and another, the
//! policy, that picks the steps worth scoring.

mod evaluator;
mod features;
mod networks;
mod policy;
mod rows;
mod terrain;
#[cfg(test)]
mod tests;

pub use evaluator::{Evaluator, ScoredStep};
pub use networks::{Forecast, LEAD_PER_MOVE, NetworkSet, Task};
pub use rows::{add_policy_row, add_value_inputs};
pub use terrain::{Cover, Survey, Terrain};
