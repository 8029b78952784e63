//! The command line: picks a mode and starts it.

mod arguments;
mod boards;
mod bot;
mod common;
mod matches;
mod process;
mod records;
mod tablebase;
mod training;

pub use arguments::{run, run_as};
