//! One visit to the tree: selection by PUCT, expansion, evaluation and backup.
//!
//! A visit ends with one pass of the network, not with a playout. Below the root a move is two *steps*, the slide and
//! the shot, each a level of the tree. A node's value is worked out afresh from its edges after each visit, as in Monte
//! Carlo graph search, so it does not matter how many parents share the node.

use arrayvec::ArrayVec;

use super::history::{History, corrected};
use super::params;
use super::puct::{prior_weight, select};
use super::tree::{Edge, MAX_VISITS, Mate, Node, OTHER_STEPS, Outcome, STEPS_PER_NODE, State, Tree, value_of};
use crate::amazons::board::{Board, Stage};
use crate::amazons::eval::{Evaluation, Evaluator, RatedStep};
use crate::amazons::geometry::Word;
use crate::amazons::solver::{Goal, Solver};
use crate::util::simd::Cpu;

/// One thread's work on the tree.
pub struct Worker<'a, W: Word, C> {
    tree: Tree<'a>,
    history: History,
    pub evaluator: Evaluator<W, C>,
    /// Tries to prove positions, late in the game. It reports its own node count.
    solver: Option<Solver<'a, W, C>>,
    /// The fewest empty squares that a visit has reached. Each ply burns one.
    pub fewest_empty: u32,
}

impl<'a, W: Word, C: Cpu> Worker<'a, W, C> {
    pub fn new(tree: Tree<'a>, evaluator: Evaluator<W, C>, solver: Option<Solver<'a, W, C>>) -> Self {
        Self { tree, history: History::new(), evaluator, solver, fewest_empty: u32::MAX }
    }

    /// Makes one visit along `edge`, which leads to `state`.
    pub fn visit(&mut self, edge: Edge, state: State<W>) {
        edge.begin_visit();
        self.fewest_empty = self.fewest_empty.min(state.board.empty.count());
        let visits = edge.visits() + edge.threads();

        // Step 1. Stop if the result is proved: the game is over, or the solver finds a quick proof.
        if let Some(proof) = self.find_proof(&state, visits) {
            return edge.end_visit(Outcome::Proved(proof));
        }
        let correction = self.history.correction(&state);
        let outcome = match self.tree.find(&state) {
            // Step 2. Expansion and evaluation of a leaf.
            None => Outcome::Value(corrected(self.expand(&state), correction)),
            Some(node) => {
                // Step 3. Selection. A node with more visits than this edge has been searched further through another
                // parent. In that case the visit does not descend, and only backs up the node's value.
                let next = if node.visits().min(MAX_VISITS) < visits { self.select_step(&node, &state) } else { None };
                if let Some(next) = next {
                    self.visit(next, state.after(next.step()));
                }
                // Step 4. Backup. The history learns how far the network was off.
                let outcome = back_up(&node, correction);
                if let (Outcome::Value(value), Some(next)) = (outcome, next) {
                    self.history.learn(&state, visits, value - node.static_value(), next);
                }
                outcome
            }
        };
        edge.end_visit(if state.is_new_turn() { outcome.a_ply_earlier() } else { outcome });
    }

    fn select_step<'n>(&self, node: &'n Node, state: &State<W>) -> Option<Edge<'n>> {
        let exploration = self.exploration((node.visits() - 1).into());
        select(node.edges(), exploration, |step| self.history.adjustment(state, step), |_| false)
    }

    /// The weight of the priors in PUCT, at a node whose edges have this many `visits`. Where values are volatile, the
    /// priors need more weight to compete with them.
    pub fn exploration(&self, visits: u64) -> f32 {
        let growth = 1.0 + params::c_puct_growth() * (visits | 1).ilog2() as f32;
        params::c_puct() * growth * (visits.max(1) as f32 * self.history.volatility).sqrt()
    }

    /// A proof for the side that has just moved.
    fn find_proof(&mut self, state: &State<W>, visits: u32) -> Option<Mate> {
        if !state.is_new_turn() {
            return None;
        }
        if !state.board.can_move(self.evaluator.geometry) {
            return Some(Mate(0));
        }
        probe(self.solver.as_mut().filter(|_| visits.is_multiple_of(params::probe_interval()))?, state.board)
    }

    /// Adds the node for `state` to the tree, and returns its value for the side to move.
    fn expand(&mut self, state: &State<W>) -> f32 {
        let score = score_of(self.evaluator.evaluate(state.board, state.stage));
        let steps = &self.evaluator.steps()[state.skipped..];
        let (own, others) = steps.split_at(steps.len().min(STEPS_PER_NODE));
        let span = if state.stage == Stage::ToSlide { params::prior_span() } else { params::shot_prior_span() };
        let weight = |rated: &RatedStep| prior_weight(rated.gap as f32, span);
        let total: f32 = steps.iter().map(weight).sum();
        let value = |rated: &RatedStep| value_of(score - params::loss_per_gap() * rated.gap as f32);

        let edge = |rated: &RatedStep| Edge::words(rated.step, value(rated), weight(rated) / total);
        let mut edges: ArrayVec<_, { STEPS_PER_NODE + 1 }> = own.iter().map(edge).collect();
        let others_prior = others.iter().map(weight).sum::<f32>() / total;
        edges.extend(others.first().map(|first| Edge::words(OTHER_STEPS, value(first), others_prior)));
        self.tree.insert(state, value(&own[0]), &edges);
        value(&own[0])
    }
}

/// The search's score in centipawns. It includes a fraction of the predicted margin, `lead`, so that moves still score
/// differently when the winner is clear.
pub fn score_of(Evaluation { centipawns, lead }: Evaluation) -> f32 {
    centipawns as f32 + params::lead_weight() * lead as f32
}

/// A node's outcome for its side to move. Proofs are backed up as in MCTS-Solver. Without one, the outcome is the
/// visit-weighted mean of the node's corrected static value and its unproved edges' values. An edge's weight shrinks if
/// its value is lower than that of the most visited edge.
fn back_up(node: &Node, correction: f32) -> Outcome {
    let (mut open, mut longest_defence) = (ArrayVec::<Edge, { STEPS_PER_NODE + 1 }>::new(), 0);
    for edge in node.edges().iter().map(Edge) {
        match edge.mate() {
            Some(proof) if proof.wins() => return Outcome::Proved(proof),
            Some(Mate(plies)) => longest_defence = longest_defence.max(plies),
            None => open.push(edge),
        }
    }
    let Some(most_visited) = open.iter().rev().max_by_key(|edge| edge.visits()) else {
        return Outcome::Proved(Mate(longest_defence));
    };
    let mut weights = params::static_weight();
    let mut total = weights * corrected(node.static_value(), correction);
    for edge in &open {
        let shortfall = params::backup_sharpness() * (most_visited.value() - edge.value()).max(0.0);
        let weight = edge.visits() as f32 / (1.0 + shortfall);
        (total, weights) = (total + weight * edge.value(), weights + weight);
    }
    Outcome::Value(total / weights)
}

/// Runs a short solver search on `board`, if few squares are contested and the proof looks cheap. Returns a proved win
/// or loss for the side that has just moved.
fn probe<W: Word, C: Cpu>(solver: &mut Solver<W, C>, board: Board<W>) -> Option<Mate> {
    if board.contested(solver.geometry).count() > params::probe_node_contested() {
        return None;
    }
    let verdict = solver.probe(board, params::probe_nodes());
    let proof = verdict.map(|wins| Mate(solver.material(board, 0).plies(Goal::WIN, wins) as u8));
    solver.poll();
    proof
}
