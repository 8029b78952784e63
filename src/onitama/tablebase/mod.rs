//! Tablebases: for one deal, the distance to the end of every position with few men, found by
//! retrograde analysis. Building can be interrupted at any time, and goes on where it stopped.

mod build;
mod layout;
mod placing;
mod steps;
mod sweep;
#[cfg(test)]
mod tests;

pub use build::{BuildProgress, Distance, Tablebase};
