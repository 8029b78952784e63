//! The Onitama search: principal variation search (PVS) with iterative deepening and Lazy SMP.
//!
//! Read `searchable.rs`, `deepening.rs` and `search.rs`, in that order.

mod deepening;
mod history;
mod mate_search;
mod params;
mod repetitions;
mod search;
mod searchable;
mod tablebases;
mod tt;

pub use searchable::PvsState;
pub use tablebases::{DEFAULT_TABLEBASE_MEN, MAX_TABLEBASE_MEN, TableFolder};
