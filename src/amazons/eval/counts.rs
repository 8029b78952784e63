//! The inputs of the effort network: sizes of sets of squares, for each side and for each amazon.
//!
//! The order of the counts is the order of the weights, so changing it needs a new network. Format 2 of
//! the evaluation's weights uses these counts too.

use arrayvec::ArrayVec;

use super::terrain::{Both, Cover, Survey, Terrain, with_files};
use crate::amazons::board::{Board, MAX_AMAZONS};
use crate::amazons::geometry::{Geometry, Word};
use crate::util::simd::{Counts, Cpu, Lanes, MAX_LANES};

/// Counts come in groups of eight. The board has this many groups for each side, and then one shared group.
pub const SIDE_GROUPS: usize = 3;
pub const BOARD_GROUPS: usize = 2 * SIDE_GROUPS + 1;
pub const AMAZON_GROUPS: usize = 4;
/// The most amazons of each side that fit a training row.
const AMAZON_SLOTS: usize = 4;

#[derive(Clone, Default)]
pub struct BoardCounts {
    pub board: [Counts; BOARD_GROUPS],
    /// Each side's amazons in the order of their squares.
    amazons: Both<[[Counts; AMAZON_GROUPS]; MAX_AMAZONS]>,
    numbers: Both<usize>,
}

/// The empty squares within one or two queen moves of an amazon, and within one, two or three king moves.
struct Reach<L> {
    square: L,
    queen: [L; 2],
    king: [L; 3],
}

/// The [`Reach`] of all of a side's amazons together.
#[derive(Clone, Copy)]
struct Covers<L> {
    queen: [Cover<L>; 2],
    three_king_moves: Cover<L>,
}

/// The sets that the counts are taken from. The `Terrain` is passed separately, since behind a stored reference its
/// shift distances would not be compile-time constants.
struct BoardSets<L> {
    survey: Survey<L>,
    amazons: Both<L>,
    covers: Both<Covers<L>>,
    dead_ends: L,
    rim: L,
    centre: L,
}

impl BoardCounts {
    #[inline(always)]
    pub fn amazons(&self, side: usize) -> &[[Counts; AMAZON_GROUPS]] {
        &self.amazons[side][..self.numbers[side]]
    }

    /// The first lane as part of a training row: the board's counts, and then each side's amazons'. `None` if a side
    /// has too many amazons.
    pub fn row(&self) -> Option<Vec<u8>> {
        let mut groups = self.board.to_vec();
        for side in 0..2 {
            groups.extend(self.amazons(side).as_flattened());
            groups.extend(vec![Counts::default(); AMAZON_SLOTS.checked_sub(self.numbers[side])? * AMAZON_GROUPS]);
        }
        Some(Counts::lane(&groups, 0).flatten().copied().collect())
    }

    /// Computes the counts of one board for each lane. All boards must have the same numbers of amazons.
    #[inline(always)]
    pub fn measure<W: Word, C: Cpu>(&mut self, cpu: C, geometry: &Geometry<W>, boards: &[Board<W>; MAX_LANES]) {
        with_files(
            geometry,
            #[inline(always)]
            |files| self.measure_with(cpu, geometry, files, boards),
        );
    }

    #[inline(always)]
    fn measure_with<W: Word, C: Cpu>(
        &mut self,
        cpu: C,
        geometry: &Geometry<W>,
        files: u32,
        boards: &[Board<W>; MAX_LANES],
    ) {
        let (load, splat) = (W::Lanes::<C>::load, W::Lanes::<C>::splat);
        let terrain = Terrain::new(cpu, geometry, files, load(cpu, boards.map(|board| board.empty)));
        let amazons = [load(cpu, boards.map(|board| board.ours)), load(cpu, boards.map(|board| board.theirs))];
        self.numbers = [boards[0].ours.count() as usize, boards[0].theirs.count() as usize];

        let none = splat(cpu, W::NONE);
        let mut covers = [Covers { queen: [Cover::new(none); 2], three_king_moves: Cover::new(none) }; 2];
        let mut reaches = ArrayVec::<_, { 2 * MAX_AMAZONS }>::new();
        for side in 0..2 {
            let mut left = amazons[side];
            for _ in 0..self.numbers[side] {
                let reach = Reach::new(&terrain, left.first());
                left = left.without(reach.square);
                covers[side].queen[0].add(reach.queen[0]);
                covers[side].queen[1].add(reach.queen[1]);
                covers[side].three_king_moves.add(reach.king[2]);
                reaches.push(reach);
            }
        }
        let [[our_one, our_two], [their_one, their_two]] = [covers[0].queen, covers[1].queen];
        let survey = Survey::new(&terrain, amazons, [our_one.once, their_one.once], [our_two.once, their_two.once]);
        let dead_ends = terrain.dead_ends(terrain.empty | amazons[0] | amazons[1]);
        let (rim, centre) = (splat(cpu, geometry.rim), splat(cpu, geometry.centre));
        let sets = BoardSets { survey, amazons, covers, dead_ends, rim, centre };

        let (sides, [shared]) = self.board.as_chunks_mut() else { unreachable!("one group is left over") };
        sets.count_shared(&terrain, shared);
        let (mut reaches, mut fight) = (reaches.iter(), none);
        for (side, counts) in sides.iter_mut().enumerate() {
            sets.count_side(&terrain, side, counts);
            for (counts, reach) in self.amazons[side].iter_mut().take(self.numbers[side]).zip(&mut reaches) {
                // Most amazons are in the same fight as the previous one, which saves a flood fill.
                if !reach.square.without(fight).all_empty() {
                    fight = sets.fight_of(&terrain, reach);
                }
                sets.count_amazon(&terrain, side, reach, fight, counts);
            }
        }
    }
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> Reach<L> {
    #[inline(always)]
    fn new(terrain: &Terrain<L>, square: L) -> Self {
        let (slides, neighbours) = (terrain.queen_step(square), terrain.king_step(square));
        let near = terrain.king_step(neighbours);
        Self { square, queen: [slides, terrain.queen_step(slides)], king: [neighbours, near, terrain.king_step(near)] }
    }
}

impl<L: Lanes<Word: Word, Cpu: Cpu>> BoardSets<L> {
    /// An amazon's *fight*: the contested squares and the amazons that are connected to it.
    #[inline(always)]
    fn fight_of(&self, terrain: &Terrain<L>, reach: &Reach<L>) -> L {
        let contested = self.survey.contested;
        terrain.flood(reach.square | reach.queen[1] & contested, contested | self.amazons[0] | self.amazons[1])
    }

    #[inline(always)]
    fn count_side(&self, terrain: &Terrain<L>, us: usize, counts: &mut [Counts; SIDE_GROUPS]) {
        let (Self { survey, dead_ends, .. }, them) = (self, 1 - us);
        let Survey { one, two, three, king, .. } = survey;
        let (queen_first, king_first, territory) = (survey.queen_first[us], king.first[us], survey.territory[us]);
        let far_off = king_first.without(three[0] | three[1]);
        let frontier = king_first & terrain.king_step(king.ever[them].without(king_first));
        let interior = queen_first.without(terrain.king_step(terrain.empty.without(queen_first)));
        let (doubly, doubly_by_them) = (self.covers[us].queen[0].twice, self.covers[them].queen[0].twice);
        let undisputed = one[us].without(one[them]);
        L::count_into(
            [
                queen_first,
                king_first,
                far_off,
                king_first & queen_first,
                king_first & *dead_ends,
                frontier,
                king.first_by_two[us],
                king.within_two[us],
            ],
            &mut counts[0],
        );
        L::count_into(
            [
                territory,
                one[us],
                two[us],
                one[us].without(two[them]),
                two[us].without(three[them]),
                undisputed,
                doubly,
                (doubly & one[them]).without(doubly_by_them),
            ],
            &mut counts[1],
        );
        L::count_into(
            [
                king_first & survey.chokes,
                undisputed & survey.chokes,
                territory & *dead_ends,
                interior,
                queen_first & king.first[them],
                king_first & survey.queen_ties,
                queen_first & self.rim,
                king_first & self.centre,
            ],
            &mut counts[2],
        );
    }

    #[inline(always)]
    fn count_shared(&self, terrain: &Terrain<L>, counts: &mut Counts) {
        let Survey { one, two, queen_ties, contested, chokes, ref king, .. } = self.survey;
        let king_ties = contested.without(king.first[0] | king.first[1]);
        let sets = [
            queen_ties,
            king_ties,
            one[0] & one[1],
            two[0] & two[1],
            contested,
            contested & self.dead_ends,
            contested & chokes,
            terrain.empty,
        ];
        L::count_into(sets, counts);
    }

    #[inline(always)]
    fn count_amazon(
        &self,
        terrain: &Terrain<L>,
        us: usize,
        reach: &Reach<L>,
        fight: L,
        counts: &mut [Counts; AMAZON_GROUPS],
    ) {
        let (survey, them) = (&self.survey, 1 - us);
        let Survey { one, two, queen_first, territory, king, .. } = survey;
        let Reach { square, queen: [slides, two_slides], king: [neighbours, near, around] } = *reach;
        let (friends, enemies) = (self.amazons[us], self.amazons[them]);
        // The squares that no friendly amazon also reaches depend on this one alone.
        let own_slides = slides.without(self.covers[us].queen[0].twice);
        let own_two_slides = two_slides.without(self.covers[us].queen[1].twice);
        let own_around = around.without(self.covers[us].three_king_moves.twice);
        // The 3×3 and 5×5 blocks include burnt squares, so their size shows how near the edge is.
        let block = terrain.spread(square, terrain.all);
        let wide_block = terrain.spread(block, terrain.all);
        L::count_into(
            [
                neighbours,
                slides,
                slides & two[them],
                own_slides,
                around & king.first[us],
                around.without(king.first[us]),
                neighbours & one[them],
                near,
            ],
            &mut counts[0],
        );
        L::count_into(
            [
                neighbours & king.first[us],
                neighbours & territory[us],
                neighbours & self.dead_ends,
                neighbours & survey.chokes,
                near & one[them],
                near & queen_first[us],
                near & queen_first[them],
                own_around & king.first[us],
            ],
            &mut counts[1],
        );
        L::count_into(
            [
                slides & one[them],
                slides & king.first[them],
                own_slides & queen_first[us],
                around & territory[us],
                two_slides,
                own_two_slides & queen_first[us],
                own_two_slides & survey.queen_ties,
                own_two_slides & queen_first[them],
            ],
            &mut counts[2],
        );
        L::count_into(
            [
                block & enemies,
                wide_block & enemies,
                wide_block & friends,
                wide_block,
                slides & self.centre,
                fight & terrain.empty,
                fight & enemies,
                fight & friends,
            ],
            &mut counts[3],
        );
    }
}
