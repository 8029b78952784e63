//! The principal variation search below the root.
//!
//! A proved score must be true. So a guess never returns one, and moves that are skipped count
//! as worth the static evaluation.

use super::entry::TableEntry;
use super::ordering::MovePicker;
use super::params;
use super::value::{DRAW, PROVED, delayed, is_proved, win_at};
use super::worker::{MAX_PLY, Worker};
use crate::onitama::moves::{Move, MoveList};
use crate::onitama::position::Position;
use crate::util::bits::Bits;
use crate::util::simd::{Cpu, compiled_for};

/// A position whose moves are about to be searched.
#[derive(Clone, Copy)]
struct Frame<'a> {
    position: &'a Position,
    moves: &'a MoveList,
    /// The best move of an earlier search.
    table_move: Move,
    depth: i32,
    ply: usize,
    /// The value of the moves that are not in the list.
    floor: i32,
    in_check: bool,
}

/// Reverse futility: the static evaluation is so far above `beta` that no search is needed.
#[inline(always)]
fn is_reverse_futile(static_eval: i32, depth: i32, beta: i32) -> bool {
    depth <= params::reverse_futility_depth()
        && !is_proved(beta)
        && static_eval - params::reverse_futility_margin() * depth >= beta
}

/// Futility: the static evaluation is so far below `alpha` that only a forcing move can help.
#[inline(always)]
fn is_futile(static_eval: i32, depth: i32, alpha: i32) -> bool {
    depth <= params::futility_depth()
        && !is_proved(alpha)
        && static_eval + params::futility_base() + params::futility_margin() * depth <= alpha
}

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
        let threats = position.threats();
        if alpha >= beta {
            return alpha;
        } else if threats.temple_falls {
            return self.floor(position, ply);
        }
        let in_check = threats.checkers.any();
        let static_eval = if in_check { -PROVED } else { self.evaluate(position, threats) };
        if !PV && is_reverse_futile(static_eval, depth, beta) {
            return static_eval;
        }

        let table = self.table_for(depth);
        let mut table_move = Move::default();
        if let Some(entry) = table.get(key).map(TableEntry::unpack) {
            table_move = entry.best;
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

        let (moves, floor) = if !PV && !in_check && is_futile(static_eval, depth, alpha) {
            (position.forcing_moves(threats, true), static_eval)
        } else {
            (position.surviving_moves(threats), self.floor(position, ply))
        };
        if moves.is_empty() {
            return floor;
        }
        let node = Frame { position, moves: &moves, table_move, depth, ply, floor, in_check };
        let (value, best) = self.search_moves::<PV>(&node, alpha, beta);
        if !self.aborted {
            // A draw by repetition depends on the way here, so the table keeps only its move.
            let lasting = value != DRAW;
            let (is_lower_bound, is_upper_bound) = (lasting && value > alpha, lasting && value < beta);
            let generation = self.shared.generation;
            let entry = TableEntry {
                best,
                value: delayed(value, -(ply as i32)),
                depth,
                is_lower_bound,
                is_upper_bound,
                generation,
            };
            self.shared.store(table, key, entry);
        }
        value
    }

    #[inline(always)]
    fn search_moves<const PV: bool>(&mut self, node: &Frame, mut alpha: i32, beta: i32) -> (i32, Move) {
        let Frame { position, moves, depth, ply, floor, in_check, .. } = *node;
        let mut picker = MovePicker::new();
        picker.add(position, moves, node.table_move, self.killers[ply], self.history);
        let (mut best_value, mut best) = (floor, node.table_move);
        let mut tried = MoveList::new();
        while let Some(action) = picker.next(self.cpu) {
            let child = position.after(action);
            let quiet = !position.is_capture(action) && !in_check;
            let next_depth = depth - 1 + i32::from(in_check && moves.len() == 1);
            let mut value = alpha + 1;
            // Late move reductions.
            if quiet && depth >= params::lmr_depth() && tried.len() >= params::lmr_moves() {
                let lateness = (depth.ilog2() * (tried.len() + 1).ilog2()) as i32;
                let reduction =
                    (1 + lateness / params::lmr_divisor() - i32::from(PV) - i32::from(child.is_threatened()))
                        .min(depth - 2);
                if reduction > 0 {
                    value = self.descend::<false>(&child, next_depth - reduction, ply + 1, alpha, alpha + 1);
                }
            }
            if value > alpha && (!PV || !tried.is_empty()) {
                value = self.descend::<false>(&child, next_depth, ply + 1, alpha, alpha + 1);
            }
            if PV && value > alpha {
                value = self.descend::<true>(&child, next_depth, ply + 1, alpha, beta);
            }
            if self.aborted {
                break;
            }

            best_value = best_value.max(value);
            if value > alpha {
                (alpha, best) = (value, action);
                self.note_win(position, action, value, ply);
                if PV {
                    self.extend_line(ply, action);
                }
                if value >= beta {
                    self.learn(node, action, &tried);
                    break;
                }
            }
            tried.push(action);
        }
        (best_value, best)
    }

    fn extend_line(&mut self, ply: usize, action: Move) {
        let (here, below) = self.lines.split_at_mut(ply + 1);
        here[ply].clear();
        here[ply].push(action);
        here[ply].extend(below[0].iter().copied());
    }

    #[inline(always)]
    fn learn(&mut self, node: &Frame, refutation: Move, failures: &[Move]) {
        if !node.position.is_capture(refutation) {
            self.killers[node.ply] = refutation;
        }
        let bonus = (node.depth * node.depth * params::history_bonus()).min(params::most_history_bonus());
        self.history.reward(node.position, refutation, bonus);
        for &failure in failures {
            self.history.reward(node.position, failure, -bonus);
        }
    }
}
