//! The host's side of the protocol, shared by the arena and the boards for people.

mod child;
mod exchange;
mod fault;
mod launch;
mod process;
pub mod reply;
mod stopwatch;

pub use child::Program;
pub use exchange::{Answer, Client};
pub use fault::Fault;
pub use launch::Launch;
pub use process::{Cancel, Process, ProcessInput};
#[cfg(any(test, feature = "fuzz"))]
pub use reply::EngineLine;
pub use reply::ReportedScore;
pub use stopwatch::Stopwatch;
