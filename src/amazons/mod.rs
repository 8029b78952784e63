//! Amazons on any rectangle: rules, notation, evaluation, search and exact endgames.

mod actions;
mod board;
mod chances;
pub mod check;
mod eval;
mod geometry;
mod mcts;
mod notation;
mod position;
mod reasons;
mod solver;
#[cfg(test)]
pub mod tests;
mod training;

pub use board::{Board, Move, Stage};
pub use eval::{BoardCounts, Both, CountLayers, Cover, Evaluation, NetworkSet, SECOND, Survey, Terrain};
pub use geometry::{Geometry, LINES, Word};
pub use position::Position;
pub use training::crowded_board;
