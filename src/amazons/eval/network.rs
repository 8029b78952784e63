//! The network that turns a board's features into a score. `scripts/training/amazons.py` is its twin.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::features::{AMAZON_PAIRS, BOARD_FEATURES, Features};
use crate::amazons::board::{Board, Stage};
use crate::amazons::geometry::Word;
use crate::search::{Weights, centipawns_of_output};
use crate::util::simd::{Cpu, DenseWeights};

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
pub struct Network {
    first_bias: [i16; FIRST],
    amazons: [[i16; FIRST]; 3 * ROWS_PER_ROLE],
    counts: DenseWeights<{ BOARD_FEATURES / 2 }, FIRST>,
    second_bias: [i16; SECOND],
    second: DenseWeights<{ FIRST / 2 }, SECOND>,
    output: [i16; SECOND],
}

impl Weights for Network {
    fn built_in() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}

/// What the network sees of the board in one lane.
#[derive(Clone, Copy)]
pub struct Inputs<'a, W> {
    pub features: &'a Features,
    pub lane: usize,
    pub board: &'a Board<W>,
    pub stage: Stage,
}

impl<'a, W: Word> Inputs<'a, W> {
    #[inline(always)]
    pub fn counts(self) -> &'a [i16; BOARD_FEATURES] {
        &self.features.board[self.lane]
    }

    #[inline(always)]
    pub fn for_each_amazon_row(self, mut visit: impl FnMut(usize)) {
        let band = |count: i16| usize::from(BAND_OF[count as usize % 64]);
        let archer = match self.stage {
            Stage::ToShoot(square) => (self.board.ours & W::below(square)).count() as usize,
            Stage::ToSlide => usize::MAX,
        };
        for (side, set) in [self.board.ours, self.board.theirs].into_iter().enumerate() {
            for (index, amazon) in self.features.amazons[side].iter().take(set.count() as usize).enumerate() {
                let first = ROWS_PER_ROLE * if side == 0 && index == archer { ARCHER } else { side };
                for (table, lanes) in (0..).step_by(2).zip(amazon) {
                    let [a, b, c, d] = lanes[self.lane];
                    visit(first + (table * BANDS + band(a)) * BANDS + band(b));
                    visit(first + ((table + 1) * BANDS + band(c)) * BANDS + band(d));
                }
            }
        }
    }
}

impl Network {
    /// The score for the side to move, in centipawns.
    #[inline(always)]
    pub fn score<W: Word>(&self, cpu: impl Cpu, inputs: Inputs<W>) -> i32 {
        let mut first = self.first_bias;
        inputs.for_each_amazon_row(
            #[inline(always)]
            |row| cpu.accumulate(&mut first, &self.amazons[row]),
        );
        cpu.accumulate(&mut first, &cpu.dense::<4, _, _, _>(inputs.counts(), &self.counts));
        let mut second = self.second_bias;
        cpu.accumulate(&mut second, &cpu.dense::<10, _, _, _>(&first, &self.second));
        centipawns_of_output(cpu.rectified_dot(&second, &self.output))
    }
}
