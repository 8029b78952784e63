//! The network, and the tables that it is worked into for one deal.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::inputs::{Inputs, Reach};
use super::network::{CardRow, MEN, Network, Row};
use crate::onitama::cards::Card;
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{Position, THEM, US};
use crate::search::centipawns_of_output;
use crate::util::bits::{Bitboard32, Bits};
use crate::util::simd::{Cpu, InstructionSet, compiled_for, with_cpu};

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
    men: [CardRow; MEN],
    reaches: [[Reach<u32>; 32]; 2],
}

impl Evaluator {
    /// `cards` are in alphabetical order.
    pub fn new(cards: [Card; 5], network: Arc<Network>, instruction_set: InstructionSet) -> Self {
        let mut arrangements = bytemuck::zeroed_box::<[ArrangementTables; 32]>();
        for (arrangement, tables) in Arrangement::all().zip(arrangements.iter_mut()) {
            with_cpu!(instruction_set, |cpu| compiled_for!(cpu, {
                let traits = network.cards.traits(cpu, &cards, arrangement);
                tables.material = network.material;
                for (row, layer) in
                    tables.material.as_flattened_mut().iter_mut().zip(network.material_by_trait.as_flattened())
                {
                    cpu.accumulate(row, &layer.row(cpu, &traits));
                }
                for (row, layer) in tables.men.iter_mut().zip(&network.men_by_trait) {
                    *row = layer.row(cpu, &traits);
                }
            }));
            tables.reaches = Reach::of_each_man(&cards, arrangement);
        }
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

    /// The same for a caller that has the position's `inputs`.
    #[inline(always)]
    pub fn score(&self, cpu: impl Cpu, position: &Position, inputs: &Inputs) -> i32 {
        let Inputs { pawns, masters, attacks, tactics } = *inputs;
        let (network, by_cards) = (&*self.network, &self.arrangements[position.arrangement.index()]);
        let mut sums = by_cards.material[pawns.of(US).count() as usize][pawns.of(THEM).count() as usize];
        for who in [US, THEM] {
            for (kind, men) in [(2 * who, pawns.of(who)), (2 * who + 1, masters.of(who))] {
                for square in men.squares() {
                    let on = |set: Bitboard32| usize::from(set.has(square));
                    let (man, danger) = (25 * kind + square.index(), 2 * on(attacks.of(1 - who)) + on(attacks.of(who)));
                    cpu.accumulate(&mut sums.as_chunks_mut().0[0], &by_cards.men[man]);
                    cpu.accumulate(&mut sums, &network.men[man][danger]);
                }
            }
            for (rank, rows) in network.attacks[who].iter().enumerate() {
                cpu.accumulate(&mut sums, &rows[(attacks.of(who).0 >> (5 * rank)) as usize % 32]);
            }
            for (byte, rows) in tactics[who].to_le_bytes().into_iter().zip(&network.tactics[who]) {
                cpu.accumulate(&mut sums, &rows[usize::from(byte)]);
            }
        }
        centipawns_of_output(cpu.rectified_dot(&sums, &network.output))
    }
}
