//! The networks' inputs as rows of bytes, for the trainer. A row starts with the index of its stage.

use super::evaluator::Evaluator;
use super::features::AMAZON_GROUPS;
use super::policy::{SQUARE_GROUPS, SquareFeatures};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::util::random::Random;
use crate::util::simd::{Counts, Cpu, Scalar};

/// A row has room for so many amazons of each side.
const AMAZON_SLOTS: usize = 4;
/// A row for the policy has room for so many steps, of which so many may be visited ones.
const STEP_SLOTS: usize = 16;
const VISITED_SLOTS: usize = 8;

fn first_lane(groups: &[Counts]) -> impl Iterator<Item = u8> {
    groups.iter().flat_map(|counts| counts.0[0])
}

/// Adds the counts of the board and of each side's amazons, an archer first, and returns the score.
pub fn add_value_inputs<W: Word>(
    evaluator: &mut Evaluator<W, impl Cpu>,
    board: Board<W>,
    stage: Stage,
    row: &mut Vec<u8>,
) -> Option<i32> {
    let score = evaluator.evaluate(board, stage);
    let features = evaluator.features();
    let mut sides = [0, 1].map(|side| features.amazons(side).to_vec());
    if sides.iter().any(|amazons| amazons.len() > AMAZON_SLOTS) {
        return None;
    }
    stage.archer_among(board.ours).inspect(|&archer| sides[0].swap(0, archer));
    row.push(stage.index() as u8);
    row.extend(first_lane(&features.board));
    for mut amazons in sides {
        amazons.resize(AMAZON_SLOTS, [Counts::default(); AMAZON_GROUPS]);
        row.extend(first_lane(amazons.as_flattened()));
    }
    Some(score)
}

/// Adds the stage, and for each slot how good a step is in 255ths of the best, how many
/// steps it stands for in eighths, and its inputs. Steps past the most visited are drawn at random.
pub fn add_policy_row<W: Word>(
    geometry: &'static Geometry<W>,
    (board, stage): (Board<W>, Stage),
    visits: impl Iterator<Item = (Move, u32)> + Clone,
    random: &mut Random,
    row: &mut Vec<u8>,
) {
    let visits_of =
        |step| visits.clone().filter(|&(other, _)| other == step).map(|(_, visits)| f64::from(visits)).sum();
    let steps_of =
        |origin| geometry.queen_reach(origin, board.empty).squares().map(move |target| stage.step(origin, target));
    let mut steps: Vec<(Move, f64)> =
        stage.origins(&board).squares().flat_map(steps_of).map(|step| (step, visits_of(step))).collect();
    random.shuffle(&mut steps);
    steps.sort_by(|a, b| b.1.total_cmp(&a.1));
    let kept = steps.iter().take(VISITED_SLOTS).filter(|&&(_, visits)| visits > 0.0).count();
    random.shuffle(&mut steps[kept..]);
    let stands_for = (steps.len() - kept) as f64 / (steps.len().min(STEP_SLOTS) - kept).max(1) as f64;

    let features = SquareFeatures::<W::Lanes<Scalar>>::new(Scalar, geometry, geometry.files.into(), &board);
    row.push(stage.index() as u8);
    for slot in 0..STEP_SLOTS {
        let (step, visits) = steps[slot.min(steps.len() - 1)];
        let weight = if slot < kept {
            1.0
        } else if slot < steps.len() {
            stands_for
        } else {
            0.0
        };
        // The policy is to find several good steps, so the square root flattens the visits.
        row.extend([(255.0 * (visits / steps[0].1).sqrt()) as u8, (8.0 * weight).round() as u8]);
        let [origin, target] = if stage == Stage::ToSlide { [step.from, step.to] } else { [step.to, step.arrow] };
        row.push(geometry.line(origin, target) as u8);
        for square in [origin, target] {
            let mut counts = [Counts::default(); SQUARE_GROUPS];
            features.measure(&mut W::bit(square), &mut counts);
            row.extend(first_lane(&counts));
        }
    }
}
