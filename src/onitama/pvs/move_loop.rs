//! Searches the moves of one node, each to the depth that it deserves.

use super::frame::{Frame, Role};
use super::ordering::MovePicker;
use super::params;
use super::selectivity::LateMove;
use super::worker::Worker;
use crate::onitama::moves::{Move, MoveList};
use crate::onitama::position::{Position, THEM, US};
use crate::util::bits::Bits;
use crate::util::simd::Cpu;

/// Games are decided by runs of threats, so a threat, an only reply or a singular move costs no depth.
#[inline(always)]
fn extends(node: &Frame, action: Move, child: &Position) -> bool {
    let is_threat = child.is_threatened() && !(node.is_quiet(action) && hangs(child, action));
    is_threat && node.ply < params::extension_plies()
        || node.in_check && node.moves.len() == 1
        || node.table_move_is == Role::Singular && action == node.table_move
}

/// Whether the man that has just made `action` can be taken for nothing.
#[inline(always)]
fn hangs(child: &Position, action: Move) -> bool {
    child.attackers(US, action.to()).any() && !child.attackers(THEM, action.to()).any()
}

impl<C: Cpu> Worker<'_, C> {
    #[inline(always)]
    pub fn search_moves<const PV: bool>(&mut self, node: &Frame, mut alpha: i32, beta: i32) -> (i32, Move) {
        let Frame { position, depth, ply, floor, .. } = *node;
        let mut picker = MovePicker::new();
        picker.add(node, self.killers[ply], &self.histories.moves);
        let (mut best_value, mut best) = (floor, node.table_move);
        let mut tried = MoveList::new();
        while let Some(action) = picker.next(self.cpu) {
            if node.table_move_is == Role::Excluded && action == node.table_move {
                continue;
            }
            let child = position.after(action);
            let next_depth = depth - 1 + i32::from(extends(node, action, &child));
            let mut value = alpha + 1;
            if node.is_quiet(action) {
                let history = self.histories.moves.get(position, action);
                let late = LateMove { depth, tried: tried.len(), history, eval: node.eval, alpha };
                if let reduction @ 1.. = late.reduction::<PV>() {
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
        let bonus = (node.depth * (node.depth + 2) * params::history_bonus()).min(params::most_history_bonus());
        self.histories.moves.reward(node.position, refutation, bonus);
        for &failure in failures {
            self.histories.moves.reward(node.position, failure, -bonus);
        }
    }
}
