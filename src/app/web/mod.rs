//! `kyudo serve`: serves the browser board, runs an engine for each tab, and reads, writes and reviews its records.

mod guard;
mod relay;
mod server;

pub use server::serve;
