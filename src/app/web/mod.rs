//! `kyudo serve`: the page, and a line to an engine for each tab. It holds no rule of any game.

mod guard;
mod listener;
mod records;
mod relay;
mod server;

pub use server::serve;
