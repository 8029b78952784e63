//! Bots written for CodinGame, which run for a whole game and are shown the board each turn.

use std::time::Duration;

use super::player::{Player, Question};
use crate::app::client::{Answer, Cancel, Fault, Process, Program, Stopwatch, Tap};
use crate::app::contests::codingame;
use crate::util::random::Random;

pub struct CodinGameBot {
    program: Program,
    cancel: Cancel,
    tap: Tap,
    running: Option<Process>,
    game_number: u64,
    has_moved: bool,
    random: Random,
}

impl CodinGameBot {
    pub fn new(program: Program, cancel: Cancel, tap: Tap) -> Result<Self, Fault> {
        Process::start(&program, cancel.clone(), tap.clone())?;
        Ok(Self { program, cancel, tap, running: None, game_number: 0, has_moved: false, random: Random::new(0) })
    }
}

impl Player for CodinGameBot {
    fn new_game(&mut self, number: u64) -> Result<(), Fault> {
        // As on the site, one process can play both games of a pair.
        self.running.take_if(|_| number % 2 == 1 || number != self.game_number + 1);
        (self.game_number, self.has_moved, self.random) = (number, false, Random::new(number));
        Ok(())
    }

    fn answer(&mut self, &Question { game, mut allowed, .. }: &Question) -> Result<Answer, Fault> {
        let mut request = codingame::request(game);
        if !std::mem::replace(&mut self.has_moved, true) {
            let usual = Duration::from_millis(codingame::turn_ms(game.variant()));
            allowed += Duration::from_millis(codingame::FIRST_TURN_MS) - usual;
            // An Onitama bot is told its side only once.
            self.running.take_if(|_| game.variant().has_cards());
        }
        let mut stopwatch = Stopwatch::start(allowed);
        let process = match &mut self.running {
            Some(process) => process,
            absent => {
                request = format!("{}\n{request}", codingame::greeting(game));
                absent.insert(Process::start(&self.program, self.cancel.clone(), self.tap.clone())?)
            }
        };
        let awaited = if game.variant().has_cards() { "a move like 15 C1C3" } else { "a move like d8d1d7" };
        process.send(&request, awaited);
        let received = process.receive(&mut stopwatch)?;
        let best = codingame::read_answer(game, &received.line, &mut self.random);
        let best = best.ok_or(Fault::Malformed(received.line, awaited))?;
        Ok(Answer { best, time: received.time, ..Answer::default() })
    }
}
