//! Regression tests for false proofs. `src/engine/tests` looks for more in random positions.

use crate::support::{Search, Session};

fn onitama(position: &str) -> Session {
    let mut engine = Session::new("--game onitama");
    engine.send(&format!("position fen {position}"));
    engine
}

fn claims_a_loss(search: &Search) -> bool {
    search.0.iter().any(|line| line.contains("multipv 1 score mate -") || line.contains("solved loss"))
}

#[test]
fn a_search_that_is_cut_short_claims_no_loss_in_a_won_position() {
    let mut engine = onitama("2m2/p4/1M3/3P1/5 w cobra,goose horse,monkey crane");
    for nodes in 1..300 {
        engine.send("setoption name Clear Hash");
        let search = engine.go(&format!("nodes {nodes}"));
        assert!(!claims_a_loss(&search), "{search:?}");
    }
    assert_eq!(engine.go("solve").solved(), Some("win"));
}

#[test]
fn a_repetition_comes_before_a_win_at_once() {
    let cycle = "ox:d5d4 horse:c2d2 elephant:d4e5 ox:d2d3 horse:e5d5";
    let mut engine =
        onitama(&format!("3M1/5/5/2m2/5 w boar,ox crab,horse elephant moves {cycle} elephant:d3c2 {cycle}"));
    for limit in ["depth 1", "depth 8", "solve"] {
        let search = engine.go(limit);
        assert!(!claims_a_loss(&search), "{search:?}");
        assert!(limit == "depth 1" || search.best() == "elephant:d3c2", "{search:?}");
    }
    engine.send("undo");
    assert!(engine.go("depth 8 searchmoves horse:e5d5").field("mate").is_none(), "nor is it a win for the other side");
    engine.send("play horse:e5d5 elephant:d3c2");
    assert_eq!(engine.query("result"), "draw");
}

#[test]
fn a_proof_is_shown_before_its_distance_is_made_exact() {
    let search = onitama("ppmpp/5/5/3M1/PP1PP b crane,horse ox,tiger rooster").go("solve nodes 3000000");
    let first_mate = Search(search.0.iter().filter(|line| line.contains(" score mate ")).take(1).cloned().collect());
    let nodes = |search: &Search| search.field("nodes").unwrap().parse::<u64>().unwrap();
    assert!(nodes(&first_mate) < nodes(&search), "{search:?}");
}

#[test]
fn a_solved_distance_is_exact() {
    let search = onitama("3p1/5/3P1/1m3/2PMP b bear,iguana ox,tiger otter").go("solve");
    assert_eq!((search.field("mate"), search.line().len()), (Some("-7"), 14), "{search:?}");
}

#[test]
fn a_proved_win_is_kept_with_little_memory_and_no_time() {
    let mut engine = onitama("5/M1pm1/5/5/5 b iguana,rat boar,mouse seasnake");
    engine.send("setoption name Hash value 1");
    assert_eq!(engine.go("mate 4 searchmoves mouse:d4d3").solved(), Some("win"));
    engine.send("play mouse:d4d3 rat:a4a5");
    let hurried = engine.go("wtime 30 btime 30");
    assert_eq!(hurried.field("mate"), Some("2"), "{hurried:?}");
    engine.send(&format!("play {}", hurried.best()));
    assert_eq!(engine.go("depth 3").field("mate"), Some("-1"));
}

#[test]
fn a_proved_line_goes_to_the_end_of_the_game() {
    let mut engine = onitama("1pmpp/5/1Pp2/PM1P1/3P1 w dragon,horse mantis,tiger ox");
    let line = engine.go("solve").line().join(" ");
    engine.send(&format!("play {line}"));
    assert_eq!((line.split(' ').count(), engine.query("result").as_str()), (9, "p1win"));
}

#[test]
fn a_solved_amazons_line_goes_on_until_only_filling_is_left() {
    let mut engine = Session::new("");
    engine.send("position fen 1q1q1/q3q/Q3Q/1Q1Q1 w");
    let search = engine.go("solve");
    assert!(search.solved() == Some("win") && search.line().len() > 3, "{search:?}");
    engine.send(&format!("play {}", search.line().join(" ")));
    let expected = if engine.query("p1turn") == "true" { Some("win") } else { Some("loss") };
    let rest = engine.go("solve");
    assert!(engine.query("result") == "p1win" || rest.solved() == expected && rest.line().len() == 1, "{rest:?}");
}

#[test]
fn a_proved_amazons_win_is_kept_when_several_lines_are_wanted() {
    let mut engine = Session::new("");
    engine.send("setoption name Threads value 7\nsetoption name MultiPV value 3");
    let ranks = "3*1*****1/***1**1***q/1**Q*2****/*2***1***1/***2Q***q*/*1Q***Q*1*q/2*2******/*4****q*/*****1**2*";
    engine.send(&format!("position fen {ranks}/1********q1/1*q*Q*Q*1*1 w"));
    assert_eq!(engine.go("nodes 16000 searchmoves c6d5,d5d4").solved(), Some("win"));
    engine.send("play c6d5,d5d4 k10k11,k11k10");
    assert_eq!(engine.go("nodes 1").solved(), Some("win"));
}

#[test]
fn a_proved_amazons_win_is_kept_when_the_board_opens_up() {
    let mut engine = Session::new("");
    engine.send("position fen 2**q*2/2****2/8/*Q1**3/qQ2****/1**1*3/1**1**2/3Qq1*1 w");
    assert_eq!(engine.go("nodes 100000 searchmoves b4a3,a3b4").solved(), Some("win"));
    engine.send("play b4a3,a3b4 e1d2,d2d4");
    assert_eq!(engine.go("nodes 5000").solved(), Some("win"));
}
