//! Scores Amazons boards in batches, one to a vector lane, and picks the steps that are worth it.

use std::ops::Range;

use super::features::Features;
use super::networks::{EffortNetwork, Evaluation, Forecast, NetworkSet, Task, ValueFunction};
use super::policy::{Ratings, SquareRows};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::util::simd::{Counts, Cpu, Lanes, MAX_LANES, compiled_for};

/// A slide or a shot, with two opinions of it in centipawns for the side that makes it.
#[derive(Clone, Copy)]
pub struct ScoredStep {
    pub step: Move,
    pub score: i32,
    /// How far the policy puts it behind its own first choice.
    pub policy_gap: i32,
}

#[derive(Clone)]
pub struct Evaluator<W: Word, C> {
    pub cpu: C,
    pub geometry: &'static Geometry<W>,
    networks: NetworkSet,
    features: Features,
    rows: SquareRows,
    ratings: Ratings,
    scores: Vec<i32>,
}

impl<W: Word, C: Cpu> Evaluator<W, C> {
    pub fn new(cpu: C, geometry: &'static Geometry<W>, networks: &NetworkSet) -> Self {
        Self {
            cpu,
            geometry,
            networks: networks.clone(),
            features: Features::default(),
            rows: SquareRows::default(),
            ratings: Ratings::default(),
            scores: Vec::new(),
        }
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

    /// Scores the slides or the shots that come next, as far as the policy ranks them within
    /// `places`. Returns whether those reach to the last.
    #[inline(always)]
    pub fn score_steps(
        &mut self,
        board: &Board<W>,
        stage: Stage,
        places: Range<usize>,
        scored: &mut Vec<ScoredStep>,
    ) -> bool {
        let complete = self.pick_steps(board, stage, places, scored);
        let mut scores = std::mem::take(&mut self.scores);
        scores.resize(scored.len(), 0);
        self.evaluate_all(&mut scores, |index| board.after(stage, scored[index].step));
        for (scored, &score) in scored.iter_mut().zip(&scores) {
            scored.score = if stage == Stage::ToSlide { score } else { -score };
        }
        self.scores = scores;
        complete
    }

    #[inline(never)]
    fn pick_steps(
        &mut self,
        board: &Board<W>,
        stage: Stage,
        places: Range<usize>,
        picked: &mut Vec<ScoredStep>,
    ) -> bool {
        compiled_for!(self.cpu, {
            let policy = &self.networks.stages.policy[stage.index()];
            let mut ranking = self.ratings.rank(
                #[inline(always)]
                |ratings| {
                    let take = |origin, target, rating| ratings.push(origin, target, rating);
                    policy.rate(self.cpu, self.geometry, (board, stage), &mut self.rows, take);
                },
            );
            picked.clear();
            let mut best = None;
            for place in 0..places.end {
                let Some((origin, target, rating)) = ranking.next(self.cpu) else { break };
                let policy_gap = *best.get_or_insert(rating) - rating;
                if place >= places.start {
                    picked.push(ScoredStep { step: stage.step(origin, target), score: 0, policy_gap });
                }
            }
            ranking.left == 0
        })
    }

    /// Fills `scores[i]` with the score of `board_at(i)`. The boards must be siblings.
    #[inline(always)]
    pub fn evaluate_all(&mut self, scores: &mut [i32], board_at: impl Fn(usize) -> (Board<W>, Stage)) {
        self.judge_all(scores, board_at, |evaluation| evaluation.centipawns);
    }

    /// The same for the lead of the side to move.
    pub fn lead_all(&mut self, leads: &mut [i32], board_at: impl Fn(usize) -> (Board<W>, Stage)) {
        self.judge_all(leads, board_at, |evaluation| evaluation.lead);
    }

    /// Fills `forecasts[i]` for the board and the task of `question(i)`. The boards must be siblings.
    #[inline(always)]
    pub fn forecast_all(&mut self, forecasts: &mut [Forecast], question: impl Fn(usize) -> (Board<W>, Task)) {
        let lanes = W::Lanes::<C>::COUNT;
        for (batch, forecasts) in forecasts.chunks_mut(lanes).enumerate() {
            let (mut boards, mut tasks) = ([Board::default(); MAX_LANES], Counts::default());
            for (lane, board) in boards[..lanes].iter_mut().enumerate() {
                (*board, tasks.0[lane]) = question(batch * lanes + lane.min(forecasts.len() - 1));
            }
            forecasts.copy_from_slice(&self.forecast_batch(&boards, tasks, forecasts.len())[..forecasts.len()]);
        }
    }

    #[inline(never)]
    fn forecast_batch(&mut self, boards: &[Board<W>; MAX_LANES], tasks: Counts, count: usize) -> [Forecast; MAX_LANES] {
        compiled_for!(self.cpu, {
            self.features.measure(self.cpu, self.geometry, boards);
            EffortNetwork::built_in().forecast(self.cpu, &self.features, tasks, count)
        })
    }

    #[inline(always)]
    fn judge_all(
        &mut self,
        results: &mut [i32],
        board_at: impl Fn(usize) -> (Board<W>, Stage),
        part: impl Fn(Evaluation) -> i32,
    ) {
        let lanes = W::Lanes::<C>::COUNT;
        for (batch, results) in results.chunks_mut(lanes).enumerate() {
            let (mut boards, mut stages) = ([Board::default(); MAX_LANES], [Stage::ToSlide; MAX_LANES]);
            for lane in 0..lanes {
                (boards[lane], stages[lane]) = board_at(batch * lanes + lane.min(results.len() - 1));
            }
            let evaluations = self.judge_batch(&boards, &stages[..results.len()]);
            for (result, evaluation) in results.iter_mut().zip(evaluations) {
                *result = part(evaluation);
            }
        }
    }

    /// Judges as many boards as there are `stages`.
    #[inline(never)]
    fn judge_batch(&mut self, boards: &[Board<W>; MAX_LANES], stages: &[Stage]) -> [Evaluation; MAX_LANES] {
        compiled_for!(self.cpu, {
            self.features.measure(self.cpu, self.geometry, boards);
            if let Some(value) = &self.networks.value_override {
                return self.judge_with(&**value, boards, stages);
            }
            let mut archers = [None; MAX_LANES];
            for ((archer, stage), board) in archers.iter_mut().zip(stages).zip(boards) {
                *archer = stage.archer_among(board.ours);
            }
            self.networks.stages.value[stages[0].index()].judge(self.cpu, &self.features, &archers[..stages.len()])
        })
    }

    #[cold]
    fn judge_with(&self, value: &ValueFunction, boards: &[Board<W>], stages: &[Stage]) -> [Evaluation; MAX_LANES] {
        let geometry = Geometry::of(self.geometry.files, self.geometry.ranks);
        std::array::from_fn(|lane| {
            let centipawns = stages.get(lane).map_or(0, |&stage| value(geometry, boards[lane].widen(), stage));
            // The score has to stand in for the lead.
            Evaluation { centipawns, lead: centipawns }
        })
    }
}
