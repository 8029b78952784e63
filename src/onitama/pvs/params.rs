//! The constants of the Onitama search. Margins are in centipawns.

use crate::search::tunables;

tunables! {
    "onitama":
    /// Half the width of the first aspiration window.
    aspiration: i32 = 31, 5..=200;

    /// Reverse futility pruning: up to this depth, with a margin for each ply and for each man taken.
    reverse_futility_depth: i32 = 11, 0..=16;
    reverse_futility_margin: i32 = 60, 20..=300;
    reverse_futility_taken: i32 = 48, 0..=150;
    /// That margin grows if the mover can win a pawn, which may be bait;
    bait_risk: i32 = 125, 0..=500;
    /// if it has a pawn hanging;
    hanging_risk: i32 = 56, 0..=500;
    /// if the opponent could give check with a card that the mover now holds;
    check_risk: i32 = 160, 0..=500;
    /// and if the enemy master can get within two steps of the temple, or within one.
    approach_risk: i32 = 112, 0..=500;
    doorstep_risk: i32 = 340, 0..=1000;
    /// It also grows by this percentage of the correction history's adjustment, in either direction.
    correction_risk: i32 = 42, 0..=200;
    /// The percentage that reverse futility adds to an advantage.
    optimism: i32 = 62, 0..=200;

    /// Futility pruning: up to this depth, with a margin, and more for each ply and for each man taken.
    futility_depth: i32 = 3, 0..=8;
    futility_base: i32 = 50, 0..=300;
    futility_margin: i32 = 155, 10..=300;
    futility_taken: i32 = 25, 0..=150;

    /// A table entry that is too shallow still cuts off if it beats the window by this margin for each missing ply.
    tt_margin: i32 = 200, 20..=1000;

    /// Hindsight extension: a move that was reduced by this many plies gets one back if it raises the static score.
    hindsight_reduction: i32 = 2, 1..=6;

    /// Internal iterative reduction, from this depth on.
    iir_depth: i32 = 4, 2..=10;

    /// Cut node reduction: a ply less if the evaluation is above beta by a margin, plus more for each man taken.
    cut_node_margin: i32 = 25, 0..=400;
    cut_node_taken: i32 = 35, 0..=150;

    /// Late move reductions: from this depth, and after this many moves.
    lmr_depth: i32 = 3, 2..=6;
    lmr_moves: usize = 2, 1..=8;
    /// In thousandths of a ply: the base reduction, the weight of lateness, and the most added for a score below alpha.
    lmr_base: i32 = 2150, 0..=4000;
    lmr_lateness: i32 = 19, 0..=80;
    lmr_deficit: i32 = 1050, 0..=3000;
    /// What is taken off on the principal variation, for the best history, and for each man taken.
    lmr_pv: i32 = 540, 0..=3000;
    lmr_history: i32 = 1800, 0..=5000;
    lmr_taken: i32 = 350, 0..=1000;
    /// At the root, reductions begin after this many moves, and grow after twice as many.
    root_lmr_moves: usize = 4, 1..=10;

    /// Singular extension: the least depth, how much shallower the entry may be, and the margin for each ply.
    singular_depth: i32 = 7, 3..=10;
    singular_slack: i32 = 3, 1..=6;
    singular_margin: i32 = 4, 0..=40;
    /// A singular move is extended twice if the others fall short by this much more.
    double_margin: i32 = 30, 0..=200;
    /// Threats and singular moves are extended up to this ply, since either can go on for ever.
    extension_plies: usize = 30, 4..=60;

    /// A refutation's history grows by about the square of the depth times this, up to the maximum.
    history_bonus: i32 = 8, 1..=40;
    max_history_bonus: i32 = 310, 100..=3000;

    /// The most that each table of corrections adds.
    correction_by_masters: i32 = 180, 0..=500;
    correction_by_material: i32 = 145, 0..=500;
    correction_by_our_tactics: i32 = 135, 0..=500;
    correction_by_their_tactics: i32 = 125, 0..=500;
    /// How fast the tables learn, and how much faster for each ply of depth.
    correction_rate: i32 = 220, 0..=1000;
    correction_rate_per_ply: i32 = 115, 0..=600;

    /// A tablebase on disk is probed from this depth on, and for at most this share of a search's time.
    disk_depth: i32 = 3, 0..=12;
    disk_share: f32 = 0.3, 0.0..=1.0;

    /// Under `go solve`, the prover gets this many nodes for each node of the ordinary search.
    prover_share: u64 = 8, 1..=64;
    /// The prover stays with a move until its proof number exceeds the second best by this factor.
    prover_threshold_factor: f32 = 1.3, 1.05..=4.0;
    /// The effort network gives the size of a proof in bits. In a proof number, the bits up to this size have the first
    /// weight and further bits the second, since the network is reliable only for small proofs.
    prover_reliable_bits: f32 = 15.0, 4.0..=30.0;
    prover_reliable_weight: f32 = 0.45, 0.1..=1.0;
    prover_further_weight: f32 = 0.035, 0.0..=0.3;
    /// Each man taken removes this share of the bits, because a tablebase is nearer.
    prover_taken_share: f32 = 0.03, 0.0..=0.1;
    /// What is then taken off if the attacker is to move.
    prover_tempo_bits: f32 = 0.5, 0.0..=3.0;

    /// The clock is spread over this many more moves.
    moves_to_plan: u32 = 12, 5..=50;
    /// No iteration starts after this share of an ordinary move's time, plus more for each change of the best move.
    stable_effort: f32 = 0.45, 0.1..=2.0;
    change_effort: f32 = 0.84, 0.0..=3.0;
    /// By what share that time grows when the score drops by 100.
    drop_effort: f32 = 1.2, 0.0..=4.0;
}
