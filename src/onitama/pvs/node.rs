//! The principal variation search below the root.
//!
//! A proved score must be true. So a guess never returns one, and moves that are skipped count
//! as worth the static evaluation.

use super::entry::TableEntry;
use super::frame::{Frame, Role};
use super::params;
use super::selectivity::{expects_cutoff, is_futile, reverse_futility};
use super::static_eval::StaticEval;
use super::value::{DRAW, PROVED, delayed, is_proved, win_at};
use super::worker::{MAX_PLY, Worker};
use crate::onitama::moves::{Move, MoveList};
use crate::onitama::position::{Position, THEM};
use crate::util::bits::Bits;
use crate::util::simd::{Cpu, compiled_for};

impl<C: Cpu> Worker<'_, C> {
    /// The value of the move that leads to `child`, for the side that makes it.
    #[inline(always)]
    pub fn descend<const PV: bool>(&mut self, child: &Position, depth: i32, ply: usize, alpha: i32, beta: i32) -> i32 {
        self.count_node();
        if PV {
            self.lines[ply].clear();
        }
        let repetitions = self.shared.repetitions;
        if child.wins_at_once() {
            return if repetitions.has_refuge && repetitions.draws(child) { DRAW } else { -win_at(ply + 1) };
        }
        let hash = child.hash();
        // A position that recurs within a line can be made to recur again, so once is enough there.
        if self.path.contains(hash) || repetitions.draws(child) {
            DRAW
        } else if let Some(value) = self.look_up(child, depth, ply) {
            -value
        } else if depth <= 0 || ply >= MAX_PLY {
            -self.quiesce(child, 0, ply, -beta, -alpha)
        } else {
            let key = repetitions.key(child, hash);
            self.table_for(depth).prefetch(self.cpu, key);
            let hidden = self.path.enter(hash);
            let value = -self.search::<PV>(child, key, depth, ply, -beta, -alpha);
            self.path.leave(hash, hidden);
            value
        }
    }

    fn search<const PV: bool>(
        &mut self,
        position: &Position,
        key: u64,
        depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        compiled_for!(self.cpu, self.search_node::<PV>(position, key, depth, ply, alpha, beta))
    }

    #[inline(always)]
    fn search_node<const PV: bool>(
        &mut self,
        position: &Position,
        key: u64,
        mut depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        debug_assert!(alpha < beta && (PV || beta == alpha + 1) && depth > 0);
        // Nothing found here can beat a quicker result found elsewhere.
        let (alpha, beta) = (alpha.max(-win_at(ply + 2)), beta.min(win_at(ply + 3)));
        if alpha >= beta {
            return alpha;
        } else if position.reaches_temple(THEM) {
            return self.floor(position, ply);
        }
        let in_check = position.checkers().any();
        let eval = if in_check { StaticEval::in_check(position) } else { self.evaluate(position) };
        if !PV && let Some(value) = reverse_futility(eval, depth, beta) {
            return value;
        }

        let (table, entry) = (self.table_for(depth), self.probe(key, depth));
        if let Some(entry) = entry {
            let value = delayed(entry.value, ply as i32);
            let deep_enough = entry.depth >= depth;
            let too_good = entry.is_lower_bound && value >= beta && (deep_enough || value >= PROVED);
            let too_bad = entry.is_upper_bound && value <= alpha && (deep_enough || value <= -PROVED);
            if !PV && (too_good || too_bad) {
                return value;
            }
        } else if depth >= params::iir_depth() {
            // Internal iterative reduction: with no move to try first, a shallower search finds one more cheaply.
            depth -= 1;
        }
        depth -= i32::from(!PV && expects_cutoff(eval, depth, beta));

        let threats = position.threats();
        let mut moves = MoveList::new();
        let floor = if !PV && !in_check && is_futile(eval, depth, alpha) {
            position.add_forcing_moves(&mut moves, threats, true);
            eval.score
        } else {
            position.add_surviving_moves(&mut moves, threats);
            self.floor(position, ply)
        };
        if moves.is_empty() {
            return floor;
        }
        let table_move = entry.map_or(Move::default(), |entry| entry.best);
        let mut node = Frame {
            position,
            moves: &moves,
            table_move,
            table_move_is: Role::Ordinary,
            depth,
            ply,
            floor,
            eval,
            in_check,
        };
        if entry.is_some_and(|entry| may_be_singular(&node, entry) && self.is_singular(&node, entry.value)) {
            node.table_move_is = Role::Singular;
        }
        let (value, best) = self.search_moves::<PV>(&node, alpha, beta);
        if !self.aborted {
            self.learn_correction(&node, best, value, alpha, beta);
            let entry = self.entry_for(&node, best, value, alpha, beta);
            self.shared.store(table, key, entry);
        }
        value
    }

    /// Whether every other move falls well short of the table's, in a search of half the depth.
    fn is_singular(&mut self, node: &Frame, value: i32) -> bool {
        let bar = value - params::singular_margin() * node.depth;
        let others = Frame { depth: (node.depth - 1) / 2, table_move_is: Role::Excluded, ..*node };
        compiled_for!(self.cpu, self.search_moves::<false>(&others, bar - 1, bar).0 < bar)
    }

    #[inline(always)]
    fn learn_correction(&mut self, node: &Frame, best: Move, value: i32, alpha: i32, beta: i32) {
        let error = value - node.eval.score;
        // A bound says nothing against an evaluation that lies within it.
        let bound_agrees = value >= beta && error <= 0 || value <= alpha && error >= 0;
        // The quiescence search finds a capture, so the evaluation need not.
        let wins_a_man = value > alpha && node.position.is_capture(best);
        if !(node.in_check || is_proved(value) || value == DRAW || bound_agrees || wins_a_man) {
            self.histories.corrections.learn(node.position, error, node.depth);
        }
    }

    #[inline(always)]
    fn entry_for(&self, node: &Frame, best: Move, value: i32, alpha: i32, beta: i32) -> TableEntry {
        // A draw by repetition depends on the way here, so the table keeps only its move.
        let lasting = value != DRAW;
        TableEntry {
            best,
            value: delayed(value, -(node.ply as i32)),
            depth: node.depth,
            is_lower_bound: lasting && value > alpha,
            is_upper_bound: lasting && value < beta,
            generation: self.shared.generation,
        }
    }
}

/// Whether the node is deep enough, and its `entry` good enough, to be worth the test.
#[inline(always)]
fn may_be_singular(node: &Frame, entry: TableEntry) -> bool {
    node.depth >= params::singular_depth()
        && node.moves.len() > 1
        && node.ply < params::extension_plies()
        && entry.is_lower_bound
        && entry.depth >= node.depth - params::singular_slack()
        && !is_proved(entry.value)
}
