//! Format 1 of the Amazons weights: a small value network, whose inputs are counts of squares. It has no policy.

use bytemuck::{Pod, Zeroable};

use crate::amazons::{Board, Cover, Geometry, Stage, Survey, Terrain};
use crate::search::centipawns_of_output;
use crate::util::bits::{Bitboard128, Bits};
use crate::util::simd::{Cpu, DenseWeights, Scalar};

/// There are 13 square counts for each side, and 6 shared ones.
const COUNTS: usize = 2 * 13 + 6;
const AMAZON_PAIRS: usize = 4;
const FIRST: usize = 32;
const SECOND: usize = 16;

/// Square counts are grouped into 12 bands, which widen as the count grows.
const BANDS: usize = 12;
const BAND_OF: [u8; 64] = {
    let starts = [1, 2, 3, 4, 5, 7, 9, 12, 16, 20, 25, 64];
    let (mut bands, mut squares, mut band) = ([0; 64], 0, 0);
    while squares < 64 {
        band += (squares == starts[band]) as usize;
        bands[squares] = band as u8;
        squares += 1;
    }
    bands
};

/// An amazon has four pairs of counts. Each pair selects a row of weights by the bands of its two counts.
const ROWS_PER_ROLE: usize = AMAZON_PAIRS * BANDS * BANDS;
/// The roles are the mover's amazon, the opponent's, and the one that is about to shoot.
const ARCHER: usize = 2;

/// Activations are in 256ths, the weights of the counts in 4096ths, and later weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Format1 {
    first_bias: [i16; FIRST],
    amazons: [[i16; FIRST]; 3 * ROWS_PER_ROLE],
    counts: DenseWeights<{ COUNTS / 2 }, FIRST>,
    second_bias: [i16; SECOND],
    second: DenseWeights<{ FIRST / 2 }, SECOND>,
    output: [i16; SECOND],
}

impl Format1 {
    pub fn evaluate(&self, geometry: &Geometry<Bitboard128>, board: Board<Bitboard128>, stage: Stage) -> i32 {
        let terrain = Terrain::new(Scalar, geometry, geometry.files.into(), board.empty);
        let (amazons, mut slides) = ([board.ours, board.theirs], [Cover::new(Bitboard128::NONE); 2]);
        for (amazons, slides) in amazons.iter().zip(&mut slides) {
            amazons.squares().for_each(|square| slides.add(geometry.queen_reach(square, board.empty)));
        }
        let one = slides.map(|slides| slides.once);
        let survey = Survey::new(&terrain, amazons, one, one.map(|one| terrain.queen_step(one)));

        let mut first = self.first_bias;
        for (us, them) in [(0, 1), (1, 0)] {
            for square in amazons[us].squares() {
                let (reach, neighbours) =
                    (geometry.queen_reach(square, board.empty), terrain.king_step(Bits::bit(square)));
                let near = terrain.king_step(neighbours);
                let (around, king_first) = (terrain.king_step(near), survey.king.first[us]);
                let pairs = [
                    [neighbours, reach],
                    [reach & survey.two[them], reach & !slides[us].twice],
                    [around & king_first, around & !king_first],
                    [neighbours & one[them], near],
                ];
                let rows = ROWS_PER_ROLE * if stage == Stage::ToShoot(square) { ARCHER } else { us };
                for (table, pair) in pairs.into_iter().enumerate() {
                    let [a, b] = pair.map(|set| usize::from(BAND_OF[set.count() as usize % 64]));
                    Scalar.accumulate(&mut first, &self.amazons[rows + (table * BANDS + a) * BANDS + b]);
                }
            }
        }
        let counts = board_counts(&terrain, &survey, terrain.dead_ends(board.empty | board.ours | board.theirs));
        Scalar.accumulate(&mut first, &Scalar.dense::<4, _, _, _>(&counts, &self.counts));
        let (mut active, mut second) = ([0; FIRST], self.second_bias);
        Scalar.accumulate_rectified(&mut active, &first);
        Scalar.accumulate(&mut second, &Scalar.dense::<10, _, _, _>(&active, &self.second));
        centipawns_of_output(Scalar.rectified_dot(&second, &self.output))
    }
}

fn board_counts(terrain: &Terrain<Bitboard128>, survey: &Survey<Bitboard128>, dead_ends: Bitboard128) -> [i16; COUNTS] {
    let Survey { one, two, three, queen_first, queen_ties, ref king, territory, contested, .. } = *survey;
    let [ours, theirs] = [(0, 1), (1, 0)].map(|(us, them)| {
        let first = king.first[us];
        [
            queen_first[us],
            first,
            first & !(three[0] | three[1]),
            first & queen_first[us],
            first & dead_ends,
            first & terrain.king_step(king.ever[them] & !first),
            king.first_by_two[us],
            king.within_two[us],
            territory[us],
            one[us],
            two[us],
            one[us] & !two[them],
            two[us] & !three[them],
        ]
    });
    let king_ties = contested & !(king.first[0] | king.first[1]);
    let shared = [queen_ties, king_ties, one[0] & one[1], two[0] & two[1], contested, contested & dead_ends];
    let mut sets = ours.into_iter().zip(theirs).flat_map(<[_; 2]>::from).chain(shared);
    std::array::from_fn(|_| sets.next().map_or(0, |set| set.count() as i16))
}
