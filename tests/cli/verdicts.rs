//! What `kyudo match` and `kyudo report` conclude from games, and which games they pool.

use crate::support::Folder;
#[cfg(unix)]
use crate::support::{KYUDO, tag};

const QUICK: &str = "match --game amazons6 --nodes 300";

#[test]
fn repeated_games_give_no_verdict() {
    let folder = Folder::new();
    folder.write("one.txt", "startpos\n");
    let command = format!("{QUICK} --openings one.txt --engine depth=6 --engine 'option.Skill Level=0' --sprt");
    let output = folder.run(&format!("{command} --pgn g.pgn")).success();
    assert!(
        output.contains("Games: 22\n") && output.contains("Repeated games: 20") && output.contains("undecided"),
        "{output}"
    );
    for summary in [format!("{command} --pgn g.pgn --resume --json"), "report g.pgn --sprt --json".into()] {
        let summary = folder.run(&summary).json();
        assert_eq!((&summary["games"], &summary["repeated"]), (&22.into(), &20.into()));
        assert!(
            summary["sprt"]["accepted"].is_null()
                && summary["pairings"][0]["pairs"] == serde_json::json!([0, 0, 0, 0, 1])
        );
    }
}

#[test]
fn a_game_that_a_trusted_mate_cut_short_repeats_the_whole_one() {
    let folder = Folder::new();
    for (file, flags) in [("whole", ""), ("trusted", "--trust-mate")] {
        folder.run(&format!("{QUICK} --games 6 --pgn {file} {flags}")).success();
    }
    let summary = folder.run("report --json whole trusted").json();
    assert_eq!((&summary["games"], &summary["repeated"]), (&12.into(), &6.into()));
}

/// Pairs of games of one match, each with its own opening, in which `a` scores these points.
fn pairs(points: impl IntoIterator<Item = usize>) -> String {
    let game = |number: usize, a_wins: bool| {
        let [white, black] = if number % 2 == 1 { ["a", "b"] } else { ["b", "a"] };
        let (result, opening) = (if a_wins == (white == "a") { "1-0" } else { "0-1" }, number.div_ceil(2));
        let tags = format!("[Round \"{number}\"] [White \"{white}\"] [Black \"{black}\"] [Match \"1\"]");
        format!("{tags} [Variant \"amazons\"] [FEN \"Q2q w - - 0 {opening}\"]\n{result}\n")
    };
    (0..).zip(points).map(|(pair, points)| game(2 * pair + 1, points > 0) + &game(2 * pair + 2, points > 1)).collect()
}

#[test]
fn one_loss_lowers_the_interval() {
    let folder = Folder::new();
    let [of_39, of_40] = [1, 2].map(|last| {
        folder.write("g.pgn", pairs([2; 19].into_iter().chain([last])));
        folder.run("report --json g.pgn").json()["pairings"][0]["score_interval"][0].as_f64().unwrap()
    });
    assert!(0.75 < of_39 && of_39 < of_40 && of_40 < 0.85, "{of_39} {of_40}");
}

#[test]
fn a_clean_sweep_passes_a_normalized_test() {
    let folder = Folder::new();
    folder.write("g.pgn", pairs([2; 5550]));
    let test = &folder.run("report --json g.pgn --sprt elo0=0 elo1=5 model=normalized").json()["sprt"];
    assert!((test["llr"].as_f64().unwrap() - 111.8).abs() < 0.05 && test["accepted"] == "H1", "{test}");
}

#[test]
fn two_runs_of_one_match_count_once_each_however_often_they_are_given() {
    let folder = Folder::new();
    folder.write("a.pgn", pairs([2, 2, 2]));
    folder.write("b.pgn", pairs([0, 0, 0]));
    let summary = folder.run("report --json a.pgn b.pgn a.pgn b.pgn").json();
    assert_eq!(summary, folder.run("report --json a.pgn b.pgn").json());
    assert_eq!((&summary["games"], summary["pairings"][0]["pairs"].to_string()), (&12.into(), "[3,0,0,0,3]".into()));

    folder.write("casual.pgn", "[Variant \"amazons\"]\n1-0\n".repeat(2));
    assert_eq!(folder.run("report --json casual.pgn casual.pgn").json()["games"], 2);
}

#[test]
fn each_variant_has_its_own_elo() {
    let folder = Folder::new();
    folder.write("a.pgn", pairs([2, 2, 1]));
    folder.write("b.pgn", pairs([0, 1]).replace("\"amazons\"", "\"amazons6\""));
    let output = folder.run("report a.pgn b.pgn").success();
    assert!(
        output.contains("Variant amazons:\na vs b: +5 =0 -1") && output.contains("Variant amazons6:\na vs b: +1 =0 -3"),
        "{output}"
    );
    let summary = folder.run("report --json a.pgn b.pgn").json();
    assert_eq!((&summary["pairings"][1]["variant"], &summary["pairings"][1]["wins"]), (&"amazons6".into(), &1.into()));
    folder.run("report a.pgn b.pgn --sprt").fails_with("one variant");
}

#[cfg(unix)]
#[test]
fn a_match_is_resumed_only_with_the_same_programs() {
    let folder = Folder::new();
    for version in ["v1", "v2"] {
        std::fs::create_dir(folder.path(version)).unwrap();
        folder.write(&format!("{version}/eng"), format!("exec '{KYUDO}' --game amazons6"));
    }
    let with = |settings: &str| {
        folder.run(&format!("{QUICK} --games 2 --pgn g.pgn --resume --engine cmd=sh arg=./eng {settings}"))
    };
    with("dir=v1").success();
    let before = folder.read("g.pgn");
    for (settings, cause) in [
        ("dir=v2", "eng's dir was 'v1' and is now 'v2'"),
        ("dir=v1 proto=ugi", "eng's proto was 'uci' and is now 'ugi'"),
        ("dir=v1 timemargin=5", "eng's timemargin was not set and is now '5'"),
        ("dir=v1 option.Hash=2", "eng's options was not set and is now 'Hash=2'"),
        ("dir=v1 nodes=9", "eng's limit was 'nodes 300' and is now 'nodes 9'"),
        ("dir=v1 name=x", "an engine was 'eng' and is now 'x'"),
        ("dir=v1 --seed 2", "openings changed"),
        ("dir=v1 --trust-mate", "trust-mate was 'false' and is now 'true'"),
    ] {
        with(settings).fails_with(cause);
    }
    assert_eq!(folder.read("g.pgn"), before);
    assert_eq!(with("dir=./v1/").stderr, "");
    folder.write("v1/eng", format!("exec '{KYUDO}' --game amazons6 # a new version"));
    with("dir=v1").fails_with("the program of 'eng', or a file that it is given, has changed");
}

#[cfg(unix)]
#[test]
fn a_boast_does_not_win_a_game() {
    let reasons = |score: &str, trust: &str| {
        let folder = Folder::new();
        let boast = format!("s/ score [a-z]* [-0-9]*/ score {score}/");
        folder.write("boaster", format!("'{KYUDO}' | sed -u '{boast}'"));
        let engines = "--engine name=boaster cmd=sh arg=boaster 'option.Skill Level=0' --engine name=honest";
        let summary =
            folder.run(&format!("{QUICK} --games 2 --pgn g.pgn --json {engines} --trust-mate {trust}")).json();
        (summary["pairings"][0]["wins"].as_u64().unwrap(), tag(&folder.read("g.pgn"), "Reason").to_owned())
    };
    for (score, trust) in [("mate 5 upperbound", ""), ("mate 5 lowerbound", ""), ("mate 1", ""), ("mate 2", "both")] {
        assert_eq!(reasons(score, trust).0, 0, "{score}");
    }
    assert_eq!(reasons("mate 2", ""), (2, "boaster reported +M2".into()));
    assert!(reasons("mate -2", "both").1.contains(" reported "), "the two agree once the honest one has its proof");
}

#[test]
fn the_engines_of_a_match_and_a_board_use_the_weights_and_the_instruction_set_given() {
    let folder = Folder::new();
    let size = std::fs::metadata(crate::support::project_file("src/amazons/eval/weights.bin")).unwrap().len();
    folder.write("zeros.bin", vec![0; size as usize]);
    std::fs::create_dir(folder.path("elsewhere")).unwrap();
    folder
        .run("match --depth 1 --games 1 --maxmoves 3 --weights zeros.bin --engine dir=elsewhere --pgn g.pgn")
        .success();
    assert_eq!(folder.read("g.pgn").matches("{+0.01/1").count(), 4, "{}", folder.read("g.pgn"));

    let opening_move =
        |flags| folder.run(&format!("play --level 19 --side black --seed 1 --movetime 60000 {flags}")).success();
    assert_ne!(opening_move("--weights zeros.bin"), opening_move(""));
}
