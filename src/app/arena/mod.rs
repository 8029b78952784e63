//! Engine matches. `plan` says which games to play, `runner` plays them through `referee` and saves them in `store`,
//! and `standings` and `summary` add up the results. `live` holds what `--watch` shows. Engines are reached only
//! through their protocols, by way of `contestant`.

mod adjudication;
mod bots;
mod contestant;
mod diagnosis;
mod entrant;
mod limits;
mod live;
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

pub use adjudication::{Adjudication, DrawRule, ResignRule, Trust};
pub use contestant::{Conditions, Contestant};
pub use diagnosis::Offence;
pub use entrant::{EngineProtocol, Entrant, give_names};
pub use limits::{ClockChoice, EngineLimits, GameClock, MAX_SECONDS, TimeControl, seconds};
pub use live::{Live, Seen};
pub use openings::{Openings, RandomOpenings};
pub use plan::{Plan, Shard};
pub use players::RULE_OPTIONS;
#[cfg(any(test, feature = "fuzz"))]
pub use referee::replay;
pub use report::Report;
pub use runner::Match;
pub use statistics::Sprt;
pub use summary::{Anchor, Summary};
