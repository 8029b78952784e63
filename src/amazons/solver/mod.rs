//! Exact endgames. The board falls apart into regions: one that a single side holds is worth the
//! moves that can really be made in it, and the rest is searched to the end.

mod bounds;
mod filling;
mod search;
#[cfg(test)]
mod tests;

pub use bounds::Zones;
pub use search::Solver;
