//! Exact endgames: who wins, by how much and how soon. The board falls apart into regions. One that a single side holds
//! is worth the moves that can really be made in it, the others are added up by their bounds, and what that leaves open
//! is searched by proof numbers. `dfpn.rs` is the entry point.

#[cfg(test)]
mod audit;
mod counting;
mod dfpn;
mod endgame;
pub mod params;
mod regions;
mod sampling;
mod table;
mod territory;
#[cfg(test)]
mod tests;

pub use dfpn::{Answer, Busy, Solver};
pub use endgame::{Deadline, Goal, Material, Zones};
pub use regions::regions;
pub use sampling::add_effort_rows;
