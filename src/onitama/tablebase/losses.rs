//! An even ply of the retrograde analysis: an undecided position is lost when none of its moves leads
//! to another. No move can lead to a loss, or the last ply would have found the position won.

use arrayvec::ArrayVec;

use super::block::{Block, LANES, filled_lanes, lane_of, lanes_of, opposite, square_of};
use super::coverage::number_of;
use super::layout::Layout;
use super::ledger::Loss;
use super::rules::{DealRules, MOST_PAWN_STEPS};
use crate::onitama::position::rotated;
use crate::util::bits::{Bitboard32, Bits, Square, ones};
use crate::util::simd::Cpu;

/// The search for losses against one set of pawns. All its moves stay within a few groups' worth
/// of blocks, which the processor's caches hold.
pub struct LossSweep<'a> {
    layout: &'a Layout,
    rules: &'a DealRules,
    undecided: &'a [Block],
    winner: usize,
    /// The winner's pawns, from the loser's seat.
    prey: Bitboard32,
    /// The winner's set after the loser has stepped to each square.
    left_after: [usize; 25],
}

impl<'a> LossSweep<'a> {
    #[inline(always)]
    pub fn new(layout: &'a Layout, rules: &'a DealRules, undecided: &'a [Block], winner: usize) -> Self {
        let pawns = layout.sets[winner];
        let left_after = std::array::from_fn(|to| number_of(pawns & !Bitboard32::bit(opposite(Square(to as u8)))));
        Self { layout, rules, undecided, winner, prey: rotated(pawns), left_after }
    }

    /// For each set of the loser's, the squares of its master from which a move leads to one of the rows just `won`.
    #[inline(always)]
    pub fn affected(&self, won: &[u32]) -> Vec<u32> {
        let mut affected = vec![0; self.layout.sets.len()];
        for captured in [None].into_iter().chain(self.prey.squares().map(Some)) {
            let left = self.left(captured);
            let fits = |to: Square| captured.is_none_or(|square| square == to);
            for (loser, mobility) in self.rules.mobility.iter().enumerate() {
                let Some(rows @ 1..) = self.layout.index(loser, left).map(|index| won[index]) else { continue };
                for step in mobility.origins.iter().filter(|step| fits(step.to)) {
                    affected[usize::from(step.other_set)] |= rows;
                }
                for to in ones(rows).map(square_of).filter(|&to| fits(to)) {
                    affected[loser] |= self.rules.master_origins(to);
                }
                if mobility.passing.is_some() && captured.is_none() {
                    affected[loser] |= rows;
                }
            }
        }
        affected
    }

    /// Lists the losses of the set `loser` with its master in one of `lanes`.
    #[inline(always)]
    pub fn find(&self, cpu: impl Cpu, loser: usize, lanes: u32, losses: &mut Vec<u16>) {
        let (Some(own), pawns) = (self.layout.index(self.winner, loser), self.layout.sets[loser]) else { return };
        let (own, mobility) = (&self.undecided[own], &self.rules.mobility[loser]);
        // For each square of the winner's master, those of the loser's with anything undecided.
        let mut open = [0; LANES];
        for winner in ones(lanes_of(!rotated(pawns | self.prey))) {
            open[winner] = filled_lanes(&own[winner]);
        }
        let lanes = lanes & open.iter().fold(0, |all, lanes| all | lanes);
        if lanes == 0 {
            return;
        }
        let mut by_pawns = ArrayVec::<_, MOST_PAWN_STEPS>::new();
        for step in &mobility.steps {
            by_pawns
                .push((self.child(step.other_set.into(), Some(step.to)), self.rules.cards(step.from, step.to).after));
        }
        let by_master = self.child(loser, None);
        // Where two men would share a square nothing is undecided, so a step that is blocked adds nothing.
        for lane in ones(lanes) {
            let (master, mut reached) = (square_of(lane), [0; LANES]);
            for &(child, after) in &by_pawns {
                cpu.unite(&mut reached, &child[lane], after);
            }
            for &(to, after) in &self.rules.master_steps[lane] {
                cpu.unite(&mut reached, &by_master[usize::from(to)], after);
            }
            for to in (self.rules.master_targets(master) & self.prey).squares() {
                cpu.unite(&mut reached, &self.child(loser, Some(to))[lane_of(to)], self.rules.cards(master, to).after);
            }
            let passing = mobility.passing.as_ref().map_or(0, |passing| passing[lane]);
            let mut winners = [0; LANES];
            cpu.unite(&mut winners, &open, 1 << lane);
            for winner in ones(filled_lanes(&winners)) {
                let mut lost = own[winner][lane] & !self.rules.earlier(reached[winner]);
                if lost & passing != 0 {
                    lost &= !(self.rules.earlier(by_master[lane][winner]) & passing);
                }
                for arrangement in ones(lost) {
                    losses.push(Loss::new(lane, winner, arrangement).0);
                }
            }
        }
    }

    #[inline(always)]
    fn left(&self, to: Option<Square>) -> usize {
        to.map_or(self.winner, |to| self.left_after[to.index()])
    }

    /// The block in which the loser has the set `loser`, with any pawn on `to` captured.
    #[inline(always)]
    fn child(&self, loser: usize, to: Option<Square>) -> &'a Block {
        &self.undecided[self.layout.index(loser, self.left(to)).expect("a move stays within the table")]
    }
}
