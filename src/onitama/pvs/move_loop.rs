//! Searches the moves of one node, each to the depth that it deserves.

use super::ordering::MovePicker;
use super::params;
use super::selectivity::{hangs, reduction};
use super::worker::Worker;
use crate::onitama::moves::{Move, MoveList};
use crate::onitama::position::Position;
use crate::util::simd::Cpu;

/// A position whose moves are about to be searched.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub position: &'a Position,
    pub moves: &'a MoveList,
    /// The best move of an earlier search.
    pub table_move: Move,
    pub table_move_is: Role,
    pub depth: i32,
    pub ply: usize,
    /// The value of the moves that are not in the list.
    pub floor: i32,
    pub in_check: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// Left out, to see how good the others are.
    Excluded,
    /// Much better than the others, so that all depends on it.
    Singular,
}

impl Frame<'_> {
    #[inline(always)]
    fn is_quiet(&self, action: Move) -> bool {
        !self.position.is_capture(action) && !self.in_check
    }

    /// Games are decided by runs of threats, so a forcing or forced move costs no depth.
    #[inline(always)]
    fn extends(&self, action: Move, child: &Position) -> bool {
        let is_threat = child.is_threatened() && !(self.is_quiet(action) && hangs(child, action));
        is_threat && self.ply < params::extension_plies()
            || self.in_check && self.moves.len() == 1
            || self.table_move_is == Role::Singular && action == self.table_move
    }
}

impl<C: Cpu> Worker<'_, C> {
    #[inline(always)]
    pub fn search_moves<const PV: bool>(&mut self, node: &Frame, mut alpha: i32, beta: i32) -> (i32, Move) {
        let Frame { position, moves, depth, ply, floor, .. } = *node;
        let mut picker = MovePicker::new();
        picker.add(position, moves, node.table_move, self.killers[ply], self.history);
        let (mut best_value, mut best) = (floor, node.table_move);
        let mut tried = MoveList::new();
        while let Some(action) = picker.next(self.cpu) {
            if node.table_move_is == Role::Excluded && action == node.table_move {
                continue;
            }
            let child = position.after(action);
            let next_depth = depth - 1 + i32::from(node.extends(action, &child));
            let mut value = alpha + 1;
            if node.is_quiet(action)
                && let reduction @ 1.. = reduction::<PV>(&child, depth, tried.len())
            {
                value = self.descend::<false>(&child, next_depth - reduction, ply + 1, alpha, alpha + 1);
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
