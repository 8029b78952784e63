//! How positions are numbered: which of them a table covers, the numbers of the sets of pawns, the blocks of positions
//! that share all their pawns, and where each block lies during a build.
//!
//! Each side's squares are as seen from its own seat. A build has one group of blocks for each set of the waiting side's
//! pawns.

use std::ops::{Range, RangeInclusive};

use crate::onitama::deal::Arrangement;
use crate::onitama::position::{BOARD, rotated};
use crate::util::bits::{Bitboard32, Bits, Square};

const MOST_PAWNS: usize = 4;
/// The enemy temple. A master there has ended the game, which leaves it 24 squares.
pub const GOAL: Square = Square(22);
pub const LANES: usize = 24;
pub const ALL_ARRANGEMENTS: u32 = (1 << Arrangement::COUNT) - 1;
const NOWHERE: u16 = u16::MAX;

/// `WAYS[k][n]` is the number of ways to put `k` pawns on `n` squares.
const WAYS: [[u16; 32]; MOST_PAWNS + 1] = {
    let (mut ways, mut index) = ([[0; 32]; MOST_PAWNS + 1], 0);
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

/// The sets with fewer than so many pawns.
#[inline(always)]
fn sets_below(pawns: usize) -> usize {
    WAYS[..pawns].iter().map(|ways| usize::from(ways[25])).sum()
}

/// Sets of fewer pawns come first.
#[inline(always)]
pub fn number_of(pawns: Bitboard32) -> usize {
    let ranks = pawns.squares().zip(WAYS.iter().zip(&WAYS[1..]));
    ranks.map(|(square, (fewer, ways))| usize::from(fewer[25] + ways[square.index() & 31])).sum()
}

/// The positions with up to so many men, of which a side has at most half, rounded up, or three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Coverage {
    pub men: usize,
}

impl Coverage {
    pub const MEN: RangeInclusive<usize> = 2..=10;

    /// The most pawns that a side can have against so many.
    #[inline(always)]
    fn most_against(self, pawns: usize) -> usize {
        (self.men.div_ceil(2).max(3) - 1).min(self.men - 2 - pawns)
    }

    #[inline(always)]
    pub fn includes(self, pawns: [usize; 2]) -> bool {
        pawns[0] <= self.most_against(0) && pawns[1] <= self.most_against(pawns[0])
    }

    /// How many sets of pawns can stand against `pawns`, counting those that would share a square with them.
    #[inline(always)]
    pub fn rivals(self, pawns: Bitboard32) -> usize {
        sets_below(self.most_against(pawns.count() as usize) + 1)
    }

    pub fn set_count(self) -> usize {
        self.rivals(Bitboard32::NONE)
    }

    /// Every set of pawns, by number.
    pub fn sets(self) -> Vec<Bitboard32> {
        let mut sets = vec![Bitboard32::NONE];
        for index in 0..sets_below(self.most_against(0)) {
            let set = sets[index];
            let higher = BOARD.squares().filter(|&square| set & Bitboard32::below(square) == set);
            sets.extend(higher.map(|square| set | Bitboard32::bit(square)));
        }
        sets.sort_by_cached_key(|&set| number_of(set));
        sets
    }

    /// The sum of all sets' [`rivals`](Self::rivals).
    pub fn pairs(self) -> u64 {
        self.pawn_counts().map(|(a, b)| u64::from(WAYS[a][25]) * u64::from(WAYS[b][25])).sum()
    }

    fn pawn_counts(self) -> impl Iterator<Item = (usize, usize)> {
        (0..=self.most_against(0)).flat_map(move |a| (0..=self.most_against(a)).map(move |b| (a, b)))
    }

    /// For each pair of numbers of pawns, their sum and the ways in which they can stand.
    fn classes(self) -> impl Iterator<Item = (u64, u64)> {
        self.pawn_counts().map(|(a, b)| ((a + b) as u64, u64::from(WAYS[a][25]) * u64::from(WAYS[b][25 - a])))
    }

    pub fn blocks(self) -> u64 {
        self.classes().map(|(_, blocks)| blocks).sum()
    }

    /// The games in progress. A master may not stand on its goal, and the two goals are different squares.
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

/// The same square from the other seat.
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

/// Takes `set(lane)` out of each lane, and says whether that changed any.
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
