//! Turns Onitama self-play into training samples for the evaluation and the effort network.

use super::cards::{Card, CardName, Steps};
use super::deal::Deal;
use super::eval::{Evaluator, Inputs, step_sets};
use super::moves::Move;
use super::position::{Position, THEM, US};
use super::pvs::{Effort, PvsState};
use crate::search::{Candidate, Hindsight, Options, Sample, Table, Trainable};
use crate::util::random::Random;
use crate::util::simd::{compiled_for, with_cpu};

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
    /// Skips positions in which either side could win at once, since the search does not evaluate those.
    fn samples(&self, candidates: &[Candidate<Move>], hindsight: Hindsight, _: &mut Random) -> Vec<Sample> {
        let is_evaluated = !self.is_threatened() && !self.wins_at_once();
        is_evaluated.then(|| Sample::of(self, hindsight.label(candidates[0].score), None)).into_iter().collect()
    }

    fn add_inputs(&self, _: Option<Move>, state: &mut PvsState, options: &Options, row: &mut Vec<u8>) -> Option<i32> {
        Some(add_inputs(self, state.evaluator(self.cards, options), options, row))
    }

    /// A row has the inputs, and then the label and the network's output, both in centipawns and 16 bits.
    fn add_effort_rows(&self, options: &Options, _: Table, random: &mut Random, rows: &mut Vec<u8>) {
        let effort = Effort::new(self, options.instruction_set);
        for (position, label) in with_cpu!(options.instruction_set, |cpu| effort.samples(cpu, self, random)) {
            let output = add_inputs(&position, &effort.0, options, rows);
            rows.extend([label, output].into_iter().flat_map(|centipawns| (centipawns as i16).to_le_bytes()));
        }
    }
}

/// Appends eleven sets of squares in 32 bits each: each side's men, master and attacks, and the five sets of steps.
/// Then come each side's tactics in 16 bits, and the counts in a byte each. Returns the network's output.
fn add_inputs(position: &Position, evaluator: &Evaluator, options: &Options, row: &mut Vec<u8>) -> i32 {
    let inputs @ Inputs { pawns, masters, attacks, tactics, counts } = evaluator.inputs(position);
    let sets = [pawns | masters, masters, attacks].map(|pair| [pair.of(US), pair.of(THEM)]);
    let steps = step_sets(&position.cards, position.arrangement);
    row.extend(sets.as_flattened().iter().chain(&steps).flat_map(|set| set.0.to_le_bytes()));
    row.extend(tactics.0.into_iter().flat_map(u16::to_le_bytes));
    row.extend(counts);
    with_cpu!(options.instruction_set, |cpu| compiled_for!(cpu, evaluator.score(cpu, position, &inputs)))
}
