//! The constants of the Onitama search. Margins are in centipawns.

use crate::search::tunables;

tunables! {
    "onitama":
    /// Half the width of the first aspiration window.
    aspiration: i32 = 30, 5..=200;

    /// Reverse futility pruning: up to this depth, with this margin for each ply.
    reverse_futility_depth: i32 = 6, 0..=12;
    reverse_futility_margin: i32 = 55, 20..=300;

    /// Futility pruning: up to this depth, with a margin and more for each ply.
    futility_depth: i32 = 3, 0..=8;
    futility_base: i32 = 60, 0..=300;
    futility_margin: i32 = 70, 10..=300;

    /// Internal iterative reduction, from this depth on.
    iir_depth: i32 = 4, 2..=10;

    /// A node this far above beta is searched a ply less deeply.
    lead_margin: i32 = 100, 0..=400;

    /// Late move reductions: from this depth, after so many moves, and growing more slowly with the divisor.
    lmr_depth: i32 = 3, 2..=6;
    lmr_moves: usize = 2, 1..=8;
    lmr_divisor: i32 = 3, 1..=8;
    /// At the root they begin after so many moves, and grow after twice as many.
    root_lmr_moves: usize = 3, 1..=10;

    /// Singular extension: from this depth, for an entry at most so much shallower, with this margin for each ply.
    singular_depth: i32 = 5, 3..=10;
    singular_slack: i32 = 3, 1..=6;
    singular_margin: i32 = 5, 0..=40;
    /// Threats and singular moves are extended up to this ply, since either can go on for ever.
    extension_plies: usize = 30, 4..=60;

    /// A refutation's history grows by the square of the depth times this, up to the most.
    history_bonus: i32 = 8, 1..=40;
    most_history_bonus: i32 = 750, 100..=3000;

    /// A tablebase on disk is asked from this depth on, and for at most this share of a search's time.
    disk_depth: i32 = 3, 0..=12;
    disk_share: f32 = 0.3, 0.0..=1.0;

    /// The clock is spread over this many more moves.
    moves_to_plan: u32 = 20, 5..=50;
    /// A move takes this many ordinary moves' time, less the best move's share of the nodes.
    most_effort: f32 = 1.25, 1.0..=3.0;
}
