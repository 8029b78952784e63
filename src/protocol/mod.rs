//! The line protocol: lines become typed commands, a session orders them, and typed replies become
//! lines for a sink. `protocol.md` is the reference for users.

mod command;
mod diagram;
mod go;
mod grammar;
mod job;
mod options;
mod reply;
mod session;
mod setup;
mod solo;
#[cfg(test)]
mod tests;

pub use command::{Command, Dialect, Setting};
pub use diagram::{Colours, Diagram};
pub use grammar::parse_command;
pub use job::{Job, Runner};
pub use reply::Sink;
pub use session::{Message, Session};
pub use setup::Setup;
pub use solo::{Input, speak};
#[cfg(any(test, feature = "fuzz"))]
pub use {go::Go, reply::Conclusion};
