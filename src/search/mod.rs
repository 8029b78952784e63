//! What the searches of both games share: limits and time management, scores, memory, skill levels and self-play.

mod control;
mod findings;
mod limits;
mod proof_numbers;
mod request;
mod score;
mod searchable;
mod table;
mod training;
mod tunable;

pub use control::{Aborted, Control, Signals, Stopper, with_helpers};
pub use findings::{Candidate, Findings, Line, Progress};
pub use limits::{Clock, DEFAULT_OVERHEAD, LONGEST_TIME, Limits, MovesLeft};
pub use proof_numbers::{Busy, exp2};
pub use request::{Attention, Networks, Options, Request, Skill, Weights, decode_network};
pub use score::{Chances, Curve, Proof, Score, best_first, centipawns_of_output};
pub use searchable::{Memory, Reason, SearchState, Searchable};
pub use table::{Pool, Table};
pub use training::{
    Hindsight, PlayedGame, Sample, SelfPlay, Trainable, TrainingError, samples_of, write_effort_rows,
    write_policy_rows, write_value_row,
};
pub use tunable::Tunable;
pub(crate) use tunable::tunables;
