//! The host's side of the protocol, shared by the arena and the boards for people.

mod child;
mod exchange;
mod fault;
mod launch;
mod option;
mod process;
mod program;
pub mod reply;
mod stopwatch;
mod tap;

pub use exchange::{Answer, Client};
pub use fault::Fault;
pub use launch::Launch;
pub use option::OptionType;
pub use process::{Cancel, Process, ProcessInput};
pub use program::{Program, shell_word};
#[cfg(any(test, feature = "fuzz"))]
pub use reply::EngineLine;
pub use reply::ReportedScore;
pub use stopwatch::Stopwatch;
pub use tap::{Tail, Tap, Traffic, TrafficLog};
