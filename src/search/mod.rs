//! Finds the best move: a best-first tree for Amazons, alpha-beta for Onitama, and the limits,
//! clock, memory and skill levels that they share.

mod analysis;
mod control;
mod helpers;
mod limits;
mod memory;
mod networks;
mod pool;
mod request;
mod score;
mod skill;
mod table;

pub use analysis::{Analysis, Info, Line, Progress};
pub use control::{Aborted, Control, Signals};
pub use helpers::with_helpers;
pub use limits::{Clock, Limits};
pub use memory::{Memory, PoolUser, Searchable};
pub use networks::Weights;
pub use pool::Pool;
pub use request::Request;
pub use score::{Proof, Score};
pub use skill::Skill;
pub use table::Table;
