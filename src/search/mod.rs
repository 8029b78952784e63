//! Finds the best move: a best-first tree for Amazons, alpha-beta for Onitama, and the limits,
//! clock, memory and skill levels that they share.

mod chances;
mod control;
mod findings;
mod helpers;
mod limits;
mod memory;
mod networks;
mod pool;
mod request;
mod score;
mod searchable;
mod signals;
mod skill;
mod table;
mod training;
mod tunable;

pub use chances::{Chances, Curve};
pub use control::{Aborted, Control};
pub use findings::{Findings, Progress, RootLine};
pub use helpers::with_helpers;
pub use limits::{Clock, DEFAULT_OVERHEAD, LONGEST_TIME, Limits, MovesLeft};
pub use memory::Memory;
pub use networks::{Networks, Weights, decode_network};
pub use pool::Pool;
pub use request::{Options, Request};
pub use score::{Proof, Score, centipawns_of_output};
pub use searchable::{SearchState, Searchable};
pub use signals::{Signals, Stopper};
pub use skill::Skill;
pub use table::Table;
pub use training::{
    Candidate, Hindsight, PlayedGame, Sample, SelfPlay, Trainable, TrainingError, samples_of, write_effort_rows,
    write_policy_rows, write_value_row,
};
pub use tunable::Tunable;
pub(crate) use tunable::tunables;
