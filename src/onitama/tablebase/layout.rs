//! Where each block lies while a table is built: in one group for each set of the waiting side's pawns.

use std::ops::Range;

use super::coverage::Coverage;
use crate::onitama::position::rotated;
use crate::util::bits::{Bitboard32, Bits};

const NOWHERE: u16 = u16::MAX;

pub struct Layout {
    pub coverage: Coverage,
    /// The sets of pawns by number.
    pub sets: Vec<Bitboard32>,
    /// Where each group starts, and where the last ends.
    starts: Vec<usize>,
    /// By the waiting side's set and the mover's, the block's place within its group.
    places: Vec<u16>,
}

impl Layout {
    pub fn new(coverage: Coverage) -> Self {
        let sets = coverage.sets();
        let (mut starts, mut places) = (vec![0], vec![NOWHERE; sets.len().pow(2)]);
        for (&waiting, places) in sets.iter().zip(places.chunks_mut(sets.len())) {
            let rivals = sets[..coverage.rivals(waiting)].iter().zip(places);
            let possible = rivals.filter(|&(&mover, _)| !(mover & rotated(waiting)).any());
            let blocks = possible.zip(0..).map(|((_, place), number)| *place = number).count();
            starts.push(starts[starts.len() - 1] + blocks);
        }
        Self { coverage, sets, starts, places }
    }

    pub fn group(&self, waiting: usize) -> Range<usize> {
        self.starts[waiting]..self.starts[waiting + 1]
    }

    /// Splits a list with an item for each block.
    pub fn groups<'a, T>(&self, mut items: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> {
        (0..self.sets.len()).map_while(move |waiting| items.split_off_mut(..self.group(waiting).len()))
    }

    /// None if the two sets share a square, or have too many pawns together.
    #[inline(always)]
    pub fn place(&self, waiting: usize, mover: usize) -> Option<usize> {
        Some(self.places[waiting * self.sets.len() + mover]).filter(|&place| place != NOWHERE).map(usize::from)
    }

    #[inline(always)]
    pub fn index(&self, waiting: usize, mover: usize) -> Option<usize> {
        self.place(waiting, mover).map(|place| self.starts[waiting] + place)
    }
}
