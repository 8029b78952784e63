//! Where everything lies in a tablebase's memory.
//!
//! Positions form a square matrix with one side's placings down and the other's across. A strip
//! of rows ends where the two sides would have too many pawns together.

use std::ops::Range;

use super::placing::{MOST_PAWNS, PLACINGS, Placing, STARTS, STRIP, placings_below};
use crate::onitama::arrangement::Arrangement;
use crate::util::bits::{Bitboard32, Bits};

/// A set of arrangements for each pair of placings from two strips.
pub type Block = [[u32; STRIP]; STRIP];
/// For each arrangement the plies to the end, or 0 if there is no end.
pub type Distances = [u8; Arrangement::COUNT];

pub const STRIPS: usize = STARTS[MOST_PAWNS + 1] / STRIP;

pub struct MemoryLayout {
    /// The most pawns that both sides have together.
    pub pawns: usize,
    /// Where each strip's blocks start in a matrix, and where the last ends.
    blocks: Vec<usize>,
    /// Where the distances start for each placing of the side that is not to move.
    distances: Vec<usize>,
}

fn running_totals(sizes: impl Iterator<Item = usize>) -> Vec<usize> {
    let totals = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    [0].into_iter().chain(totals).collect()
}

impl MemoryLayout {
    pub fn new(pawns: usize) -> Self {
        // How many numbers of pawns the opponent of `placing` can have.
        let classes = |placing: &Placing| (pawns + 1).saturating_sub(placing.pawns()).min(MOST_PAWNS + 1);
        let rivals = |placing: &Placing| placings_below(classes(placing), 24 - placing.pawns());
        Self {
            pawns,
            blocks: running_totals(PLACINGS.iter().step_by(STRIP).map(|first| STARTS[classes(first)] / STRIP)),
            distances: running_totals(
                PLACINGS.iter().map(|placing| if !placing.men.any() { 0 } else { rivals(placing) }),
            ),
        }
    }

    pub fn matrix_bytes(&self) -> usize {
        self.blocks[STRIPS] * size_of::<Block>()
    }

    pub fn positions(&self) -> usize {
        self.distances[PLACINGS.len()] * size_of::<Distances>()
    }

    /// Building takes three matrices, and the result a byte for each position.
    pub fn bytes(&self) -> usize {
        3 * self.matrix_bytes() + self.positions()
    }

    pub fn blocks_of(&self, strip: usize) -> Range<usize> {
        self.blocks[strip]..self.blocks[strip + 1]
    }

    pub fn distances_of(&self, strip: usize) -> Range<usize> {
        self.distances[strip * STRIP]..self.distances[(strip + 1) * STRIP]
    }

    /// `taken` is the men of placing number `waiting`, from the mover's seat.
    #[inline(always)]
    pub fn distances_index(&self, mover: Placing, waiting: usize, taken: Bitboard32) -> usize {
        self.distances[waiting] + mover.number_beside(taken)
    }
}
