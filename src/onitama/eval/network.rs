//! The network as it is evaluated. A few inputs together choose one row, which holds the sum of their weights.
//!
//! A small card network sums up each arrangement of the cards in a few numbers, its *traits*, by which the men and the
//! material are weighted. That is done once for each deal, so it costs the search nothing.

use bytemuck::{Pod, Zeroable};

use crate::game::Side;
use crate::onitama::cards::{CENTRE, Card};
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{THEM, US};
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::{Cpu, DenseWeights};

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
