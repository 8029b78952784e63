//! The evaluation that weights in format 1 belong to. It reads the first counts of each kind.

use bytemuck::{Pod, Zeroable};

use super::features::{Features, SIDE_GROUPS};
use super::networks::Evaluation;
use crate::search::centipawns_of_output;
use crate::util::simd::{Cpu, DenseWeights, MAX_LANES, compiled_for};

/// Of the board it reads so many counts for each side in turn, and then so many for neither.
const SIDE_COUNTS: usize = 13;
const COUNTS: usize = 2 * SIDE_COUNTS + 6;
const AMAZON_PAIRS: usize = 4;
const FIRST: usize = 32;
const SECOND: usize = 16;

/// A number of squares matters less precisely the larger it is, so it falls into one of 12 bands.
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

/// Each pair of an amazon's counts picks a row by its two bands.
const ROWS_PER_ROLE: usize = AMAZON_PAIRS * BANDS * BANDS;
/// The roles are the mover's amazon, the opponent's, and the one that is about to shoot.
const ARCHER: usize = 2;

/// Activations are in 256ths, the weights of the counts in 4096ths, and later weights in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Format1Network {
    first_bias: [i16; FIRST],
    amazons: [[i16; FIRST]; 3 * ROWS_PER_ROLE],
    counts: DenseWeights<{ COUNTS / 2 }, FIRST>,
    second_bias: [i16; SECOND],
    second: DenseWeights<{ FIRST / 2 }, SECOND>,
    output: [i16; SECOND],
}

impl Format1Network {
    /// Judges a lane for each of `archers`. The score has to stand in for the lead.
    pub fn judge(&self, cpu: impl Cpu, features: &Features, archers: &[Option<usize>]) -> [Evaluation; MAX_LANES] {
        std::array::from_fn(|lane| {
            let centipawns = archers.get(lane).map_or(0, |&archer| self.score(cpu, features, lane, archer));
            Evaluation { centipawns, lead: centipawns }
        })
    }

    #[inline(never)]
    fn score(&self, cpu: impl Cpu, features: &Features, lane: usize, archer: Option<usize>) -> i32 {
        compiled_for!(cpu, {
            let band = |count: u8| usize::from(BAND_OF[usize::from(count) % 64]);
            let mut first = self.first_bias;
            for side in 0..2 {
                for (index, [counts, ..]) in features.amazons(side).iter().enumerate() {
                    let rows = ROWS_PER_ROLE * if side == 0 && archer == Some(index) { ARCHER } else { side };
                    for (table, &[a, b]) in counts.0[lane].as_chunks().0.iter().enumerate() {
                        cpu.accumulate(&mut first, &self.amazons[rows + (table * BANDS + band(a)) * BANDS + band(b)]);
                    }
                }
            }
            let counts: [i16; COUNTS] = std::array::from_fn(|input| {
                let (part, index) =
                    if input < 2 * SIDE_COUNTS { (input % 2, input / 2) } else { (2, input - 2 * SIDE_COUNTS) };
                features.board[part * SIDE_GROUPS + index / 8].0[lane][index % 8].into()
            });
            cpu.accumulate(&mut first, &cpu.dense::<4, _, _, _>(&counts, &self.counts));
            let (mut active, mut second) = ([0; FIRST], self.second_bias);
            cpu.accumulate_rectified(&mut active, &first);
            cpu.accumulate(&mut second, &cpu.dense::<10, _, _, _>(&active, &self.second));
            centipawns_of_output(cpu.rectified_dot(&second, &self.output))
        })
    }
}
