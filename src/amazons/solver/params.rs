//! The constants of the solver. They steer its effort, and none can make a proof false.

use crate::search::tunables;

tunables! {
    "solver":
    /// Odds and costs are base-2 logarithms. For each unit by which a side's odds are below `safe_odds`, the cost of
    /// its proof grows by `per_doubt`.
    safe_odds: f32 = 1.0, 0.0..=8.0;
    per_doubt: f32 = 0.9, 0.0..=8.0;
    /// The network forecasts a typical cost, but sums of proof numbers need the mean, which is this much greater.
    proof_surcharge: f32 = 1.0, 0.0..=8.0;
    /// The cost of a move that has always succeeded lately falls by this much.
    history_bonus: f32 = 2.0, 0.0..=8.0;
    history_rate: f32 = 0.4, 0.01..=1.0;

    /// The 1+ε trick: stay with a move until its proof number exceeds the second best by this factor.
    threshold_factor: f32 = 1.3, 1.05..=10.0;
    /// The moves that are tried first by history get this many nodes for each legal move.
    likely_effort: f32 = 4.0, 0.0..=20.0;
    /// A closing move is looked for only where the proof number is below this.
    closing_effort: f32 = 100.0, 0.0..=10000.0;
    /// Before its moves are evaluated, a node's disproof number is estimated as this factor, times the moves that no
    /// closing move answers, times the square root of its forecast disproof number.
    per_open_move: f32 = 2.0, 0.0..=10.0;

    /// The question with regions replaced by bounds may cost this many times the node's own estimate, which is too low
    /// where there are several regions.
    regions_effort: f32 = 4.0, 0.0..=1000.0;
}
