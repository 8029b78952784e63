//! The line protocol: lines become typed commands, a session orders them, and typed replies
//! become lines. `protocol.md` is the reference for users.

mod command;
mod diagram;
mod go;
mod options;
mod reply;
mod runner;
mod session;

pub use command::{Command, Dialect, parse_command};
pub use diagram::{Colours, diagram};
pub use runner::run_alone;
pub use session::serve_standard_streams;
