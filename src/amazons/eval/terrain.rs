//! Flood fills, with a different board in each SIMD lane. `Terrain` spreads sets of squares by queen and king moves,
//! and `Survey` finds which side reaches each empty square first.
//!
//! The code uses loops, since a closure that is not inlined would not be compiled for the instruction set.

use crate::amazons::geometry::{Geometry, Word};
use crate::util::simd::{Cpu, Lanes};

/// One of the eight directions: its shift distance, and the squares that end a run of 1, 2 and 4 empty squares.
#[derive(Clone, Copy)]
struct Ray<L> {
    step: u32,
    open: [L; 3],
}

#[inline(always)]
fn shift<const UP: bool, L: Lanes>(set: L, squares: u32) -> L {
    if UP { set.up(squares) } else { set.down(squares) }
}

impl<L: Lanes<Word: Word>> Ray<L> {
    #[inline(always)]
    fn new<const UP: bool>(step: u32, one: L) -> Self {
        let two = one & shift::<UP, L>(one, step);
        Self { step, open: [one, two, two & shift::<UP, L>(two, 2 * step)] }
    }

    /// `set` and every square that it slides to in this direction: a Kogge-Stone fill.
    #[inline(always)]
    fn fill<const UP: bool>(&self, mut set: L) -> L {
        set = set | self.open[0] & shift::<UP, L>(set, self.step);
        set = set | self.open[1] & shift::<UP, L>(set, 2 * self.step);
        set = set | self.open[2] & shift::<UP, L>(set, 4 * self.step);
        if L::Word::LONGEST_SIDE > 8 {
            set = set | self.open[2] & shift::<UP, L>(set, 4 * self.step);
        }
        set
    }
}

/// Calls `work` with the board's width. WebAssembly's variable shifts are slow, so there the usual width is a constant.
#[inline(always)]
pub fn with_files<W: Word, R>(geometry: &Geometry<W>, work: impl FnOnce(u32) -> R) -> R {
    let usual = W::LONGEST_SIDE.min(10);
    if cfg!(target_feature = "simd128") && geometry.files == usual {
        work(usual.into())
    } else {
        work(geometry.files.into())
    }
}

/// The empty squares of each lane's board, prepared for fills.
pub struct Terrain<L> {
    pub empty: L,
    pub all: L,
    files: u32,
    not_west_edge: L,
    not_east_edge: L,
    upward: [Ray<L>; 4],
    downward: [Ray<L>; 4],
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> Terrain<L> {
    #[inline(always)]
    pub fn new(cpu: L::Cpu, geometry: &Geometry<L::Word>, files: u32, empty: L) -> Self {
        let not_west_edge = L::splat(cpu, geometry.not_west_edge);
        let not_east_edge = L::splat(cpu, geometry.not_east_edge);
        let (east, west) = (empty & not_west_edge, empty & not_east_edge);
        // With a single file `west` is empty, and any step in range will do.
        let rising = (files - 1).max(1);
        let upward = [
            Ray::new::<true>(1, east),
            Ray::new::<true>(rising, west),
            Ray::new::<true>(files, empty),
            Ray::new::<true>(files + 1, east),
        ];
        let downward = [
            Ray::new::<false>(1, west),
            Ray::new::<false>(rising, east),
            Ray::new::<false>(files, empty),
            Ray::new::<false>(files + 1, west),
        ];
        Self { empty, all: L::splat(cpu, geometry.all), files, not_west_edge, not_east_edge, upward, downward }
    }

    /// For each direction, `set` and every square that it slides to.
    #[inline(always)]
    pub fn rays(&self, set: L) -> [L; 8] {
        // Unrolled by hand, since WebAssembly would keep a loop, and the shift distances would not be constants.
        let ([a, b, c, d], [e, f, g, h]) = (&self.upward, &self.downward);
        let (up, down) = (Ray::fill::<true>, Ray::fill::<false>);
        [up(a, set), up(b, set), up(c, set), up(d, set), down(e, set), down(f, set), down(g, set), down(h, set)]
    }

    /// The empty squares in `set` or a queen's move from it.
    #[inline(always)]
    pub fn queen_step(&self, set: L) -> L {
        let [a, b, c, d, e, f, g, h] = self.rays(set);
        (a | b | c | d | e | f | g | h) & self.empty
    }

    /// The empty squares in `set` or next to it.
    #[inline(always)]
    pub fn king_step(&self, set: L) -> L {
        self.spread(set, self.empty)
    }

    /// The squares of `within` that are in `set` or next to it.
    #[inline(always)]
    pub fn spread(&self, set: L, within: L) -> L {
        let row = set | set.up(1) & self.not_west_edge | set.down(1) & self.not_east_edge;
        (row | row.up(self.files) | row.down(self.files)) & within
    }

    /// The squares of `within` that are connected to `set`, which must be a subset of it.
    #[inline(always)]
    pub fn flood(&self, mut set: L, within: L) -> L {
        loop {
            let grown = self.spread(set, within);
            if grown.without(set).all_empty() {
                return set;
            }
            set = grown;
        }
    }

    /// The empty squares whose neighbours in `free` fall into several groups: an arrow there may cut a region in two.
    #[inline(always)]
    pub fn chokes(&self, free: L) -> L {
        let (west, east) = (free.up(1) & self.not_west_edge, free.down(1) & self.not_east_edge);
        let (south, north) = (free.up(self.files), free.down(self.files));
        // Going round a square, a group begins at each free corner or side that follows a blocked side.
        let a = (east.down(self.files) | east).without(north);
        let b = (east.up(self.files) | south).without(east);
        let c = (west.up(self.files) | west).without(south);
        let d = (west.down(self.files) | north).without(west);
        (a & b | c & d | (a | b) & (c | d)) & self.empty
    }

    /// The empty squares with fewer than two neighbours in `free`: filling may strand them.
    #[inline(always)]
    pub fn dead_ends(&self, free: L) -> L {
        let (east, west) = (free.up(1) & self.not_west_edge, free.down(1) & self.not_east_edge);
        let beside = east | west;
        let one_of_three = beside | free;
        let two_of_three = east & west | beside & free;
        let (below, above) = (one_of_three.up(self.files), one_of_three.down(self.files));
        let in_one_rank = east & west | two_of_three.up(self.files) | two_of_three.down(self.files);
        self.empty.without(in_one_rank | below & above | beside & (below | above))
    }
}

/// A value for the side to move, and one for its opponent.
pub type Both<L> = [L; 2];

/// The squares that are in at least one of some sets, and those in at least two.
#[derive(Clone, Copy)]
pub struct Cover<L> {
    pub once: L,
    pub twice: L,
}

impl<L: Lanes> Cover<L> {
    #[inline(always)]
    pub fn new(none: L) -> Self {
        Self { once: none, twice: none }
    }

    #[inline(always)]
    pub fn add(&mut self, set: L) {
        *self = Self { once: self.once | set, twice: self.twice | self.once & set };
    }
}

/// Which squares each side reaches, and which it reaches first.
pub struct Survey<L> {
    /// The squares within one, two and three queen moves.
    pub one: Both<L>,
    pub two: Both<L>,
    pub three: Both<L>,
    /// Reached in fewer queen moves than by the opponent, up to three.
    pub queen_first: Both<L>,
    /// Within three queen moves, and reached first by neither.
    pub queen_ties: L,
    pub king: KingRace<L>,
    /// Out of the opponent's reach altogether.
    pub territory: Both<L>,
    /// Within both sides' reach.
    pub contested: L,
    pub chokes: L,
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> Survey<L> {
    #[inline(always)]
    pub fn new(terrain: &Terrain<L>, amazons: Both<L>, one: Both<L>, two: Both<L>) -> Self {
        let three = [terrain.queen_step(two[0]), terrain.queen_step(two[1])];
        let mut queen_first = one;
        for (side, other) in [(0, 1), (1, 0)] {
            queen_first[side] =
                one[side].without(one[other]) | two[side].without(two[other]) | three[side].without(three[other]);
        }
        let queen_ties = (three[0] | three[1]).without(queen_first[0] | queen_first[1]);
        let king = KingRace::run(terrain, amazons);
        let [ours, theirs] = king.ever;
        let (territory, contested) = ([ours.without(theirs), theirs.without(ours)], ours & theirs);
        let chokes = terrain.chokes(terrain.empty | amazons[0] | amazons[1]);
        Self { one, two, three, queen_first, queen_ties, king, territory, contested, chokes }
    }
}

/// The outcome of both sides walking outwards one square at a time.
pub struct KingRace<L> {
    pub within_two: Both<L>,
    pub first: Both<L>,
    /// Reached at least two moves sooner.
    pub first_by_two: Both<L>,
    pub ever: Both<L>,
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> KingRace<L> {
    #[inline(always)]
    fn run(terrain: &Terrain<L>, amazons: Both<L>) -> Self {
        let none = terrain.empty.without(terrain.empty);
        let mut now = [terrain.king_step(amazons[0]), terrain.king_step(amazons[1])];
        let mut next = [terrain.king_step(now[0]), terrain.king_step(now[1])];
        let (within_two, mut first, mut first_by_two) = (next, [none; 2], [none; 2]);
        loop {
            for side in 0..2 {
                first[side] = first[side] | now[side].without(now[1 - side]);
                first_by_two[side] = first_by_two[side] | now[side].without(next[1 - side]);
            }
            if (next[0].without(now[0]) | next[1].without(now[1])).all_empty() {
                return Self { within_two, first, first_by_two, ever: now };
            }
            now = next;
            next = [terrain.king_step(now[0]), terrain.king_step(now[1])];
        }
    }
}
