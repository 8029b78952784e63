//! Engine matches. The arena is the referee, and reaches engines only through their protocols.

pub mod botzone;
mod claims;
mod contest;
mod entrant;
mod limits;
mod openings;
mod plan;
mod player;
mod progress;
mod referee;
mod replay;
mod report;
mod settings;
mod standings;
mod statistics;
mod store;
mod summary;

pub use claims::Trust;
pub use contest::Match;
pub use entrant::{Entrant, make_names_distinct};
pub use limits::{Allotment, MAX_SECONDS, TimeControl, seconds};
pub use openings::Openings;
pub use plan::{Plan, Shard};
#[cfg(any(test, feature = "fuzz"))]
pub use replay::replay;
pub use report::Report;
pub use statistics::Sprt;
pub use summary::Summary;
