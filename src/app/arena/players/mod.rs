//! Those who play in a match, each kind behind the one trait `Player`.

mod bots;
mod player;

pub use player::{Player, Question, start_player};
