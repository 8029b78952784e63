//! An independent check of wins that are far beyond brute force, and the hints that the solver gives it.

mod checker;
mod hints;
#[cfg(test)]
mod tests;

pub use checker::{Board, Checker, Grid};
pub use hints::hints;
