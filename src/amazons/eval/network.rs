//! The network that gives a board's value and its policy: a residual graph network over the unburnt squares.
//!
//! Each square has a *state*. In each block, every square sends a message to its neighbours, to the squares a queen's
//! move away and to the whole board, and then updates its state from the sums that it receives. All squares share their
//! weights, so one network serves every board size, and a board has the same value as its rotations and reflections.
//!
//! `scripts/training/amazons_network.py` must match.

use bytemuck::{Pod, Zeroable, cast_mut, cast_ref, zeroed};

use super::inputs::{Inputs, Lines, NO_SQUARE, PLANES};
use crate::amazons::geometry::LINES;
use crate::search::centipawns_of_output;
use crate::util::simd::{ByteWeights, Cpu, DenseWeights, UNITS};

/// The size of a square's state, in rows of [`UNITS`].
const STATE_ROWS: usize = 2;
const BLOCKS: usize = 8;
const CHANNELS: usize = STATE_ROWS * UNITS;
/// A square begins at most eight lines of sight.
const MAX_LINES: usize = 8 * 128;
pub const LEAD_PER_MOVE: i32 = 50;

/// Activations are bytes in 32nds and their weights are in 64ths, so sums are in 2048ths.
type Activations<const N: usize = UNITS> = [u8; N];
type Sums = [i16; UNITS];
/// The shifts that turn a layer's sums into activations, and those that scale the sums of messages.
const SUM_SHIFT: i32 = 6;
const NEIGHBOUR_SHIFT: i32 = 2;
const SIGHT_SHIFT: i32 = 3;

/// A layer with [`UNITS`] outputs, and eight inputs for each of its `GROUPS`.
type Layer<const GROUPS: usize> = [ByteWeights; GROUPS];

/// The layout of a weights file. Weights of 16 bits are in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Network {
    /// The input layer has a row for each pattern of unburnt neighbours, and weights for the planes.
    patterns: [[Sums; STATE_ROWS]; 256],
    planes: [Layer<{ PLANES / 8 }>; STATE_ROWS],
    /// The policy has one hidden layer, over the two ends of a step and its class.
    origin: Layer<{ CHANNELS / 8 }>,
    target: Layer<{ CHANNELS / 8 }>,
    lines: [Sums; LINES],
    policy: [i16; UNITS],
    /// The value and the lead have a layer for each square, and another for the sum over the squares.
    square_bias: Sums,
    square: Layer<{ CHANNELS / 8 }>,
    summary_bias: Sums,
    summary: DenseWeights<{ UNITS / 2 }, UNITS>,
    value: [i16; UNITS],
    lead: [i16; UNITS],
    /// Only training uses this output.
    ownership: [i16; UNITS],
    blocks: [Block; BLOCKS],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block {
    message_bias: Sums,
    message: Layer<{ CHANNELS / 8 }>,
    hidden_bias: Sums,
    board: DenseWeights<{ UNITS / 2 }, UNITS>,
    hidden: Layer<{ 3 * UNITS / 8 }>,
    update: [Layer<{ UNITS / 8 }>; STATE_ROWS],
}

/// What a board is worth to the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evaluation {
    pub centipawns: i32,
    /// The expected lead in moves, times [`LEAD_PER_MOVE`].
    pub lead: i32,
}

/// The working memory of one pass. It has a row for each square, and `lines` one for each line of sight.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Buffers {
    states: [[Sums; STATE_ROWS]; 128],
    /// The row of `NO_SQUARE` stays zero.
    messages: [Sums; NO_SQUARE as usize + 1],
    /// The activations that the next layer reads.
    features: [Activations<CHANNELS>; 128],
    /// A square's own message, and the sums from its neighbours and from its lines.
    received: [[Activations; 3]; 128],
    /// The policy's hidden sums for a step that ends at each square.
    targets: [Sums; 128],
    lines: [Sums; MAX_LINES],
}

impl Buffers {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            states: zeroed(),
            messages: zeroed(),
            features: zeroed(),
            received: zeroed(),
            targets: zeroed(),
            lines: zeroed(),
        })
    }
}

impl Network {
    /// Runs the network, and leaves in `buffers` what [`Self::rate`] needs.
    #[inline(always)]
    pub fn evaluate<C: Cpu>(&self, cpu: C, inputs: &Inputs, buffers: &mut Buffers) -> Evaluation {
        let count = inputs.squares.len();
        for (square, state) in inputs.squares.iter().zip(&mut buffers.states) {
            let pattern = &self.patterns[usize::from(square.pattern)];
            for row in 0..STATE_ROWS {
                state[row] = apply(cpu, &self.planes[row], &square.planes, &pattern[row]);
            }
        }
        activate_states(cpu, buffers, count);
        for block in &self.blocks {
            if C::BATCHES_ROWS {
                block.run::<4>(cpu, inputs, buffers);
            } else {
                block.run::<1>(cpu, inputs, buffers);
            }
            activate_states(cpu, buffers, count);
        }

        let mut pooled = [0; UNITS];
        for (features, target) in buffers.features[..count].iter().zip(&mut buffers.targets) {
            let square = apply(cpu, &self.square, features, &self.square_bias);
            cpu.accumulate(&mut pooled, &cpu.widen(&cpu.activate::<SUM_SHIFT>(&square)));
            *target = apply(cpu, &self.target, features, &[0; UNITS]);
        }
        let mut summary = self.summary_bias;
        cpu.accumulate(&mut summary, &cpu.dense::<10, _, _, _>(&pooled, &self.summary));
        // The products are in units of 2⁻¹⁹.
        Evaluation {
            centipawns: centipawns_of_output(cpu.rectified_dot(&summary, &self.value) >> 1),
            lead: centipawns_of_output(cpu.rectified_dot(&summary, &self.lead) >> 1),
        }
    }

    /// The policy's hidden sums for a step that starts at the square with this index.
    #[inline(always)]
    pub fn origin(&self, cpu: impl Cpu, buffers: &Buffers, index: usize) -> Sums {
        apply(cpu, &self.origin, &buffers.features[index], &[0; UNITS])
    }

    /// The policy's logit, in units of 2⁻¹⁸, for a step of the class `line` to the square with the index `target`.
    #[inline(always)]
    pub fn rate(&self, cpu: impl Cpu, buffers: &Buffers, mut origin: Sums, line: usize, target: usize) -> i32 {
        cpu.accumulate(&mut origin, &self.lines[line]);
        cpu.accumulate(&mut origin, &buffers.targets[target]);
        cpu.rectified_dot(&origin, &self.policy) >> 1
    }
}

impl Block {
    /// Each step is a loop of its own, so that the processor can overlap the work on several squares. `BATCH`
    /// squares go through each layer together.
    #[inline(always)]
    fn run<const BATCH: usize>(&self, cpu: impl Cpu, inputs: &Inputs, buffers: &mut Buffers) {
        let Buffers { states, messages, features, received, lines, .. } = buffers;
        let count = inputs.squares.len();

        // Step 1. Each square's message.
        for (features, received) in batches::<BATCH, _>(features, count).zip(batches::<BATCH, _>(received, count)) {
            let sums = apply_batch(cpu, &self.message, features.each_ref(), [self.message_bias; BATCH]);
            for (received, sums) in received.iter_mut().zip(&sums) {
                received[0] = cpu.activate::<SUM_SHIFT>(sums);
            }
        }

        // Step 2. The sums of the messages on the whole board, and on each line of sight.
        let mut whole_board = [0; UNITS];
        lines[..inputs.line_count].fill([0; UNITS]);
        for ((square, [own, ..]), message) in inputs.squares.iter().zip(&*received).zip(&mut *messages) {
            *message = cpu.widen(own);
            cpu.accumulate(&mut whole_board, message);
            send(cpu, lines, square.lines, message);
        }
        for &(index, ended) in &inputs.line_ends {
            send(cpu, lines, ended, &messages[index]);
        }

        // Step 3. What each square receives. An amazon also hears from the lines that it ends.
        for ((square, received), message) in inputs.squares.iter().zip(&mut *received).zip(&*messages) {
            let mut neighbours = [0; UNITS];
            for neighbour in square.neighbours {
                cpu.accumulate(&mut neighbours, &messages[usize::from(neighbour.min(NO_SQUARE))]);
            }
            received[1] = cpu.activate::<NEIGHBOUR_SHIFT>(&neighbours);
            received[2] = cpu.activate::<SIGHT_SHIFT>(&receive(cpu, lines, square.lines, message));
        }
        for &(index, ended) in &inputs.line_ends {
            let mut sight = receive(cpu, lines, ended, &messages[index]);
            cpu.accumulate(&mut sight, &receive(cpu, lines, inputs.squares[index].lines, &messages[index]));
            received[index][2] = cpu.activate::<SIGHT_SHIFT>(&sight);
        }

        // Step 4. A hidden layer, which overwrites the square's own message, and the update of the state.
        let mut bias = self.hidden_bias;
        cpu.accumulate(&mut bias, &cpu.dense::<10, _, _, _>(&whole_board, &self.board));
        for received in batches::<BATCH, _>(received, count) {
            let all = cast_ref::<_, [Activations<{ 3 * UNITS }>; BATCH]>(received);
            let sums = apply_batch(cpu, &self.hidden, all.each_ref(), [bias; BATCH]);
            for (received, sums) in received.iter_mut().zip(&sums) {
                received[0] = cpu.activate::<SUM_SHIFT>(sums);
            }
        }
        for (received, states) in batches::<BATCH, _>(received, count).zip(batches::<BATCH, _>(states, count)) {
            let hidden = received.each_ref().map(|received| &received[0]);
            for (row, update) in self.update.iter().enumerate() {
                let sums = apply_batch(cpu, update, hidden, states.each_ref().map(|state| state[row]));
                for (state, sums) in states.iter_mut().zip(sums) {
                    state[row] = sums;
                }
            }
        }
    }
}

/// The batches that cover the first `count` squares. The last one may include unused rows, whose results nothing reads.
#[inline(always)]
fn batches<const BATCH: usize, T>(rows: &mut [T; 128], count: usize) -> impl Iterator<Item = &mut [T; BATCH]> {
    rows.as_chunks_mut().0[..count.div_ceil(BATCH)].iter_mut()
}

/// `sums` plus the layer's outputs.
#[inline(always)]
fn apply<const GROUPS: usize, const N: usize>(
    cpu: impl Cpu,
    layer: &Layer<GROUPS>,
    inputs: &Activations<N>,
    sums: &Sums,
) -> Sums {
    apply_batch(cpu, layer, [inputs], [*sums])[0]
}

/// [`apply`] for several squares at once.
#[inline(always)]
fn apply_batch<const GROUPS: usize, const N: usize, const ROWS: usize>(
    cpu: impl Cpu,
    layer: &Layer<GROUPS>,
    inputs: [&Activations<N>; ROWS],
    sums: [Sums; ROWS],
) -> [Sums; ROWS] {
    const { assert!(N == 8 * GROUPS) };
    cpu.weigh_rows(sums, inputs.map(|row| row.as_chunks().0), layer)
}

#[inline(always)]
fn activate_states(cpu: impl Cpu, buffers: &mut Buffers, count: usize) {
    for (state, features) in buffers.states[..count].iter().zip(&mut buffers.features) {
        for (row, features) in state.iter().zip(cast_mut::<_, [Activations; STATE_ROWS]>(features)) {
            *features = cpu.activate::<SUM_SHIFT>(row);
        }
    }
}

#[inline(always)]
fn send(cpu: impl Cpu, totals: &mut [Sums; MAX_LINES], lines: Lines, message: &Sums) {
    for line in lines {
        cpu.accumulate(&mut totals[usize::from(line) % MAX_LINES], message);
    }
}

/// The sum of the messages on a square's `lines`, without its `own`.
#[inline(always)]
fn receive(cpu: impl Cpu, totals: &[Sums; MAX_LINES], lines: Lines, own: &Sums) -> Sums {
    let mut sums = *own;
    for sum in &mut sums {
        *sum = sum.wrapping_mul(-(lines.len() as i16));
    }
    for line in lines {
        cpu.accumulate(&mut sums, &totals[usize::from(line) % MAX_LINES]);
    }
    sums
}
