//! The Amazons search: Monte Carlo tree search (MCTS) with PUCT, and an evaluation in place of playouts.
//!
//! Read `search.rs` and `visit.rs` first.

mod correction;
mod params;
mod root;
mod root_solver;
mod search;
mod tree;
mod visit;

pub use search::MctsState;
