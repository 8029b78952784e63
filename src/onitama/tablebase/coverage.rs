//! Which positions a table has, and the numbers of the sets of pawns.

use std::ops::RangeInclusive;

use crate::onitama::arrangement::Arrangement;
use crate::onitama::position::BOARD;
use crate::util::bits::{Bitboard32, Bits};

const MOST_PAWNS: usize = 4;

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
