//! Amazons on any rectangle: rules, notation, evaluation and exact endgames.

mod board;
mod eval;
mod geometry;
mod mcts;
mod notation;
mod position;
mod rules;
mod solver;
#[cfg(test)]
pub mod tests;

pub use board::{Board, MAX_AMAZONS, Move, Stage};
pub use eval::{AMAZON_PAIRS, Evaluator, Inputs, WEIGHTS};
pub use geometry::{Geometry, Word};
pub use mcts::Kept;
pub use position::Position;
pub(crate) use position::with_word;
