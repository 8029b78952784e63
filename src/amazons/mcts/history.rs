//! What a thread learns during one search about the network's errors.
//!
//! The positions of one tree are much alike, so the network repeats its errors there. As in a chess engine, a *history*
//! tells which steps have been better than the policy expected, and a *correction history* tells which positions have
//! been better than their evaluation. Every value is for the side to move.

use bytemuck::{Zeroable, zeroed_box};

use super::params;
use super::tree::{Edge, State};
use crate::amazons::board::{Move, Stage};
use crate::amazons::geometry::Word;
use crate::util::random::GOLDEN_RATIO;

const SLOT_BITS: u32 = 12;
/// The mean size of a step's error on its first visit, over a whole game.
const USUAL_ERROR: f32 = 0.12;
/// The weight of the latest such error in the volatility.
const VOLATILITY_RATE: f32 = 1.0 / 128.0;
/// Keeps the exploration above zero, and prevents a division by zero.
const MIN_VOLATILITY: f32 = 0.05;

pub struct History {
    steps: Box<MeanErrors>,
    positions: Box<MeanErrors>,
    /// The size of recent errors on first visits, as a multiple of the usual one. It grows as the game goes on.
    pub volatility: f32,
}

/// How the history changes the policy's view of a step.
#[derive(Clone, Copy)]
pub struct Adjustment {
    /// Added to the static value.
    pub bonus: f32,
    pub prior_factor: f32,
}

impl Adjustment {
    pub const NONE: Self = Self { bonus: 0.0, prior_factor: 1.0 };
}

impl History {
    pub fn new() -> Self {
        Self { steps: zeroed_box(), positions: zeroed_box(), volatility: 1.0 }
    }

    pub fn adjustment<W: Word>(&self, state: &State<W>, step: Move) -> Adjustment {
        let weights = [params::step_weight(), params::target_weight(), params::countermove_weight()];
        let bonus = self.steps.predict(step_keys(state, step), weights);
        // This approximates `exp`, whose rounding differs between platforms.
        let exponent = params::prior_per_bonus() * bonus / self.volatility;
        Adjustment { bonus, prior_factor: (1.0 + exponent.max(0.0)) / (1.0 - exponent.min(0.0)) }
    }

    /// How much better than the network's value similar positions have been.
    pub fn correction<W: Word>(&self, state: &State<W>) -> f32 {
        let weights = [params::last_step_weight(), params::amazons_weight(), params::amazons_weight()];
        self.positions.predict(position_keys(state), weights)
    }

    /// Learns from a visit that left `state` along `edge`. `error` is the node's value minus its static value. The
    /// update shrinks as `visits` grows, so that a few large subtrees do not dominate.
    pub fn learn<W: Word>(&mut self, state: &State<W>, visits: u32, error: f32, edge: Edge) {
        // A node behind `OTHER_STEPS` lacks the best steps, so its value is not the position's.
        if state.skipped == 0 {
            self.positions.learn(position_keys(state), error, 1.0 / (visits as f32).sqrt());
        }
        // Part of the edge's error is the position's, and says nothing about the step.
        let step_error = edge.value() - edge.static_value() - params::drift_weight() * error;
        self.steps.learn(step_keys(state, edge.step()), step_error, 1.0 / edge.visits() as f32);
        if edge.visits() == 1 {
            let latest = (step_error.abs() / USUAL_ERROR).max(MIN_VOLATILITY);
            self.volatility += VOLATILITY_RATE * (latest - self.volatility);
        }
    }
}

/// Adds a correction to a value. It fades towards -1 and 1, so that values keep their order there.
pub fn corrected(value: f32, correction: f32) -> f32 {
    value + correction.clamp(-0.5, 0.5) * (1.0 - value * value)
}

/// A key for each of three ways to group similar cases.
type Keys = [u64; 3];

/// A hash table of moving averages for each of the [`Keys`]. Keys that collide share an average.
#[derive(Zeroable)]
struct MeanErrors([[f32; 1 << SLOT_BITS]; 3]);

impl MeanErrors {
    fn predict(&self, keys: Keys, weights: [f32; 3]) -> f32 {
        self.0.iter().zip(keys).zip(weights).map(|((table, key), weight)| weight * table[slot(key)]).sum()
    }

    fn learn(&mut self, keys: Keys, error: f32, weight: f32) {
        for (table, key) in self.0.iter_mut().zip(keys) {
            let mean = &mut table[slot(key)];
            *mean += params::history_rate() * weight * (error - *mean);
        }
    }
}

/// Fibonacci hashing.
fn slot(key: u64) -> usize {
    (key.wrapping_mul(GOLDEN_RATIO) >> (64 - SLOT_BITS)) as usize
}

/// The step, its target square, and the step as a countermove to the opponent's last slide or shot.
fn step_keys<W: Word>(state: &State<W>, step: Move) -> Keys {
    let target = if state.stage == Stage::ToSlide { step.to } else { step.arrow };
    with_turn(state, [code(step), target.0.into(), code(state.last_steps[1]) << 24 | code(step)])
}

/// The step that led to the position, and the squares of each side's amazons.
fn position_keys<W: Word>(state: &State<W>) -> Keys {
    with_turn(state, [code(state.last_steps[0]), state.board.ours.hash_into(1), state.board.theirs.hash_into(1)])
}

/// Adds the side to move and the stage to each key. Each move burns one square, so the parity of the empty squares
/// tells the side.
fn with_turn<W: Word>(state: &State<W>, keys: Keys) -> Keys {
    let (side, is_slide) = (state.board.empty.count() % 2, state.stage == Stage::ToSlide);
    keys.map(|key| key << 2 | u64::from(side) << 1 | u64::from(is_slide))
}

fn code(step: Move) -> u64 {
    let [from, to, arrow] = step.to_bytes();
    u32::from_le_bytes([from, to, arrow, 0]).into()
}
