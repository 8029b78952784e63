//! `kyudo serve`: the page, a line to an engine for each tab, and its records and reviews.

mod guard;
mod relay;
mod server;

pub use server::serve;
