//! Games that sites keep as JSON.

mod botzone;
mod extent;
mod litama;
mod read;

pub use read::{Listed, read_game, read_games};
