//! Those who play in a match, each kind behind the one trait `Player`.

mod botzone;
mod built_in;
mod codingame;
mod player;
mod start;
mod uci;

pub use player::{Player, Question};
pub use start::start_player;
