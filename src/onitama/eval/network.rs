//! The network as it is evaluated: a few inputs together choose one row, which holds the sum of their weights.

use bytemuck::Zeroable;

use crate::util::simd::DenseWeights;

pub const HIDDEN: usize = 64;
/// The first so many units also weigh each man by the cards. Those rows are worked out for every deal.
pub const CARD_UNITS: usize = 32;
/// How many numbers sum up an arrangement of the cards.
pub const TRAITS: usize = 12;
pub const PADDED_TRAITS: usize = 16;
/// Brings the product of two weights to the scale of the activations.
pub const TRAIT_SHIFT: i32 = 12;
/// The mover's pawns, its master, the opponent's pawns and its master, each on 25 squares.
pub const MEN: usize = 4 * 25;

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
    pub men_by_trait: [TraitLayer; MEN],
    pub output: Row,
    pub traits: TraitWeights,
}

/// What each trait adds to a man's row, and then what rounds the sum. Padded as the kernels need it.
pub type TraitLayer = DenseWeights<{ PADDED_TRAITS / 2 }, CARD_UNITS>;

impl Network {
    /// Takes the weights for the cards, as a file of either format holds them.
    pub(super) fn set_card_weights(&mut self, traits: &TraitWeights, men_by_trait: &[[CardRow; TRAITS]; MEN]) {
        self.traits = *traits;
        for (layer, rows) in self.men_by_trait.iter_mut().zip(men_by_trait) {
            for (index, row) in rows.iter().chain([&[1 << (TRAIT_SHIFT - 1); CARD_UNITS]]).enumerate() {
                layer[index / 2].iter_mut().zip(row).for_each(|(pair, &weight)| pair[index % 2] = weight);
            }
        }
    }
}

/// For the mover's hand, the opponent's and the side card, by step. Padded to the alignment.
pub type TraitWeights = [[[i16; TRAITS]; 28]; 3];
