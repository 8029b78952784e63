//! One thread's work on the tree: walk down, expand a leaf, carry its value back up.

use super::arena::{ArenaFull, Chunk, Tree};
use super::node::{Mate, Node, NodeWords, value_of};
use super::params;
use super::selection::{Selection, exploration, longest_defence, prior_weight, select};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::Evaluator;
use crate::amazons::geometry::{Geometry, Word};
use crate::util::simd::Cpu;

/// Two levels for each square that can be burnt.
const MAX_LEVELS: usize = 2 * 128;

pub struct Grower<W: Word, C> {
    geometry: &'static Geometry<W>,
    evaluator: Evaluator<W, C>,
    chunk: Chunk,
    steps: Vec<Move>,
    scores: Vec<i32>,
    /// Each step's negated score and its index, packed so that sorting puts the best first.
    order: Vec<i32>,
    /// The evaluations made.
    pub nodes: u64,
    pub seldepth: u32,
}

impl<W: Word, C: Cpu> Grower<W, C> {
    pub fn new(evaluator: Evaluator<W, C>) -> Self {
        Self {
            geometry: evaluator.geometry,
            evaluator,
            chunk: Chunk::default(),
            steps: Vec::new(),
            scores: Vec::new(),
            order: Vec::new(),
            nodes: 0,
            seldepth: 1,
        }
    }

    /// One visit to the root move `node`, which leads to `board`.
    #[inline(always)]
    pub fn visit<'a>(&mut self, tree: &Tree<'a>, mut node: Node<'a>, mut board: Board<W>) -> Result<(), ArenaFull> {
        let mut path = arrayvec::ArrayVec::<Node, MAX_LEVELS>::new();
        let mut stage = Stage::ToSlide;
        let value = loop {
            // Counting the visit now steers other threads elsewhere while this one works.
            node.set_statistics(node.visits().saturating_add(1), node.value());
            path.push(node);
            if let Some(proof) = node.mate() {
                break proof.value();
            }
            if stage == Stage::ToSlide && !board.can_move(self.geometry) {
                node.prove(Mate(0));
                break 1.0;
            }
            let children = tree.children(node, &mut self.chunk)?;
            let child = match select(children.nodes, exploration(u64::from(node.visits()).saturating_sub(1)), |_| false)
            {
                Selection::Visit(child) => child,
                Selection::Exhausted(Some(child)) if children.complete => child,
                Selection::Exhausted(None) if children.complete => {
                    break settle(node, stage, longest_defence(children.nodes));
                }
                Selection::Winning(proof) => break settle(node, stage, proof),
                Selection::Exhausted(_) => {
                    let best = self.expand(tree, node, &board, stage, children.nodes)?;
                    break match stage {
                        _ if !children.nodes.is_empty() => node.value(),
                        Stage::ToSlide => -best,
                        Stage::ToShoot(_) => best,
                    };
                }
            };
            let Move { from, to, arrow } = child.step();
            (board, stage) = match stage {
                Stage::ToSlide => (board.slide(from, to), Stage::ToShoot(to)),
                Stage::ToShoot(_) => (board.shoot(arrow), Stage::ToSlide),
            };
            node = child;
        };
        self.seldepth = self.seldepth.max(path.len() as u32 / 2 + 1);
        back_up(&path, value);
        Ok(())
    }

    /// Evaluates every step from `board` and gives `node` the best of them as children, keeping
    /// the `old` ones. Returns the best step's value.
    #[inline(always)]
    fn expand(
        &mut self,
        tree: &Tree,
        node: Node,
        board: &Board<W>,
        stage: Stage,
        old: &[NodeWords],
    ) -> Result<f32, ArenaFull> {
        self.evaluator.score_steps(board, stage, &mut self.steps, &mut self.scores);
        self.nodes += self.steps.len() as u64;
        let count = (old.len().max(1) * params::widening()).min(self.steps.len());
        self.order.clear();
        self.order.extend(self.scores.iter().enumerate().map(|(index, score)| -score << 9 | index as i32));
        // Only a few of many are wanted, which a selection sort finds without a branch to miss.
        for place in 0..count {
            let mut best = self.order[place];
            for other in &mut self.order[place + 1..] {
                (best, *other) = (best.min(*other), best.max(*other));
            }
            self.order[place] = best;
        }

        let best = -(self.order[0] >> 9);
        let total: f32 = self.scores.iter().map(|score| prior_weight(best - score)).sum();
        let (children, link) = tree.allocate(count, count == self.steps.len(), &mut self.chunk)?;
        for (child, packed) in children.iter().zip(&self.order) {
            let index = (packed & 511) as usize;
            let score = self.scores[index];
            Node(child).initialise(self.steps[index], value_of(score), prior_weight(best - score) / total);
        }
        for (child, old) in children.iter().zip(old) {
            debug_assert_eq!(Node(child).step(), Node(old).step(), "evaluating again must give the same order");
            Node(child).inherit(Node(old));
        }
        node.set_link(link);
        Ok(value_of(best))
    }
}

/// Proves `node` from the proof of its best child, and returns its value.
#[inline(always)]
fn settle(node: Node, stage: Stage, child: Mate) -> f32 {
    let proof = Mate(child.0 + u8::from(stage == Stage::ToSlide));
    node.prove(proof);
    proof.value()
}

/// `value` is for the side that made the last step of `path`, in which odd places are slides.
#[inline(always)]
fn back_up(path: &[Node], mut value: f32) {
    for (level, node) in path.iter().enumerate().rev() {
        let visits = node.visits().max(1);
        let weight = params::recency() / (visits as f32 + params::recency() - 1.0);
        node.set_statistics(visits, node.value() + (value - node.value()) * weight);
        if level % 2 == 1 {
            value = -value;
        }
    }
}
