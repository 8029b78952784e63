//! The constants of the Onitama search. Margins are in centipawns.

use crate::search::tunables;

tunables! {
    "onitama":
    /// Half the width of the first aspiration window.
    aspiration: i32 = 30, 5..=200;

    /// Reverse futility pruning: up to this depth, with a margin for each ply and for each man taken.
    reverse_futility_depth: i32 = 10, 0..=16;
    reverse_futility_margin: i32 = 66, 20..=300;
    reverse_futility_taken: i32 = 38, 0..=150;
    /// That margin grows if the mover can win a pawn, which may be bait;
    bait_risk: i32 = 125, 0..=500;
    /// if it has a pawn hanging;
    hanging_risk: i32 = 70, 0..=500;
    /// if the opponent could give check with a card that the mover now holds;
    check_risk: i32 = 200, 0..=500;
    /// and if the enemy master can get within two steps of the temple, or within one.
    approach_risk: i32 = 115, 0..=500;
    doorstep_risk: i32 = 440, 0..=1000;
    /// The percentage that reverse futility adds to an advantage.
    optimism: i32 = 60, 0..=200;

    /// Futility pruning: up to this depth, with a margin, and more for each ply and for each man taken.
    futility_depth: i32 = 3, 0..=8;
    futility_base: i32 = 30, 0..=300;
    futility_margin: i32 = 165, 10..=300;
    futility_taken: i32 = 22, 0..=150;

    /// Internal iterative reduction, from this depth on.
    iir_depth: i32 = 4, 2..=10;

    /// Cut node reduction: a ply less if the evaluation is above beta by a margin, plus more for each man taken.
    cut_node_margin: i32 = 5, 0..=400;
    cut_node_taken: i32 = 45, 0..=150;

    /// Late move reductions: from this depth, and after this many moves.
    lmr_depth: i32 = 3, 2..=6;
    lmr_moves: usize = 2, 1..=8;
    /// In thousandths of a ply: the base reduction, the weight of lateness, and the most added for a score below alpha.
    lmr_base: i32 = 2400, 0..=4000;
    lmr_lateness: i32 = 20, 0..=80;
    lmr_deficit: i32 = 900, 0..=3000;
    /// What is taken off on the principal variation, for the best history, and for each man taken.
    lmr_pv: i32 = 500, 0..=3000;
    lmr_history: i32 = 1800, 0..=5000;
    lmr_taken: i32 = 310, 0..=1000;
    /// At the root, reductions begin after this many moves, and grow after twice as many.
    root_lmr_moves: usize = 4, 1..=10;

    /// Singular extension: the least depth, how much shallower the entry may be, and the margin for each ply.
    singular_depth: i32 = 7, 3..=10;
    singular_slack: i32 = 3, 1..=6;
    singular_margin: i32 = 4, 0..=40;
    /// Threats and singular moves are extended up to this ply, since either can go on for ever.
    extension_plies: usize = 30, 4..=60;

    /// A refutation's history grows by about the square of the depth times this, up to the maximum.
    history_bonus: i32 = 8, 1..=40;
    max_history_bonus: i32 = 350, 100..=3000;

    /// The most that each table of corrections adds, and how fast it learns.
    correction_weight: i32 = 190, 0..=500;
    correction_rate: i32 = 160, 0..=600;

    /// A tablebase on disk is probed from this depth on, and for at most this share of a search's time.
    disk_depth: i32 = 3, 0..=12;
    disk_share: f32 = 0.3, 0.0..=1.0;

    /// Under `go solve`, the prover gets this many nodes for each node of the ordinary search.
    prover_share: u64 = 8, 1..=64;
    /// The prover stays with a move until its proof number exceeds the second best by this factor.
    prover_threshold_factor: f32 = 1.3, 1.05..=4.0;
    /// The base-2 logarithm of a new position's proof number, if the score is even. A lead divides it, by 1 plus this
    /// weight for each 1,000 centipawns. A deficit adds to it, and each man taken removes a share.
    prover_even_bits: f32 = 18.0, 4.0..=40.0;
    prover_lead_weight: f32 = 0.3, 0.0..=2.0;
    prover_deficit_bits: f32 = 2.0, 0.0..=5.0;
    prover_taken_share: f32 = 0.035, 0.0..=0.1;

    /// The clock is spread over this many more moves.
    moves_to_plan: u32 = 12, 5..=50;
    /// No iteration starts after this share of an ordinary move's time, plus more for each change of the best move.
    stable_effort: f32 = 0.45, 0.1..=2.0;
    change_effort: f32 = 0.84, 0.0..=3.0;
    /// By what share that time grows when the score drops by 100.
    drop_effort: f32 = 1.2, 0.0..=4.0;
}
