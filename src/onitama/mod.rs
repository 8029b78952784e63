//! Onitama with the base deck and Sensei's Path: rules, notation, evaluation and tablebases.

mod cards;
mod deal;
mod eval;
mod moves;
mod notation;
mod position;
mod pvs;
mod rules;
mod tablebase;
#[cfg(test)]
pub mod tests;
mod threats;

pub use cards::{Card, Deck};
pub use deal::{Deal, DealError};
pub use eval::{Evaluator, Inputs, WEIGHTS, step_sets};
pub use moves::Move;
pub use position::Position;
pub use pvs::{DEFAULT_TABLEBASE_MEN, Kept, Tablebases};
pub use tablebase::BuildProgress;
