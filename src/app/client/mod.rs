//! The host's side of the protocol: starts engine processes and talks to them. The arena, the terminal game and the web
//! server all use it.

mod child;
mod exchange;
mod process;
mod program;
pub mod reply;
mod tap;

pub use exchange::{Answer, Client, Fault};
pub use process::{Cancel, Process, ProcessInput, Stopwatch};
pub use program::{Launch, Program, Shell};
#[cfg(any(test, feature = "fuzz"))]
pub use reply::EngineLine;
pub use reply::{EngineOption, Info, OptionType, ReportedScore};
pub use tap::{Tail, Tap, Traffic};
