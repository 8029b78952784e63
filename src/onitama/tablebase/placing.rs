//! Numbers the ways in which one side's master and up to two pawns can stand, from its own seat.

use std::sync::LazyLock;

use crate::game::Side;
use crate::onitama::position::{BOARD, rotated, temple};
use crate::util::bits::{Bitboard32, Bits, Square};

/// Placings are worked on in strips of this many, all with the same number of pawns.
pub const STRIP: usize = 16;
pub const MOST_PAWNS: usize = 2;
/// Where the placings with no, one and two pawns start, and where they end. A master on the enemy
/// temple has ended the game, which leaves it 24 squares; the first strips are padded.
pub const STARTS: [usize; MOST_PAWNS + 2] = [0, 32, 32 + 24 * 24, 32 + 24 * 24 + 24 * 276];

/// All placings in the order of their numbers. The padding has no men.
pub static PLACINGS: LazyLock<Vec<Placing>> = LazyLock::new(|| {
    let mut placings = vec![Placing::default(); STARTS[MOST_PAWNS + 1]];
    for master in BOARD.squares().filter(|&square| square != goal()) {
        for (first, second) in (0..25).flat_map(|first| (0..=first).map(move |second| (Square(first), Square(second))))
        {
            let placing =
                Placing { master, men: Bitboard32::bit(master) | Bitboard32::bit(first) | Bitboard32::bit(second) };
            placings[placing.number()] = placing;
        }
    }
    placings
});

/// The enemy temple.
#[inline(always)]
pub fn goal() -> Square {
    temple(Side::P2)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placing {
    pub master: Square,
    pub men: Bitboard32,
}

/// A square's number among those not `taken`.
#[inline(always)]
fn among_free(square: Square, taken: Bitboard32) -> usize {
    square.index() - (taken & Bitboard32::below(square)).count() as usize
}

/// The ways to put `pawns` on `squares`.
#[inline(always)]
fn ways(squares: usize, pawns: usize) -> usize {
    [1, squares, squares * squares.saturating_sub(1) / 2][pawns]
}

/// The placings with fewer than `pawns` pawns on `free` squares.
#[inline(always)]
pub fn placings_below(pawns: usize, free: usize) -> usize {
    free * [0, 1, free, free + ways(free - 1, 2)][pawns]
}

impl Placing {
    #[inline(always)]
    pub fn pawns(self) -> usize {
        self.men.count() as usize - 1
    }

    /// The same men as seen from the other seat.
    #[inline(always)]
    pub fn rotated(self) -> Self {
        Self { master: Square(24 - self.master.0), men: rotated(self.men) }
    }

    pub fn moved(self, from: Square, to: Square) -> Self {
        Self {
            master: if from == self.master { to } else { self.master },
            men: self.men ^ Bitboard32::bit(from) ^ Bitboard32::bit(to),
        }
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        let master = among_free(self.master, Bitboard32::bit(goal()));
        STARTS[self.pawns()] + master * ways(24, self.pawns()) + self.number_of_pawns(Bitboard32::NONE)
    }

    /// A number without gaps among the placings that avoid `taken`.
    #[inline(always)]
    pub fn number_beside(self, taken: Bitboard32) -> usize {
        let free = (BOARD & !taken).count() as usize;
        placings_below(self.pawns(), free)
            + among_free(self.master, taken) * ways(free - 1, self.pawns())
            + self.number_of_pawns(taken)
    }

    #[inline(always)]
    fn number_of_pawns(self, taken: Bitboard32) -> usize {
        let mut number = 0;
        for (earlier, square) in (self.men ^ Bitboard32::bit(self.master)).squares().enumerate() {
            number += ways(among_free(square, taken | Bitboard32::bit(self.master)), earlier + 1);
        }
        number
    }
}
