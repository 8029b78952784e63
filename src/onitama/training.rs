//! What the Onitama network learns from.

use super::eval::{Inputs, step_sets};
use super::moves::Move;
use super::position::Position;
use super::pvs::PvsState;
use crate::search::{Candidate, Hindsight, Options, Proof, Sample, Trainable};
use crate::util::random::Random;
use crate::util::simd::with_cpu;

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
