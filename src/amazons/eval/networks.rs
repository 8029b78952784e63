//! The value network, which scores a board, and the effort network, which forecasts the solver's work on it.
//!
//! Both read their outputs from the same kind of hidden layers. The trainer has them again, in `amazons_value.py`,
//! `amazons_effort.py` and `amazons_layers.py` of `scripts/training`.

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
/// The least sharpness, in the units of an output: a sixteenth.
const MIN_SHARPNESS: i64 = 1 << 14;
/// An output counts in units of which so many make one bit.
const OUTPUT_PER_BIT: f32 = (1 << 16) as f32;
pub const SECOND: usize = 16;
/// The roles of an amazon are the mover's, the opponent's, and the one that is about to shoot.
const ARCHER: usize = 2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct ValueNetwork {
    layers: HiddenLayers,
    /// A score is the lead that the mover can expect, times how surely such a lead wins. So it
    /// goes on growing with the lead when the winner is no longer in doubt.
    lead: [i16; SECOND],
    sharpness: [i16; SECOND],
    padding: [i16; SECOND],
}

/// What a board is worth to the side to move.
#[derive(Clone, Copy, Default)]
pub struct Evaluation {
    pub centipawns: i32,
    /// In units of which [`LEAD_PER_MOVE`] make a move.
    pub lead: i32,
}

impl ValueNetwork {
    /// Judges a lane for each of `archers`: the place among the mover's amazons of one that has slid.
    #[inline(always)]
    pub fn judge(&self, cpu: impl Cpu, features: &Features, archers: &[Option<usize>]) -> [Evaluation; MAX_LANES] {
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

/// What the mover is asked to do, as one more group of counts.
pub type Task = [u8; 8];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct EffortNetwork {
    layers: HiddenLayers,
    outputs: [[i16; SECOND]; 3],
    task: [CountWeights; 1],
}

/// Each of these is a binary logarithm.
#[derive(Clone, Copy, Default)]
pub struct Forecast {
    /// The odds that the mover succeeds.
    pub odds: f32,
    /// The nodes that it takes to show that, if it does, and to show the opposite, if not.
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
pub struct HiddenLayers {
    amazon_biases: [[i16; UNITS]; 3],
    amazons: [[CountWeights; AMAZON_GROUPS]; 3],
    pub first_bias: [i16; UNITS],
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
    /// Works out a lane for each of `archers`: the place among the mover's amazons of one that has slid.
    /// `start` gives the sums that a lane's first layer starts from, and `read` takes its second, not yet rectified.
    #[inline(always)]
    pub fn run<T: Copy + Default>(
        &self,
        cpu: impl Cpu,
        features: &Features,
        archers: &[Option<usize>],
        start: impl Fn(usize) -> [i16; UNITS],
        read: impl Fn(&[i16; SECOND]) -> T,
    ) -> [T; MAX_LANES] {
        // A layer is done for all lanes before the next, so that none waits for its inputs.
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
}

// A file of Amazons weights.

/// Each network comes twice: for the side that is to slide, and for the one that is to shoot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct StageNetworks {
    pub value: [ValueNetwork; 2],
    pub policy: [PolicyNetwork; 2],
}

/// Scores a board for its side to move, in centipawns.
pub type ValueFunction = dyn Fn(&Geometry<Bitboard128>, Board<Bitboard128>, Stage) -> i32 + Send + Sync;

#[derive(Clone)]
pub struct NetworkSet {
    pub stages: Arc<StageNetworks>,
    /// Takes the place of both value networks.
    pub value_override: Option<Arc<ValueFunction>>,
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
