//! An independent check of wins, and the hints that the prover gives it.

mod checker;
mod hints;
#[cfg(test)]
mod tests;

pub use checker::{Board, Cards, Checker};
pub use hints::{read, with_hints};
