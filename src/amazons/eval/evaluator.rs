//! Runs the networks on batches of boards, with one board in each SIMD lane.

use std::ops::Range;

use super::features::{AMAZON_GROUPS, Features, first_lane};
use super::networks::{EffortNetwork, Evaluation, Forecast, NetworkSet, Task, ValueFunction};
use super::policy::{Ratings, SquareRows};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::util::simd::{Counts, Cpu, Lanes, MAX_LANES, compiled_for};

/// The most amazons of each side that fit a training row.
const AMAZON_SLOTS: usize = 4;

/// A slide or a shot as the value and policy networks rate it, in centipawns for the side that makes it.
#[derive(Clone, Copy)]
pub struct ScoredStep {
    pub step: Move,
    pub score: i32,
    /// How far the policy rates it below the policy's best step.
    pub policy_gap: i32,
}

#[derive(Clone)]
pub struct Evaluator<W: Word, C> {
    pub cpu: C,
    pub geometry: &'static Geometry<W>,
    networks: NetworkSet,
    /// The features of the last batch.
    pub(super) features: Features,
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

    /// The score of one board for its side to move, in centipawns.
    pub fn evaluate(&mut self, board: Board<W>, stage: Stage) -> i32 {
        let mut score = [0];
        self.evaluate_all(&mut score, |_| (board, stage));
        score[0]
    }

    /// Scores the next steps whose ranks by the policy lie in `ranks`. Returns whether no lower-ranked step is left.
    #[inline(always)]
    pub fn score_steps(
        &mut self,
        board: &Board<W>,
        stage: Stage,
        ranks: Range<usize>,
        scored: &mut Vec<ScoredStep>,
    ) -> bool {
        let complete = self.pick_steps(board, stage, ranks, scored);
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
        ranks: Range<usize>,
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
            for rank in 0..ranks.end {
                let Some((origin, target, rating)) = ranking.next(self.cpu) else { break };
                let policy_gap = *best.get_or_insert(rating) - rating;
                if rank >= ranks.start {
                    picked.push(ScoredStep { step: stage.step(origin, target), score: 0, policy_gap });
                }
            }
            ranking.left == 0
        })
    }

    /// Fills `scores[i]` with the score of `board_at(i)`. All boards must have the same stage and numbers of amazons.
    #[inline(always)]
    pub fn evaluate_all(&mut self, scores: &mut [i32], board_at: impl Fn(usize) -> (Board<W>, Stage)) {
        self.run_value_network(scores, board_at, |evaluation| evaluation.centipawns);
    }

    /// Like `evaluate_all`, but gives the lead of the side to move.
    pub fn lead_all(&mut self, leads: &mut [i32], board_at: impl Fn(usize) -> (Board<W>, Stage)) {
        self.run_value_network(leads, board_at, |evaluation| evaluation.lead);
    }

    /// Fills `forecasts[i]` for the board and task of `question(i)`. All boards must have the same numbers of amazons.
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
    fn run_value_network(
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
            let evaluations = self.evaluate_batch(&boards, &stages[..results.len()]);
            for (result, evaluation) in results.iter_mut().zip(evaluations) {
                *result = part(evaluation);
            }
        }
    }

    /// Evaluates the first `stages.len()` boards.
    #[inline(never)]
    fn evaluate_batch(&mut self, boards: &[Board<W>; MAX_LANES], stages: &[Stage]) -> [Evaluation; MAX_LANES] {
        compiled_for!(self.cpu, {
            self.features.measure(self.cpu, self.geometry, boards);
            if let Some(value) = &self.networks.value_override {
                return self.evaluate_with_override(&**value, boards, stages);
            }
            let mut archers = [None; MAX_LANES];
            for ((archer, stage), board) in archers.iter_mut().zip(stages).zip(boards) {
                *archer = stage.archer_among(board.ours);
            }
            self.networks.stages.value[stages[0].index()].evaluate(self.cpu, &self.features, &archers[..stages.len()])
        })
    }

    #[cold]
    fn evaluate_with_override(
        &self,
        value: &ValueFunction,
        boards: &[Board<W>],
        stages: &[Stage],
    ) -> [Evaluation; MAX_LANES] {
        let geometry = Geometry::of(self.geometry.files, self.geometry.ranks);
        std::array::from_fn(|lane| {
            let centipawns = stages.get(lane).map_or(0, |&stage| value(geometry, boards[lane].widen(), stage));
            // An override gives no lead, so its score is used instead.
            Evaluation { centipawns, lead: centipawns }
        })
    }
}

/// Appends the value network's inputs to a training row, and returns the score. They are the stage, the board's counts,
/// and each side's amazons' counts with the archer first. `None` if a side has too many amazons.
pub fn add_value_inputs<W: Word>(
    evaluator: &mut Evaluator<W, impl Cpu>,
    board: Board<W>,
    stage: Stage,
    row: &mut Vec<u8>,
) -> Option<i32> {
    let score = evaluator.evaluate(board, stage);
    let features = &evaluator.features;
    let mut sides = [0, 1].map(|side| features.amazons(side).to_vec());
    if sides.iter().any(|amazons| amazons.len() > AMAZON_SLOTS) {
        return None;
    }
    stage.archer_among(board.ours).inspect(|&archer| sides[0].swap(0, archer));
    row.push(stage.index() as u8);
    row.extend(first_lane(&features.board));
    for mut amazons in sides {
        amazons.resize(AMAZON_SLOTS, [Counts::default(); AMAZON_GROUPS]);
        row.extend(first_lane(amazons.as_flattened()));
    }
    Some(score)
}
