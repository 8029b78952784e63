//! The Amazons evaluation. Its inputs are the sizes of sets of squares, such as each side's territory.
//!
//! A value network scores a board, a policy network picks the steps worth scoring, and an effort network guides the
//! solver. `evaluator.rs` is the entry point.

mod evaluator;
mod features;
mod networks;
mod policy;
mod terrain;
#[cfg(test)]
mod tests;

pub use evaluator::{Evaluator, ScoredStep, add_value_inputs};
pub use networks::{Forecast, LEAD_PER_MOVE, NetworkSet, Task};
pub use policy::add_policy_row;
pub use terrain::{Cover, Survey, Terrain};
