//! The UCI and UGI protocol. Lines are parsed into commands, a session runs them in order, and its replies go to a
//! sink. `protocol.md` is the reference for users.

mod command;
mod diagram;
mod grammar;
mod job;
mod options;
mod reply;
mod session;
mod setup;
mod single_thread;
#[cfg(test)]
mod tests;

pub use command::{Command, Dialect, Setting};
pub use diagram::{Colours, Diagram};
pub use grammar::parse_command;
pub use job::{Job, Runner};
pub use reply::Sink;
pub use session::{Message, Session};
pub use setup::Setup;
pub use single_thread::{Input, speak};
#[cfg(any(test, feature = "fuzz"))]
pub use {command::Go, reply::Conclusion};
