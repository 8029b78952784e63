//! One step of the retrograde analysis: among the positions whose waiting side is in one strip,
//! finds those that end in exactly so many plies.
//!
//! A move changes only the mover's placing, so it is one vector operation on a row of a block. A
//! capture needs no code of its own: where a man stands on an enemy pawn, the matrix repeats the
//! entry of the position without that pawn.

use super::layout::{Block, Distances, MemoryLayout, STRIPS};
use super::placing::{MOST_PAWNS, PLACINGS, Placing, STRIP};
use super::steps::{ALL_ARRANGEMENTS, Steps, earlier_arrangements};
use crate::util::bits::{Bitboard32, Bits, ones};

/// What all strips of one level read.
pub struct Level<'a> {
    pub layout: &'a MemoryLayout,
    pub steps: &'a Steps,
    /// Odd levels find wins, and even ones losses.
    pub plies: u8,
    /// The opposite results so far, with the waiting side down and the mover across.
    pub known: &'a [Block],
    /// For each block of `known`, the rows that the last level changed.
    pub fresh: &'a [u16],
}

/// What one strip owns.
pub struct Strip<'a> {
    pub index: usize,
    /// Swapped sets, with the mover down and the strip across.
    pub undecided: &'a mut [Block],
    /// This level's kind of result, laid out like `known`.
    pub found: &'a mut [Block],
    pub changed: &'a mut [u16],
    pub distances: &'a mut [Distances],
}

impl Level<'_> {
    /// Returns the number of positions decided.
    #[inline(always)]
    pub fn sweep(&self, mut strip: Strip) -> u64 {
        strip.changed.fill(0);
        // The memory may hold another deal.
        if self.plies <= 2 {
            strip.found.fill(Block::default());
        }
        let mut waiting = [Placing::default(); STRIP];
        for (seen, placing) in waiting.iter_mut().zip(&PLACINGS[strip.index * STRIP..]) {
            *seen = placing.rotated();
        }
        if self.plies == 1 {
            strip.distances.fill(Distances::default());
            self.find_wins_at_once(&mut strip, &waiting)
        } else {
            self.find_results(&mut strip, &waiting)
        }
    }

    #[inline(always)]
    fn find_wins_at_once(&self, strip: &mut Strip, waiting: &[Placing; STRIP]) -> u64 {
        let mut decided = 0;
        for (row, &mover) in PLACINGS.iter().enumerate().take(strip.undecided.len() * STRIP) {
            let mut wins = [0; STRIP];
            for (lane, other) in waiting.iter().enumerate() {
                let possible = mover.men.any() && other.men.any() && !(mover.men & other.men).any();
                let all = if possible { ALL_ARRANGEMENTS } else { 0 };
                wins[lane] =
                    all & (self.steps.mobility[row].entering_temple | self.steps.attacking(mover, other.master));
                strip.undecided[row / STRIP][row % STRIP][lane] = all & !wins[lane];
            }
            decided += self.record(strip, waiting, row, &wins);
        }
        decided
    }

    /// A position is won if a move leads to a loss, and lost if no move leads to less than a win.
    #[inline(always)]
    fn find_results(&self, strip: &mut Strip, waiting: &[Placing; STRIP]) -> u64 {
        let width = strip.undecided.len();
        let (mut blocks, mut affected) = ([0; STRIPS], [false; STRIPS * STRIP]);
        for (index, block) in blocks.iter_mut().enumerate().take(width) {
            *block = self.layout.blocks_of(index).start + strip.index;
            for row in ones(self.fresh[*block].into()) {
                for &origin in &self.steps.mobility[index * STRIP + row].origins {
                    affected[usize::from(origin)] = true;
                }
            }
        }
        let invert = if self.plies.is_multiple_of(2) { !0 } else { 0 };
        let mut decided = 0;
        for (row, mobility) in self.steps.mobility.iter().enumerate().take(width * STRIP) {
            let undecided = &mut strip.undecided[row / STRIP][row % STRIP];
            if !affected[row] || *undecided == [0; STRIP] {
                continue;
            }
            let mut reached = [0; STRIP];
            for step in &mobility.steps {
                let known = &self.known[blocks[step.to as usize / STRIP]][step.to as usize % STRIP];
                for (reached, known) in reached.iter_mut().zip(known) {
                    *reached |= (known ^ invert) & step.after;
                }
            }
            let (after_pass, mut results) = (&self.known[blocks[row / STRIP]][row % STRIP], [0; STRIP]);
            for lane in 0..STRIP {
                let by_pass = earlier_arrangements(after_pass[lane] ^ invert) & mobility.passing;
                results[lane] = ((earlier_arrangements(reached[lane]) | by_pass) ^ invert) & undecided[lane];
                undecided[lane] ^= results[lane];
            }
            decided += self.record(strip, waiting, row, &results);
        }
        decided
    }

    /// Stores the swapped sets `results` for the mover's placing number `row`, and counts them.
    #[inline(always)]
    fn record(&self, strip: &mut Strip, waiting: &[Placing; STRIP], row: usize, results: &[u32; STRIP]) -> u64 {
        let mut lanes = 0u32;
        for (lane, &set) in results.iter().enumerate() {
            lanes |= u32::from(set != 0) << lane;
        }
        let (mover, first, mut decided) = (PLACINGS[row], self.layout.distances_of(strip.index).start, 0);
        for lane in ones(lanes) {
            let (other, arrangements) = (waiting[lane], self.steps.unswap(results[lane]));
            decided += u64::from(arrangements.count_ones());
            let mut mark = |column: usize| {
                strip.found[column / STRIP][lane][column % STRIP] |= arrangements;
                strip.changed[column / STRIP] |= 1 << lane;
            };
            mark(row);
            if mover.pawns() < MOST_PAWNS && mover.pawns() + other.pawns() < self.layout.pawns {
                for square in other.men.squares() {
                    mark(Placing { men: mover.men | Bitboard32::bit(square), ..mover }.number());
                }
            }
            // A win at once is quicker to see than to look up.
            if self.plies > 1 {
                let index = self.layout.distances_index(mover, strip.index * STRIP + lane, other.men);
                for arrangement in ones(arrangements) {
                    strip.distances[index - first][arrangement] = self.plies;
                }
            }
        }
        decided
    }
}
