//! The root of the tree. Its children are whole moves, so that they can be restricted, ranked and shown one by one. It
//! also reuses the last search's tree, and gives the principal variations.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use super::params;
use super::tree::{Mate, Node, NodeWords, Tree, centipawns_of, value_of};
use super::visit::prior_weight;
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::Evaluator;
use crate::amazons::geometry::Word;
use crate::amazons::position::Position;
use crate::amazons::solver::{Goal, Solver};
use crate::game::Rules;
use crate::search::best_first;
use crate::search::{Aborted, Candidate, Proof, Score};
use crate::util::bits::{Bitboard128, Bits};
use crate::util::simd::Cpu;

pub struct Root {
    position: Position,
    /// Visited moves first, then in the order of their static values.
    pub moves: Vec<NodeWords>,
    root_proof: Mutex<Option<RootProof>>,
}

impl Root {
    pub fn new<W: Word, C: Cpu>(evaluator: &mut Evaluator<W, C>, position: Position, moves: &[Move]) -> Self {
        let board: Board<W> = position.board.narrow();
        let mut replies = vec![0; moves.len()];
        evaluator.evaluate_all(&mut replies, |index| (board.play(moves[index]), Stage::ToSlide));
        let mut scored: Vec<(i32, Move)> = replies.iter().map(|reply| -reply).zip(moves.iter().copied()).collect();
        best_first(&mut scored);

        let best = scored[0].0;
        let total: f32 = scored.iter().map(|(score, _)| prior_weight(best - score)).sum();
        let node = |&(score, action): &(i32, Move)| {
            let words = NodeWords::default();
            Node(&words).initialise(action, value_of(score), prior_weight(best - score) / total);
            if !board.play(action).can_move(evaluator.geometry) {
                Node(&words).prove(Mate(0));
            }
            words
        };
        Self { position, moves: scored.iter().map(node).collect(), root_proof: Mutex::new(None) }
    }

    pub fn root_proof(&self) -> Option<RootProof> {
        *self.root_proof.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_root_proof(&self, root_proof: RootProof) {
        *self.root_proof.lock().unwrap_or_else(PoisonError::into_inner) = Some(root_proof);
    }

    /// Whether this root's result is proved, and `later` could have arisen from it.
    pub fn is_proved_before(&self, later: &Position) -> bool {
        !(burnt(&self.position) & !burnt(later)).any() && Node(&self.moves[self.ranking(1)[0]]).mate().is_some()
    }

    /// Tree reuse: takes over the part of an earlier search's tree that lies below this position.
    pub fn reuse(&mut self, tree: &Tree, earlier: &Root) {
        let mut known = earlier.moves_at(tree, &self.position);
        known.retain(|(_, node)| node.visits() > 0 || node.mate().is_some());
        known.sort_by_key(|&(action, _)| action);
        for node in self.moves.iter().map(Node) {
            if let Ok(index) = known.binary_search_by_key(&node.step(), |&(action, _)| action)
                && node.mate().is_none()
            {
                node.inherit(known[index].1);
            }
        }
        self.moves.sort_by_key(|node| Node(node).visits() == 0);
    }

    /// The nodes of the moves from `target`, if this tree reaches it.
    fn moves_at<'a>(&'a self, tree: &Tree<'a>, target: &Position) -> Vec<(Move, Node<'a>)> {
        let root_moves: Vec<_> = self.moves.iter().map(|node| (Node(node).step(), Node(node))).collect();
        let mut frontier = vec![(self.position, root_moves)];
        while let Some((position, moves)) = frontier.pop() {
            if position.key() == target.key() {
                return moves;
            }
            for (action, node) in moves {
                // Burnt squares stay burnt, which rules out nearly every move at once.
                if burnt(target).has(action.arrow) && node.link().is_some() {
                    frontier.push((position.play(action), replies(tree, node).collect()));
                }
            }
        }
        Vec::new()
    }

    /// The indices of the `count` best moves, best first.
    pub fn ranking(&self, count: usize) -> Vec<usize> {
        let root_proof = self.root_proof();
        let merit = |(index, score): (usize, &Score)| (score.standing(), self.preference(root_proof, index, *score));
        let merits: Vec<_> = self.scores().iter().enumerate().map(merit).collect();
        let order = |a: &usize, b: &usize| merits[*b].cmp(&merits[*a]).then(a.cmp(b));
        let mut indices: Vec<usize> = (0..self.moves.len()).collect();
        if count < indices.len() {
            indices.select_nth_unstable_by(count, order);
            indices.truncate(count);
        }
        indices.sort_unstable_by(order);
        indices
    }

    /// Each move's score at this moment.
    pub fn scores(&self) -> Vec<Score> {
        let score = |node: Node| match node.mate() {
            Some(Mate(plies)) => Score::Proved(Proof::ending_in(u32::from(plies) + 1)),
            None => Score::Estimate(centipawns_of(node.value())),
        };
        let mut scores: Vec<Score> = self.moves.iter().map(Node).map(score).collect();
        // The move may also win sooner by a smaller margin, but the root proof is what will be played for.
        if let Some(RootProof { choice, plies, .. }) = self.root_proof().filter(RootProof::wins) {
            scores[choice] = Score::Proved(Proof::Win(plies));
        }
        scores
    }

    pub fn visited(&self) -> Vec<Candidate<Move>> {
        let candidate = |(node, score): (Node, _)| Candidate { action: node.step(), score, visits: node.visits() };
        self.moves.iter().map(Node).zip(self.scores()).map(candidate).filter(|candidate| candidate.visits > 0).collect()
    }

    /// Orders moves with the same proved result, or with none: the choice of the `root_proof` first, and then by a
    /// lower confidence bound (LCB) on their values.
    pub fn preference(&self, root_proof: Option<RootProof>, index: usize, score: Score) -> (bool, i32) {
        let node = Node(&self.moves[index]);
        let worth = match score {
            Score::Proved(Proof::Win(plies)) => -(plies as f32),
            // Of lost moves, the one that looks best or was hardest to refute tests the opponent most.
            Score::Proved(_) => node.static_value() + (1.0 + node.visits() as f32).sqrt() * 0.01,
            Score::Estimate(_) if node.visits() == 0 => node.static_value() - 3.0,
            Score::Estimate(_) => node.value() - params::lcb_width() / (node.visits() as f32).sqrt(),
        };
        (root_proof.is_some_and(|root_proof| root_proof.choice == index), (worth * 1e6) as i32)
    }
}

fn burnt(position: &Position) -> Bitboard128 {
    !position.board.unburnt()
}

/// What the solver has proved about the position, with the move to play.
#[derive(Clone, Copy)]
pub struct RootProof {
    pub choice: usize,
    /// In a won position, `choice` reaches this goal. In a lost one, no move does.
    pub goal: Goal,
    /// The most plies that the game then lasts: odd if it is won.
    pub plies: u32,
    /// Whether `choice` keeps the best margin. If so, `goal` gives that margin.
    pub is_best: bool,
}

impl RootProof {
    pub fn wins(&self) -> bool {
        self.plies % 2 == 1
    }

    /// Whether it is the proof that the move at `index` ends the game within `plies`.
    pub fn covers(&self, index: usize, plies: u32) -> bool {
        plies == self.plies && (index == self.choice || !self.wins())
    }

    pub fn margin(&self) -> Option<u32> {
        self.is_best.then_some(self.goal.value.abs_diff(1))
    }
}

/// A win that a side's last search proved. Its next search finds that again first, however little time it has.
#[derive(Clone, Copy)]
pub struct PriorWin {
    /// The position after the winning move.
    pub position: Position,
    /// The goal and the most plies, which hold after any reply.
    pub goal: Goal,
    pub plies: u32,
}

impl PriorWin {
    pub fn covers(&self, root: &Position) -> bool {
        self.position.legal_moves().into_iter().any(|reply| self.position.play(reply).key() == root.key())
    }
}

/// The whole moves below `node` that have nodes.
fn replies<'a>(tree: &Tree<'a>, node: Node) -> impl Iterator<Item = (Move, Node<'a>)> {
    tree.peek(node).iter().map(Node).flat_map(|slide| {
        tree.peek(slide).iter().map(Node).map(move |shot| (Move { arrow: shot.step().arrow, ..slide.step() }, shot))
    })
}

/// The line from the root move `node`, as far as the tree has it.
pub fn pv_in_tree<'a>(tree: &Tree<'a>, mut node: Node<'a>) -> Vec<Move> {
    let mut moves = vec![node.step()];
    while let Some((action, reply)) = best_reply(tree, node) {
        moves.push(action);
        node = reply;
    }
    moves
}

fn best_reply<'a>(tree: &Tree<'a>, node: Node) -> Option<(Move, Node<'a>)> {
    let Some(mate) = node.mate() else {
        let weight = |reply: Node| (reply.mate().map_or(0, |mate| mate.value() as i8), reply.visits());
        return replies(tree, node).filter(|(_, reply)| reply.visits() > 0).max_by_key(|&(_, reply)| weight(reply));
    };
    // Below a move that the solver proved, the tree's own choices may be mistakes.
    let proved = replies(tree, node).filter_map(|(action, reply)| Some((reply.mate()?, action, reply)));
    let fitting = proved.filter(|(later, ..)| later.0 < mate.0 && later.wins() != mate.wins());
    let best = if mate.wins() {
        fitting.filter(|(later, ..)| later.0 + 1 == mate.0).max_by_key(|(.., reply)| reply.visits())
    } else {
        fitting.max_by_key(|(later, ..)| Reverse(later.0))
    };
    best.map(|(_, action, reply)| (action, reply))
}

/// A goal that the side which starts a line is proved to reach, or to miss.
#[derive(Clone, Copy)]
pub struct PvProof {
    pub goal: Goal,
    pub is_reached: bool,
    /// Whether the loser, too, is known to keep the margin.
    pub is_exact: bool,
}

/// Continues a `line` from `board` until the game is over, or each side only fills regions of its own.
pub fn complete_pv<W: Word, C: Cpu>(
    solver: &mut Solver<W, C>,
    line: &mut Vec<Move>,
    mut board: Board<W>,
    PvProof { mut goal, mut is_reached, is_exact }: PvProof,
) -> Result<(), Aborted> {
    let mut moves = Vec::new();
    for ply in 0.. {
        if ply == line.len() {
            moves.clear();
            board.add_moves(solver.geometry, &mut moves);
            if moves.is_empty() || solver.material(board, 0).is_separate() {
                break;
            }
            let place = if is_reached || is_exact {
                let goal = if is_reached { goal } else { Goal::value(goal.value - 1) };
                solver.find(board, &moves, goal).found?
            } else {
                solver.leads(&board, &moves)?.into_iter().zip(0..).max().map(|(_, place)| place)
            };
            line.push(moves[place.ok_or(Aborted)?]);
        }
        (board, goal, is_reached) = (board.play(line[ply]), goal.reply(), !is_reached);
    }
    Ok(())
}
