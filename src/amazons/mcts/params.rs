//! The constants of the Amazons search.

use crate::search::tunables;

tunables! {
    "amazons":
    /// The weight of the priors against the values in PUCT.
    c_puct: f32 = 0.35, 0.1..=3.0;
    /// That weight grows by this share of itself whenever a node's visits double.
    c_puct_growth: f32 = 0.11, 0.0..=1.0;
    /// Trying a bad move spoils no parent's value at the root, so the search is wider there.
    root_c_puct_factor: f32 = 2.8, 1.0..=5.0;
    /// A step this many centipawns behind the best gets a sixteenth of the best step's prior.
    prior_span: f32 = 545.0, 40.0..=1200.0;
    /// How much of a step's gap by the policy counts towards its prior, beside its gap by the evaluation.
    policy_weight: f32 = 0.355, 0.0..=1.0;
    /// Values run from -1 to 1. This many centipawns give about 0.7.
    value_scale: f32 = 480.0, 150.0..=1200.0;
    /// The share of a leaf's own evaluation in its value, beside that of its best step.
    static_weight: f32 = 0.03, 0.0..=1.0;
    /// 1 would make a node's value the plain mean of its visits; less favours the early ones.
    recency: f32 = 0.77, 0.3..=2.0;
    /// The move played is the best by a lower confidence bound, which is this far below after one visit.
    lcb_width: f32 = 0.59, 0.0..=1.5;
    /// Most nodes are visited once or twice, so a node starts with a few children, and doubles
    /// them whenever it has had this many visits for each.
    visits_per_child: f32 = 2.5, 0.2..=20.0;
    /// A selected node gets one more consecutive visit for each multiple of this in its visit count.
    visits_per_repeat: u32 = 8, 1..=256;
    /// A busy node looks worse by this much, however many threads are in it.
    virtual_loss: f32 = 0.01, 0.0..=1.0;
    /// It also looks worse by this over its visits, since threads would repeat each other's work in a small subtree.
    virtual_loss_over_visits: f32 = 0.4, 0.0..=4.0;
    /// How far a node with one visit moves its square's correction towards its own error.
    correction_rate: f32 = 0.05, 0.0..=1.0;
    /// The share of a step's correction that counts towards its prior, and towards a leaf's value.
    prior_correction: f32 = 0.74, 0.0..=2.0;
    leaf_correction: f32 = 0.34, 0.0..=2.0;

    /// With at most `*_contested` contested squares, the solver gets `*_solver_share` nodes per 16 tree nodes.
    near_contested: u32 = 18, 0..=30;
    near_solver_share: u64 = 28, 1..=128;
    far_contested: u32 = 30, 10..=60;
    far_solver_share: u64 = 4, 1..=32;
    /// The solver probes a node only if the root and the node have at most this many contested squares.
    probe_root_contested: u32 = 48, 0..=128;
    probe_node_contested: u32 = 22, 0..=60;
    /// It probes once in `probe_interval` visits, if the proof looks cheaper than `probe_nodes`.
    probe_interval: u32 = 8, 1..=64;
    probe_nodes: u64 = 100, 1..=2000;
    /// Under a depth limit, proving the margin may take as many nodes as proving the result did, plus these.
    margin_nodes: u64 = 20_000, 0..=1_000_000;

    /// Time management plans one move per `squares_per_move` contested squares, plus `spare_moves`. The last
    /// `settled_squares` do not count, since the result is known by then.
    squares_per_move: u32 = 6, 2..=16;
    settled_squares: u32 = 16, 0..=40;
    spare_moves: u32 = 3, 1..=10;
    /// A move takes this many ordinary moves' time, less the discount times the best move's share of the visits.
    max_effort: f32 = 1.7, 1.0..=3.0;
    focus_discount: f32 = 1.2, 0.0..=2.0;
}
