//! The Amazons evaluation. One network sees the squares of a board, and gives both its value and a policy for its next
//! step. A much smaller one sees only counts of squares, and forecasts the solver's effort.
//!
//! `evaluator.rs` is the entry point.

mod counts;
mod effort;
mod evaluator;
mod inputs;
mod network;
mod terrain;
#[cfg(test)]
mod tests;

pub use counts::BoardCounts;
pub use effort::{CountLayers, Forecast, SECOND, Task};
pub use evaluator::{Evaluator, NetworkSet, RatedMove, RatedStep};
pub use network::{Evaluation, LEAD_PER_MOVE};
pub use terrain::{Both, Cover, Survey, Terrain};
