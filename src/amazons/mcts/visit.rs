//! One visit to the tree: selection by PUCT, expansion, evaluation and backup.
//!
//! A visit ends with one pass of the network, not with a playout. Below the root a move is two *steps*, the slide and
//! the shot, each a level of the tree. A node's value is worked out afresh from its edges after each visit, as in Monte
//! Carlo graph search, so it does not matter how many parents share the node.

use arrayvec::ArrayVec;

use super::params;
use super::tree::{
    Edge, EdgeWords, MAX_VISITS, Mate, Node, OTHER_STEPS, Outcome, STEPS_PER_NODE, State, Tree, value_of,
};
use crate::amazons::board::Board;
use crate::amazons::eval::{Evaluation, Evaluator, RatedStep};
use crate::amazons::geometry::Word;
use crate::amazons::solver::{Goal, Solver, Zones};
use crate::util::simd::Cpu;

/// One thread's work on the tree.
pub struct Worker<'a, W: Word, C> {
    tree: Tree<'a>,
    pub evaluator: Evaluator<W, C>,
    /// Tries to prove positions, late in the game. It reports its own node count.
    solver: Option<Solver<'a, W, C>>,
    /// The fewest empty squares that a visit has reached. Each ply burns one.
    pub fewest_empty: u32,
}

impl<'a, W: Word, C: Cpu> Worker<'a, W, C> {
    pub fn new(tree: Tree<'a>, evaluator: Evaluator<W, C>, solver: Option<Solver<'a, W, C>>) -> Self {
        Self { tree, evaluator, solver, fewest_empty: u32::MAX }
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
        let outcome = match self.tree.find(&state) {
            // Step 2. Expansion and evaluation of a leaf.
            None => Outcome::Value(self.expand(&state)),
            Some(node) => {
                // Step 3. Selection. A node with more visits than this edge has been searched further through another
                // parent. In that case the visit does not descend, and only backs up the node's value.
                if node.visits().min(MAX_VISITS) < visits
                    && let Some(next) = select(node.edges(), exploration((node.visits() - 1).into()), |_| false)
                {
                    self.visit(next, state.after(next.step()));
                }
                // Step 4. Backup.
                back_up(&node)
            }
        };
        edge.end_visit(if state.is_new_turn() { outcome.a_ply_earlier() } else { outcome });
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
        let weight = |steps: &[RatedStep]| steps.iter().map(|step| prior_weight(step.gap as f32)).sum::<f32>();
        let (total, value) = (weight(steps), |gap: i32| value_of(score - params::loss_per_gap() * gap as f32));

        let edge =
            |rated: &RatedStep| Edge::words(rated.step, value(rated.gap), prior_weight(rated.gap as f32) / total);
        let mut edges: ArrayVec<_, { STEPS_PER_NODE + 1 }> = own.iter().map(edge).collect();
        edges.extend(others.first().map(|first| Edge::words(OTHER_STEPS, value(first.gap), weight(others) / total)));
        self.tree.insert(state, value(own[0].gap), &edges);
        value(own[0].gap)
    }
}

/// The search's score in centipawns. It includes a fraction of the predicted margin, `lead`, so that moves still score
/// differently when the winner is clear.
pub fn score_of(Evaluation { centipawns, lead }: Evaluation) -> f32 {
    centipawns as f32 + params::lead_weight() * lead as f32
}

/// The prior, before it is normalised, of a step that is `gap` centipawns behind the policy's best step. It stands in
/// for the softmax, with a heavier tail.
pub fn prior_weight(gap: f32) -> f32 {
    let base = 1.0 + gap / params::prior_span();
    1.0 / (base * base * base * base)
}

/// The weight of the priors in PUCT, at a node whose edges have this many `visits`.
pub fn exploration(visits: u64) -> f32 {
    let growth = 1.0 + params::c_puct_growth() * (visits | 1).ilog2() as f32;
    params::c_puct() * growth * (visits as f32).max(1.0).sqrt()
}

/// Picks an edge by PUCT. The unvisited edges come last, best first, so the scan stops at the first of them. Returns
/// `None` if the scan meets a proved win, or all edges are proved to lose.
pub fn select<'a>(edges: &'a [EdgeWords], exploration: f32, skip: impl Fn(usize) -> bool) -> Option<Edge<'a>> {
    let (mut best, mut best_puct) = (None, f32::MIN);
    // First-play urgency (FPU): an unvisited edge gets its static value plus a correction. The correction is how far
    // the search has moved its siblings from their static values, averaged over their visits.
    let (mut total_visits, mut drift) = (1.0, 0.0);
    for (index, edge) in edges.iter().map(Edge).enumerate() {
        match edge.mate() {
            _ if skip(index) => continue,
            Some(proof) if proof.wins() => return None,
            Some(_) => continue,
            None => {}
        }
        let (visits, threads, value) = (edge.visits() as f32, edge.threads() as f32, edge.value());
        let puct = value + exploration * edge.prior() / (1.0 + visits + threads);
        if visits + threads == 0.0 {
            return Some(best.filter(|_| best_puct >= puct + drift / total_visits).unwrap_or(edge));
        }
        // Virtual loss steers threads apart. A leaf is left to the thread that is evaluating it.
        let virtual_loss = if visits == 0.0 { 2.0 } else { params::virtual_loss() / visits };
        let puct = puct - threads * virtual_loss;
        total_visits += visits;
        drift += visits * (value - edge.static_value());
        if puct > best_puct {
            (best, best_puct) = (Some(edge), puct);
        }
    }
    best
}

/// A node's outcome for its side to move. Proofs are backed up as in MCTS-Solver. Without one, the outcome is the
/// visit-weighted mean of the node's static value and its unproved edges' values. An edge's weight shrinks if its value
/// is lower than that of the most visited edge.
fn back_up(node: &Node) -> Outcome {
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
    let (mut total, mut weights) = (params::static_weight() * node.static_value(), params::static_weight());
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
    if Zones::of(solver.geometry, &board).contested().count() > params::probe_node_contested() {
        return None;
    }
    let verdict = solver.probe(board, params::probe_nodes());
    let proof = verdict.map(|wins| Mate(solver.material(board, 0).plies(Goal::WIN, wins) as u8));
    solver.poll();
    proof
}
