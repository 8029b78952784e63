//! The output for Amazons endings: margins, mates and regions. The solver's own tests check them by brute force.

use serde_json::{Value, json};

use crate::support::{Search, Session};

fn at(fen: &str) -> Session {
    let mut engine = Session::new("");
    engine.send(&format!("position fen {fen}"));
    engine
}

fn margin(search: &Search) -> Option<u32> {
    search.0.iter().find_map(|line| line.strip_prefix("info string margin ")?.parse().ok())
}

fn verdict(search: &Search) -> (Option<&str>, Option<u32>) {
    (search.field("mate"), margin(search))
}

fn regions(fen: &str) -> Value {
    serde_json::from_str(&at(fen).query("regions")).unwrap()
}

#[test]
fn separate_regions_give_the_exact_mate_and_margin_under_any_limit() {
    for limit in ["solve", "depth 1", "nodes 1", "movetime 60000", "mate 5"] {
        let won = at("Q3*q2/4**2/4****/4****/4****/4**** w").go(limit);
        assert_eq!(verdict(&won), (Some("5"), Some(18)), "{limit}: {won:?}");
        let lost = at("Q3*q2/4**2/4****/4****/4****/4**** b").go(limit);
        assert_eq!(verdict(&lost), (Some("-4"), Some(19)), "{limit}: {lost:?}");
    }
}

#[test]
fn a_defective_region_counts_for_its_moves_not_its_squares() {
    let fen = "1*1*1/*Q**q w";
    assert_eq!(verdict(&at(fen).go("solve")), (Some("-1"), Some(0)));
    let none = json!({"amazons": [], "least": 0, "most": 0, "nearer": []});
    let one = |on, nearer: &[&str]| json!({"amazons": [on], "least": 1, "most": 1, "nearer": nearer});
    let expected = json!([
        {"squares": ["a2", "c2"], "p1": one("b1", &["a2", "c2"]), "p2": none},
        {"squares": ["e2"], "p1": none, "p2": one("e1", &["e2"])},
    ]);
    assert_eq!(regions(fen), expected);
    // White is at c1 in one move and at d2 in two, and Black the other way round.
    let fight = &regions("***1*/Q2*q w")[0];
    assert_eq!([&fight["p1"]["nearer"], &fight["p2"]["nearer"]], [&json!(["b1", "c1"]), &json!(["d2"])]);
}

#[test]
fn a_territory_is_not_taken_for_one_on_a_board_of_another_width() {
    let mut engine = at("q3*/*****/*****/*1*1*/*1*1*/Q*1*1 w");
    engine.go("depth 1");
    engine.send("position fen q4***/********/********/********/1**1*1**/*Q1*1*1* w");
    assert_eq!(verdict(&engine.go("depth 1")), (Some("5"), Some(0)));
}

#[test]
fn in_zugzwang_each_side_does_better_if_the_other_starts() {
    for (side, lost_by) in [("w", 0), ("b", 2)] {
        let search = at(&format!("*q*1/1*Q*/*1*1 {side}")).go("solve");
        assert_eq!((search.solved(), margin(&search)), (Some("loss"), Some(lost_by)), "{side}: {search:?}");
    }
}

#[test]
fn a_fight_far_too_large_to_solve_still_gets_true_bounds() {
    let start = regions("3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w");
    let [region] = start.as_array().unwrap().as_slice() else { panic!("{start}") };
    assert_eq!((region["squares"].as_array().unwrap().len(), &region["p1"]["most"]), (92, &json!(92)));
    assert!((1..=46).contains(&region["p2"]["least"].as_i64().unwrap()), "{region}");
}

#[test]
fn go_mate_finds_the_shortest_mate_or_shows_that_there_is_none() {
    let mut engine = at("1q1q1/q3q/Q3Q/1Q1Q1 w");
    let moves: u32 = engine.go("mate 50").field("mate").unwrap().parse().unwrap();
    for limit in [moves - 1, moves] {
        engine.send("setoption name Clear Hash");
        let search = engine.go(&format!("mate {limit}"));
        let found = search.field("mate").map(|found| found.parse::<u32>().unwrap());
        assert_eq!(found.filter(|&found| found <= limit), (limit == moves).then_some(moves));
        assert_eq!(search.0.contains(&format!("info string no mate in {limit}")), limit < moves, "{search:?}");
    }
}

#[test]
fn go_mate_sees_through_an_open_board() {
    let fen = "q*8/1*8/10/10/10/10/10/10/10/9Q w";
    let search = at(fen).go("mate 3");
    assert_eq!(search.field("mate"), Some("1"), "{search:?}");
    let refutes =
        |limits| Session::new("--game amazons").go(limits).0.iter().any(|line| line.starts_with("info string no mate"));
    assert!(refutes("mate 2 nodes 1000000") && !refutes("mate 30 nodes 10000"));
}

#[test]
fn no_mate_is_said_exactly_when_it_is_shown_for_the_whole_position() {
    let refutes = |search: Search| search.0.iter().any(|line| line.starts_with("info string no mate"));
    assert!(refutes(Session::new("--game amazons").go("mate 1 depth 4")));
    // Another move mates at once.
    let restricted = at("q*8/1*8/10/10/10/10/10/10/10/9Q w").go("mate 1 searchmoves j1j2,j2j3");
    assert!(restricted.0.contains(&"info string none of these moves mates in 1".into()) && !refutes(restricted));
    let mut engine = at("1q1q1/q3q/Q3Q/1Q1Q1 w");
    let first = engine.go("mate 50").best().to_owned();
    engine.send(&format!("play {first}"));
    let reply = engine.query("moves").split(' ').next().unwrap().to_owned();
    engine.send(&format!("play {reply}"));
    // A mate that is remembered from an earlier search counts as found.
    assert!(!refutes(engine.go("mate 50")));
}

#[test]
fn a_territory_that_is_hard_to_count_does_not_carry_a_search_past_its_limit() {
    let board = "*1*1*6*/1*2*2*****/1*1*3*3*/1*4*1***1/****5***/2*1*****Q2/*2**3**2/3*2**2*1/************/q11";
    for (side, limit) in [("w", 30_000), ("b", 30_000), ("w", 100_000), ("b", 100_000)] {
        let nodes: u64 =
            at(&format!("{board} {side}")).go(&format!("nodes {limit}")).field("nodes").unwrap().parse().unwrap();
        assert!(nodes < limit + 10_000, "{side}: {nodes}");
    }
}

#[test]
fn a_margin_is_not_claimed_for_some_of_the_moves() {
    let search = at("Q3*q2/4**2/4****/4****/4****/4**** w").go("solve searchmoves a6b6,b6a6");
    assert_eq!((search.solved(), margin(&search)), (Some("win"), None));
}

#[test]
fn a_proof_is_finished_in_a_table_far_too_small_for_it_on_any_number_of_threads() {
    for threads in [1, 3] {
        let mut engine = at("1qq1/q2q/4/Q2Q/1QQ1 w");
        engine.send(&format!("setoption name Hash value 1\nsetoption name Threads value {threads}"));
        assert_eq!(engine.go("solve").solved(), Some("loss"));
    }
}

#[test]
fn a_long_proof_says_how_far_it_has_come() {
    let mut engine = at("1q2q1/q4q/6/6/Q4Q/1Q2Q1 w");
    engine.send("go solve");
    let note = engine.until("info string solving").pop().unwrap();
    assert!(note.contains(" moves lose; trying ") && note.ends_with(" replies answered"), "{note}");
    engine.send("stop");
    assert_eq!(Search(engine.until("bestmove")).solved(), None);
}
