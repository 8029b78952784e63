//! The effort network, which forecasts the solver's work on a board. `scripts/training/amazons_effort.py` must match.
//!
//! Format 2 of the evaluation's weights has the same hidden layers, and it alone has an archer among the amazons. To
//! change these layers, first move a copy to `stored/`.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable, cast_ref};

use super::counts::{AMAZON_GROUPS, BOARD_GROUPS, BoardCounts};
use crate::search::decode_network;
use crate::util::simd::{ByteWeights, Counts, Cpu, DenseWeights, MAX_LANES, UNITS};

/// The effort network's outputs are base-2 logarithms in fixed point, with this scale.
const OUTPUT_PER_BIT: f32 = (1 << 16) as f32;
/// The width of the second hidden layer.
pub const SECOND: usize = 16;
/// An amazon has the weights of its role: 0 for the mover's, 1 for the opponent's, and this if it is about to shoot.
const ARCHER: usize = 2;

/// The solver's goal, encoded as one more group of inputs.
pub type Task = [u8; 8];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct EffortNetwork {
    layers: CountLayers,
    outputs: [[i16; SECOND]; 3],
    task: [ByteWeights; 1],
}

/// The effort network's outputs, all as base-2 logarithms.
#[derive(Clone, Copy, Default)]
pub struct Forecast {
    /// The odds that the mover succeeds.
    pub odds: f32,
    /// The nodes that a proof takes if the mover succeeds, and that a disproof takes if it fails.
    pub proof: f32,
    pub disproof: f32,
}

impl EffortNetwork {
    pub fn built_in() -> &'static Self {
        static NETWORK: LazyLock<Box<EffortNetwork>> =
            LazyLock::new(|| decode_network(include_bytes!("effort.bin")).expect("the weights fit their network"));
        &NETWORK
    }

    /// Forecasts the first `count` lanes.
    #[inline(always)]
    pub fn forecast(&self, cpu: impl Cpu, counts: &BoardCounts, tasks: Counts, count: usize) -> [Forecast; MAX_LANES] {
        self.layers.run(
            cpu,
            counts,
            &[None; MAX_LANES][..count],
            #[inline(always)]
            |lane| cpu.weigh(&[0; UNITS], [&tasks.0[lane]], &self.task),
            #[inline(always)]
            |second| Forecast {
                odds: cpu.rectified_dot(second, &self.outputs[0]) as f32 / OUTPUT_PER_BIT,
                proof: cpu.rectified_dot(second, &self.outputs[1]) as f32 / OUTPUT_PER_BIT,
                disproof: cpu.rectified_dot(second, &self.outputs[2]) as f32 / OUTPUT_PER_BIT,
            },
        )
    }
}

/// The two hidden layers. Activations and the weights of counts are in 256ths, and later weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CountLayers {
    amazon_biases: [[i16; UNITS]; 3],
    amazons: [[ByteWeights; AMAZON_GROUPS]; 3],
    first_bias: [i16; UNITS],
    board: [ByteWeights; BOARD_GROUPS],
    sides: DenseWeights<UNITS, UNITS>,
    second: DenseWeights<{ UNITS / 2 }, SECOND>,
    second_bias: [i16; SECOND],
}

/// One lane's activations.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Activations {
    sides: [[i16; UNITS]; 2],
    first: [i16; UNITS],
}

impl CountLayers {
    /// Runs one lane for each of `archers`. `start` is added to the sums of a lane's first layer, and `read` turns
    /// its second layer, before the ReLU, into the output.
    #[inline(always)]
    pub fn run<T: Copy + Default>(
        &self,
        cpu: impl Cpu,
        counts: &BoardCounts,
        archers: &[Option<usize>],
        start: impl Fn(usize) -> [i16; UNITS],
        read: impl Fn(&[i16; SECOND]) -> T,
    ) -> [T; MAX_LANES] {
        // Each layer is computed for all lanes before the next, which hides the latency between layers.
        let mut lanes = [Activations::default(); MAX_LANES];
        let lanes = &mut lanes[..archers.len()];
        for (lane, (layers, &archer)) in lanes.iter_mut().zip(archers).enumerate() {
            layers.sides = self.sides(cpu, counts, lane, archer);
        }
        for (lane, layers) in lanes.iter_mut().enumerate() {
            let mut sums = cpu.weigh(&self.first_bias, Counts::lane(&counts.board, lane), &self.board);
            cpu.accumulate(&mut sums, &start(lane));
            cpu.accumulate(&mut sums, &cpu.dense::<10, { 2 * UNITS }, _, _>(cast_ref(&layers.sides), &self.sides));
            cpu.accumulate_rectified(&mut layers.first, &sums);
        }
        let mut outputs = [T::default(); MAX_LANES];
        for (output, layers) in outputs.iter_mut().zip(lanes) {
            let mut second = self.second_bias;
            cpu.accumulate(&mut second, &cpu.dense::<10, _, _, _>(&layers.first, &self.second));
            *output = read(&second);
        }
        outputs
    }

    /// Each amazon goes through its own layer and the results are summed, so their number and order do not matter.
    #[inline(always)]
    fn sides(&self, cpu: impl Cpu, counts: &BoardCounts, lane: usize, archer: Option<usize>) -> [[i16; UNITS]; 2] {
        let mut sides = [[0; UNITS]; 2];
        for (side, sums) in sides.iter_mut().enumerate() {
            for (index, counts) in counts.amazons(side).iter().enumerate() {
                let role = if side == 0 && archer == Some(index) { ARCHER } else { side };
                let amazon = cpu.weigh(&self.amazon_biases[role], Counts::lane(counts, lane), &self.amazons[role]);
                cpu.accumulate_rectified(sums, &amazon);
            }
        }
        sides
    }
}
