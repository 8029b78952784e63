//! Tablebases: for one deal, the distance to the end of every position with few men.
//!
//! A `build` finds the losses by retrograde analysis, and writes them into `ledger`s. Each of those is
//! then sorted into a `column` of the `table`, which lies in memory or in a `file`.

mod build;
mod file;
mod in_memory;
mod index;
mod ledger;
mod on_disk;
mod rules;
mod table;
#[cfg(test)]
mod tests;

pub use build::{Census, Phase, Workers};
pub use file::{TableFile, TableFlaw};
pub use in_memory::MemoryTable;
pub use index::Coverage;
pub use on_disk::{DiskBuild, DiskEvent};
pub use table::{Distance, Tablebase};
