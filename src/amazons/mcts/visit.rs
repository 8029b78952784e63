//! One visit to the tree: selection by PUCT, expansion, evaluation and backup.
//!
//! A visit ends with the evaluation network, not with a playout. Below the root a move is two *steps*, the slide and
//! the shot, each a level of the tree. A node starts with the few steps that the policy likes best, and gets more as
//! its visits grow (progressive widening).

use std::cmp::Reverse;

use arrayvec::ArrayVec;

use super::correction::CorrectionHistory;
use super::params;
use super::tree::{ArenaFull, Children, Chunk, Mate, Node, NodeWords, Tree, centipawns_of, holds_slides, value_of};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::{Evaluator, ScoredStep};
use crate::amazons::geometry::{Geometry, Word};
use crate::amazons::solver::{Goal, Solver, Zones};
use crate::util::simd::Cpu;

/// The number of children that a node starts with. AVX-512 evaluates this many at once.
const FIRST_CHILDREN: usize = 8;
/// Two levels for each square that can be burnt.
const MAX_LEVELS: usize = 2 * 128;

/// A node that is to be expanded. `stage` says whether its children are slides or shots, and `level` is theirs.
#[derive(Clone, Copy)]
struct Expansion<'a> {
    node: Node<'a>,
    stage: Stage,
    level: usize,
}

/// A child before it is written to the tree.
struct NewChild {
    step: Move,
    static_value: f32,
    prior: f32,
}

impl NewChild {
    /// Sorts the likeliest first.
    fn sort_key(&self) -> Reverse<u32> {
        Reverse(self.prior.to_bits())
    }
}

/// One thread's work on the tree.
pub struct Worker<'s, W: Word, C> {
    geometry: &'static Geometry<W>,
    evaluator: Evaluator<W, C>,
    /// Tries to prove nodes, late in the game. It reports its own node count.
    solver: Option<Solver<'s, W, C>>,
    chunk: Chunk,
    scored: Vec<ScoredStep>,
    new_children: Vec<NewChild>,
    pub corrections: CorrectionHistory,
    /// The evaluations made.
    pub nodes: u64,
    pub seldepth: u32,
}

impl<'s, W: Word, C: Cpu> Worker<'s, W, C> {
    pub fn new(evaluator: Evaluator<W, C>, solver: Option<Solver<'s, W, C>>) -> Self {
        Self {
            geometry: evaluator.geometry,
            evaluator,
            solver,
            chunk: Chunk::default(),
            scored: Vec::new(),
            new_children: Vec::new(),
            corrections: CorrectionHistory::default(),
            nodes: 0,
            seldepth: 1,
        }
    }

    /// Makes `count` visits to the root move `node`, which leads to `board`.
    #[inline(always)]
    pub fn visit<'a>(&mut self, tree: &Tree<'a>, node: Node<'a>, board: Board<W>, count: u32) -> Result<(), ArenaFull> {
        let mut path = Path::new(node, board, count);
        while let Some((board, stage)) = path.resume() {
            let value = self.descend(tree, &mut path, board, stage).inspect_err(|_| path.abandon())?;
            self.seldepth = self.seldepth.max(path.nodes().len() as u32 / 2 + 1);
            // Step 6. Backup. The correction history learns from the same path.
            path.back_up(value);
            self.corrections.learn(path.nodes());
        }
        Ok(())
    }

    /// Descends to a leaf or a proved node, and returns its value for the side that made that node's step.
    #[inline(always)]
    fn descend<'a>(
        &mut self,
        tree: &Tree<'a>,
        path: &mut Path<'a, W>,
        mut board: Board<W>,
        mut stage: Stage,
    ) -> Result<f32, ArenaFull> {
        loop {
            // Step 1. A proof ends the visit: a known one, the end of the game, or a quick one by the solver.
            let node = path.last();
            if let Some(proof) = node.mate() {
                return Ok(proof.value());
            }
            if stage == Stage::ToSlide
                && let Some(proof) = self.find_proof(board, node.visits())
            {
                node.prove(proof);
                return Ok(proof.value());
            }

            // Step 2. Expansion and evaluation of a leaf.
            let expansion = Expansion { node, stage, level: path.nodes().len() };
            let mut children = tree.children(node, &mut self.chunk)?;
            if children.nodes.is_empty() {
                let children = self.expand(tree, expansion, &board, &[])?;
                return Ok(self.leaf_value(expansion, children.nodes));
            }

            // Step 3. Progressive widening, when a node has had enough visits or all of its children lose.
            let mut should_widen = node.visits() as f32 > params::visits_per_child() * children.nodes.len() as f32;
            let selection = loop {
                if should_widen && !children.complete {
                    children = self.expand(tree, expansion, &board, children.nodes)?;
                }
                // Step 4. Selection.
                match select(children.nodes, exploration(u64::from(node.visits()).saturating_sub(1)), |_| false) {
                    Selection::AllLose if !children.complete => should_widen = true,
                    selection => break selection,
                }
            };

            // Step 5. Go down, unless the children's proofs prove this node (MCTS-Solver).
            let child = match selection {
                Selection::Visit(child) => child,
                Selection::AllLose => return Ok(prove_from_child(node, stage, longest_defence(children.nodes))),
                Selection::Winning(proof) => return Ok(prove_from_child(node, stage, proof)),
            };
            (board, stage) = board.after(stage, child.step());
            path.step_to(child, board, stage);
        }
    }

    #[inline(always)]
    fn find_proof(&mut self, board: Board<W>, visits: u32) -> Option<Mate> {
        if !board.can_move(self.geometry) {
            // A `Mate` counts the plies left after the step, so an even one wins for the side that made it.
            return Some(Mate(0));
        }
        probe(self.solver.as_mut().filter(|_| visits.is_multiple_of(params::probe_interval()))?, board)
    }

    /// Gives a node its first children, or doubles their number. The new ones are the next steps in policy order.
    #[inline(always)]
    fn expand<'a>(
        &mut self,
        tree: &Tree<'a>,
        Expansion { node, stage, level }: Expansion,
        board: &Board<W>,
        old: &[NodeWords],
    ) -> Result<Children<'a>, ArenaFull> {
        let places = old.len()..FIRST_CHILDREN.max(2 * old.len());
        let complete = self.evaluator.score_steps(board, stage, places, &mut self.scored);
        self.nodes += self.scored.len() as u64;

        let merit = |scored: &ScoredStep| {
            let correction =
                params::prior_correction() * params::value_scale() * self.corrections.of(level, scored.step);
            scored.score - (params::policy_weight() * scored.policy_gap as f32 - correction) as i32
        };
        // A prior depends on how far the step's merit is below the best merit. At the first expansion, the priors are
        // scaled to add up to 1. At later expansions, new priors are scaled from the first child's prior. The first
        // child's static value then stands in for the best merit, because merits are not stored.
        let (best, best_prior) = match old.first().map(Node) {
            Some(best) => (centipawns_of(best.static_value()), best.prior()),
            None => {
                let best = self.scored.iter().map(merit).fold(i32::MIN, i32::max);
                (best, 1.0 / self.scored.iter().map(|step| prior_weight(best - merit(step))).sum::<f32>())
            }
        };
        let visited = old.iter().take_while(|&child| Node(child).visits() > 0).count();
        self.new_children.clear();
        self.new_children.extend(old[visited..].iter().map(Node).map(|child| NewChild {
            step: child.step(),
            static_value: child.static_value(),
            prior: child.prior(),
        }));
        self.new_children.extend(self.scored.iter().map(|scored| NewChild {
            step: scored.step,
            static_value: value_of(scored.score),
            prior: best_prior * prior_weight((best - merit(scored)).max(0)),
        }));
        self.new_children.sort_by_key(NewChild::sort_key);

        let (nodes, link) = tree.allocate(visited + self.new_children.len(), complete, &mut self.chunk)?;
        for (child, old) in nodes.iter().zip(&old[..visited]) {
            Node(child).copy_from(Node(old));
        }
        for (child, new_child) in nodes[visited..].iter().zip(&self.new_children) {
            Node(child).initialise(new_child.step, new_child.static_value, new_child.prior);
        }
        node.set_link(link);
        Ok(Children { nodes, complete })
    }

    /// The value of a leaf that has just been expanded: mostly that of its best child.
    #[inline(always)]
    fn leaf_value(&self, Expansion { node, stage, level }: Expansion, children: &[NodeWords]) -> f32 {
        let corrected =
            |child: Node| child.static_value() + params::leaf_correction() * self.corrections.of(level, child.step());
        let best = children.iter().map(Node).map(corrected).fold(-1.0, f32::max).min(1.0);
        let best = if stage == Stage::ToSlide { -best } else { best };
        best + params::static_weight() * (node.static_value() - best)
    }
}

/// Proves `node` from the proof of its best child, and returns its value.
#[inline(always)]
fn prove_from_child(node: Node, stage: Stage, child: Mate) -> f32 {
    let proof = Mate(child.0 + u8::from(stage == Stage::ToSlide));
    node.prove(proof);
    proof.value()
}

pub enum Selection<'a> {
    Visit(Node<'a>),
    /// Every child is proved to lose. The node may still have steps that are not children yet.
    AllLose,
    /// This child wins.
    Winning(Mate),
}

/// The prior, before it is normalised, of a step that looks `gap` centipawns worse than the best one.
#[inline(always)]
pub fn prior_weight(gap: i32) -> f32 {
    let root = 1.0 + gap as f32 / params::prior_span();
    1.0 / (root * root * root * root)
}

/// PUCT over children sorted by their priors. The scan ends at the first unvisited child, so
/// children get their first visits in that order.
#[inline(always)]
pub fn select<'a>(children: &'a [NodeWords], exploration: f32, skip: impl Fn(usize) -> bool) -> Selection<'a> {
    let (mut best, mut best_puct) = (None, f32::MIN);
    // First-play urgency (FPU): an unvisited child is worth its static value, plus its visited siblings' mean
    // difference between value and static value.
    let (mut total_visits, mut drift) = (1.0, 0.0);
    for (index, child) in children.iter().map(Node).enumerate() {
        match child.mate() {
            _ if skip(index) => continue,
            Some(proof) if proof.wins() => return Selection::Winning(proof),
            Some(_) => continue,
            None => {}
        }
        let (visits, value) = (child.visits() as f32, child.value());
        let mut puct = value + exploration * child.prior() / (1.0 + visits);
        if visits == 0.0 {
            let fpu = drift / total_visits;
            let is_best = puct + fpu > best_puct;
            return Selection::Visit(best.filter(|_| !is_best).unwrap_or(child));
        }
        // Virtual loss steers threads away from a child that another thread is in.
        if child.is_busy() {
            puct -= params::virtual_loss() + params::virtual_loss_over_visits() / visits;
        }
        total_visits += visits;
        drift += visits * (value - child.static_value());
        if puct > best_puct {
            (best, best_puct) = (Some(child), puct);
        }
    }
    best.map_or(Selection::AllLose, Selection::Visit)
}

/// The weight of the children's priors in PUCT, at a node with this many `visits`.
#[inline(always)]
pub fn exploration(visits: u64) -> f32 {
    let growth = 1.0 + params::c_puct_growth() * (visits | 1).ilog2() as f32;
    params::c_puct() * growth * (visits as f32).max(1.0).sqrt()
}

/// The proof of the child that holds out longest, when all of them lose.
fn longest_defence(children: &[NodeWords]) -> Mate {
    Mate(children.iter().filter_map(|child| Node(child).mate()).map(|proof| proof.0).max().unwrap_or(1))
}

/// The visits that `node` gets in a row once it is selected. Selection is the most expensive part of the tree, and a
/// few visits hardly change a well-visited node. So it gets a *run* of them, each of which starts at that node.
#[inline(always)]
pub fn run_length(node: Node) -> u32 {
    1 + node.visits() / params::visits_per_repeat()
}

/// A node of the path whose run is not over, and the position after it.
#[derive(Clone, Copy)]
struct Run<W> {
    level: usize,
    board: Board<W>,
    stage: Stage,
    /// The number of the run's last visit. A run ends no later than the runs of its ancestors.
    end: u32,
}

/// The nodes from a root move to a leaf, kept over a run of visits.
struct Path<'a, W> {
    nodes: ArrayVec<Node<'a>, MAX_LEVELS>,
    runs: ArrayVec<Run<W>, MAX_LEVELS>,
    /// The number of the present visit, from 1.
    visit: u32,
}

impl<'a, W: Word> Path<'a, W> {
    #[inline(always)]
    fn new(root_move: Node<'a>, board: Board<W>, visits: u32) -> Self {
        let mut path = Self { nodes: ArrayVec::new(), runs: ArrayVec::new(), visit: 0 };
        path.nodes.push(root_move);
        path.runs.push(Run { level: 0, board, stage: Stage::ToSlide, end: visits });
        path
    }

    #[inline(always)]
    fn nodes(&self) -> &[Node<'a>] {
        &self.nodes
    }

    #[inline(always)]
    fn last(&self) -> Node<'a> {
        self.nodes[self.nodes.len() - 1]
    }

    /// Begins the next visit at the deepest node whose run is not over, and returns the position after it.
    #[inline(always)]
    fn resume(&mut self) -> Option<(Board<W>, Stage)> {
        self.visit += 1;
        loop {
            let run = self.runs.last()?;
            if self.visit <= run.end && self.nodes[run.level].mate().is_none() {
                self.nodes.truncate(run.level + 1);
                self.nodes.iter().copied().for_each(Node::begin_visit);
                return Some((run.board, run.stage));
            }
            self.runs.pop();
        }
    }

    /// Goes down to `child`, which leads to `board` and `stage`.
    #[inline(always)]
    fn step_to(&mut self, child: Node<'a>, board: Board<W>, stage: Stage) {
        let end = (self.visit - 1 + run_length(child)).min(self.runs[self.runs.len() - 1].end);
        if end > self.visit {
            self.runs.push(Run { level: self.nodes.len(), board, stage, end });
        }
        child.begin_visit();
        self.nodes.push(child);
    }

    /// Adds `value` to the weighted mean of every node on the path. With `recency` below 1, early visits weigh more.
    /// `value` is for the side that made the last step.
    #[inline(always)]
    fn back_up(&self, mut value: f32) {
        for (level, node) in self.nodes.iter().enumerate().rev() {
            let visits = node.visits().max(1);
            let weight = params::recency() / (visits as f32 + params::recency() - 1.0);
            node.set_statistics(visits, node.value() + (value - node.value()) * weight);
            if holds_slides(level) {
                value = -value;
            }
        }
    }

    /// Ends a visit that found no value. It stays counted, but its nodes are no longer busy.
    fn abandon(&self) {
        self.nodes.iter().for_each(|node| node.set_statistics(node.visits(), node.value()));
    }
}

/// Lets the solver prove the node that leads to `board`, if few squares are contested and the proof looks cheap.
fn probe<W: Word, C: Cpu>(solver: &mut Solver<W, C>, board: Board<W>) -> Option<Mate> {
    if Zones::of(solver.geometry, &board).contested().count() > params::probe_node_contested() {
        return None;
    }
    let verdict = solver.probe(board, params::probe_nodes());
    let proof = verdict.map(|wins| Mate(solver.material(board, 0).plies(Goal::WIN, wins) as u8));
    solver.poll();
    proof
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::amazons::eval::NetworkSet;
    use crate::amazons::mcts::tree::{Age, NodeArena};
    use crate::amazons::tests::positions;
    use crate::search::Weights;
    use crate::util::simd::Scalar;

    #[test]
    fn a_visit_that_finds_the_arena_full_leaves_its_node_free() {
        let position = positions(1, 50).find(|position| position.board.can_move(position.geometry)).unwrap();
        let mut worker = Worker::new(Evaluator::new(Scalar, position.geometry, &NetworkSet::built_in()), None);
        let (arena, node) = (NodeArena::new(&[], Age::default()), NodeWords::default());
        assert!(worker.visit(&arena.enter(), Node(&node), position.board, 1).is_err());
        assert_eq!((Node(&node).visits(), Node(&node).is_busy()), (1, false));
    }

    #[test]
    fn a_thread_leaves_a_slightly_better_child_to_the_thread_that_is_in_it() {
        let children = <[NodeWords; 2]>::default();
        let is_selected = |index: usize| match select(&children, 0.0, |_| false) {
            Selection::Visit(node) => std::ptr::eq(node.0, &children[index]),
            _ => false,
        };
        Node(&children[0]).set_statistics(4, 0.105);
        Node(&children[1]).set_statistics(4, 0.1);
        assert!(is_selected(0));
        Node(&children[0]).begin_visit();
        assert!(is_selected(1));
    }

    /// Gives the first node `count` visits that go on through the others, and returns the level where each began.
    fn visit_line(line: &[NodeWords], count: u32, after_each: impl Fn()) -> Vec<usize> {
        let board = positions(1, 1).next().unwrap().board;
        let (mut path, mut starts) = (Path::new(Node(&line[0]), board, count), Vec::new());
        while let Some((board, stage)) = path.resume() {
            starts.push(path.nodes().len() - 1);
            line[path.nodes().len()..].iter().for_each(|node| path.step_to(Node(node), board, stage));
            path.back_up(1.0);
            after_each();
        }
        starts
    }

    fn line_with_runs_of(lengths: [u32; 3]) -> [NodeWords; 3] {
        lengths.map(|length| {
            let words = NodeWords::default();
            Node(&words).set_statistics((length - 1) * params::visits_per_repeat(), 0.0);
            words
        })
    }

    #[test]
    fn a_run_ends_with_the_one_above_it_and_each_visit_counts_once() {
        let line = line_with_runs_of([1, 3, 9]);
        let before = line.each_ref().map(|node| Node(node).visits());
        assert_eq!(visit_line(&line, 5, || ()), [0, 2, 2, 0, 2]);
        assert_eq!(line.each_ref().map(|node| Node(node).visits()), before.map(|visits| visits + 5));
    }

    #[test]
    fn a_proof_ends_a_run() {
        let line = line_with_runs_of([1, 3, 9]);
        assert_eq!(visit_line(&line, 3, || Node(&line[2]).prove(Mate(1))), [0, 1, 1]);
    }

    #[test]
    fn a_node_is_busy_during_a_visit_and_its_copy_is_not() {
        let board = positions(1, 1).next().unwrap().board;
        let endings: [fn(&Path<_>); 2] = [|path| path.back_up(1.0), |path| path.abandon()];
        for end in endings {
            let words = line_with_runs_of([1, 1, 1]);
            let [parent, child, copy] = words.each_ref().map(Node);
            let mut path = Path::new(parent, board, 1);
            let (board, stage) = path.resume().unwrap();
            path.step_to(child, board, stage);
            copy.copy_from(child);
            let states = || [parent, child, copy].map(|node| (node.visits(), node.is_busy()));
            assert_eq!(states(), [(1, true), (1, true), (1, false)]);
            end(&path);
            assert_eq!(states(), [(1, false); 3]);
        }
    }

    #[test]
    fn a_value_changes_sides_above_a_slide() {
        let line = line_with_runs_of([1, 1, 1]);
        visit_line(&line, 1, || ());
        assert_eq!(line.each_ref().map(|node| Node(node).value().round()), [-1.0, 1.0, 1.0]);
    }
}
