//! The Onitama search: principal variation search (PVS) with iterative deepening and Lazy SMP.
//!
//! Read `searchable.rs`, `deepening.rs` and `search.rs`, in that order. `prover.rs` is the proof-number search that
//! takes turns with them under `go solve`.

mod checks;
mod deepening;
mod effort;
mod history;
mod mate_search;
mod params;
mod prover;
mod repetitions;
mod search;
mod searchable;
mod tablebases;
mod tt;

pub use effort::Effort;
pub use prover::WinningMove;
pub use searchable::{PvsState, with_prover};
pub use tablebases::{DEFAULT_TABLEBASE_MEN, MAX_TABLEBASE_MEN, SharedTable, TableFolder};
