//! An entrant at play: its process is started on first use, asked for moves, and killed after any offence. A match's
//! referee and the browser board both run their engines through this.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::diagnosis::{Diagnosis, Offence};
use super::entrant::Entrant;
use super::limits::GameClock;
use super::players::{EnginePlayer, MoveRequest, Player, start_player};
use crate::app::client::{Answer, Cancel, Fault, Info, Launch, Tap};
use crate::engine::Game;

/// What a player is set up for.
#[derive(Clone)]
pub struct Conditions {
    /// The variant to play, and how to start kyudo itself.
    pub launch: Launch,
    /// Which occurrence of a position draws, or 0 for none.
    pub repetitions: u32,
    /// The longest wait for an answer that no time limit bounds.
    pub timeout: Duration,
}

pub struct Contestant {
    pub entrant: Entrant,
    pub conditions: Conditions,
    cancel: Cancel,
    tap: Tap,
    player: Option<Box<dyn Player>>,
}

impl Contestant {
    pub fn new(entrant: Entrant, conditions: Conditions, cancel: Cancel, log: Option<Arc<File>>) -> Self {
        Self { tap: Tap::new(&entrant.name, log), entrant, conditions, cancel, player: None }
    }

    pub fn player(&mut self) -> Result<&mut dyn Player, Fault> {
        Ok(match &mut self.player {
            Some(player) => player.as_mut(),
            absent => absent.insert(start_player(&self.entrant, &self.conditions, &self.cancel, &self.tap)?).as_mut(),
        })
    }

    /// The player, if it is a running UCI or UGI engine.
    pub fn engine(&mut self) -> Option<&mut EnginePlayer> {
        self.player.as_mut()?.as_engine()
    }

    /// A player that died after its last game is restarted without a forfeit.
    pub fn new_game(&mut self, number: u64) -> Result<(), Fault> {
        self.tap.traffic().label = format!("game {number} {}", self.entrant.name);
        if self.player.as_mut().is_some_and(|player| player.new_game(number).is_ok()) {
            return Ok(());
        }
        self.player = None;
        self.player()?.new_game(number)
    }

    /// How long its next move may take.
    pub fn allowance(&self, clock: &GameClock) -> Duration {
        let margin = self.entrant.margin;
        clock.allowance(margin).unwrap_or(self.conditions.timeout + margin.unwrap_or_default())
    }

    /// Gets a move and plays it.
    pub fn play(
        &mut self,
        game: &mut Game,
        clocks: &[GameClock; 2],
        allowed: Duration,
        on_info: &dyn Fn(&Info),
    ) -> Result<Answer, Offence> {
        let answer = self.player()?.answer(&MoveRequest { game, clocks, allowed, on_info })?;
        match game.play_texts([answer.best.as_str()]) {
            Ok(()) => Ok(answer),
            Err(error) => Err(Offence::Illegal(answer.best, error.to_string())),
        }
    }

    /// Lets an entrant with `ponder` think about the reply that came with its `answer`, if that reply is legal.
    pub fn ponder(&mut self, game: &Game, answer: &Answer, clocks: &[GameClock; 2]) {
        if let (true, Some(engine), Some(reply)) = (self.entrant.ponders, self.engine(), &answer.ponder) {
            let mut expected = game.clone();
            if expected.play_texts([reply.as_str()]).is_ok() && expected.ending().is_none() {
                engine.ponder(&expected, clocks);
            }
        }
    }

    pub fn end_game(&mut self) {
        let fails_to_stop = |engine: &mut EnginePlayer| engine.stop_pondering(self.conditions.timeout).is_err();
        self.player.take_if(|player| player.as_engine().is_some_and(fails_to_stop));
        self.player.take_if(|_| self.entrant.restarts).into_iter().for_each(Player::quit);
    }

    /// Kills a player that has failed, and explains the failure. `game` is the game so far, and how many of its plies
    /// were the opening.
    pub fn dismiss(&mut self, offence: &Offence, game: Option<(&Game, usize)>) -> String {
        self.player = None;
        let program = self.entrant.command_line(&self.conditions.launch).unwrap_or_default();
        Diagnosis { offence, is_botzone: self.entrant.is_botzone(), program: &program, game }.text(&self.tap)
    }
}

impl Drop for Contestant {
    fn drop(&mut self) {
        self.player.take().into_iter().for_each(Player::quit);
    }
}
