//! What is seen of a position without a search, and how far that can be trusted.

use super::params;
use super::value::PROVED;
use crate::onitama::eval::{Inputs, Tactic};
use crate::onitama::position::{Position, THEM, US};

#[derive(Clone, Copy)]
pub struct StaticEval {
    /// In centipawns.
    pub score: i32,
    /// See [`tactical_risk`].
    pub risk: i32,
    /// The fewer men are left, the more a game turns on races and zugzwang, which only a search can see.
    pub men_taken: i32,
}

impl StaticEval {
    #[inline(always)]
    pub fn new(position: &Position, score: i32, risk: i32) -> Self {
        Self { score, risk, men_taken: 10 - position.man_count() as i32 }
    }

    /// The network knows no positions in check, so nothing is counted on there.
    #[inline(always)]
    pub fn in_check(position: &Position) -> Self {
        Self::new(position, -PROVED, 0)
    }
}

/// How far the tactics may take a search below the score.
#[inline(always)]
pub fn tactical_risk(inputs: &Inputs) -> i32 {
    let risks = [
        (inputs.has(US, Tactic::PawnToWin), params::bait_risk()),
        (inputs.has(THEM, Tactic::PawnToWin), params::hanging_risk()),
        (inputs.has(THEM, Tactic::CheckByNextCard), params::check_risk()),
        (inputs.has(THEM, Tactic::Approach), params::approach_risk()),
        (inputs.has(THEM, Tactic::Doorstep), params::doorstep_risk()),
    ];
    risks.into_iter().map(|(holds, risk)| i32::from(holds) * risk).sum()
}
