//! The statistics that a match prints, and the built-in opponents `random` and `greedy`.

use serde_json::{Value, json};

use crate::support::{Folder, tag};

#[test]
fn a_gauntlet_is_reported_by_colour_by_ending_and_in_a_crosstable() {
    let folder = Folder::new();
    let engines = "--engine name=strong --engine random --engine greedy";
    let text =
        folder.run(&format!("match --game amazons8 {engines} --gauntlet --games 2 --nodes 3000 --pgn g.pgn")).success();
    assert!(text.contains("   1  strong    -  2/2  2/2\n") && text.contains("  greedy  0/2    -    -\n"), "{text}");
    let report = folder.run("report --json g.pgn").json();
    let strong = &report["engines"][0];
    assert_eq!(report["pairings"].as_array().unwrap().len(), 2);
    assert_eq!([&strong["as_white"], &strong["as_black"]], [&json!({ "wins": 2, "draws": 0, "losses": 0 }); 2]);
    assert_eq!(report["endings"], json!({ "amazons8": { "cannot move": 4 } }));
    assert!(strong["los"].as_f64() > Some(0.9), "{strong}");
}

#[test]
fn depth_speed_and_time_are_means_over_the_record() {
    let folder = Folder::new();
    let tags =
        "[White \"a\"] [Black \"b\"] [Variant \"amazons8x4\"] [WhiteNodes \"9000\"] [Termination \"adjudication\"]";
    let moves = "1. c1c6,c6d6 {+0.10/3 1.000s} f8f7,f7f8 {0.500s} 2. a3b3,b3b4 {-0.20/6 2.000s} 1-0";
    folder.write("g.pgn", format!("{tags}\n\n{moves}\n"));
    let engines = &folder.run("report --json g.pgn").json()["engines"];
    assert_eq!(engines[0]["usage"], json!({ "depth": 4.5, "nps": 3000.0, "seconds": 3.0, "seconds_per_move": 1.5 }));
    assert_eq!((&engines[1]["usage"]["depth"], &engines[1]["usage"]["seconds"]), (&Value::Null, &json!(0.5)));
}

#[test]
fn greedy_beats_random_in_both_games() {
    for game in ["amazons6", "onitama"] {
        let folder = Folder::new();
        let report = folder
            .run(&format!("match --game {game} --engine random --engine greedy --games 40 --pgn g.pgn --json"))
            .json();
        assert_eq!(report["engines"][0]["name"], "greedy");
        assert!(report["engines"][0]["score_interval"][0].as_f64() > Some(0.5), "{report}");
        assert!(folder.games(&["g.pgn"]).iter().all(|game| tag(game, "Termination") == "normal"));
    }
}
