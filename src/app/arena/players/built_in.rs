//! Opponents for a first bot, which need no program.

use super::player::{Player, Question};
use crate::app::arena::entrant::BuiltIn;
use crate::app::client::{Answer, Fault};
use crate::util::random::{Random, combine, hash_text};

pub struct BuiltInPlayer {
    kind: BuiltIn,
    /// With the position it decides each move, so that a game is the same on every run.
    game_number: u64,
}

impl BuiltInPlayer {
    pub fn new(kind: BuiltIn) -> Self {
        Self { kind, game_number: 0 }
    }
}

impl Player for BuiltInPlayer {
    fn new_game(&mut self, number: u64) -> Result<(), Fault> {
        self.game_number = number;
        Ok(())
    }

    fn answer(&mut self, question: &Question) -> Result<Answer, Fault> {
        let (mut game, mut moves) = (question.game.clone(), question.game.legal_moves());
        Random::new(combine(hash_text([game.fen()]), self.game_number << 16 | game.plies() as u64)).shuffle(&mut moves);
        if self.kind == BuiltIn::Greedy {
            // A win leaves no reply at all.
            moves.sort_by_cached_key(|&action| {
                game.play(action);
                let replies = game.perft(1);
                game.undo();
                replies
            });
        }
        Ok(Answer { best: moves[0].to_string(), ..Answer::default() })
    }
}
