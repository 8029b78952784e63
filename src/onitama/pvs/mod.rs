//! The Onitama search: principal variation search with iterative deepening. Threads search the
//! same position and help each other through one table.

mod corrections;
mod deepening;
mod entry;
mod eval_cache;
mod folder;
mod frame;
mod gravity;
mod histories;
mod last_deal;
mod move_loop;
mod node;
mod oracle;
mod ordering;
mod params;
mod path;
mod prover;
mod quiescence;
mod repetitions;
mod root;
mod search;
mod selectivity;
mod shared;
mod stability;
mod static_eval;
mod tablebases;
mod value;
mod wins;
mod worker;

pub use folder::TableFolder;
pub use search::PvsState;
pub use tablebases::{DEFAULT_TABLEBASE_MEN, MAX_TABLEBASE_MEN};
