//! `kyudo play`: a game against the engine in a terminal. It holds no rule of any game.

mod files;
mod sitting;

pub use sitting::{PlayError, PlaySettings, play};
