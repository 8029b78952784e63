//! How far a search may fall below the static evaluation. Pruning is more wary where that is far.

use super::params;
use crate::onitama::eval::{Inputs, Tactic};
use crate::onitama::position::{THEM, US};

/// What the tactics add to the margin of reverse futility.
#[inline(always)]
pub fn tactical_risk(inputs: &Inputs) -> i32 {
    let risks = [
        // The evaluation counts on the pawn, which may be bait.
        (inputs.has(US, Tactic::PawnToWin), params::bait_risk()),
        (inputs.has(THEM, Tactic::PawnToWin), params::hanging_risk()),
        (inputs.has(THEM, Tactic::CheckByNextCard), params::check_risk()),
        (inputs.has(THEM, Tactic::Approach), params::approach_risk()),
        (inputs.has(THEM, Tactic::Doorstep), params::doorstep_risk()),
    ];
    risks.into_iter().map(|(holds, risk)| i32::from(holds) * risk).sum()
}
