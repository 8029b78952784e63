//! What the referee asks of a player.

use std::time::Duration;

use crate::app::arena::limits::GameClock;
use crate::app::client::{Answer, Fault};
use crate::engine::Game;

/// A request for a move.
pub struct Question<'a> {
    pub game: &'a Game,
    pub clocks: &'a [GameClock; 2],
    /// The most time for an ordinary move.
    pub allowed: Duration,
}

pub trait Player: Send {
    /// `number` is the game's in its match.
    fn new_game(&mut self, number: u64) -> Result<(), Fault>;

    fn answer(&mut self, question: &Question) -> Result<Answer, Fault>;

    /// Whether only a move can show that it plays this game.
    fn needs_trial(&self) -> bool {
        false
    }

    /// Lets it end by itself. Dropping a player kills it.
    fn quit(self: Box<Self>) {}
}
