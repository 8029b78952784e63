//! The root of the tree. Its edges are whole moves, so that they can be restricted, ranked and shown one by one. It
//! also reuses the last search's tree, and gives the principal variations.

use std::cmp::Reverse;
use std::sync::{Mutex, PoisonError};

use super::params;
use super::puct::prior_weight;
use super::tree::{Edge, EdgeWords, Mate, Tree, centipawns_of, value_of};
use super::visit::score_of;
use crate::amazons::board::{Board, Move};
use crate::amazons::eval::{Evaluator, RatedMove};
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
    /// Moves that were proved or visited before this search come first. The rest are in the order of their priors.
    pub moves: Vec<EdgeWords>,
    root_proof: Mutex<Option<RootProof>>,
}

impl Root {
    pub fn new<W: Word, C: Cpu>(evaluator: &mut Evaluator<W, C>, position: Position, moves: &[Move]) -> Self {
        let board: Board<W> = position.board.narrow();
        let rated = evaluator.rate_moves(board, moves);
        let best_slide = rated.iter().map(|rated| score_of(rated.slide)).fold(f32::MIN, f32::max);
        let gap_of = |rated: &RatedMove| {
            let by_value = (best_slide - score_of(rated.slide)) / params::loss_per_gap();
            by_value + params::root_policy_weight() * (rated.slide_gap as f32 - by_value) + rated.shot_gap as f32
        };
        let mut order: Vec<_> = rated.iter().map(|rated| -gap_of(rated) as i32).zip(0..).collect();
        best_first(&mut order);

        let weight = |rated: &RatedMove| prior_weight(gap_of(rated), params::prior_span());
        let total: f32 = rated.iter().map(weight).sum();
        let edge = |(_, index): (i32, usize)| {
            let score = score_of(rated[index].slide) - params::loss_per_gap() * rated[index].shot_gap as f32;
            let words = Edge::words(moves[index], value_of(score), weight(&rated[index]) / total);
            if !board.play(moves[index]).can_move(evaluator.geometry) {
                Edge(&words).prove(Mate(0));
            }
            words
        };
        let mut moves: Vec<_> = order.into_iter().map(edge).collect();
        // `select` must meet an immediate win before it stops among the unvisited moves.
        moves.sort_by_key(|edge| Edge(edge).mate().is_none());
        Self { position, moves, root_proof: Mutex::new(None) }
    }

    pub fn root_proof(&self) -> Option<RootProof> {
        *self.root_proof.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_root_proof(&self, root_proof: RootProof) {
        *self.root_proof.lock().unwrap_or_else(PoisonError::into_inner) = Some(root_proof);
    }

    /// Whether this root's result is proved, and `later` could have arisen from it.
    pub fn is_proved_before(&self, later: &Position) -> bool {
        !(burnt(&self.position) & !burnt(later)).any() && Edge(&self.moves[self.ranking(1)[0]]).mate().is_some()
    }

    /// Gives the root's edges the visits, values and proofs that earlier searches found for them.
    pub fn reuse(&mut self, tree: &Tree, earlier: &Root) {
        let mut known = earlier.moves_at(tree, &self.position);
        known.retain(|edge| Edge(edge).visits() > 0 || Edge(edge).mate().is_some());
        known.sort_by_key(|edge| Edge(edge).step());
        for edge in self.moves.iter().map(Edge) {
            if let Ok(index) = known.binary_search_by_key(&edge.step(), |known| Edge(known).step())
                && edge.mate().is_none()
            {
                edge.inherit(Edge(&known[index]));
            }
        }
        self.moves.sort_by_key(|edge| Edge(edge).visits() == 0 && Edge(edge).mate().is_none());
    }

    /// Copies of the edges of the moves from `target`.
    fn moves_at(&self, tree: &Tree, target: &Position) -> Vec<EdgeWords> {
        if self.position.key() != target.key() {
            return tree.moves(target.board);
        }
        self.moves.iter().map(Edge).map(|edge| edge.copy_as(edge.step())).collect()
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
        let score = |edge: Edge| match edge.mate() {
            Some(Mate(plies)) => Score::Proved(Proof::ending_in(u32::from(plies) + 1)),
            None => Score::Estimate(centipawns_of(edge.value())),
        };
        let mut scores: Vec<Score> = self.moves.iter().map(Edge).map(score).collect();
        // The move may also win sooner by a smaller margin. Unless it ends the game, the root proof will be played for.
        if let Some(RootProof { choice, plies, .. }) = self.root_proof().filter(RootProof::wins)
            && Edge(&self.moves[choice]).mate() != Some(Mate(0))
        {
            scores[choice] = Score::Proved(Proof::Win(plies));
        }
        scores
    }

    pub fn candidates(&self) -> impl Iterator<Item = Candidate<Move>> {
        let candidate = |(edge, score): (Edge, _)| Candidate { action: edge.step(), score, visits: edge.visits() };
        self.moves.iter().map(Edge).zip(self.scores()).map(candidate)
    }

    /// Orders moves with the same proved result, or with none: the choice of the `root_proof` first, and then by a
    /// lower confidence bound (LCB) on their values.
    pub fn preference(&self, root_proof: Option<RootProof>, index: usize, score: Score) -> (bool, i32) {
        let edge = Edge(&self.moves[index]);
        let worth = match score {
            Score::Proved(Proof::Win(plies)) => -(plies as f32),
            // Of lost moves, the one that looks best or was hardest to refute tests the opponent most.
            Score::Proved(_) => edge.static_value() + (1.0 + edge.visits() as f32).sqrt() * 0.01,
            Score::Estimate(_) if edge.visits() == 0 => edge.static_value() - 3.0,
            Score::Estimate(_) => edge.value() - params::lcb_width() / (edge.visits() as f32).sqrt(),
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

/// The line from the root move `edge`, as far as the tree has it.
pub fn pv_in_tree<W: Word>(tree: &Tree, mut board: Board<W>, edge: Edge) -> Vec<Move> {
    let (mut moves, mut next) = (Vec::new(), Some(edge.copy_as(edge.step())));
    while let Some(edge) = next.as_ref().map(Edge) {
        moves.push(edge.step());
        board = board.play(edge.step());
        next = best_reply(tree.moves(board).into_iter(), edge.mate());
    }
    moves
}

/// `mate` is the proof of the move that they answer.
fn best_reply(replies: impl Iterator<Item = EdgeWords>, mate: Option<Mate>) -> Option<EdgeWords> {
    let Some(mate) = mate else {
        let result = |reply: Edge| reply.mate().map_or(0, |mate| if mate.wins() { 1 } else { -1 });
        return replies.max_by_key(|reply| (result(Edge(reply)), Edge(reply).visits()));
    };
    // Below a move that the solver proved, the tree's own choices may be mistakes.
    let proved = replies.filter_map(|reply| Some((Edge(&reply).mate()?, reply)));
    let fitting = proved.filter(|(later, _)| later.0 < mate.0 && later.wins() != mate.wins());
    let best = if mate.wins() {
        fitting.filter(|(later, _)| later.0 + 1 == mate.0).max_by_key(|(_, reply)| Edge(reply).visits())
    } else {
        fitting.max_by_key(|(later, _)| Reverse(later.0))
    };
    best.map(|(_, reply)| reply)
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
                solver.find(board, 0, &moves, goal).found?
            } else {
                solver.leads(&board, &moves)?.into_iter().zip(0..).max().map(|(_, place)| place)
            };
            line.push(moves[place.ok_or(Aborted)?]);
        }
        (board, goal, is_reached) = (board.play(line[ply]), goal.reply(), !is_reached);
    }
    Ok(())
}
