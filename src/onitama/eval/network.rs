//! The network as it is evaluated: a few inputs together choose one row, which holds the sum of their weights.

use bytemuck::Zeroable;

use super::traits::{CardNetwork, TraitLayer};

pub const HIDDEN: usize = 64;
/// The first so many units also weigh each man by the cards.
pub const CARD_UNITS: usize = 32;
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
    pub output: Row,
    pub material_by_trait: [[TraitLayer<HIDDEN>; 5]; 5],
    pub men_by_trait: [TraitLayer<CARD_UNITS>; MEN],
    pub cards: CardNetwork,
}
