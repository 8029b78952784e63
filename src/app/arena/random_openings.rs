//! Seeded random openings, each the same on every run and machine.

use crate::app::contests::codingame;
use crate::engine::{Game, Variant};
use crate::game::Side;
use crate::onitama::{Deal, Deck};
use crate::util::random::{Random, combine};

#[derive(Clone, Copy)]
pub struct RandomOpenings {
    pub seed: u64,
    pub plies: usize,
    /// Without a deck, Onitama is dealt from both.
    pub deck: Option<Deck>,
    /// One deal for every game.
    pub cards: Option<Deal>,
    /// Starts as CodinGame has them: amazons placed at random, and Red to move whatever the stamp.
    pub as_codingame: bool,
}

impl RandomOpenings {
    pub fn game(&self, variant: Variant, round: u64) -> Game {
        let mut random = Random::new(combine(combine(0, self.seed), round));
        let mut game = Game::new(variant).with_deal(self.cards.unwrap_or(Deal::shuffled(random.word(), self.deck)));
        if self.as_codingame && (!variant.has_cards() || game.turn() == Side::P2) {
            let fen = if variant.has_cards() {
                game.fen().replacen(" b ", " w ", 1)
            } else {
                codingame::amazons_start(&mut random)
            };
            game = Game::from_fen(variant, &fen).expect("the start is valid");
        }
        while game.plies() < self.plies {
            random.pick(&game.legal_moves()).into_iter().for_each(|&action| game.play(action));
            if game.ending().is_some() {
                game.undo();
                break;
            }
        }
        game
    }
}
