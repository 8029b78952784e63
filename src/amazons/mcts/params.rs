//! The constants of the Amazons search.

use crate::search::tunables;

tunables! {
    "amazons":
    /// The weight of the priors against the values in PUCT.
    c_puct: f32 = 0.66, 0.1..=3.0;
    /// Trying a bad move spoils no parent's value at the root, so the search is wider there.
    root_c_puct_factor: f32 = 2.0, 1.0..=5.0;
    /// First-play urgency: how much less a child that has had no visit is expected to be worth.
    fpu_reduction: f32 = 0.025, 0.0..=0.3;
    /// A step this many centipawns behind the best gets a sixteenth of its prior.
    prior_span: f32 = 195.0, 40.0..=800.0;
    /// Values run from -1 to 1. This many centipawns give about 0.7.
    value_scale: f32 = 475.0, 150.0..=1200.0;
    /// 1 would make a node's value the plain mean of its visits; less favours the early ones.
    recency: f32 = 0.78, 0.3..=2.0;
    /// The move played is the best by a lower confidence bound, which is this far below after one visit.
    lcb_width: f32 = 0.31, 0.0..=1.5;
    /// Most nodes are visited once or twice, so a node starts with only its best few children, and
    /// has this many times more whenever all have been tried.
    widening: usize = 4, 2..=16;

    /// Up to so many contested squares, the solver gets so many nodes for every 16 of the tree's.
    near_contested: u32 = 14, 0..=30;
    near_solver_share: u64 = 32, 1..=128;
    far_contested: u32 = 30, 10..=60;
    far_solver_share: u64 = 4, 1..=32;

    /// The clock is spread over a move for every so many contested squares, and a few more.
    squares_per_move: u32 = 6, 2..=16;
    spare_moves: u32 = 3, 1..=10;
    /// A move takes this many ordinary moves' time, less the discount times the best move's share of the visits.
    most_effort: f32 = 1.7, 1.0..=3.0;
    focus_discount: f32 = 1.2, 0.0..=2.0;
}
