//! The weights of the network, and what it sees of a position. `scripts/training/onitama.py` is its twin.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use crate::game::Side;
use crate::onitama::arrangement::Arrangement;
use crate::onitama::cards::{CENTRE, Card};
use crate::onitama::position::{Position, THEM, US, rotated};
use crate::onitama::threats::Threats;
use crate::search::{Weights, decode_network};
use crate::util::bits::{Bitboard32, Bits};

pub const HIDDEN: usize = 32;
/// How many numbers sum up an arrangement of the cards.
pub const TRAITS: usize = 12;
/// The mover's pawns, its master, the opponent's pawns and its master, each on 25 squares.
pub const MEN: usize = 4 * 25;

pub type Row = [i16; HIDDEN];

/// Activations are in 256ths, and all other weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Network {
    pub bias: Row,
    /// By whether the man is attacked and whether it is defended.
    pub men: [[Row; 4]; MEN],
    /// By side, by rank, and by the squares of the rank that the side attacks.
    pub attacks: [[[Row; 32]; 5]; 2],
    pub men_by_trait: [[Row; TRAITS]; MEN],
    pub output: Row,
    /// For the mover's hand, the opponent's and the side card, by step. Padded to the alignment.
    pub traits: [[[i16; TRAITS]; 28]; 3],
}

impl Weights for Network {
    const BYTES: usize = size_of::<Self>();

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        decode_network(bytes).map(Arc::from)
    }

    fn built_in() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}

/// A position as the network sees it: from the mover's seat.
pub struct Inputs {
    pub men: [Bitboard32; 2],
    pub masters: [Bitboard32; 2],
    pub attacks: [Bitboard32; 2],
}

impl Inputs {
    #[inline(always)]
    pub fn new(position: &Position, threats: Threats) -> Self {
        let seat =
            |sets: [Bitboard32; 2]| if position.turn == Side::P1 { sets } else { [rotated(sets[0]), rotated(sets[1])] };
        Self {
            men: seat(position.men),
            masters: seat([Bitboard32::bit(position.masters[US]), Bitboard32::bit(position.masters[THEM])]),
            attacks: seat([threats.covered, threats.attacked]),
        }
    }
}

/// The steps of the mover's hand, the opponent's and the side card, as targets from the centre.
pub fn step_sets(cards: &[Card; 5], arrangement: Arrangement) -> [Bitboard32; 3] {
    let steps = |slot: usize| cards[slot].steps.targets(Side::P1, CENTRE);
    let ([a, b], [c, d], side) = (arrangement.hand(US), arrangement.hand(THEM), arrangement.side_card());
    [steps(a) | steps(b), steps(c) | steps(d), steps(side)]
}
