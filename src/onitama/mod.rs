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
mod training;

pub use cards::{Card, Deck};
pub use deal::{Deal, DealError};
pub use position::Position;
pub use pvs::{DEFAULT_TABLEBASE_MEN, MAX_TABLEBASE_MEN, PvsState, Tablebases};
