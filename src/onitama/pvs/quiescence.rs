//! Beyond the horizon, plays out captures and threats until the evaluation can be trusted.

use super::value::DRAW;
use super::worker::Worker;
use crate::onitama::moves::MoveList;
use crate::onitama::position::{Position, THEM};
use crate::util::bits::Bits;
use crate::util::simd::{Cpu, compiled_for};

/// Attacks on the masters can alternate for ever, so this search has a horizon too.
const QUIESCENCE_PLIES: i32 = 8;

impl<C: Cpu> Worker<'_, C> {
    pub fn quiesce(&mut self, position: &Position, plies: i32, ply: usize, mut alpha: i32, beta: i32) -> i32 {
        compiled_for!(self.cpu, {
            self.seldepth = self.seldepth.max(ply);
            let mut best = self.floor(position, ply);
            let mut moves = MoveList::new();
            if position.reaches_temple(THEM) {
                return best;
            } else if position.checkers().any() && plies < QUIESCENCE_PLIES {
                position.add_surviving_moves(&mut moves, position.threats());
            } else {
                best = self.evaluate(position).score;
                if best >= beta || plies >= QUIESCENCE_PLIES {
                    return best;
                }
                position.add_forcing_moves(&mut moves, position.threats(), false);
            }
            for &action in moves.iter() {
                alpha = alpha.max(best);
                let child = position.after(action);
                self.count_node();
                let value = if self.shared.repetitions.draws(&child) {
                    DRAW
                } else if let Some(value) = self.look_up(&child, 0, ply + 1) {
                    -value
                } else if child.wins_at_once() {
                    continue;
                } else {
                    -self.quiesce(&child, plies + 1, ply + 1, -beta, -alpha)
                };
                if value > alpha {
                    self.note_win(position, action, value, ply);
                }
                best = best.max(value);
                if best >= beta {
                    break;
                }
            }
            best
        })
    }
}
