//! The top of the tree: whole moves, so that they can be restricted, ranked and shown one by one.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::node::{Node, Proof, Words, centipawns_of, value_of};
use super::nursery::Tree;
use super::selection::attention;
use crate::amazons::{Board, Evaluator, Geometry, Move, Position, Stage, Word};
use crate::game::Game;
use crate::search::{Line, Score};
use crate::simd::Cpu;

const DOUBT_OF_ONE_VISIT: f32 = 0.31;
const UNCOUNTED: i32 = -200;

pub struct Root {
    position: Position,
    /// Visited moves first, then in the order of their priors.
    pub moves: Vec<Words>,
    /// When only filling is left, the lead in moves that each move keeps, if it has been counted.
    margins: Vec<AtomicI32>,
}

impl Root {
    pub fn new<W: Word, C: Cpu>(cpu: C, geometry: &'static Geometry<W>, position: Position, moves: &[Move]) -> Self {
        let board: Board<W> = position.board.narrow();
        let mut replies = vec![0; moves.len()];
        Evaluator::new(cpu, geometry).evaluate_all(&mut replies, |index| (board.play(moves[index]), Stage::ToSlide));
        let mut scored: Vec<(i32, Move)> = replies.iter().map(|reply| -reply).zip(moves.iter().copied()).collect();
        scored.sort_by_key(|&(score, _)| Reverse(score));

        let best = scored[0].0;
        let total: f32 = scored.iter().map(|(score, _)| attention(best - score)).sum();
        let node = |&(score, action): &(i32, Move)| {
            let words = Words::default();
            Node(&words).initialise(action, value_of(score), attention(best - score) / total);
            if !board.play(action).can_move(geometry) {
                Node(&words).prove(Proof(0));
            }
            words
        };
        let margins = moves.iter().map(|_| AtomicI32::new(UNCOUNTED)).collect();
        Self { position, moves: scored.iter().map(node).collect(), margins }
    }

    pub fn set_margin(&self, index: usize, margin: i32) {
        self.margins[index].store(margin, Relaxed);
    }

    pub fn margin(&self, index: usize) -> i32 {
        self.margins[index].load(Relaxed)
    }

    /// Takes over the part of an earlier search's tree that lies below this position.
    pub fn graft(&mut self, tree: &Tree, earlier: &Root) {
        let mut known = earlier.moves_at(tree, &self.position);
        known.retain(|(_, node)| node.visits() > 0 || node.proof().is_some());
        known.sort_by_key(|&(action, _)| action);
        for node in self.moves.iter().map(Node) {
            if let Ok(index) = known.binary_search_by_key(&node.step(), |&(action, _)| action)
                && node.proof().is_none()
            {
                node.inherit(known[index].1);
            }
        }
        self.moves.sort_by_key(|node| Node(node).visits() == 0);
    }

    /// The nodes of the moves from `target`, if this tree reaches it.
    fn moves_at<'a>(&'a self, tree: &Tree<'a>, target: &Position) -> Vec<(Move, Node<'a>)> {
        let mut frontier =
            vec![(self.position, self.moves.iter().map(|node| (Node(node).step(), Node(node))).collect::<Vec<_>>())];
        while let Some((position, moves)) = frontier.pop() {
            if position.key() == target.key() {
                return moves;
            }
            for (action, node) in moves {
                // Burnt squares stay burnt, which rules out nearly every move at once.
                let burnt = !(target.board.empty | target.board.ours | target.board.theirs);
                if burnt >> action.arrow & 1 == 1 && node.link().is_some() {
                    frontier.push((position.play(action), replies(tree, node).collect()));
                }
            }
        }
        Vec::new()
    }

    /// The indices of the `count` best moves, best first.
    pub fn ranking(&self, count: usize) -> Vec<usize> {
        let merits: Vec<_> =
            self.moves.iter().enumerate().map(|(index, node)| merit(Node(node), self.margin(index))).collect();
        let order = |a: &usize, b: &usize| merits[*b].cmp(&merits[*a]).then(a.cmp(b));
        let mut indices: Vec<usize> = (0..self.moves.len()).collect();
        if count < indices.len() {
            indices.select_nth_unstable_by(count, order);
            indices.truncate(count);
        }
        indices.sort_unstable_by(order);
        indices
    }

    pub fn lines(&self, tree: &Tree, count: usize) -> Vec<Line<Move>> {
        let mut lines: Vec<_> =
            self.ranking(count).into_iter().map(|index| line(tree, Node(&self.moves[index]))).collect();
        // The move to play stays first, and no other line may claim to be better.
        lines[1..].sort_by_key(|line| Reverse(line.score.rank()));
        if let Score::Centipawns(best) = lines[0].score {
            lines
                .iter_mut()
                .filter(|line| line.score.rank() > best)
                .for_each(|line| line.score = Score::Centipawns(best));
        }
        lines
    }
}

/// Orders moves by result, then by margin, then by what they can be trusted to be worth.
fn merit(node: Node, margin: i32) -> (i8, i32, i32) {
    let (result, worth) = match node.proof() {
        Some(Proof(0)) => (2, 0.0),
        Some(proof) if proof.wins() => (1, -f32::from(proof.0)),
        // Of lost moves, the one that looks best or was hardest to refute tests the opponent most.
        Some(_) => (-1, node.prior() + (1.0 + node.visits() as f32).sqrt() * 0.01),
        None if node.visits() == 0 => (0, node.prior() - 3.0),
        None => (0, node.value() - DOUBT_OF_ONE_VISIT / (node.visits() as f32).sqrt()),
    };
    (result, margin, (worth * 1e6) as i32)
}

/// The whole moves below `node` that have nodes.
fn replies<'a>(tree: &Tree<'a>, node: Node) -> impl Iterator<Item = (Move, Node<'a>)> {
    tree.peek(node).iter().map(Node).flat_map(|slide| {
        tree.peek(slide).iter().map(Node).map(move |shot| (Move { arrow: shot.step().arrow, ..slide.step() }, shot))
    })
}

fn line<'a>(tree: &Tree<'a>, mut node: Node<'a>) -> Line<Move> {
    let score = match node.proof() {
        Some(Proof(plies)) => Score::EndsIn(u32::from(plies) + 1),
        None => Score::Centipawns(centipawns_of(node.value())),
    };
    let mut moves = vec![node.step()];
    let weight = |node: Node| (node.proof().is_some_and(Proof::wins), node.visits());
    while let Some((action, reply)) =
        replies(tree, node).filter(|(_, reply)| reply.visits() > 0).max_by_key(|&(_, reply)| weight(reply))
    {
        moves.push(action);
        node = reply;
    }
    Line { score, moves }
}
