//! Format 2 of the Amazons weights: a value network and a policy network, whose inputs are counts of squares.

use bytemuck::{Pod, Zeroable};

use crate::amazons::{
    Board, BoardCounts, Both, CountLayers, Cover, Evaluation, Geometry, LINES, Move, SECOND, Stage, Survey, Terrain,
};
use crate::search::centipawns_of_output;
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::simd::{ByteWeights, Cpu, Lanes, MAX_LANES, Scalar, UNITS};

/// A square's counts come in this many groups of eight.
const SQUARE_GROUPS: usize = 4;
/// A sixteenth, in the units of an output.
const MIN_SHARPNESS: i64 = 1 << 14;

/// Each network comes twice: for a side that is to slide, and for one that is to shoot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Format2 {
    value: [ValueNetwork; 2],
    policy: [PolicyNetwork; 2],
}

/// The score is the mover's expected lead times a *sharpness*, which says how surely such a lead wins.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ValueNetwork {
    layers: CountLayers,
    lead: [i16; SECOND],
    sharpness: [i16; SECOND],
    padding: [i16; SECOND],
}

/// Activations and the weights of counts are in 256ths, and those of the output in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PolicyNetwork {
    origin: [ByteWeights; SQUARE_GROUPS],
    target: [ByteWeights; SQUARE_GROUPS],
    lines: [[i16; UNITS]; LINES],
    output: [i16; UNITS],
}

impl Format2 {
    pub fn evaluate(&self, geometry: &Geometry<Bitboard128>, board: Board<Bitboard128>, stage: Stage) -> Evaluation {
        let (network, mut counts) = (&self.value[usize::from(stage != Stage::ToSlide)], BoardCounts::default());
        counts.measure(Scalar, geometry, &[board; MAX_LANES]);
        let archer = board.ours.squares().position(|square| stage == Stage::ToShoot(square));
        let read = |second: &[i16; SECOND]| {
            let lead = Scalar.rectified_dot(second, &network.lead);
            let sharpness = i64::from(Scalar.rectified_dot(second, &network.sharpness)).abs() + MIN_SHARPNESS;
            let logit = ((i64::from(lead) * sharpness) >> 18).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            Evaluation { centipawns: centipawns_of_output(logit), lead: centipawns_of_output(lead) }
        };
        network.layers.run(Scalar, &counts, &[archer], |_| [0; UNITS], read)[0]
    }

    /// Each legal step with its logit.
    pub fn policy(
        &self,
        geometry: &Geometry<Bitboard128>,
        board: Board<Bitboard128>,
        stage: Stage,
    ) -> Vec<(Move, i32)> {
        let (network, mut logits) = (&self.policy[usize::from(stage != Stage::ToSlide)], Vec::new());
        let features = SquareFeatures::new(geometry, &board);
        for from in stage.origins(&board).squares() {
            let origin = Scalar.weigh(&[0; UNITS], &features.counts(from), &network.origin);
            for to in geometry.queen_reach(from, board.empty).squares() {
                let mut hidden = Scalar.weigh(&origin, &features.counts(to), &network.target);
                Scalar.accumulate(&mut hidden, &network.lines[geometry.line(from, to)]);
                logits.push((stage.step(from, to), Scalar.rectified_dot(&hidden, &network.output)));
            }
        }
        logits
    }
}

struct SquareFeatures {
    terrain: Terrain<Bitboard128>,
    survey: Survey<Bitboard128>,
    amazons: Both<Bitboard128>,
    /// Each side's slides by their direction, and the squares that two of its amazons reach.
    rays: Both<[Bitboard128; 8]>,
    doubly: Both<Bitboard128>,
}

impl SquareFeatures {
    fn new(geometry: &Geometry<Bitboard128>, board: &Board<Bitboard128>) -> Self {
        let terrain = Terrain::new(Scalar, geometry, geometry.files.into(), board.empty);
        let amazons = [board.ours, board.theirs];
        let rays = [terrain.rays(amazons[0]), terrain.rays(amazons[1])];
        let [mut ours, mut theirs] = [Cover::new(Bitboard128::NONE); 2];
        for (our_ray, their_ray) in rays[0].into_iter().zip(rays[1]) {
            ours.add(our_ray & terrain.empty);
            theirs.add(their_ray & terrain.empty);
        }
        let two = [terrain.queen_step(ours.once), terrain.queen_step(theirs.once)];
        let survey = Survey::new(&terrain, amazons, [ours.once, theirs.once], two);
        Self { terrain, survey, amazons, rays, doubly: [ours.twice, theirs.twice] }
    }

    fn counts(&self, square: Square) -> [[u8; 8]; SQUARE_GROUPS] {
        let square = Bitboard128::bit(square);
        let Self { terrain, survey, amazons: [friends, enemies], doubly, .. } = self;
        let Survey { one, two, queen_first, queen_ties, king, territory, chokes, .. } = survey;
        // A side's *shadow* is the squares that it reaches through this square, and loses if the square is blocked.
        let (mut slides, mut shadows) = (square, [square; 2]);
        for (direction, ray) in terrain.rays(square).into_iter().enumerate() {
            slides |= ray;
            shadows = [shadows[0] | ray & self.rays[0][direction], shadows[1] | ray & self.rays[1][direction]];
        }
        let (slides, shadows) = (slides.without(square), [shadows[0].without(square), shadows[1].without(square)]);
        let neighbours = terrain.king_step(square).without(square);
        let near = terrain.king_step(neighbours);
        let around = terrain.king_step(near);
        let block = terrain.spread(square, terrain.all);
        let wide_block = terrain.spread(block, terrain.all);
        let sets = [
            [
                square & one[1],
                square & two[1],
                square & doubly[0],
                square & doubly[1],
                square & king.first[0],
                square & king.first[1],
                square & territory[0],
                square & *chokes,
            ],
            [
                neighbours,
                neighbours & one[1],
                neighbours & king.first[0],
                block & *enemies,
                block & *friends,
                wide_block & *enemies,
                wide_block & *friends,
                wide_block,
            ],
            [
                slides,
                slides & queen_first[1],
                slides & *queen_ties,
                slides.without(one[0]),
                slides & king.first[1],
                near,
                around & king.first[0],
                around & king.first[1],
            ],
            [
                shadows[0],
                shadows[0].without(doubly[0]),
                shadows[1],
                shadows[1].without(doubly[1]),
                near & queen_first[0],
                near & queen_first[1],
                neighbours & *chokes,
                around & territory[0],
            ],
        ];
        sets.map(|group| group.map(|set| set.count() as u8))
    }
}
