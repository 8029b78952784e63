//! The network, its tables for one deal, and its weights file.
//!
//! There are two hidden layers, and the score is read from both. In the first, several inputs together select one
//! precomputed row, which holds the sum of their weights.
//!
//! A small card network summarises each arrangement of the cards in a few numbers, its *traits*, which adjust the
//! weights of the men and the material. That is done once for each deal, so it costs the search nothing.

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable, must_cast};

use super::inputs::{COUNTS, Inputs, Reach};
use crate::game::Side;
use crate::onitama::cards::{CENTRE, Card};
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{Position, THEM, US};
use crate::search::{Weights, centipawns_of_output, decode_network};
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::{ByteWeights, Cpu, DenseWeights, InstructionSet, Scalar, UNITS, compiled_for, with_cpu};

const HIDDEN: usize = 64;
/// The mover's pawns, its master, the opponent's pawns and its master, each on 25 squares.
pub const MEN: usize = 4 * 25;
const TRAITS: usize = 31;
/// The extra input is always 1. Its weights round the result of a [`TraitLayer`].
const PADDED_TRAITS: usize = TRAITS + 1;
const CARD_HIDDEN: usize = 256;
/// Shifts that scale the product of two weights to 1024ths, and to the activations' 256ths.
const WEIGHT_SHIFT: i32 = 10;
const ACTIVATION_SHIFT: i32 = 12;
/// The shift that turns the first layer's sums into the second layer's inputs, which are bytes in 32nds.
const BYTE_SHIFT: i32 = 3;

pub type Row = [i16; HIDDEN];

/// Rows are in 256ths, and other weights in 1024ths unless their comment says otherwise.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub struct Network {
    /// By the number of pawns of each side.
    pub material: [[Row; 5]; 5],
    /// By whether the man is attacked and whether it is defended.
    pub men: [[Row; 4]; MEN],
    /// By side, by rank, and by the squares of the rank that the side attacks.
    pub attacks: [[[Row; 32]; 5]; 2],
    /// By side, and by each byte of its tactics.
    pub tactics: [[[Row; 256]; 2]; 2],
    pub material_by_trait: [[TraitLayer; 5]; 5],
    pub men_by_trait: [TraitLayer; MEN],
    pub cards: CardNetwork,
    pub layers: DenseLayers,
}

/// The layers that multiply their inputs, where the others look up rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DenseLayers {
    /// What the counts add to the first layer, in 256ths.
    counts: [[ByteWeights; 2 * COUNTS / 8]; HIDDEN / UNITS],
    /// In 2048ths.
    second_bias: [i16; UNITS],
    /// In 64ths.
    second: [[ByteWeights; UNITS / 8]; HIDDEN / UNITS],
    /// The weights of the first layer's units, and then those of the second's, which are in 128ths.
    pub output: [i16; HIDDEN + UNITS],
}

/// A network with its tables for one deal.
pub struct Evaluator {
    cards: [Card; 5],
    network: Arc<Network>,
    arrangements: Box<[ArrangementTables; 32]>,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
struct ArrangementTables {
    /// The whole row for the number of pawns of each side.
    material: [[Row; 5]; 5],
    /// What the cards add to each man's row.
    men: [Row; MEN],
    reaches: [[Reach<u32>; 32]; 2],
}

impl Evaluator {
    /// `cards` are in alphabetical order.
    pub fn new(cards: [Card; 5], network: Arc<Network>, instruction_set: InstructionSet) -> Self {
        let mut arrangements = bytemuck::zeroed_box::<[ArrangementTables; 32]>();
        let mut traits = Vec::with_capacity(Arrangement::COUNT);
        with_cpu!(instruction_set, |cpu| compiled_for!(cpu, {
            for (arrangement, tables) in Arrangement::all().zip(arrangements.iter_mut()) {
                traits.push(network.cards.traits(cpu, &cards, arrangement));
                tables.material = network.material;
                tables.reaches = Reach::of_each_man(&cards, arrangement);
            }
            // Each layer serves all arrangements while it is in the cache.
            for (pawns, layer) in network.material_by_trait.as_flattened().iter().enumerate() {
                for (tables, traits) in arrangements.iter_mut().zip(&traits) {
                    cpu.accumulate(&mut tables.material.as_flattened_mut()[pawns], &layer.row(cpu, traits));
                }
            }
            for (man, layer) in network.men_by_trait.iter().enumerate() {
                for (tables, traits) in arrangements.iter_mut().zip(&traits) {
                    tables.men[man] = layer.row(cpu, traits);
                }
            }
        }));
        Self { cards, network, arrangements }
    }

    pub fn is_for(&self, cards: [Card; 5], network: &Arc<Network>) -> bool {
        self.cards == cards && Arc::ptr_eq(&self.network, network)
    }

    #[inline(always)]
    pub fn inputs(&self, position: &Position) -> Inputs {
        Inputs::new(position, &self.arrangements[position.arrangement.index()].reaches)
    }

    /// The score for the side to move, in centipawns.
    #[inline(always)]
    pub fn evaluate(&self, cpu: impl Cpu, position: &Position) -> i32 {
        self.score(cpu, position, &self.inputs(position))
    }

    /// Like `evaluate`, for a caller that already has the position's `inputs`.
    #[inline(always)]
    pub fn score(&self, cpu: impl Cpu, position: &Position, inputs: &Inputs) -> i32 {
        let Inputs { pawns, masters, attacks, tactics, ref counts } = *inputs;
        let (network, by_cards) = (&*self.network, &self.arrangements[position.arrangement.index()]);
        let mut sums = by_cards.material[pawns.of(US).count() as usize][pawns.of(THEM).count() as usize];
        // `weigh` is fastest when its inputs are in memory, and `black_box` keeps them there.
        let counts = black_box(counts);
        for (sums, weights) in sums.as_chunks_mut().0.iter_mut().zip(&network.layers.counts) {
            *sums = cpu.weigh(sums, counts.as_chunks().0, weights);
        }
        for who in [US, THEM] {
            for (kind, men) in [(2 * who, pawns.of(who)), (2 * who + 1, masters.of(who))] {
                for square in men.squares() {
                    let on = |set: Bitboard32| usize::from(set.has(square));
                    let (man, danger) = (25 * kind + square.index(), 2 * on(attacks.of(1 - who)) + on(attacks.of(who)));
                    cpu.accumulate(&mut sums, &by_cards.men[man]);
                    cpu.accumulate(&mut sums, &network.men[man][danger]);
                }
            }
            for (rank, rows) in network.attacks[who].iter().enumerate() {
                cpu.accumulate(&mut sums, &rows[(attacks.of(who).0 >> (5 * rank)) as usize % 32]);
            }
            for (byte, rows) in tactics.0[who].to_le_bytes().into_iter().zip(&network.tactics[who]) {
                cpu.accumulate(&mut sums, &rows[usize::from(byte)]);
            }
        }
        network.layers.score(cpu, &sums)
    }
}

impl DenseLayers {
    /// Runs the rest of the network on the sums of the `first` layer.
    #[inline(always)]
    fn score(&self, cpu: impl Cpu, first: &Row) -> i32 {
        let [low, high] = must_cast(*first);
        let bytes = [cpu.activate::<BYTE_SHIFT>(&low), cpu.activate::<BYTE_SHIFT>(&high)];
        let bytes = black_box(&bytes);
        // The two halves are weighed separately, so that neither waits for the other.
        let mut second = cpu.weigh(&self.second_bias, bytes[0].as_chunks().0, &self.second[0]);
        cpu.accumulate(&mut second, &cpu.weigh(&[0; UNITS], bytes[1].as_chunks().0, &self.second[1]));
        centipawns_of_output(cpu.rectified_dot(&must_cast([low, high, second]), &self.output))
    }
}

/// In 1024ths.
struct Traits([i16; PADDED_TRAITS]);

/// What a step adds to the traits themselves, and to the hidden layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StepWeights {
    pub direct: [i16; PADDED_TRAITS],
    pub hidden: [i16; CARD_HIDDEN],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CardNetwork {
    /// For each of the [`step_sets`].
    pub steps: [[StepWeights; 25]; 5],
    pub bias: [i16; CARD_HIDDEN],
    pub output: DenseWeights<{ CARD_HIDDEN / 2 }, PADDED_TRAITS>,
}

impl CardNetwork {
    #[inline(always)]
    fn traits(&self, cpu: impl Cpu, cards: &[Card; 5], arrangement: Arrangement) -> Traits {
        let (mut traits, mut hidden) = ([0; PADDED_TRAITS], self.bias);
        for (steps, by_step) in step_sets(cards, arrangement).into_iter().zip(&self.steps) {
            for weights in steps.squares().map(|step| &by_step[step.index()]) {
                cpu.accumulate(&mut traits, &weights.direct);
                cpu.accumulate(&mut hidden, &weights.hidden);
            }
        }
        let rectified = hidden.map(|sum| sum.max(0));
        cpu.accumulate(&mut traits, &cpu.dense::<WEIGHT_SHIFT, _, _, _>(&rectified, &self.output));
        traits[TRAITS] = 1;
        Traits(traits)
    }
}

/// The card network's inputs, as targets from the centre: the steps of the mover's hand, of the opponent's hand and of
/// the side card, and then the steps that each side keeps whichever card it plays.
pub fn step_sets(cards: &[Card; 5], arrangement: Arrangement) -> [Bitboard32; 5] {
    let steps = |slot: usize| cards[slot].steps.targets(Side::P1, CENTRE);
    let ([a, b], [c, d]) = (arrangement.hand(US).map(steps), arrangement.hand(THEM).map(steps));
    [a | b, c | d, steps(arrangement.side_card()), a & b, c & d]
}

/// What each trait adds to a row.
#[derive(Clone, Copy, Zeroable)]
pub struct TraitLayer(DenseWeights<{ PADDED_TRAITS / 2 }, HIDDEN>);

impl TraitLayer {
    /// `rows` has one row for each trait. Any traits or units beyond them get zero weights.
    pub fn new<const N: usize>(rows: &[[i16; N]]) -> Self {
        let mut layer = Self::zeroed();
        let rounding = (TRAITS, &[1 << (ACTIVATION_SHIFT - 1); N]);
        for (index, row) in rows.iter().enumerate().chain([rounding]) {
            layer.0[index / 2].iter_mut().zip(row).for_each(|(pair, &weight)| pair[index % 2] = weight);
        }
        layer
    }

    #[inline(always)]
    fn row(&self, cpu: impl Cpu, traits: &Traits) -> Row {
        cpu.dense::<ACTIVATION_SHIFT, _, _, _>(&traits.0, &self.0)
    }
}

/// The first layer's weights for the board, with one row for each input.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BoardWeights {
    material: [[Row; 5]; 5],
    /// What a man adds by standing there, by being defended, and by being attacked.
    men: [[Row; 3]; MEN],
    attacks: [[[Row; 5]; 5]; 2],
    tactics: [[[Row; 8]; 2]; 2],
}

impl BoardWeights {
    /// A network whose other weights are zero.
    pub fn network(&self) -> Box<Network> {
        let mut network = bytemuck::zeroed_box::<Network>();
        network.material = self.material;
        for (sums, [standing, flags @ ..]) in network.men.iter_mut().zip(&self.men) {
            sum_every_subset(*standing, flags, sums);
        }
        for (sums, rows) in network.attacks.as_flattened_mut().iter_mut().zip(self.attacks.as_flattened()) {
            sum_every_subset([0; HIDDEN], rows, sums);
        }
        for (sums, rows) in network.tactics.as_flattened_mut().iter_mut().zip(self.tactics.as_flattened()) {
            sum_every_subset([0; HIDDEN], rows, sums);
        }
        network
    }
}

/// The layout of a weights file. It must match `scripts/training/onitama.py`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WeightsFile {
    board: BoardWeights,
    material_by_trait: [[[Row; TRAITS]; 5]; 5],
    men_by_trait: [[Row; TRAITS]; MEN],
    cards: CardNetwork,
    layers: DenseLayers,
}

impl Weights for Network {
    const BYTES: usize = size_of::<WeightsFile>();

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        let file = decode_network::<WeightsFile>(bytes)?;
        let mut network = file.board.network();
        let layers = network.material_by_trait.as_flattened_mut().iter_mut().chain(&mut network.men_by_trait);
        for (layer, rows) in layers.zip(file.material_by_trait.as_flattened().iter().chain(&file.men_by_trait)) {
            *layer = TraitLayer::new(rows);
        }
        (network.cards, network.layers) = (file.cards, file.layers);
        Some(network.into())
    }

    fn built_in() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}

impl Network {
    /// The weights of the prover's effort network.
    pub fn effort() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("effort.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}

/// Sets each of `sums` to `base` plus the `rows` that the bits of its index select.
fn sum_every_subset(base: Row, rows: &[Row], sums: &mut [Row]) {
    sums[0] = base;
    for subset in 1..sums.len() {
        sums[subset] = sums[subset & (subset - 1)];
        Scalar.accumulate(&mut sums[subset], &rows[subset.trailing_zeros() as usize]);
    }
}
