//! Labels the positions of a game, from its end backwards.

use super::played::PlayedGame;
use super::sample::{Sample, TrainingError};
use super::trainable::{Hindsight, Trainable};
use crate::util::random::Random;

/// How much of a label comes from the next position's label rather than from its own search.
const HINDSIGHT: f64 = 0.8;

pub fn samples_of<G: Trainable>(game: &PlayedGame, random: &mut Random) -> Result<Vec<Sample>, TrainingError> {
    let (mut samples, mut later_label) = (Vec::new(), None);
    for ply in game.plies.iter().rev() {
        let position = G::from_fen(&ply.fen)?;
        let candidates = ply.candidates(&position)?;
        let chance = candidates[0].score.chance();
        // Nothing that follows corrects a proof.
        let later = later_label.filter(|_| ply.was_followed() && candidates[0].score.proof().is_none());
        let correction = later.map_or(0.0, |later| HINDSIGHT * (1.0 - later - chance));
        later_label = Some(chance + correction);
        // The half makes a win by no moves a lead all the same.
        let margin = game.margin.zip(game.result.winner()).filter(|_| ply.was_followed());
        let margin =
            margin.map(|(moves, winner)| (moves as f32 + 0.5) * if winner == position.turn() { 1.0 } else { -1.0 });
        samples.extend(position.samples(&candidates, Hindsight { chance, correction, margin }, random));
    }
    Ok(samples)
}
