//! Engine matches. `plan` says which games to play, `runner` plays them through `referee` and saves them in `store`,
//! and `standings` and `summary` add up the results. Engines are reached only through their protocols.

mod bots;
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
pub use limits::{ClockChoice, EngineLimits, MAX_SECONDS, TimeControl, seconds};
pub use openings::{Openings, RandomOpenings};
pub use plan::{Plan, Shard};
pub use referee::Trust;
#[cfg(any(test, feature = "fuzz"))]
pub use referee::replay;
pub use report::Report;
pub use runner::Match;
pub use statistics::Sprt;
pub use summary::{Anchor, Summary};
