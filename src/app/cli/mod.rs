//! The command line: picks a mode and starts it.

mod arguments;
mod common;
mod matches;
mod playing;
mod records;
mod solve;
mod tablebase;
mod training;

pub use arguments::{run, run_as};
