//! A position whose moves are about to be searched, with what is known of it.

use super::static_eval::StaticEval;
use crate::onitama::moves::{Move, MoveList};
use crate::onitama::position::Position;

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
    pub eval: StaticEval,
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
    pub fn is_quiet(&self, action: Move) -> bool {
        !self.position.is_capture(action) && !self.in_check
    }
}
