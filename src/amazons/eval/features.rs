//! What the evaluation knows about a board: who reaches which squares first, by queen moves and
//! by king moves, and how free each amazon is. Each lane floods a different board.
//!
//! Closures would not inherit the instruction set unless inlined, so loops stand in for them.

use crate::amazons::board::{Board, MAX_AMAZONS};
use crate::amazons::geometry::{Geometry, Word};
use crate::util::simd::{Cpu, Lanes, MAX_LANES};

/// The sets of empty squares that are counted for the mover and then for its opponent, in the order of the inputs.
#[derive(Clone, Copy)]
enum SideFeature {
    /// Reached in fewer queen moves than by the opponent, up to three.
    QueenFirst,
    /// Reached in fewer king moves.
    KingFirst,
    /// Those of them that are beyond three queen moves of both sides.
    KingFirstFarOff,
    /// Reached first by queen moves and by king moves.
    FirstBothWays,
    /// Reached first by king moves, and with fewer than two free neighbours.
    KingFirstDeadEnds,
    /// Reached first by king moves, and next to other squares that the opponent can reach.
    KingFirstFrontier,
    /// Reached at least two king moves sooner.
    KingFirstByTwo,
    WithinTwoKingMoves,
    /// Out of the opponent's reach altogether.
    Territory,
    WithinOneQueenMove,
    WithinTwoQueenMoves,
    /// Within one queen move, and not within two for the opponent.
    OneQueenMoveAgainstThree,
    /// Within two queen moves, and not within three for the opponent.
    TwoQueenMovesAgainstFour,
}

/// Those that follow, and belong to neither side.
#[derive(Clone, Copy)]
enum SharedFeature {
    /// Within three queen moves, and reached first by neither.
    QueenTies,
    /// Contested, and reached first by neither in king moves.
    KingTies,
    BothWithinOneQueenMove,
    BothWithinTwoQueenMoves,
    /// Within both sides' reach.
    Contested,
    ContestedDeadEnds,
}

const SIDE_FEATURES: usize = 2 * (SideFeature::TwoQueenMovesAgainstFour as usize + 1);
/// How many counts describe the board as a whole.
pub const BOARD_FEATURES: usize = SIDE_FEATURES + SharedFeature::ContestedDeadEnds as usize + 1;

/// Something known for the side to move, then for its opponent.
type Both<L> = [L; 2];

/// How many pairs of counts describe one amazon: its free neighbours and its reach; the part of that which
/// the opponent has within two moves, and the part that no fellow shares; the squares within three
/// king moves that its side reaches first, and the rest; its neighbours that the opponent reaches at
/// once, and the squares within two king moves.
pub const AMAZON_PAIRS: usize = 4;

#[derive(Clone, Default)]
pub struct Features {
    /// By lane.
    pub board: [[i16; BOARD_FEATURES]; MAX_LANES],
    /// Each side's amazons in the order of their squares.
    pub amazons: Both<[[[[i16; 4]; MAX_LANES]; AMAZON_PAIRS / 2]; MAX_AMAZONS]>,
}

/// One of the eight directions, with the squares from which 1, 2 and 4 steps back are free.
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

    /// `set` and all that it slides to: a Kogge-Stone fill.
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

struct Terrain<L> {
    empty: L,
    files: u32,
    not_west_edge: L,
    not_east_edge: L,
    upward: [Ray<L>; 4],
    downward: [Ray<L>; 4],
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> Terrain<L> {
    #[inline(always)]
    fn new(cpu: L::Cpu, geometry: &Geometry<L::Word>, empty: L) -> Self {
        let files = u32::from(geometry.files);
        let not_west_edge = L::load(cpu, [geometry.not_west_edge; MAX_LANES]);
        let not_east_edge = L::load(cpu, [geometry.not_east_edge; MAX_LANES]);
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
        Self { empty, files, not_west_edge, not_east_edge, upward, downward }
    }

    /// The empty squares in `set` or a queen's move from it.
    #[inline(always)]
    fn queen_step(&self, set: L) -> L {
        let mut reach = set;
        for index in 0..4 {
            reach = reach | self.upward[index].fill::<true>(set) | self.downward[index].fill::<false>(set);
        }
        reach & self.empty
    }

    /// The empty squares in `set` or next to it.
    #[inline(always)]
    fn king_step(&self, set: L) -> L {
        let row = set | set.up(1) & self.not_west_edge | set.down(1) & self.not_east_edge;
        (row | row.up(self.files) | row.down(self.files)) & self.empty
    }

    /// The empty squares with fewer than two neighbours in `free`: filling may strand them.
    #[inline(always)]
    fn dead_ends(&self, free: L) -> L {
        let (east, west) = (free.up(1) & self.not_west_edge, free.down(1) & self.not_east_edge);
        let beside = east | west;
        let one_of_three = beside | free;
        let two_of_three = east & west | beside & free;
        let (below, above) = (one_of_three.up(self.files), one_of_three.down(self.files));
        let in_one_rank = east & west | two_of_three.up(self.files) | two_of_three.down(self.files);
        self.empty.without(in_one_rank | below & above | beside & (below | above))
    }
}

/// The outcome of both sides walking outwards one square at a time.
struct KingRace<L> {
    within_two: Both<L>,
    first: Both<L>,
    first_by_two: Both<L>,
    ever: Both<L>,
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> KingRace<L> {
    #[inline(always)]
    fn run(terrain: &Terrain<L>, amazons: Both<L>, none: L) -> Self {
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

impl Features {
    /// Describes as many of `boards` as there are lanes. All have the same numbers of amazons.
    #[inline(always)]
    pub fn measure<W: Word, C: Cpu>(&mut self, cpu: C, geometry: &Geometry<W>, boards: &[Board<W>; MAX_LANES]) {
        let [a, b, c, d] = boards;
        let load = W::Lanes::<C>::load;
        let none = load(cpu, [W::NONE; MAX_LANES]);
        let terrain = Terrain::new(cpu, geometry, load(cpu, [a.empty, b.empty, c.empty, d.empty]));
        let sides = [[a.ours, b.ours, c.ours, d.ours], [a.theirs, b.theirs, c.theirs, d.theirs]];
        let amazons = [load(cpu, sides[0]), load(cpu, sides[1])];
        let numbers = [a.ours.count() as usize, a.theirs.count() as usize];

        // The squares within one, two and three queen moves.
        let (mut one, mut two, mut three) = ([none; 2], [none; 2], [none; 2]);
        let mut shared = [none; 2];
        let mut reaches = [[[none; 2]; MAX_AMAZONS]; 2];
        for side in 0..2 {
            let mut left = sides[side];
            for [reach, neighbours] in reaches[side].iter_mut().take(numbers[side]) {
                let before = load(cpu, left);
                for set in &mut left {
                    *set = set.without_lowest();
                }
                let square = before.without(load(cpu, left));
                *reach = terrain.queen_step(square);
                *neighbours = terrain.king_step(square);
                shared[side] = shared[side] | one[side] & *reach;
                one[side] = one[side] | *reach;
            }
            two[side] = terrain.queen_step(one[side]);
            three[side] = terrain.queen_step(two[side]);
        }

        let king = KingRace::run(&terrain, amazons, none);
        let dead_ends = terrain.dead_ends(terrain.empty | amazons[0] | amazons[1]);
        let near = three[0] | three[1];
        let (mut untaken, mut counted) = (near, [none; BOARD_FEATURES]);
        for (side, other) in [(0, 1), (1, 0)] {
            let queen_first =
                one[side].without(one[other]) | two[side].without(two[other]) | three[side].without(three[other]);
            untaken = untaken.without(queen_first);
            let sets = [
                (SideFeature::QueenFirst, queen_first),
                (SideFeature::KingFirst, king.first[side]),
                (SideFeature::KingFirstFarOff, king.first[side].without(near)),
                (SideFeature::FirstBothWays, king.first[side] & queen_first),
                (SideFeature::KingFirstDeadEnds, king.first[side] & dead_ends),
                (
                    SideFeature::KingFirstFrontier,
                    king.first[side] & terrain.king_step(king.ever[other].without(king.first[side])),
                ),
                (SideFeature::KingFirstByTwo, king.first_by_two[side]),
                (SideFeature::WithinTwoKingMoves, king.within_two[side]),
                (SideFeature::Territory, king.ever[side].without(king.ever[other])),
                (SideFeature::WithinOneQueenMove, one[side]),
                (SideFeature::WithinTwoQueenMoves, two[side]),
                (SideFeature::OneQueenMoveAgainstThree, one[side].without(two[other])),
                (SideFeature::TwoQueenMovesAgainstFour, two[side].without(three[other])),
            ];
            for (feature, set) in sets {
                counted[2 * feature as usize + side] = set;
            }
            for (amazon, &[reach, neighbours]) in self.amazons[side].iter_mut().zip(&reaches[side]).take(numbers[side])
            {
                let within_two = terrain.king_step(neighbours);
                let within_three = terrain.king_step(within_two);
                *amazon = [
                    Lanes::counts([neighbours, reach, reach & two[other], reach.without(shared[side])]),
                    Lanes::counts([
                        within_three & king.first[side],
                        within_three.without(king.first[side]),
                        neighbours & one[other],
                        within_two,
                    ]),
                ];
            }
        }
        let contested = king.ever[0] & king.ever[1];
        let king_ties = contested.without(king.first[0] | king.first[1]);
        let sets = [
            (SharedFeature::QueenTies, untaken),
            (SharedFeature::KingTies, king_ties),
            (SharedFeature::BothWithinOneQueenMove, one[0] & one[1]),
            (SharedFeature::BothWithinTwoQueenMoves, two[0] & two[1]),
            (SharedFeature::Contested, contested),
            (SharedFeature::ContestedDeadEnds, contested & dead_ends),
        ];
        for (feature, set) in sets {
            counted[SIDE_FEATURES + feature as usize] = set;
        }
        for (index, &sets) in counted.as_chunks().0.iter().enumerate() {
            for (board, counts) in self.board.iter_mut().zip(Lanes::counts(sets)) {
                board.as_chunks_mut().0[index] = counts;
            }
        }
    }
}
