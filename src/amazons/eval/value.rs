//! Turns a board's features into a score. `scripts/training/amazons_value.py` is its twin.

use bytemuck::{Pod, Zeroable, cast_ref};

use super::features::{AMAZON_GROUPS, BOARD_GROUPS, Features};
use crate::search::centipawns_of_output;
use crate::util::simd::{CountWeights, Cpu, DenseWeights, MAX_LANES, UNITS};

const SECOND: usize = 16;

/// The roles of an amazon are the mover's, the opponent's, and the one that is about to shoot.
const ARCHER: usize = 2;

/// The least sharpness, in the units of an output: a sixteenth.
const BLUNTEST: i64 = 1 << 14;

/// Activations and the weights of counts are in 256ths, and later weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct ValueNetwork {
    amazon_biases: [[i16; UNITS]; 3],
    amazons: [[CountWeights; AMAZON_GROUPS]; 3],
    first_bias: [i16; UNITS],
    board: [CountWeights; BOARD_GROUPS],
    sides: DenseWeights<UNITS, UNITS>,
    second: DenseWeights<{ UNITS / 2 }, SECOND>,
    second_bias: [i16; SECOND],
    /// A score is the lead that the mover can expect, times how surely such a lead wins. So it
    /// goes on growing with the lead when the winner is no longer in doubt.
    lead: [i16; SECOND],
    sharpness: [i16; SECOND],
    padding: [i16; SECOND],
}

/// What a board is worth to the side to move.
#[derive(Clone, Copy, Default)]
pub struct Judgement {
    pub centipawns: i32,
    /// In fiftieths of a move.
    pub lead: i32,
}

/// One lane's activations.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Layers {
    sides: [[i16; UNITS]; 2],
    first: [i16; UNITS],
}

impl ValueNetwork {
    /// Judges a lane for each of `archers`: the place among the mover's amazons of one that has slid.
    #[inline(always)]
    pub fn judge(&self, cpu: impl Cpu, features: &Features, archers: &[Option<usize>]) -> [Judgement; MAX_LANES] {
        // A layer is done for all lanes before the next, so that none waits for its inputs.
        let mut layers = [Layers::default(); MAX_LANES];
        let layers = &mut layers[..archers.len()];
        for (lane, (layers, &archer)) in layers.iter_mut().zip(archers).enumerate() {
            layers.sides = self.sides(cpu, features, lane, archer);
        }
        for (lane, layers) in layers.iter_mut().enumerate() {
            let mut sums = cpu.weigh(&self.first_bias, &features.board, lane, &self.board);
            cpu.accumulate(&mut sums, &cpu.dense::<10, { 2 * UNITS }, _, _>(cast_ref(&layers.sides), &self.sides));
            cpu.accumulate_rectified(&mut layers.first, &sums);
        }
        let mut judgements = [Judgement::default(); MAX_LANES];
        for (judgement, layers) in judgements.iter_mut().zip(layers) {
            *judgement = self.judgement(cpu, &layers.first);
        }
        judgements
    }

    /// Each amazon is judged on its own, so that their number and order do not matter.
    #[inline(always)]
    fn sides(&self, cpu: impl Cpu, features: &Features, lane: usize, archer: Option<usize>) -> [[i16; UNITS]; 2] {
        let mut sides = [[0; UNITS]; 2];
        for (side, sums) in sides.iter_mut().enumerate() {
            for (index, counts) in features.amazons(side).iter().enumerate() {
                let role = if side == 0 && archer == Some(index) { ARCHER } else { side };
                let amazon = cpu.weigh(&self.amazon_biases[role], counts, lane, &self.amazons[role]);
                cpu.accumulate_rectified(sums, &amazon);
            }
        }
        sides
    }

    #[inline(always)]
    fn judgement(&self, cpu: impl Cpu, first: &[i16; UNITS]) -> Judgement {
        let mut second = self.second_bias;
        cpu.accumulate(&mut second, &cpu.dense::<10, _, _, _>(first, &self.second));
        let lead = cpu.rectified_dot(&second, &self.lead);
        let sharpness = i64::from(cpu.rectified_dot(&second, &self.sharpness)).abs() + BLUNTEST;
        let logit = ((i64::from(lead) * sharpness) >> 18).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        Judgement { centipawns: centipawns_of_output(logit), lead: centipawns_of_output(lead) }
    }
}
