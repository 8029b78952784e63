//! The network, and the rows of weights that it is worked into for one deal.

use bytemuck::{Pod, Zeroable};

use crate::game::Side;
use crate::onitama::cards::Card;
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{Position, THEM, US, rotated};
use crate::onitama::threats::Threats;
use crate::search::Weights;
use crate::util::bits::Bits;
use crate::util::simd::Cpu;

pub static WEIGHTS: Weights<Network> = Weights::new(include_bytes!("weights.bin"));

const HIDDEN: usize = 32;
/// How many numbers sum up an arrangement of the cards.
const TRAITS: usize = 12;
/// The mover's pawns, its master, the opponent's pawns and its master, each on 25 squares.
const MEN: usize = 4 * 25;
const MOST_CENTIPAWNS: i32 = 9000;

type Row = [i16; HIDDEN];

/// Activations are in 256ths, and all other weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Network {
    bias: Row,
    /// By whether the man is attacked and whether it is defended.
    men: [[Row; 4]; MEN],
    /// By side, by rank, and by the squares of the rank that the side attacks.
    attacks: [[[Row; 32]; 5]; 2],
    men_by_trait: [[Row; TRAITS]; MEN],
    output: Row,
    /// For the mover's hand, the opponent's and the side card, by step. Padded to the alignment.
    traits: [[[i16; TRAITS]; 28]; 3],
}

/// A position as the network sees it: from the mover's seat.
pub struct Inputs {
    pub men: [u32; 2],
    pub masters: [u32; 2],
    pub attacks: [u32; 2],
}

impl Inputs {
    #[inline(always)]
    pub fn new(position: &Position, threats: Threats) -> Self {
        let seat = |sets: [u32; 2]| if position.turn == Side::P1 { sets } else { [rotated(sets[0]), rotated(sets[1])] };
        Self {
            men: seat(position.men),
            masters: seat([u32::bit(position.masters[US]), u32::bit(position.masters[THEM])]),
            attacks: seat([threats.covered, threats.attacked]),
        }
    }
}

/// The steps of the mover's hand, the opponent's and the side card, as targets from the centre.
pub fn step_sets([a, b, c, d, side]: [Card; 5]) -> [u32; 3] {
    let steps = |card: Card| card.targets(Side::P1, 12);
    [steps(a) | steps(b), steps(c) | steps(d), steps(side)]
}

pub struct Evaluator {
    pub cards: [Card; 5],
    network: &'static Network,
    deal: Box<DealRows>,
}

/// What the cards add to each man's row, by arrangement.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct DealRows([[Row; MEN]; 32]);

impl Evaluator {
    /// `cards` are in alphabetical order.
    pub fn new(cards: [Card; 5]) -> Self {
        let network = WEIGHTS.network();
        let mut deal = bytemuck::zeroed_box::<DealRows>();
        for (arrangement, rows) in Arrangement::all().zip(&mut deal.0) {
            let mut traits = [0i16; TRAITS];
            for (steps, by_step) in step_sets(arrangement.lay_out(cards)).into_iter().zip(&network.traits) {
                for weights in steps.squares().map(|step| by_step[usize::from(step)]) {
                    traits.iter_mut().zip(weights).for_each(|(sum, weight)| *sum = sum.wrapping_add(weight));
                }
            }
            for (row, by_trait) in rows.iter_mut().zip(&network.men_by_trait) {
                let mut sums = [1i32 << 11; HIDDEN];
                for (&strength, weights) in traits.iter().zip(by_trait) {
                    for (sum, &weight) in sums.iter_mut().zip(weights) {
                        *sum = sum.wrapping_add(i32::from(strength) * i32::from(weight));
                    }
                }
                *row = sums.map(|sum| (sum >> 12) as i16);
            }
        }
        Self { cards, network, deal }
    }

    /// The score for the side to move, in centipawns.
    #[inline(always)]
    pub fn evaluate<C: Cpu>(&self, cpu: C, position: &Position, threats: Threats) -> i32 {
        let Inputs { men, masters, attacks } = Inputs::new(position, threats);
        let (network, by_cards) = (self.network, &self.deal.0[position.arrangement.index()]);
        let mut sums = network.bias;
        for who in [US, THEM] {
            for square in men[who].squares() {
                let on = |set: u32| usize::from(set.has(square));
                let man = 50 * who + 25 * on(masters[who]) + usize::from(square);
                cpu.accumulate(&mut sums, &by_cards[man]);
                cpu.accumulate(&mut sums, &network.men[man][2 * on(attacks[1 - who]) + on(attacks[who])]);
            }
            for (rank, rows) in network.attacks[who].iter().enumerate() {
                cpu.accumulate(&mut sums, &rows[(attacks[who] >> (5 * rank)) as usize % 32]);
            }
        }
        // One unit of output is 200 centipawns.
        (((cpu.rectified_dot(&sums, &network.output) >> 8) * 200) >> 10).clamp(-MOST_CENTIPAWNS, MOST_CENTIPAWNS)
    }
}
