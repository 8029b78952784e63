//! The host's side of the protocol, shared by the arena and the boards for people.

mod exchange;
mod process;
mod program;
pub mod reply;
mod tap;

pub use exchange::{Answer, Client, Fault, Stopwatch};
pub use process::{Cancel, Process, ProcessInput};
pub use program::{Launch, Program, shell_word};
#[cfg(any(test, feature = "fuzz"))]
pub use reply::EngineLine;
pub use reply::{OptionType, ReportedScore};
pub use tap::{Tail, Tap, Traffic, TrafficLog};
