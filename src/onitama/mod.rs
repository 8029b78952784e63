//! Onitama: rules, notation, evaluation, search and tablebases.

mod actions;
mod cards;
mod chances;
pub mod check;
mod deal;
mod eval;
mod fair;
mod moves;
mod notation;
mod position;
mod pvs;
mod reasons;
mod starts;
mod tablebase;
#[cfg(test)]
pub mod tests;
mod training;

pub use cards::{Card, Deck};
pub use deal::{Deal, DealError};
pub use eval::{BoardWeights, MEN, Network, Row, TraitLayer};
pub use fair::fair_deal;
pub use position::Position;
pub use pvs::{DEFAULT_TABLEBASE_MEN, MAX_TABLEBASE_MEN, PvsState, SharedTable, TableFolder};
pub use tablebase::{Census, Coverage, DiskBuild, DiskEvent, Phase, TableFile, TableFlaw, Workers};
pub use training::unusual_start;
