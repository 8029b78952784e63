//! Tablebases: for one deal, the distance to the end of every position with few men.
//!
//! `build.rs` finds the losses by retrograde analysis, and appends them to one `Ledger` for each set of pawns. Each
//! ledger is then sorted into a column of the table (`table.rs`). `in_memory.rs` and `on_disk.rs` drive these steps.

mod build;
mod in_memory;
mod index;
mod ledger;
mod on_disk;
mod rules;
mod table;
#[cfg(test)]
mod tests;

pub use build::{Census, Phase, Workers};
pub use in_memory::MemoryTable;
pub use index::Coverage;
pub use on_disk::{DiskBuild, DiskEvent};
pub use table::{Distance, TableFile, TableFlaw, Tablebase};
