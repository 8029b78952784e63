//! Engine matches. The arena is the referee, and reaches engines only through their protocols.

mod book;
mod claims;
mod contest;
mod diagnosis;
mod entrant;
mod limits;
mod names;
mod openings;
mod plan;
mod players;
mod progress;
mod random_openings;
mod referee;
mod replay;
mod report;
mod resume;
mod settings;
mod standings;
mod statistics;
mod store;
mod summary;
mod usage;

pub use book::Book;
pub use claims::Trust;
pub use contest::Match;
pub use entrant::{EngineProtocol, Entrant};
pub use limits::{Allotment, ClockChoice, MAX_SECONDS, TimeControl, seconds};
pub use names::give_names;
pub use openings::Openings;
pub use plan::{Plan, Shard};
pub use random_openings::RandomOpenings;
#[cfg(any(test, feature = "fuzz"))]
pub use replay::replay;
pub use report::Report;
pub use statistics::Sprt;
pub use store::is_same_file;
pub use summary::{Anchor, Summary};
