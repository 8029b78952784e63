//! The guesses by which some lines are searched less deeply than others, or not at all.

use super::eval_cache::StaticEval;
use super::ordering::HISTORY_LIMIT;
use super::params;
use super::value::is_proved;
use crate::onitama::position::Position;

const MOST_DEFICIT: i32 = 200;
const MOST_ADVANTAGE: i32 = 500;

/// The fewer men are left, the more a game turns on races and zugzwang, which only a search can see.
#[inline(always)]
pub fn men_taken(position: &Position) -> i32 {
    10 - position.man_count() as i32
}

/// Reverse futility: the static evaluation is so far above `beta` that no search is needed.
#[inline(always)]
pub fn is_reverse_futile(position: &Position, eval: StaticEval, depth: i32, beta: i32) -> bool {
    // A search tends to make more of an advantage than the evaluation does.
    let optimism = eval.score.clamp(0, MOST_ADVANTAGE) * params::optimism() / 100;
    let margin =
        params::reverse_futility_margin() * depth + params::reverse_futility_taken() * men_taken(position) + eval.risk;
    depth <= params::reverse_futility_depth() && !is_proved(beta) && eval.score + optimism - margin >= beta
}

/// Futility: the static evaluation is so far below `alpha` that only a forcing move can help.
#[inline(always)]
pub fn is_futile(position: &Position, static_eval: i32, depth: i32, alpha: i32) -> bool {
    let margin =
        params::futility_base() + params::futility_margin() * depth + params::futility_taken() * men_taken(position);
    depth <= params::futility_depth() && !is_proved(alpha) && static_eval + margin <= alpha
}

/// Whether a cutoff is so likely that a ply less will do. This stands in for the null move, which zugzwang spoils.
#[inline(always)]
pub fn is_well_ahead(position: &Position, static_eval: i32, depth: i32, beta: i32) -> bool {
    depth >= 2
        && !is_proved(beta)
        && static_eval >= beta + params::lead_margin() + params::lead_taken() * men_taken(position)
}

/// What is known of a quiet move before it is searched.
pub struct LateMove {
    pub depth: i32,
    /// How many moves were searched before it.
    pub tried: usize,
    pub history: i32,
    /// How far the static evaluation is below alpha.
    pub deficit: i32,
    pub men_taken: i32,
}

impl LateMove {
    #[inline(always)]
    pub fn reduction<const PV: bool>(&self) -> i32 {
        if self.depth < params::lmr_depth() || self.tried < params::lmr_moves() {
            return 0;
        }
        let log2_in_quarters = |number: u64| number.pow(4).ilog2() as i32;
        let lateness = log2_in_quarters(self.depth as u64) * log2_in_quarters(self.tried as u64 + 1);
        let thousandths = params::lmr_base()
            + lateness * params::lmr_lateness()
            + self.deficit.clamp(-MOST_DEFICIT, MOST_DEFICIT) * params::lmr_deficit() / MOST_DEFICIT
            - self.men_taken * params::lmr_taken()
            - i32::from(PV) * params::lmr_pv()
            - self.history * params::lmr_history() / HISTORY_LIMIT;
        (thousandths / 1000).min(self.depth - 2)
    }
}

/// The late move reduction at the root, where a mistake costs most.
pub fn root_reduction(depth: i32, tried: usize) -> i32 {
    i32::from(depth >= 3 && tried >= params::root_lmr_moves())
        + i32::from(depth >= 6 && tried >= 2 * params::root_lmr_moves())
}
