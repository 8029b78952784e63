//! The value network, which scores a board, and the effort network, which forecasts the solver's work on it.
//!
//! Both have hidden layers of the same shape. `scripts/training/amazons_value.py` and `amazons_effort.py` must match.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable, cast_ref};

use super::features::{AMAZON_GROUPS, BOARD_GROUPS, Features};
use super::policy::PolicyNetwork;
use crate::amazons::board::{Board, Stage};
use crate::amazons::geometry::Geometry;
use crate::search::{Weights, centipawns_of_output, decode_network};
use crate::util::bits::Bitboard128;
use crate::util::simd::{CountWeights, Counts, Cpu, DenseWeights, MAX_LANES, UNITS};

pub const LEAD_PER_MOVE: f32 = 50.0;
/// A sixteenth, in the units of an output.
const MIN_SHARPNESS: i64 = 1 << 14;
/// The effort network's outputs are base-2 logarithms in fixed point, with this scale.
const OUTPUT_PER_BIT: f32 = (1 << 16) as f32;
/// The width of the second hidden layer.
const SECOND: usize = 16;
/// An amazon has the weights of its role: 0 for the mover's, 1 for the opponent's, and this if it is about to shoot.
const ARCHER: usize = 2;

#[derive(Clone)]
pub struct NetworkSet {
    pub stages: Arc<StageNetworks>,
    /// Replaces both value networks, for weights in an older format.
    pub value_override: Option<Arc<ValueFunction>>,
}

/// Scores a board for its side to move, in centipawns.
pub type ValueFunction = dyn Fn(&Geometry<Bitboard128>, Board<Bitboard128>, Stage) -> i32 + Send + Sync;

/// The layout of a weights file. Each network comes twice: for a side that is to slide, and for one that is to shoot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct StageNetworks {
    pub value: [ValueNetwork; 2],
    pub policy: [PolicyNetwork; 2],
}

impl Weights for NetworkSet {
    const BYTES: usize = size_of::<StageNetworks>();

    fn built_in() -> Arc<Self> {
        static NETWORKS: LazyLock<Arc<NetworkSet>> = LazyLock::new(|| {
            NetworkSet::decode(include_bytes!("weights.bin")).expect("the weights fit their networks")
        });
        Arc::clone(&NETWORKS)
    }

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        Some(Arc::new(Self { stages: decode_network::<StageNetworks>(bytes)?.into(), value_override: None }))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct ValueNetwork {
    layers: HiddenLayers,
    /// The score is the mover's expected lead times a *sharpness*, which says how surely such a lead wins. So the score
    /// keeps growing with the lead even when the winner is no longer in doubt.
    lead: [i16; SECOND],
    sharpness: [i16; SECOND],
    padding: [i16; SECOND],
}

/// What a board is worth to the side to move.
#[derive(Clone, Copy, Default)]
pub struct Evaluation {
    pub centipawns: i32,
    /// The expected lead in moves, times [`LEAD_PER_MOVE`].
    pub lead: i32,
}

impl ValueNetwork {
    /// Evaluates one lane for each of `archers`, which gives the index of the amazon that is about to shoot, if any.
    #[inline(always)]
    pub fn evaluate(&self, cpu: impl Cpu, features: &Features, archers: &[Option<usize>]) -> [Evaluation; MAX_LANES] {
        self.layers.run(
            cpu,
            features,
            archers,
            |_| self.layers.first_bias,
            #[inline(always)]
            |second| {
                let lead = cpu.rectified_dot(second, &self.lead);
                let sharpness = i64::from(cpu.rectified_dot(second, &self.sharpness)).abs() + MIN_SHARPNESS;
                let logit = ((i64::from(lead) * sharpness) >> 18).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
                Evaluation { centipawns: centipawns_of_output(logit), lead: centipawns_of_output(lead) }
            },
        )
    }
}

/// The solver's goal, encoded as one more group of inputs.
pub type Task = [u8; 8];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct EffortNetwork {
    layers: HiddenLayers,
    outputs: [[i16; SECOND]; 3],
    task: [CountWeights; 1],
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
    pub fn forecast(&self, cpu: impl Cpu, features: &Features, tasks: Counts, count: usize) -> [Forecast; MAX_LANES] {
        let tasks = [tasks];
        self.layers.run(
            cpu,
            features,
            &[None; MAX_LANES][..count],
            #[inline(always)]
            |lane| cpu.weigh(&self.layers.first_bias, &tasks, lane, &self.task),
            #[inline(always)]
            |second| Forecast {
                odds: cpu.rectified_dot(second, &self.outputs[0]) as f32 / OUTPUT_PER_BIT,
                proof: cpu.rectified_dot(second, &self.outputs[1]) as f32 / OUTPUT_PER_BIT,
                disproof: cpu.rectified_dot(second, &self.outputs[2]) as f32 / OUTPUT_PER_BIT,
            },
        )
    }
}

/// Activations and the weights of counts are in 256ths, and later weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct HiddenLayers {
    amazon_biases: [[i16; UNITS]; 3],
    amazons: [[CountWeights; AMAZON_GROUPS]; 3],
    first_bias: [i16; UNITS],
    board: [CountWeights; BOARD_GROUPS],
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

impl HiddenLayers {
    /// Runs one lane for each of `archers`. `start` gives the initial sums of a lane's first layer, and `read` turns
    /// its second layer, before the ReLU, into the output.
    #[inline(always)]
    fn run<T: Copy + Default>(
        &self,
        cpu: impl Cpu,
        features: &Features,
        archers: &[Option<usize>],
        start: impl Fn(usize) -> [i16; UNITS],
        read: impl Fn(&[i16; SECOND]) -> T,
    ) -> [T; MAX_LANES] {
        // Each layer is computed for all lanes before the next, which hides the latency between layers.
        let mut lanes = [Activations::default(); MAX_LANES];
        let lanes = &mut lanes[..archers.len()];
        for (lane, (layers, &archer)) in lanes.iter_mut().zip(archers).enumerate() {
            layers.sides = self.sides(cpu, features, lane, archer);
        }
        for (lane, layers) in lanes.iter_mut().enumerate() {
            let mut sums = cpu.weigh(&start(lane), &features.board, lane, &self.board);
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
}
