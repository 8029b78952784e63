//! The network as it is evaluated. A few inputs together choose one row, which holds the sum of their weights.
//!
//! A small card network sums up each arrangement of the cards in a few numbers, its *traits*, by which the men and the
//! material are weighted. That is done once for each deal, so it costs the search nothing.
//!
//! A file of weights has a row for each input. `scripts/training/onitama.py` has the same layout.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use crate::game::Side;
use crate::onitama::cards::{CENTRE, Card};
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{THEM, US};
use crate::search::{Weights, decode_network};
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::{Cpu, DenseWeights, Scalar};

pub const HIDDEN: usize = 64;
/// The first so many units also weigh each man by the cards.
pub const CARD_UNITS: usize = 32;
/// The mover's pawns, its master, the opponent's pawns and its master, each on 25 squares.
pub const MEN: usize = 4 * 25;
pub const TRAITS: usize = 15;
/// One more input is always 1, for the weights that round.
const PADDED_TRAITS: usize = TRAITS + 1;
const CARD_HIDDEN: usize = 64;
/// Brings the product of two weights back to 1024ths, or on to the 256ths of the activations.
const WEIGHT_SHIFT: i32 = 10;
const ACTIVATION_SHIFT: i32 = 12;

pub type Row = [i16; HIDDEN];
pub type CardRow = [i16; CARD_UNITS];

/// Activations are in 256ths, and all other weights in 1024ths.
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
    pub output: Row,
    pub material_by_trait: [[TraitLayer<HIDDEN>; 5]; 5],
    pub men_by_trait: [TraitLayer<CARD_UNITS>; MEN],
    pub cards: CardNetwork,
}

/// In 1024ths.
pub struct Traits([i16; PADDED_TRAITS]);

/// What a step adds to the traits themselves, and to the hidden layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct StepWeights {
    pub direct: [i16; PADDED_TRAITS],
    hidden: [i16; CARD_HIDDEN],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct CardNetwork {
    /// For each of the [`step_sets`].
    pub steps: [[StepWeights; 25]; 5],
    bias: [i16; CARD_HIDDEN],
    output: DenseWeights<{ CARD_HIDDEN / 2 }, PADDED_TRAITS>,
}

impl CardNetwork {
    #[inline(always)]
    pub fn traits(&self, cpu: impl Cpu, cards: &[Card; 5], arrangement: Arrangement) -> Traits {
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

/// As targets from the centre: the steps of the mover's hand, of the opponent's and of the side card, and then
/// those that each side keeps whichever card it plays.
pub fn step_sets(cards: &[Card; 5], arrangement: Arrangement) -> [Bitboard32; 5] {
    let steps = |slot: usize| cards[slot].steps.targets(Side::P1, CENTRE);
    let ([a, b], [c, d]) = (arrangement.hand(US).map(steps), arrangement.hand(THEM).map(steps));
    [a | b, c | d, steps(arrangement.side_card()), a & b, c & d]
}

/// What each trait adds to a row of `N` units.
#[derive(Clone, Copy, Zeroable)]
pub struct TraitLayer<const N: usize>(DenseWeights<{ PADDED_TRAITS / 2 }, N>);

impl<const N: usize> TraitLayer<N> {
    /// From a row for each of the first traits.
    pub fn new(rows: &[[i16; N]]) -> Self {
        let mut layer = Self::zeroed();
        let rounding = (TRAITS, &[1 << (ACTIVATION_SHIFT - 1); N]);
        for (index, row) in rows.iter().enumerate().chain([rounding]) {
            layer.0[index / 2].iter_mut().zip(row).for_each(|(pair, &weight)| pair[index % 2] = weight);
        }
        layer
    }

    #[inline(always)]
    pub fn row(&self, cpu: impl Cpu, traits: &Traits) -> [i16; N] {
        cpu.dense::<ACTIVATION_SHIFT, _, _, _>(&traits.0, &self.0)
    }
}

// A file of weights, with a row for each input. `scripts/training/onitama.py` has the same layout.

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Parameters {
    material: [[Row; 5]; 5],
    /// What a man adds by standing there, by being defended, and by being attacked.
    men: [[Row; 3]; MEN],
    attacks: [[[Row; 5]; 5]; 2],
    tactics: [[[Row; 8]; 2]; 2],
    output: Row,
    material_by_trait: [[[Row; TRAITS]; 5]; 5],
    men_by_trait: [[CardRow; TRAITS]; MEN],
    cards: CardNetwork,
}

impl Parameters {
    pub fn fill(&self, network: &mut Network) {
        for (sums, [standing, flags @ ..]) in network.men.iter_mut().zip(&self.men) {
            sum_every_subset(*standing, flags, sums);
        }
        for (sums, rows) in network.attacks.as_flattened_mut().iter_mut().zip(self.attacks.as_flattened()) {
            sum_every_subset([0; HIDDEN], rows, sums);
        }
        for (sums, rows) in network.tactics.as_flattened_mut().iter_mut().zip(self.tactics.as_flattened()) {
            sum_every_subset([0; HIDDEN], rows, sums);
        }
        network.material = self.material;
        network.output = self.output;
        network.material_by_trait =
            self.material_by_trait.map(|by_theirs| by_theirs.map(|rows| TraitLayer::new(&rows)));
        network.men_by_trait = self.men_by_trait.map(|rows| TraitLayer::new(&rows));
        network.cards = self.cards;
    }
}

/// Each of `sums` becomes `base` plus the `rows` that the bits of its index name.
fn sum_every_subset(base: Row, rows: &[Row], sums: &mut [Row]) {
    sums[0] = base;
    for subset in 1..sums.len() {
        sums[subset] = sums[subset & (subset - 1)];
        Scalar.accumulate(&mut sums[subset], &rows[subset.trailing_zeros() as usize]);
    }
}

impl Weights for Network {
    const BYTES: usize = size_of::<Parameters>();

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        let mut network = bytemuck::zeroed_box::<Self>();
        decode_network::<Parameters>(bytes)?.fill(&mut network);
        Some(network.into())
    }

    fn built_in() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}
