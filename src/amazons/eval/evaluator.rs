//! Runs the networks for one thread: the value and policy of a board, and the solver's forecasts.

use std::cmp::Reverse;
use std::sync::{Arc, LazyLock};

use super::counts::BoardCounts;
use super::effort::{EffortNetwork, Forecast, Task};
use super::inputs::Inputs;
use super::network::{Buffers, Evaluation, Network};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::search::{Weights, centipawns_of_output, decode_network};
use crate::util::bits::Bitboard128;
use crate::util::simd::{Counts, Cpu, Lanes, MAX_LANES, compiled_for};

/// A pass of the network counts as this many nodes, so that a node takes about as long in the tree as in the solver.
const NODES_PER_PASS: u64 = 32;
/// The centipawns for each square by which a side's share of the contested squares is expected to exceed the
/// opponent's. It is fitted to games with unequal sides.
const HANDICAP_PER_SQUARE: i32 = 60;

type ValueFunction = dyn Fn(&Geometry<Bitboard128>, Board<Bitboard128>, Stage) -> Evaluation + Send + Sync;
/// Gives each legal step with its logit, in units of 2⁻¹⁸.
type PolicyFunction = dyn Fn(&Geometry<Bitboard128>, Board<Bitboard128>, Stage) -> Vec<(Move, i32)> + Send + Sync;

/// The network, and what replaces its outputs when the weights are in an older format.
#[derive(Clone)]
pub struct NetworkSet {
    pub network: Arc<Network>,
    pub value: Option<Arc<ValueFunction>>,
    pub policy: Option<Arc<PolicyFunction>>,
}

impl Weights for NetworkSet {
    const BYTES: usize = size_of::<Network>();

    fn built_in() -> Arc<Self> {
        static NETWORKS: LazyLock<Arc<NetworkSet>> =
            LazyLock::new(|| NetworkSet::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORKS)
    }

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        Some(Arc::new(Self { network: decode_network::<Network>(bytes)?.into(), value: None, policy: None }))
    }
}

/// A slide or a shot. Its `gap` is how far the policy's logit for it is below the best step's, in centipawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RatedStep {
    pub step: Move,
    pub gap: i32,
}

/// A whole move, with the evaluation after its slide and the policy's gaps for its two steps.
#[derive(Clone, Copy)]
pub struct RatedMove {
    pub slide: Evaluation,
    pub slide_gap: i32,
    pub shot_gap: i32,
}

#[derive(Clone)]
pub struct Evaluator<W: Word, C> {
    pub cpu: C,
    pub geometry: &'static Geometry<W>,
    /// The cost of the passes since this was last taken.
    pub nodes: u64,
    networks: NetworkSet,
    inputs: Inputs,
    buffers: Box<Buffers>,
    logits: Vec<(Move, i32)>,
    /// The counts of the last batch of forecasts.
    pub counts: BoardCounts,
}

impl<W: Word, C: Cpu> Evaluator<W, C> {
    pub fn new(cpu: C, geometry: &'static Geometry<W>, networks: &NetworkSet) -> Self {
        Self {
            cpu,
            geometry,
            nodes: 0,
            networks: networks.clone(),
            inputs: Inputs::default(),
            buffers: Buffers::new(),
            logits: Vec::new(),
            counts: BoardCounts::default(),
        }
    }

    /// Evaluates a board for its side to move. [`Self::steps`] then has the policy for it.
    #[inline(never)]
    pub fn evaluate(&mut self, board: Board<W>, stage: Stage) -> Evaluation {
        let Self { cpu, geometry, networks: NetworkSet { network, value, policy }, inputs, buffers, logits, .. } = self;
        let (cpu, wide) = (*cpu, || Geometry::of(geometry.files, geometry.ranks));
        self.nodes += NODES_PER_PASS;
        if let (Some(value), Some(policy)) = (&value, policy) {
            *logits = policy(wide(), board.widen(), stage);
            return value(wide(), board.widen(), stage);
        }
        let evaluation = compiled_for!(cpu, {
            inputs.read(geometry, &board, stage);
            let evaluation = network.evaluate(cpu, inputs, buffers);
            logits.clear();
            for from in stage.origins(&board).squares() {
                let origin = network.origin(cpu, buffers, inputs.index(from));
                for to in geometry.queen_reach(from, board.empty).squares() {
                    let logit = network.rate(cpu, buffers, origin, geometry.line(from, to), inputs.index(to));
                    logits.push((stage.step(from, to), logit));
                }
            }
            Evaluation { centipawns: evaluation.centipawns + handicap(geometry, &board), ..evaluation }
        });
        value.as_ref().map_or(evaluation, |value| value(wide(), board.widen(), stage))
    }

    /// The legal steps of the board that was evaluated last, the policy's favourite first.
    pub fn steps(&mut self) -> Vec<RatedStep> {
        self.logits.sort_by_key(|&(_, logit)| Reverse(logit));
        let rated =
            |&(step, logit): &(Move, i32)| RatedStep { step, gap: centipawns_of_output(self.logits[0].1 - logit) };
        self.logits.iter().map(rated).collect()
    }

    /// Rates legal moves with one pass for the board, and one for each run of moves with the same slide.
    pub fn rate_moves(&mut self, board: Board<W>, moves: &[Move]) -> Vec<RatedMove> {
        let gap_of =
            |steps: &[RatedStep], step| steps.iter().find(|rated| rated.step == step).expect("it is legal").gap;
        self.evaluate(board, Stage::ToSlide);
        let (slides, mut rated) = (self.steps(), Vec::with_capacity(moves.len()));
        for run in moves.chunk_by(|a, b| a.slide() == b.slide()) {
            let (slid, stage) = board.after(Stage::ToSlide, run[0]);
            let (slide, slide_gap, shots) = (self.evaluate(slid, stage), gap_of(&slides, run[0].slide()), self.steps());
            let shot_gaps = run.iter().map(|action| gap_of(&shots, stage.step(action.to, action.arrow)));
            rated.extend(shot_gaps.map(|shot_gap| RatedMove { slide, slide_gap, shot_gap }));
        }
        rated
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

    /// Forecasts the first `count` boards, with one board in each SIMD lane.
    #[inline(never)]
    fn forecast_batch(&mut self, boards: &[Board<W>; MAX_LANES], tasks: Counts, count: usize) -> [Forecast; MAX_LANES] {
        compiled_for!(self.cpu, {
            self.counts.measure(self.cpu, self.geometry, boards);
            EffortNetwork::built_in().forecast(self.cpu, &self.counts, tasks, count)
        })
    }
}

/// What it is worth to have more amazons than the opponent. The network has only learned from equal sides, so this
/// assumes that the contested squares will be divided evenly among the amazons that can reach them.
#[inline(always)]
fn handicap<W: Word>(geometry: &Geometry<W>, board: &Board<W>) -> i32 {
    if board.ours.count() == board.theirs.count() {
        return 0;
    }
    let contested = board.contested(geometry);
    let [ours, theirs] = [board.ours, board.theirs].map(|side| (side & geometry.dilate(contested)).count() as i32);
    HANDICAP_PER_SQUARE * contested.count() as i32 * (ours - theirs) / (ours + theirs).max(1)
}
