//! The `kyudo` program: its command line, the protocol on standard streams, and the hosts that drive engines through
//! that protocol (matches, the terminal game and the web server).

mod arena;
pub mod cli;
mod client;
mod contests;
#[cfg(any(test, feature = "fuzz"))]
pub mod fuzz;
mod review_pool;
mod solve;
mod stdio;
mod system;
mod terminal;
mod web;
