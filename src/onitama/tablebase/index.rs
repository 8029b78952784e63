//! Indexing: which positions a table covers, how sets of pawns are numbered, and where a build keeps each position.
//!
//! Each side's squares are seen from its own end of the board. A *block* holds the positions that have the same pawns.
//! Within it, a master's square is its *lane*, from 0 to 23. A *group* holds the blocks that have the same pawns for
//! the *waiting* side, which is the side not to move.

use std::ops::{Range, RangeInclusive};

use crate::onitama::deal::Arrangement;
use crate::onitama::position::{BOARD, rotated};
use crate::util::bits::{Bitboard32, Bits, Square};

const MAX_PAWNS: usize = 4;
/// The enemy temple. A master there has ended the game, so a master can stand on only 24 squares.
pub const GOAL: Square = Square(22);
pub const LANES: usize = 24;
pub const ALL_ARRANGEMENTS: u32 = (1 << Arrangement::COUNT) - 1;
const NOWHERE: u16 = u16::MAX;

/// `BINOMIALS[k][n]` is the number of ways to put `k` pawns on `n` squares.
const BINOMIALS: [[u16; 32]; MAX_PAWNS + 1] = {
    let (mut ways, mut index) = ([[0; 32]; MAX_PAWNS + 1], 0);
    while index < 32 * ways.len() {
        let (pawns, squares) = (index / 32, index % 32);
        ways[pawns][squares] = match (pawns, squares) {
            (0, _) => 1,
            (_, 0) => 0,
            _ => ways[pawns][squares - 1] + ways[pawns - 1][squares - 1],
        };
        index += 1;
    }
    ways
};

/// The number of sets with fewer than this many `pawns`.
#[inline(always)]
fn sets_below(pawns: usize) -> usize {
    BINOMIALS[..pawns].iter().map(|ways| usize::from(ways[25])).sum()
}

/// The index of a set of pawns, in the combinatorial number system. Smaller sets come first.
#[inline(always)]
pub fn number_of(pawns: Bitboard32) -> usize {
    let ranks = pawns.squares().zip(BINOMIALS.iter().zip(&BINOMIALS[1..]));
    ranks.map(|(square, (fewer, ways))| usize::from(fewer[25] + ways[square.index() & 31])).sum()
}

/// The positions with at most this many `men`. A side has at most half of them, rounded up, or three if that is more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Coverage {
    pub men: usize,
}

impl Coverage {
    pub const MEN: RangeInclusive<usize> = 2..=10;

    /// The most pawns that a side can have against this many enemy `pawns`.
    #[inline(always)]
    fn max_pawns_against(self, pawns: usize) -> usize {
        (self.men.div_ceil(2).max(3) - 1).min(self.men - 2 - pawns)
    }

    #[inline(always)]
    pub fn includes(self, pawns: [usize; 2]) -> bool {
        pawns[0] <= self.max_pawns_against(0) && pawns[1] <= self.max_pawns_against(pawns[0])
    }

    /// How many sets of pawns can stand against `pawns`, counting those that would share a square with them.
    #[inline(always)]
    pub fn opposing_sets(self, pawns: Bitboard32) -> usize {
        sets_below(self.max_pawns_against(pawns.count() as usize) + 1)
    }

    pub fn set_count(self) -> usize {
        self.opposing_sets(Bitboard32::NONE)
    }

    /// Every set of pawns, by number.
    pub fn sets(self) -> Vec<Bitboard32> {
        let mut sets = vec![Bitboard32::NONE];
        for index in 0..sets_below(self.max_pawns_against(0)) {
            let set = sets[index];
            let higher = BOARD.squares().filter(|&square| set & Bitboard32::below(square) == set);
            sets.extend(higher.map(|square| set | Bitboard32::bit(square)));
        }
        sets.sort_by_cached_key(|&set| number_of(set));
        sets
    }

    /// The sum of [`opposing_sets`](Self::opposing_sets) over all sets.
    pub fn pairs(self) -> u64 {
        self.pawn_counts().map(|(a, b)| u64::from(BINOMIALS[a][25]) * u64::from(BINOMIALS[b][25])).sum()
    }

    fn pawn_counts(self) -> impl Iterator<Item = (usize, usize)> {
        (0..=self.max_pawns_against(0)).flat_map(move |a| (0..=self.max_pawns_against(a)).map(move |b| (a, b)))
    }

    /// For each material balance: the total number of pawns, and the number of ways to place them.
    fn classes(self) -> impl Iterator<Item = (u64, u64)> {
        self.pawn_counts().map(|(a, b)| ((a + b) as u64, u64::from(BINOMIALS[a][25]) * u64::from(BINOMIALS[b][25 - a])))
    }

    pub fn blocks(self) -> u64 {
        self.classes().map(|(_, blocks)| blocks).sum()
    }

    /// The number of unfinished positions. A master may not stand on its goal, and the two goals are different squares.
    pub fn positions(self) -> u64 {
        // With the masters placed first, the pawns have 23 squares and not 25.
        let with_masters = |(pawns, blocks)| blocks * (25 - pawns) * (24 - pawns) * (24 * 24 - 23) / (25 * 24);
        self.classes().map(with_masters).sum::<u64>() * Arrangement::COUNT as u64
    }
}

/// A set of arrangements for each square of the mover's master.
pub type Row = [u32; LANES];
/// A row for each square of the waiting side's master.
pub type Block = [Row; LANES];

/// The same square as the other side sees it.
#[inline(always)]
pub fn opposite(square: Square) -> Square {
    Square(24 - square.0)
}

#[inline(always)]
pub fn lane_of(master: Square) -> usize {
    master.index() - usize::from(master > GOAL)
}

#[inline(always)]
pub fn square_of(lane: usize) -> Square {
    Square(lane as u8 + u8::from(lane >= GOAL.index()))
}

/// A bit for the lane of each of `squares`.
#[inline(always)]
pub fn lanes_of(squares: Bitboard32) -> u32 {
    let below = (1 << GOAL.0) - 1;
    (squares.0 & below | squares.0 >> 1 & !below) & ((1 << LANES) - 1)
}

/// A bit for each lane that holds anything.
#[inline(always)]
pub fn filled_lanes(row: &Row) -> u32 {
    let mut lanes = 0;
    for (lane, &set) in row.iter().enumerate() {
        lanes |= u32::from(set != 0) << lane;
    }
    lanes
}

/// Removes `set(lane)` from each lane, and returns whether anything changed.
#[inline(always)]
pub fn remove(row: &mut Row, set: impl Fn(usize) -> u32) -> bool {
    let (mut left, mut removed) = (*row, 0);
    for (lane, left) in left.iter_mut().enumerate() {
        removed |= *left & set(lane);
        *left &= !set(lane);
    }
    *row = left;
    removed != 0
}

/// Where each block lies in a build's memory.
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
            let opposing_sets = sets[..coverage.opposing_sets(waiting)].iter().zip(places);
            let possible = opposing_sets.filter(|&(&mover, _)| !(mover & rotated(waiting)).any());
            let blocks = possible.zip(0..).map(|((_, place), number)| *place = number).count();
            starts.push(starts[starts.len() - 1] + blocks);
        }
        Self { coverage, sets, starts, places }
    }

    pub fn group(&self, waiting: usize) -> Range<usize> {
        self.starts[waiting]..self.starts[waiting + 1]
    }

    /// Splits a list that has an item for each block into its groups.
    pub fn groups<'a, T>(&self, mut items: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> {
        (0..self.sets.len()).map_while(move |waiting| items.split_off_mut(..self.group(waiting).len()))
    }

    /// The block's index within its group. `None` if the sets share a square, or have too many pawns together.
    #[inline(always)]
    pub fn place(&self, waiting: usize, mover: usize) -> Option<usize> {
        Some(self.places[waiting * self.sets.len() + mover]).filter(|&place| place != NOWHERE).map(usize::from)
    }

    #[inline(always)]
    pub fn index(&self, waiting: usize, mover: usize) -> Option<usize> {
        self.place(waiting, mover).map(|place| self.starts[waiting] + place)
    }
}
