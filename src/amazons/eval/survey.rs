//! Who reaches which empty squares first, by queen moves and by king moves.

use super::terrain::Terrain;
use crate::amazons::geometry::Word;
use crate::util::simd::{Cpu, Lanes};

/// Something known for the side to move, then for its opponent.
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
