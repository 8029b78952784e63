//! The constants of the Amazons search.

use crate::search::tunables;

tunables! {
    "amazons":
    /// The weight of the priors against the values in PUCT.
    c_puct: f32 = 0.42, 0.05..=3.0;
    /// That weight grows by this share of itself whenever a node's visits double.
    c_puct_growth: f32 = 0.12, 0.0..=1.0;
    /// Trying a bad move spoils no parent's value at the root, so the search is wider there.
    root_c_puct_factor: f32 = 2.0, 0.5..=5.0;
    /// A slide or root move this many centipawns behind the policy's best gets a sixteenth of the best one's prior.
    prior_span: f32 = 820.0, 100.0..=3000.0;
    /// The same for a shot.
    shot_prior_span: f32 = 530.0, 100.0..=3000.0;
    /// What a step is expected to lose, for each centipawn that it is behind the policy's best step.
    loss_per_gap: f32 = 0.185, 0.01..=0.5;
    /// The weight of the policy, against the evaluation, in the prior of a slide at the root.
    root_policy_weight: f32 = 0.75, 0.0..=1.0;
    /// The fraction of the predicted margin that is added to a score.
    lead_weight: f32 = 0.13, 0.0..=1.0;
    /// Values run from -1 to 1. This many centipawns give about 0.7.
    value_scale: f32 = 500.0, 150.0..=1200.0;
    /// A node's own evaluation counts as this many visits in its value.
    static_weight: f32 = 1.4, 0.05..=4.0;
    /// In its node's value, an edge counts half if it is 1 / `backup_sharpness` behind the most visited edge.
    backup_sharpness: f32 = 8.5, 0.0..=100.0;
    /// The move played has the best lower confidence bound: its value, minus this over the square root of its visits.
    lcb_width: f32 = 1.0, 0.0..=2.0;
    /// An edge looks worse by this over its visits, for each thread that is below it.
    virtual_loss: f32 = 0.2, 0.0..=2.0;
    /// The share of a node's error that all its steps have in common. First-play urgency adds it, and the history
    /// subtracts it.
    drift_weight: f32 = 0.55, 0.0..=1.5;
    /// Selection compares this many unvisited steps, since the history may prefer one that the policy ranks lower.
    unvisited_window: u32 = 4, 1..=15;

    /// The weight of the latest error in each average of the history.
    history_rate: f32 = 0.14, 0.01..=1.0;
    /// A step's bonus is a weighted sum of three averages: for the step, for its target square, and as a countermove.
    step_weight: f32 = 0.4, 0.0..=1.5;
    target_weight: f32 = 0.35, 0.0..=1.5;
    countermove_weight: f32 = 0.4, 0.0..=1.5;
    /// At the usual volatility, a bonus of 1 / `prior_per_bonus` doubles a step's prior.
    prior_per_bonus: f32 = 5.5, 0.0..=20.0;
    /// A position's correction is a weighted sum of three averages: for its last step, and for each side's amazons.
    last_step_weight: f32 = 0.42, 0.0..=1.5;
    amazons_weight: f32 = 0.2, 0.0..=1.5;

    /// With at most `*_contested` contested squares, the solver gets `*_solver_share` nodes per 16 tree nodes.
    near_contested: u32 = 18, 0..=30;
    near_solver_share: u64 = 28, 1..=128;
    far_contested: u32 = 30, 10..=60;
    far_solver_share: u64 = 4, 1..=32;
    /// The solver probes a node only if the root and the node have at most this many contested squares.
    probe_root_contested: u32 = 48, 0..=128;
    probe_node_contested: u32 = 22, 0..=60;
    /// It probes once in `probe_interval` visits, if the proof looks cheaper than `probe_nodes`.
    probe_interval: u32 = 4, 1..=64;
    probe_nodes: u64 = 100, 1..=2000;
    /// Under a depth limit, proving the margin may take as many nodes as proving the result did, plus these.
    margin_nodes: u64 = 20_000, 0..=1_000_000;

    /// Time management plans one move per `squares_per_move` contested squares, plus `reserve_moves`. The last
    /// `settled_squares` do not count, since the result is known by then.
    squares_per_move: u32 = 6, 2..=16;
    settled_squares: u32 = 16, 0..=40;
    reserve_moves: u32 = 3, 1..=10;
    /// A move takes this many ordinary moves' time, less the discount times the best move's share of the visits.
    max_effort: f32 = 1.7, 1.0..=3.0;
    focus_discount: f32 = 1.2, 0.0..=2.0;
}
