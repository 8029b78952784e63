//! An odd ply of the retrograde analysis: a position is won when a move ends the game, or leads to a loss.

use arrayvec::ArrayVec;

use super::block::{ALL_ARRANGEMENTS, Block, GOAL, LANES, Row, lane_of, lanes_of, opposite, remove, square_of};
use super::layout::Layout;
use super::ledger::{Loss, Run, runs};
use super::rules::{DealRules, MOST_PAWN_STEPS};
use crate::onitama::position::rotated;
use crate::util::bits::{Bitboard32, Bits, Square, ones};
use crate::util::simd::Cpu;

/// More than the losses of a run that share the winner's master. A power of two spares a bounds check.
const MOST_BY_MASTER: usize = (LANES * 32).next_power_of_two();

/// The search for wins against one set of pawns, in its group of blocks.
pub struct WinSweep<'a> {
    pub layout: &'a Layout,
    pub rules: &'a DealRules,
    pub loser: usize,
    pub undecided: &'a mut [Block],
    /// For each block, the rows in which something was won.
    pub won: &'a mut [u32],
}

impl WinSweep<'_> {
    /// Leaves undecided every position that the mover does not win at once.
    #[inline(always)]
    pub fn start(&mut self) {
        let prey = rotated(self.layout.sets[self.loser]);
        for (winner, &pawns) in self.layout.sets.iter().enumerate() {
            let Some(place) = self.layout.place(self.loser, winner) else { continue };
            let (free, by_master) = (lanes_of(!(pawns | prey)), |to: Square| &self.rules.masters_to[to.index()]);
            let mut open: Row = std::array::from_fn(|lane| (free >> lane & 1) * ALL_ARRANGEMENTS);
            if !pawns.has(GOAL) {
                remove(&mut open, |lane| by_master(GOAL)[0][lane] | by_master(GOAL)[1][lane]);
            }
            for lane in ones(lanes_of(!rotated(pawns | prey))) {
                let (row, master) = (&mut self.undecided[place][lane], opposite(square_of(lane)));
                let by_pawns = self.rules.attacking(pawns, master);
                *row = open;
                remove(row, |lane| by_pawns | by_master(master)[0][lane] | by_master(master)[1][lane]);
                ones(lanes_of(Bitboard32::bit(master))).for_each(|lane| row[lane] = 0);
            }
        }
    }

    /// Decides the positions that lead to the losses of `words` without a capture.
    #[inline(always)]
    pub fn before(&mut self, cpu: impl Cpu, words: &[u16]) {
        for (_, run) in runs(words) {
            self.follow(cpu, run, !Bitboard32::NONE, true);
        }
    }

    /// The same for losses that lack the loser's pawn on `captured`.
    #[inline(always)]
    pub fn before_capture(&mut self, cpu: impl Cpu, words: &[u16], captured: Square) {
        let (to, mut by_master) = (opposite(captured), [0; MOST_BY_MASTER]);
        let rivals = self.layout.coverage.rivals(self.layout.sets[self.loser]);
        for (_, run) in runs(words).filter(|(_, run)| run.winner < rivals) {
            if self.layout.sets[run.winner].has(to) {
                self.follow(cpu, run, Bitboard32::bit(to), false);
            } else if to != GOAL {
                // Few of the losses have the master there, and no branch could guess which.
                let mut count = 0;
                for &loss in run.losses {
                    by_master[count % MOST_BY_MASTER] = loss;
                    count += usize::from(Loss(loss).winner() == lane_of(to));
                }
                self.follow(cpu, Run { losses: &by_master[..count], ..run }, Bitboard32::NONE, false);
            }
        }
    }

    /// Takes back each step of the master and of the pawns on `pawns`, and with `passes` each pass.
    #[inline(always)]
    fn follow(&mut self, cpu: impl Cpu, run: Run, pawns: Bitboard32, passes: bool) {
        let (rules, mobility) = (self.rules, &self.rules.mobility[run.winner]);
        let steps = if pawns.any() { &mobility.origins[..] } else { &[] };
        let mut origins = ArrayVec::<_, MOST_PAWN_STEPS>::new();
        for step in steps.iter().filter(|step| pawns.has(step.to)) {
            if let Some(place) = self.layout.place(self.loser, step.other_set.into()) {
                origins.push((place, rules.cards(step.from, step.to).before));
            }
        }
        // There is none if a pawn of the winner's has just captured.
        let own = self.layout.place(self.loser, run.winner);
        for losses in run.losses.chunk_by(|&a, &b| Loss(a).loser() == Loss(b).loser()) {
            let (row, mut parents, mut lanes) = (Loss(losses[0]).loser(), [[0; LANES]; 2], 0);
            for loss in losses.iter().copied().map(Loss) {
                for (parents, by_card) in parents.iter_mut().zip(rules.parents[loss.arrangement()]) {
                    parents[loss.winner()] |= by_card;
                }
                lanes |= 1 << loss.winner();
            }
            if let Some(own) = own {
                let mut wins = [0; LANES];
                for lane in ones(lanes) {
                    for (origins, parents) in rules.masters_to[square_of(lane).index()].iter().zip(&parents) {
                        cpu.unite(&mut wins, origins, parents[lane]);
                    }
                }
                self.decide(own, row, |lane| wins[lane]);
                if let Some(passing) = mobility.passing.as_ref().filter(|_| passes) {
                    self.decide(own, row, |lane| (parents[0][lane] | parents[1][lane]) & passing[lane]);
                }
            }
            for &(place, [first, second]) in &origins {
                self.decide(place, row, |lane| parents[0][lane] & first | parents[1][lane] & second);
            }
        }
    }

    #[inline(always)]
    fn decide(&mut self, place: usize, row: usize, wins: impl Fn(usize) -> u32) {
        self.won[place] |= u32::from(remove(&mut self.undecided[place][row], wins)) << row;
    }
}
