//! The protocols of Botzone, CodinGame, the SAU Game Platform and Amazons GTP. The arena uses them to run bots that
//! speak them, and `kyudo bot` to be such a bot.

mod bot;
pub mod botzone;
pub mod codingame;
pub mod gtp;
pub mod sau;

pub use bot::{ContestBot, Input, SHARE_OF_TURN};
