//! Engine matches. The arena is the referee, and reaches engines only through their protocols.

mod diagnosis;
mod entrant;
mod limits;
mod openings;
mod plan;
mod players;
mod referee;
mod report;
mod resume;
mod runner;
mod standings;
mod statistics;
mod store;
mod summary;

pub use entrant::{EngineProtocol, Entrant, give_names};
pub use limits::{Allotment, ClockChoice, MAX_SECONDS, TimeControl, seconds};
pub use openings::{Book, Openings, RandomOpenings};
pub use plan::{Plan, Shard};
pub use referee::Trust;
#[cfg(any(test, feature = "fuzz"))]
pub use referee::replay;
pub use report::Report;
pub use runner::Match;
pub use statistics::Sprt;
pub use store::is_same_file;
pub use summary::{Anchor, Summary};
