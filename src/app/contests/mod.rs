//! The protocols of Botzone and CodinGame. The arena uses them to run those sites' bots, and `kyudo bot` to be one.

mod bot;
pub mod botzone;
pub mod codingame;

pub use bot::{ContestBot, SHARE_OF_TURN};
