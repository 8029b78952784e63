//! Elo, ratings and the sequential probability ratio test, from pairs of games.
//!
//! The two games of an opening are not independent, so the pair is the unit: the pentanomial model.

mod pairs;
mod ratings;
mod sprt;
#[cfg(test)]
mod tests;

pub use pairs::{Pairs, elo_of};
pub use ratings::{Matchup, Rating, ratings};
pub use sprt::{Hypothesis, Sprt};
