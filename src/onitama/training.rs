//! What the Onitama network learns from.

use super::eval::{Inputs, step_sets};
use super::moves::Move;
use super::position::Position;
use super::pvs::PvsState;
use crate::search::{Options, Proof, RootLine, Sample, SelfPlay, Trainable};
use crate::util::random::Random;
use crate::util::simd::with_cpu;

impl Trainable for Position {
    /// The search asks the evaluation only about quiet positions whose end is not at hand.
    fn samples(&self, line: &RootLine<Move>, _: &mut SelfPlay, _: &mut Random) -> Vec<Sample> {
        let is_ending = line.score.proof().and_then(Proof::plies).is_some_and(|plies| plies <= 4);
        let is_quiet = !self.is_threatened() && !self.is_capture(line.moves[0]) && !is_ending;
        is_quiet.then(|| Sample::of(self, line.score, false)).into_iter().collect()
    }

    /// Nine sets of squares: each side's men, master and attacks, and the three sets of steps.
    fn add_inputs(&self, _: Option<Move>, state: &mut PvsState, options: &Options, row: &mut Vec<i32>) {
        let evaluator = state.evaluator.get(self.cards(), options.networks.get());
        row.push(with_cpu!(options.instruction_set, |cpu| evaluator.evaluate(cpu, self, self.threats())));
        let Inputs { men, masters, attacks } = Inputs::new(self, self.threats());
        let steps = step_sets(self.arrangement.lay_out(self.cards()));
        row.extend([men, masters, attacks].as_flattened().iter().chain(&steps).map(|set| set.0 as i32));
    }
}
