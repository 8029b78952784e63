//! The guesses by which some lines are searched less deeply than others, or not at all.

use super::params;
use super::value::is_proved;
use crate::onitama::moves::Move;
use crate::onitama::position::{Position, THEM, US};
use crate::util::bits::Bits;

/// Reverse futility: the static evaluation is so far above `beta` that no search is needed.
#[inline(always)]
pub fn is_reverse_futile(static_eval: i32, depth: i32, beta: i32) -> bool {
    depth <= params::reverse_futility_depth()
        && !is_proved(beta)
        && static_eval - params::reverse_futility_margin() * depth >= beta
}

/// Futility: the static evaluation is so far below `alpha` that only a forcing move can help.
#[inline(always)]
pub fn is_futile(static_eval: i32, depth: i32, alpha: i32) -> bool {
    depth <= params::futility_depth()
        && !is_proved(alpha)
        && static_eval + params::futility_base() + params::futility_margin() * depth <= alpha
}

/// Whether a cutoff is so likely that a ply less will do. This stands in for the null move, which zugzwang spoils.
#[inline(always)]
pub fn is_well_ahead(static_eval: i32, depth: i32, beta: i32) -> bool {
    depth >= 2 && !is_proved(beta) && static_eval >= beta + params::lead_margin()
}

/// The late move reduction of a quiet move that leads to `child`, after `tried` others.
#[inline(always)]
pub fn reduction<const PV: bool>(child: &Position, depth: i32, tried: usize) -> i32 {
    if depth < params::lmr_depth() || tried < params::lmr_moves() {
        return 0;
    }
    let lateness = (depth.ilog2() * (tried + 1).ilog2()) as i32;
    (1 + lateness / params::lmr_divisor() - i32::from(PV) - i32::from(child.is_threatened())).min(depth - 2)
}

/// The same at the root, where a mistake costs most.
pub fn root_reduction(depth: i32, tried: usize) -> i32 {
    i32::from(depth >= 3 && tried >= params::root_lmr_moves())
        + i32::from(depth >= 6 && tried >= 2 * params::root_lmr_moves())
}

/// Whether the man that has just made `action` can be taken for nothing.
#[inline(always)]
pub fn hangs(child: &Position, action: Move) -> bool {
    child.attackers(US, action.to()).any() && !child.attackers(THEM, action.to()).any()
}
