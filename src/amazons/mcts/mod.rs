//! The Amazons search: Monte Carlo tree search (MCTS) with PUCT, and a network in place of playouts.
//!
//! Read `search.rs` and `visit.rs` first.

mod history;
mod params;
mod puct;
mod root;
mod root_solver;
mod search;
#[cfg(test)]
mod tests;
mod tree;
mod visit;

pub use search::MctsState;
