//! The dialects of Botzone and CodinGame, for the arena that hosts their bots and for kyudo as one of them.

mod bot;
pub mod botzone;
pub mod codingame;

pub use bot::{ContestBot, SHARE_OF_TURN};
