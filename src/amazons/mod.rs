//! Amazons on any rectangle: rules, notation, evaluation, search and exact endgames.

mod board;
mod chances;
mod eval;
mod geometry;
mod mcts;
mod notation;
mod position;
mod solver;
#[cfg(test)]
pub mod tests;
mod training;

pub use board::{Board, Stage};
pub use eval::{Cover, NetworkSet, Survey, Terrain};
pub use geometry::{Geometry, Word};
pub use position::Position;
pub use training::crowded_board;
