//! Exact endgames. The board falls apart into regions: one that a single side holds is worth the
//! moves that can really be made in it, and the rest is searched to the end.

mod bounds;
mod filling;
mod solver;
#[cfg(test)]
mod tests;

pub use bounds::Zones;
pub use solver::{Interrupted, Solver};
