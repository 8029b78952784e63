//! Solves the smallest Amazons boards, and checks the results against the literature and a second prover.

use crate::plain_prover::white_wins_moving_first;
use crate::support::Session;

const FOUR_BY_FOUR: &str = "1qq1/q2q/Q2Q/1QQ1";
const FIVE_BY_FOUR: &str = "1q1q1/q3q/Q3Q/1Q1Q1";
const FOUR_BY_FIVE: &str = "1qq1/q2q/4/Q2Q/1QQ1";

fn first_player_wins(ranks: &str) -> bool {
    let mut engine = Session::new("");
    engine.send(&format!("position fen {ranks} w"));
    engine.go("solve").solved().unwrap() == "win"
}

#[test]
fn the_winners_are_those_that_song_and_mueller_found() {
    assert!(!first_player_wins(FOUR_BY_FOUR));
    for ranks in [FIVE_BY_FOUR, "1q1q1/q3q/5/Q3Q/1Q1Q1", "1qq1/q2q/4/4/Q2Q/1QQ1"] {
        assert!(first_player_wins(ranks), "{ranks}");
    }
}

#[test]
fn a_plain_prover_agrees_that_the_second_player_wins_four_by_five() {
    for (ranks, wins) in [(FOUR_BY_FOUR, false), (FIVE_BY_FOUR, true), (FOUR_BY_FIVE, false)] {
        assert_eq!((white_wins_moving_first(ranks), first_player_wins(ranks)), (wins, wins), "{ranks}");
    }
}
