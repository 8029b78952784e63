//! What the Onitama network learns from.

use super::cards::{Card, CardName, Steps};
use super::deal::Deal;
use super::eval::{Inputs, step_sets};
use super::moves::Move;
use super::position::Position;
use super::pvs::PvsState;
use crate::search::{Candidate, Hindsight, Options, Proof, Sample, Trainable};
use crate::util::random::Random;
use crate::util::simd::with_cpu;

/// For one game in three, a start with promotional and invented cards among the others.
pub fn unusual_start(random: &mut Random) -> Option<String> {
    if random.below(3) > 0 {
        return None;
    }
    let mut cards: Vec<Card> = Card::printed().collect();
    random.shuffle(&mut cards);
    for (card, name) in cards.iter_mut().zip(["a", "b", "c", "d", "e"]) {
        if random.below(3) == 0 {
            *card = Card { name: CardName::new(name)?, steps: invented_steps(random), ..*card };
        }
    }
    Some(Position::start(Deal(std::array::from_fn(|index| cards[index]))).to_string())
}

/// Up to six steps. As on printed cards, most are short.
fn invented_steps(random: &mut Random) -> Steps {
    let places = || (-2..=2).flat_map(|right| (-2..=2).map(move |forward| [right, forward]));
    let weight = |[right, forward]: [i8; 2]| [0.0, 3.0, 1.0][right.abs().max(forward.abs()) as usize];
    (0..2 + random.below(5)).filter_map(|_| places().nth(random.weighted(places().map(weight)))).collect()
}

impl Trainable for Position {
    /// The search asks the evaluation only about quiet positions whose end is not at hand.
    fn samples(&self, candidates: &[Candidate<Move>], hindsight: Hindsight, _: &mut Random) -> Vec<Sample> {
        let Candidate { action, score, .. } = candidates[0];
        let is_ending = score.proof().and_then(Proof::plies).is_some_and(|plies| plies <= 4);
        let is_quiet = !self.is_threatened() && !self.is_capture(action) && !is_ending;
        is_quiet.then(|| Sample::of(self, hindsight.label(score), None)).into_iter().collect()
    }

    /// Nine sets of squares in 32 bits each: each side's men, master and attacks, and the three sets of steps.
    fn add_inputs(&self, _: Option<Move>, state: &mut PvsState, options: &Options, row: &mut Vec<u8>) -> Option<i32> {
        let Inputs { men, masters, attacks } = Inputs::new(self, self.threats());
        let steps = step_sets(&self.cards, self.arrangement);
        row.extend([men, masters, attacks].as_flattened().iter().chain(&steps).flat_map(|set| set.0.to_le_bytes()));
        let evaluator = state.evaluator.get(self.cards, options.networks.get());
        Some(with_cpu!(options.instruction_set, |cpu| evaluator.evaluate(cpu, self, self.threats())))
    }
}
