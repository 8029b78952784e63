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
    /// Starts as CodinGame has them: amazons placed at random, or one of its deals with Red to move.
    pub as_codingame: bool,
}

impl RandomOpenings {
    pub fn game(&self, variant: Variant, round: u64) -> Game {
        let is_dealt_as_codingame = self.as_codingame && variant.has_cards() && self.cards.is_none();
        let mut candidates = (0..).map(|attempt| self.candidate(variant, round, attempt));
        candidates.find(|game| !is_dealt_as_codingame || codingame::deals(game)).expect("the attempts have no end")
    }

    /// The round's opening, unless a site would not deal it.
    pub fn candidate(&self, variant: Variant, round: u64, attempt: u64) -> Game {
        let mut random = Random::new((0..attempt).fold(combine(combine(0, self.seed), round), combine));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deal_that_codingame_leaves_out_is_replaced() {
        let openings = RandomOpenings { seed: 1, plies: 0, deck: Some(Deck::Base), cards: None, as_codingame: true };
        let round = (0..).find(|&round| !codingame::deals(&openings.candidate(Variant::Onitama, round, 0))).unwrap();
        assert!(codingame::deals(&openings.game(Variant::Onitama, round)));
    }
}
