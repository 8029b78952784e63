//! The guesses by which some lines are searched less deeply than others, or not at all.

use super::ordering::HISTORY_LIMIT;
use super::params;
use super::static_eval::StaticEval;
use super::value::is_proved;

const MOST_DEFICIT: i32 = 200;
const MOST_ADVANTAGE: i32 = 500;

/// Reverse futility: a value for a node that is expected to beat `beta` by so much that it needs no search.
#[inline(always)]
pub fn reverse_futility(eval: StaticEval, depth: i32, beta: i32) -> Option<i32> {
    // A search tends to make more of an advantage than the evaluation does, so a large one may cut from below beta.
    let expected = eval.score + eval.score.clamp(0, MOST_ADVANTAGE) * params::optimism() / 100;
    let margin =
        params::reverse_futility_margin() * depth + params::reverse_futility_taken() * eval.men_taken + eval.risk;
    // Without a search, only half of any lead is trusted.
    let value = eval.score.midpoint(beta).max(beta) | 1;
    (depth <= params::reverse_futility_depth() && !is_proved(beta) && expected - margin >= beta).then_some(value)
}

/// Futility: the static evaluation is so far below `alpha` that only a forcing move can help.
#[inline(always)]
pub fn is_futile(eval: StaticEval, depth: i32, alpha: i32) -> bool {
    let margin =
        params::futility_base() + params::futility_margin() * depth + params::futility_taken() * eval.men_taken;
    depth <= params::futility_depth() && !is_proved(alpha) && eval.score + margin <= alpha
}

/// Whether a cutoff is so likely that a ply less will do. This stands in for the null move, which zugzwang spoils.
#[inline(always)]
pub fn expects_cutoff(eval: StaticEval, depth: i32, beta: i32) -> bool {
    depth >= 2 && !is_proved(beta) && eval.score >= beta + params::lead_margin() + params::lead_taken() * eval.men_taken
}

/// What is known of a quiet move before it is searched.
pub struct LateMove {
    pub depth: i32,
    /// How many moves were searched before it.
    pub tried: usize,
    pub history: i32,
    /// Of the position before it.
    pub eval: StaticEval,
    pub alpha: i32,
}

impl LateMove {
    #[inline(always)]
    pub fn reduction<const PV: bool>(&self) -> i32 {
        if self.depth < params::lmr_depth() || self.tried < params::lmr_moves() {
            return 0;
        }
        let log2_in_quarters = |number: u64| number.pow(4).ilog2() as i32;
        let lateness = log2_in_quarters(self.depth as u64) * log2_in_quarters(self.tried as u64 + 1);
        let deficit = (self.alpha - self.eval.score).clamp(-MOST_DEFICIT, MOST_DEFICIT);
        let thousandths =
            params::lmr_base() + lateness * params::lmr_lateness() + deficit * params::lmr_deficit() / MOST_DEFICIT
                - self.eval.men_taken * params::lmr_taken()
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
