//! The network, and the rows of weights that it is worked into for one deal.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::network::{HIDDEN, Inputs, MEN, Network, Row, TRAITS, step_sets};
use crate::onitama::arrangement::Arrangement;
use crate::onitama::cards::Card;
use crate::onitama::position::{Position, THEM, US};
use crate::onitama::threats::Threats;
use crate::search::centipawns_of_output;
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::Cpu;

pub struct Evaluator {
    cards: [Card; 5],
    network: Arc<Network>,
    deal: Box<DealRows>,
}

/// What the cards add to each man's row, by arrangement.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct DealRows([[Row; MEN]; 32]);

impl Evaluator {
    /// `cards` are in alphabetical order.
    pub fn new(cards: [Card; 5], network: Arc<Network>) -> Self {
        let mut deal = bytemuck::zeroed_box::<DealRows>();
        for (arrangement, rows) in Arrangement::all().zip(&mut deal.0) {
            let mut traits = [0i16; TRAITS];
            for (steps, by_step) in step_sets(&cards, arrangement).into_iter().zip(&network.traits) {
                for weights in steps.squares().map(|step| by_step[step.index()]) {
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
        let (network, by_cards) = (&*self.network, &self.deal.0[position.arrangement.index()]);
        let mut sums = network.bias;
        for who in [US, THEM] {
            for square in men[who].squares() {
                let on = |set: Bitboard32| usize::from(set.has(square));
                let man = 50 * who + 25 * on(masters[who]) + square.index();
                cpu.accumulate(&mut sums, &by_cards[man]);
                cpu.accumulate(&mut sums, &network.men[man][2 * on(attacks[1 - who]) + on(attacks[who])]);
            }
            for (rank, rows) in network.attacks[who].iter().enumerate() {
                cpu.accumulate(&mut sums, &rows[(attacks[who].0 >> (5 * rank)) as usize % 32]);
            }
        }
        centipawns_of_output(cpu.rectified_dot(&sums, &network.output))
    }
}

/// The evaluator of the last deal, since working out its rows takes as long as thousands of nodes.
#[derive(Default)]
pub struct LastEvaluator(Option<Evaluator>);

impl LastEvaluator {
    pub fn get(&mut self, cards: [Card; 5], network: Arc<Network>) -> &Evaluator {
        self.0.take_if(|last| last.cards != cards || !Arc::ptr_eq(&last.network, &network));
        self.0.get_or_insert_with(|| Evaluator::new(cards, network))
    }
}
