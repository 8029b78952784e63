//! Exact endgames: who wins, by how much and how soon. `dfpn.rs` is the entry point.
//!
//! Late in the game the board splits into regions. A region that one side holds is worth the moves that can be made in
//! it, and small contested regions are replaced by bounds. Proof-number search settles the rest.

mod counting;
mod dfpn;
mod endgame;
mod history;
pub mod params;
mod regions;
mod sampling;
mod table;
mod territory;
#[cfg(test)]
mod tests;

pub use dfpn::{Answer, Solver};
pub use endgame::{Deadline, Goal, Material};
pub use regions::{nearer, regions};
pub use sampling::add_effort_rows;
