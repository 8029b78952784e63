//! Scores Amazons boards in batches, one to a vector lane.

use std::sync::Arc;

use super::features::Features;
use super::network::{Inputs, Network};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::util::bits::Square;
use crate::util::simd::{Cpu, Lanes, MAX_LANES, compiled_for};

#[derive(Clone)]
pub struct Evaluator<W: Word, C> {
    pub cpu: C,
    pub geometry: &'static Geometry<W>,
    network: Arc<Network>,
    features: Features,
}

impl<W: Word, C: Cpu> Evaluator<W, C> {
    pub fn new(cpu: C, geometry: &'static Geometry<W>, network: Arc<Network>) -> Self {
        Self { cpu, geometry, network, features: Features::default() }
    }

    /// The features of the boards evaluated last.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The score of one board for its side to move, in centipawns.
    pub fn evaluate(&mut self, board: Board<W>, stage: Stage) -> i32 {
        let mut score = [0];
        self.evaluate_all(&mut score, |_| (board, stage));
        score[0]
    }

    /// Lists the slides or the shots that come next, each with its score for the side that makes it.
    #[inline(always)]
    pub fn score_steps(&mut self, board: &Board<W>, stage: Stage, steps: &mut Vec<Move>, scores: &mut Vec<i32>) {
        steps.clear();
        match stage {
            Stage::ToSlide => {
                for from in board.ours.squares() {
                    for to in self.geometry.queen_reach(from, board.empty).squares() {
                        steps.push(Move { from, to, arrow: Square::default() });
                    }
                }
                scores.resize(steps.len(), 0);
                self.evaluate_all(scores, |index| {
                    (board.slide(steps[index].from, steps[index].to), Stage::ToShoot(steps[index].to))
                });
            }
            Stage::ToShoot(archer) => {
                for arrow in self.geometry.queen_reach(archer, board.empty).squares() {
                    steps.push(Move { from: archer, to: archer, arrow });
                }
                scores.resize(steps.len(), 0);
                self.evaluate_all(scores, |index| (board.shoot(steps[index].arrow), Stage::ToSlide));
                for score in scores {
                    *score = -*score;
                }
            }
        }
    }

    /// Fills `scores[i]` with the score of `board_at(i)`. The boards must be siblings.
    #[inline(always)]
    pub fn evaluate_all(&mut self, scores: &mut [i32], board_at: impl Fn(usize) -> (Board<W>, Stage)) {
        let lanes = W::Lanes::<C>::COUNT;
        for (batch, scores) in scores.chunks_mut(lanes).enumerate() {
            let (mut boards, mut stages) = ([Board::default(); MAX_LANES], [Stage::ToSlide; MAX_LANES]);
            for lane in 0..lanes {
                (boards[lane], stages[lane]) = board_at(batch * lanes + lane.min(scores.len() - 1));
            }
            self.evaluate_batch(scores, &boards, &stages);
        }
    }

    #[inline(never)]
    fn evaluate_batch(&mut self, scores: &mut [i32], boards: &[Board<W>; MAX_LANES], stages: &[Stage; MAX_LANES]) {
        compiled_for!(self.cpu, {
            self.features.measure(self.cpu, self.geometry, boards);
            for (lane, score) in scores.iter_mut().enumerate() {
                let inputs = Inputs { features: &self.features, lane, board: &boards[lane], stage: stages[lane] };
                *score = self.network.score(self.cpu, inputs);
            }
        })
    }
}
