//! Precomputed masks and sliding moves for a rectangular board. A square's bit is `rank * files + file`.

use std::sync::OnceLock;

use crate::game::{Coordinates, MAX_SIDE};
use crate::util::bits::{Bitboard64, Bitboard128, Bits, Square};
use crate::util::simd::{Cpu, Lanes};

/// The policy classifies a step by its length, capped at this value, and by whether it is diagonal.
const LONGEST_LINE: u8 = 8;
pub const LINES: usize = 2 * LONGEST_LINE as usize;

/// The squares on one line through a square, split at that square.
#[derive(Clone, Copy, Debug, Default)]
struct Rays<W> {
    below: W,
    above: W,
}

#[derive(Debug)]
pub struct Geometry<W> {
    pub files: u8,
    pub ranks: u8,
    pub all: W,
    /// The squares that a step to the east can land on.
    pub not_west_edge: W,
    pub not_east_edge: W,
    pub rim: W,
    /// The squares that are neither on the rim nor next to it.
    pub centre: W,
    lines: [[u8; 128]; 128],
    rays: [[Rays<W>; 4]; 128],
    neighbours: [W; 128],
}

impl<W: Word> Geometry<W> {
    pub fn of(files: u8, ranks: u8) -> &'static Self {
        let index = usize::from(files - 1) * MAX_SIDE + usize::from(ranks - 1);
        W::geometries()[index].get_or_init(|| Box::new(Self::new(files, ranks)))
    }

    fn new(files: u8, ranks: u8) -> Self {
        let set = |member: &dyn Fn(Coordinates) -> bool| {
            let members = (0..files * ranks).map(Square).filter(|&index| member(Coordinates::at(index, files)));
            members.fold(W::NONE, |set, index| set | W::bit(index))
        };
        let mut rays = [[Rays::default(); 4]; 128];
        let mut neighbours = [W::NONE; 128];
        let mut lines = [[0; 128]; 128];
        for origin in (0..files * ranks).map(Square) {
            let Coordinates { file, rank } = Coordinates::at(origin, files);
            let offset = |to: Coordinates| (to.file as i8 - file as i8, to.rank as i8 - rank as i8);
            let lower = W::below(origin);
            rays[origin.index()] = [(1, 0), (0, 1), (1, 1), (-1, 1)].map(|(east, north)| {
                let line = set(&|to| offset(to).0 * north == offset(to).1 * east) ^ W::bit(origin);
                Rays { below: line & lower, above: line & !lower }
            });
            let distance = |to| offset(to).0.unsigned_abs().max(offset(to).1.unsigned_abs());
            neighbours[origin.index()] = set(&|to| distance(to) == 1);
            for target in (0..files * ranks).map(Square) {
                let to = Coordinates::at(target, files);
                let is_diagonal = offset(to).0.abs() == offset(to).1.abs();
                lines[origin.index()][target.index()] =
                    2 * (distance(to).clamp(1, LONGEST_LINE) - 1) + u8::from(is_diagonal);
            }
        }
        let all = set(&|_| true);
        let not_west_edge = set(&|square| square.file > 0);
        let not_east_edge = set(&|square| square.file + 1 < files);
        let depth = |Coordinates { file, rank }| file.min(rank).min(files - 1 - file).min(ranks - 1 - rank);
        let (rim, centre) = (set(&|square| depth(square) == 0), set(&|square| depth(square) > 1));
        Self { files, ranks, all, not_west_edge, not_east_edge, rim, centre, lines, rays, neighbours }
    }

    /// Separates this board's keys from those of other sizes, where the same bits mean different squares.
    #[inline(always)]
    pub fn salt(&self) -> u64 {
        u64::from(self.ranks) << 8 | u64::from(self.files)
    }

    /// The squares of `empty` that a queen on `square` reaches in one move.
    #[inline(always)]
    pub fn queen_reach(&self, square: Square, empty: W) -> W {
        let mut reach = W::NONE;
        for line in &self.rays[square.index() & 127] {
            // The subtraction borrows through exactly the squares between the nearest blockers.
            let blocker_below = W::bit((line.below & !empty | W::bit(Square(0))).highest());
            let blockers_above = line.above & !empty;
            let between = blockers_above ^ blockers_above.wrapping_minus(blocker_below);
            reach |= between & (line.below | line.above);
        }
        reach & empty
    }

    /// The squares that a step passes over and lands on.
    #[inline(always)]
    pub fn path(&self, from: Square, to: Square) -> W {
        let mut path = W::bit(to);
        for line in &self.rays[from.index() & 127] {
            if (line.below | line.above).has(to) {
                path |= (line.below | line.above) & (W::below(from) ^ W::below(to));
            }
        }
        path
    }

    /// The squares of `set` whose neighbours in it form several groups. Only such a square can cut the set in two.
    #[inline(always)]
    pub fn chokes(&self, set: W) -> W {
        let rank = u32::from(self.files) & 63;
        let (east, west) = ((set >> 1) & self.not_east_edge, (set << 1) & self.not_west_edge);
        let (north, south) = (set >> rank, set << rank);
        // Going round a square, each group of neighbours begins after a missing orthogonal neighbour.
        let [a, b] = [!east & (east >> rank | north), !north & (west >> rank | west)];
        let [c, d] = [!west & (west << rank | south), !south & (east << rank | east)];
        set & (a & b | c & d | (a | b) & (c | d))
    }

    #[inline(always)]
    pub fn neighbours(&self, square: Square) -> W {
        self.neighbours[square.index() & 127]
    }

    /// The step's class by length and direction, below [`LINES`].
    #[inline(always)]
    pub fn line(&self, from: Square, to: Square) -> usize {
        usize::from(self.lines[from.index() & 127][to.index() & 127]) % LINES
    }

    /// `set` and every square next to it.
    #[inline(always)]
    pub fn dilate(&self, set: W) -> W {
        let row = set | (set << 1) & self.not_west_edge | (set >> 1) & self.not_east_edge;
        let rank = u32::from(self.files) & 63;
        (row | row << rank | row >> rank) & self.all
    }

    /// The connected parts of `set`.
    #[inline(always)]
    pub fn parts(&self, mut set: W) -> impl Iterator<Item = W> {
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let part = self.flood(W::bit(set.squares().next()?), set);
                set ^= part;
                Some(part)
            },
        )
    }

    /// `seeds` and every square of `passable` connected to them.
    #[inline(always)]
    pub fn flood(&self, seeds: W, passable: W) -> W {
        let mut reached = seeds;
        loop {
            let grown = reached | self.dilate(reached) & passable;
            if grown == reached {
                return reached;
            }
            reached = grown;
        }
    }
}

/// A bitboard type: 64 bits for boards up to 8×8, and 128 bits for larger ones.
pub trait Word: Bits {
    /// A SIMD vector of these bitboards.
    type Lanes<C: Cpu>: Lanes<Cpu = C, Word = Self>;
    /// The most files or ranks of a board that is searched in this word.
    const LONGEST_SIDE: u8;

    fn geometries() -> &'static Geometries<Self>;
}

type Geometries<W> = [OnceLock<Box<Geometry<W>>>; MAX_SIDE * MAX_SIDE];

impl Word for Bitboard64 {
    type Lanes<C: Cpu> = C::Lanes64;
    const LONGEST_SIDE: u8 = 8;

    fn geometries() -> &'static Geometries<Self> {
        static GEOMETRIES: Geometries<Bitboard64> = [const { OnceLock::new() }; _];
        &GEOMETRIES
    }
}

impl Word for Bitboard128 {
    type Lanes<C: Cpu> = C::Lanes128;
    const LONGEST_SIDE: u8 = MAX_SIDE as u8;

    fn geometries() -> &'static Geometries<Self> {
        static GEOMETRIES: Geometries<Bitboard128> = [const { OnceLock::new() }; _];
        &GEOMETRIES
    }
}
