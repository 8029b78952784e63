//! The ratings of `kyudo match` and `kyudo report`, and which engines count as the same player.

use serde_json::Value;

use crate::support::Folder;

/// Games without moves, of which `winner` wins `wins` and loses `losses`.
fn games(winner: &str, loser: &str, wins: usize, losses: usize) -> String {
    let game = |result| format!("[White \"{winner}\"] [Black \"{loser}\"] [Variant \"amazons\"]\n{result}\n");
    game("1-0").repeat(wins) + &game("0-1").repeat(losses)
}

fn column(summary: &Value, field: &str) -> Vec<Value> {
    summary["engines"].as_array().unwrap().iter().map(|engine| engine[field].clone()).collect()
}

fn ratings(summary: &Value) -> Vec<f64> {
    column(summary, "rating").iter().map(|rating| rating.as_f64().unwrap()).collect()
}

#[test]
fn a_ladder_is_ranked_in_its_order() {
    let folder = Folder::new();
    let rungs = [("2", "1", 32), ("3", "2", 36), ("4", "3", 35), ("5", "4", 33), ("6", "5", 32)];
    folder.write("g.pgn", rungs.map(|(upper, lower, wins)| games(upper, lower, wins, 40 - wins)).concat());
    let summary = folder.run("report --json g.pgn").json();
    assert_eq!(column(&summary, "name"), ["6", "5", "4", "3", "2", "1"]);
    let fitted = ratings(&summary);
    assert!(fitted.iter().sum::<f64>().abs() < 1e-6, "{fitted:?}");
    assert!((fitted[0] - fitted[1] - 400.0 * (32.5f64 / 8.5).log10()).abs() < 1e-6, "{fitted:?}");

    let anchored = folder.run("report --json g.pgn --anchor 1=-100.5").json();
    assert!(ratings(&anchored).iter().zip(&fitted).all(|(new, old)| (new - old + fitted[5] + 100.5).abs() < 1e-6));
    let width = |interval: &Value| interval[1].as_f64().unwrap() - interval[0].as_f64().unwrap();
    let widths: Vec<_> = column(&anchored, "rating_interval").iter().map(width).collect();
    assert!(widths.is_sorted_by(|a, b| a > b) && widths[5] == 0.0, "each rung adds doubt: {widths:?}");
    folder.run("report g.pgn --anchor 7=0").fails_with("not among the players: '2', '1'");
    ["1", "1=high", "1=inf"]
        .iter()
        .for_each(|bad| folder.run(&format!("report g.pgn --anchor {bad}")).fails_with("NAME=ELO"));
}

#[test]
fn groups_that_never_met_are_rated_apart_and_a_sweep_is_finite() {
    let folder = Folder::new();
    folder.write("g.pgn", games("a", "b", 6, 4) + &games("c", "d", 500, 0) + &games("e", "e", 1, 0));
    let summary = folder.run("report --json g.pgn --anchor b=1500").json();
    assert_eq!(Value::from(column(&summary, "group")).to_string(), "[1,1,2,2,null]");
    let [b, c] = [1, 2].map(|index| &summary["engines"][index]);
    assert!(b["rating"] == 1500.0 && (c["rating"].as_f64().unwrap() - 600.1).abs() < 0.1, "{summary}");
    assert!(c["rating_interval"][0].as_f64() > Some(0.0) && c["rating_interval"][1].is_f64(), "{c}");
    let text = folder.run("report g.pgn").success();
    assert!(text.contains("not comparable.\nGroup 1:\n") && text.contains("Group 2:\n"), "{text}");
}

#[test]
fn a_match_takes_an_anchor_by_a_name_that_it_made() {
    let folder = Folder::new();
    let command = "match --game amazons6 --nodes 50 --games 2 --engine 'option.Skill Level=0' --pgn g.pgn --anchor";
    folder.run(&format!("{command} nobody=0")).fails_with("'kyudo (Skill Level=0)', 'kyudo'");
    assert!(!folder.path("g.pgn").exists());
    let text = folder.run(&format!("{command} 'kyudo (Skill Level=0)=800'")).success();
    assert!(text.contains("+800 (+800 to +800)"), "{text}");
}

#[test]
fn one_name_with_other_limits_or_settings_is_another_player() {
    let folder = Folder::new();
    for (file, own) in
        [("a", "--nodes 50"), ("b", "nodes=9"), ("c", "option.Hash=2 --nodes 50"), ("d", "--nodes 50 --seed 2")]
    {
        folder
            .run(&format!("match --game amazons6 --games 2 --engine random --engine name=x {own} --pgn {file}"))
            .success();
    }
    folder.write("all", ["a", "b", "c", "d"].map(|file| folder.read(file)).concat());
    for files in ["a b c d", "all"] {
        let summary = folder.run(&format!("report --json {files}")).json();
        let opponents = summary["pairings"].as_array().unwrap().iter().map(|pairing| &pairing["second"]);
        assert_eq!(Vec::from_iter(opponents), ["x (nodes 50)", "x (nodes 9)", "x (nodes 50, Hash=2)"]);
    }
}

#[test]
fn a_report_names_players_for_the_options_that_differ() {
    let folder = Folder::new();
    for level in [3, 9] {
        let engines = format!("--engine random --engine option.Hash=2 'option.Skill Level={level}'");
        folder.run(&format!("match --game amazons6 --nodes 50 --games 2 {engines} --pgn {level}")).success();
    }
    // As in format 2, these records have only the hash of the options.
    let older = folder.read("9").replace("Options \"", "Other \"").replace("[Date \"2", "[Date \"1");
    folder.write("older", older);
    let summary = folder.run("report --json 3 older 9").json();
    let opponents = summary["pairings"].as_array().unwrap().iter().map(|pairing| &pairing["second"]);
    assert_eq!(Vec::from_iter(opponents), ["kyudo (Skill Level=3)", "kyudo (Skill Level=9)"]);
    assert_eq!(summary["games"], 6);
}

#[test]
fn only_a_copy_of_a_record_is_given_twice() {
    let folder = Folder::new();
    let stored = include_str!("../data/match-format-1.pgn");
    folder.write("a.pgn", stored);
    folder.write("again.pgn", stored.replacen("0.002s", "0.003s", 1));
    assert_eq!(folder.run("report --json a.pgn again.pgn").json()["games"], 3);
    folder.write("copy.pgn", folder.run("convert a.pgn").success());
    folder.write("reviewed.pgn", folder.run("analyse --nodes 100 a.pgn").success());
    assert_eq!(folder.run("report --json a.pgn copy.pgn reviewed.pgn").json()["games"], 2);
}
