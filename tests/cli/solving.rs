//! `kyudo solve`: proofs in a folder, resuming, shards and the checker.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Session, project_file, table, wait_until};

const FOUR_BY_FOUR: &str = "'1qq1/q2q/Q2Q/1QQ1 w'";
const FOUR_BY_FIVE: &str = "'1qq1/q2q/4/Q2Q/1QQ1 w'";
const FIVE_BY_FOUR: &str = "'1q1q1/q3q/Q3Q/1Q1Q1 w'";
/// Jobs so small that even these boards need hundreds.
const SMALL: &str = "--job-nodes 2000 --hash 8 --json";

fn files(folder: &Folder, dir: &str) -> Vec<PathBuf> {
    let mut files =
        Vec::from_iter(fs::read_dir(folder.path(dir)).into_iter().flatten().map(|file| file.unwrap().path()));
    files.sort();
    files
}

fn lines(folder: &Folder, dir: &str) -> usize {
    files(folder, dir).iter().map(|file| fs::read_to_string(file).unwrap().lines().count()).sum()
}

fn plant(folder: &Folder, dir: &str, fen: &str, reports: &[Value]) {
    plant_in(folder, dir, "amazons8", &format!("{fen} - - 0 1"), reports);
}

/// Writes a file with valid checksums, whatever its reports claim.
fn plant_in(folder: &Folder, dir: &str, variant: &str, fen: &str, reports: &[Value]) {
    let header = json!({"format": 1, "variant": variant, "position": format!("fen {fen}")}).to_string();
    let line = |json: String| format!("{:08x} {json}\n", crc32fast::hash(format!("{header}{json}").as_bytes()));
    fs::create_dir_all(folder.path(dir)).unwrap();
    let objects = [header.clone()].into_iter().chain(reports.iter().map(Value::to_string));
    folder.write(&format!("{dir}/planted.proof"), String::from_iter(objects.map(line)));
}

fn proved(line: &str, result: &str, action: &str) -> Value {
    json!({"line": line, "finding": "proved", "result": result, "move": action, "nodes": 1})
}

#[test]
fn results_and_moves_agree_with_go_solve_in_both_games() {
    let folder = Folder::new();
    let amazons =
        ["1qq1/q2q/Q2Q/1QQ1 w", "1q1q1/q3q/Q3Q/1Q1Q1 w", "Q1q w", "Q2/***/q2 b"].map(|fen| ("amazons", fen.to_owned()));
    let onitama = ("onitama", "1pmpp/5/1Pp2/PM1P1/3P1 w dragon,horse mantis,tiger ox".to_owned());
    let endings = table("amazons-endings.tsv").into_iter().take(4).map(|row| ("amazons", row[1].clone()));
    for (number, (variant, fen)) in amazons.into_iter().chain([onitama]).chain(endings).enumerate() {
        let proof = folder.run(&format!("solve {fen} --game {variant} --dir {number} {SMALL}")).json();
        let mut engine = Session::new(&format!("--game {variant}"));
        engine.send(&format!("position fen {fen}"));
        assert_eq!(engine.go("solve").solved(), proof["result"].as_str(), "{fen}");
        if proof["result"] == "win" {
            let only = engine.go(&format!("solve searchmoves {}", proof["move"].as_str().unwrap()));
            assert_eq!(only.solved(), Some("win"), "{fen}");
        }
        let check = folder.run(&format!("solve --check --dir {number} --hash 8"));
        assert!(check.success().contains("no error"), "{fen}");
    }
}

#[test]
fn a_proof_that_was_killed_twenty_times_passes_the_check() {
    let (folder, command) = (Folder::new(), format!("solve {FOUR_BY_FIVE} --dir proof {SMALL}"));
    for _ in 0..20 {
        let before = lines(&folder, "proof");
        let mut child = folder.command(&command).stdout(Stdio::null()).spawn().unwrap();
        wait_until("the proof grows", || lines(&folder, "proof") > before + 2);
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let last = files(&folder, "proof").pop().unwrap();
    fs::write(&last, [fs::read(&last).unwrap(), b"0123abcd {\"line\":\"b1".to_vec()].concat()).unwrap();
    folder.run("solve --check --dir proof --hash 8").fails_with("unfinished");
    let proof = folder.run(&command).json();
    assert_eq!((&proof["result"], files(&folder, "proof").len()), (&json!("loss"), 21));
    assert_eq!(folder.run("solve --dir proof --json").json(), proof);
    assert_eq!(files(&folder, "proof").len(), 21);
    assert_eq!(folder.run("solve --check --dir proof --hash 16 --json").json()["result"], "loss");
}

#[test]
fn shards_are_merged_by_copying_their_files() {
    for (moves, result) in [("", "win"), ("moves b1b3,b3d3", "loss")] {
        let position = format!("'1q1q1/q3q/5/Q3Q/1Q1Q1 w' {moves}");
        let folder = Folder::new();
        fs::create_dir(folder.path("all")).unwrap();
        for shard in 1..=3 {
            let command = format!("solve {position} --dir {shard} --shard {shard}/3 --job-nodes 400 --hash 8 --json");
            assert_eq!(folder.run(&command).json()["result"], Value::Null);
            for file in files(&folder, &shard.to_string()) {
                fs::copy(&file, folder.path("all").join(file.file_name().unwrap())).unwrap();
            }
        }
        let check = |flags: &str| folder.run(&format!("solve --check --dir all --hash 8 --json {flags}")).json();
        let whole = check("");
        assert_eq!(whole["result"], result);
        let parts = ["--shard 1/2", "--shard 2/2"].map(|shard| check(shard)["checked"].as_u64().unwrap());
        assert_eq!(whole["checked"], parts[0] + parts[1]);
    }
}

#[test]
fn the_top_of_a_proof_is_a_smaller_proof_that_can_be_resumed_and_checked() {
    let folder = Folder::new();
    let copy_top = |from: &str, to: &str, plies: u32| {
        fs::create_dir(folder.path(to)).unwrap();
        folder.write(&format!("{to}/top.proof"), folder.run(&format!("solve --dir {from} --top {plies}")).success());
    };
    let command = "solve '1q1q1/q3q/5/Q3Q/1Q1Q1 w' moves b1b3,b3d3 --job-nodes 2000 --hash 8 --json";
    folder.run(&format!("{command} --dir half --shard 1/2")).success();
    copy_top("half", "resumed", 1);
    let checked = |dir| folder.run(&format!("solve --check --dir {dir} --hash 8 --json")).stdout;
    assert!(checked("resumed").contains(r#""result":null"#));
    assert_eq!(checked("resumed").split("nodes").last(), checked("half").split("nodes").last());
    assert!((2..lines(&folder, "half")).contains(&lines(&folder, "resumed")));

    let whole = folder.run(&format!("{command} --dir resumed")).json();
    copy_top("resumed", "root", 0);
    assert_eq!((folder.run("solve --dir root --json").json(), lines(&folder, "root")), (whole, 2));
    assert!(checked("root").contains(r#""result":"loss""#));
}

#[test]
fn the_progress_shows_how_far_the_hardest_reply_has_got() {
    let folder = Folder::new();
    let rated = json!({"line": "b1b2,b2b3", "finding": "rated", "move": "c4c3,c3c4", "score": 500, "nodes": 1});
    let unproved = json!({"line": "b1b2,b2b3 c4c3,c3c4 c1c2,c2c1", "finding": "unproved", "nodes": 1});
    plant(&folder, "proof", "1qq1/q2q/Q2Q/1QQ1 w", &[rated, unproved]);
    let progress = folder.run("solve --check --dir proof --hash 8").stdout;
    let mut engine = Session::new("");
    engine.send("position fen 1qq1/q2q/Q2Q/1QQ1 w moves b1b2,b2b3 c4c3,c3c4");
    let replies = engine.query("moves").split(' ').count();
    assert!(progress.contains(&format!("moves answered; 0 of {replies} after b1b2,b2b3 c4c3,c3c4")), "{progress}");
}

#[test]
fn a_move_that_only_looks_good_stays_with_its_shard() {
    let folder = Folder::new();
    let unproved = |line| json!({"line": line, "finding": "unproved", "nodes": 1});
    let rated = |line, action| json!({"line": line, "finding": "rated", "move": action, "score": -500, "nodes": 1});
    let reports = [unproved(""), rated("", "b1b2,b2b3"), unproved("b1b2,b2b3"), rated("b1b2,b2b3", "c4c3,c3c4")];
    plant(&folder, "all", "1qq1/q2q/Q2Q/1QQ1 w", &reports);
    for shard in (1..=16).map(|shard| shard.to_string()) {
        plant(&folder, &shard, "1qq1/q2q/Q2Q/1QQ1 w", &reports);
        folder.run(&format!("solve --dir {shard} --shard {shard}/16 --hash 8")).success();
        fs::copy(&files(&folder, &shard)[0], folder.path(&format!("all/{shard}.proof"))).unwrap();
    }
    assert_eq!(folder.run("solve --check --dir all --hash 8 --json").json()["result"], "loss");
}

#[test]
fn a_move_that_is_refuted_or_too_expensive_is_replaced() {
    let folder = Folder::new();
    let rated = json!({"line": "", "finding": "rated", "move": "a2a1,a1a2", "score": 900, "nodes": 1});
    let unproved = json!({"line": "", "finding": "unproved", "nodes": 1});
    let expensive = json!({"line": "a2a1,a1a2", "finding": "unproved", "nodes": 1u64 << 50});
    for (dir, reports) in
        [("refuted", vec![unproved.clone(), rated.clone()]), ("expensive", vec![unproved, rated, expensive])]
    {
        plant(&folder, dir, "1q1q1/q3q/Q3Q/1Q1Q1 w", &reports);
        let proof = folder.run(&format!("solve --dir {dir} --threads 1 {SMALL}")).json();
        assert!(proof["result"] == "win" && proof["move"] != "a2a1,a1a2", "{proof}");
        let has_tried_it = fs::read_to_string(&files(&folder, dir)[0]).unwrap().contains("\"a2a1,a1a2");
        assert_eq!(has_tried_it, dir == "refuted");
    }
}

#[test]
fn a_planted_false_step_fails_the_check() {
    let folder = Folder::new();
    let (lost, won) = ("1qq1/q2q/Q2Q/1QQ1 w", "1q1q1/q3q/Q3Q/1Q1Q1 w");
    let false_steps = [
        (lost, proved("", "win", "b1b2,b2b3")),
        (won, proved("", "loss", "b1b2,b2d2")),
        (won, proved("", "win", "a2a1,a1a2")),
        (won, proved("", "draw", "b1b2,b2d2")),
        (won, proved("a2a1,a1a2", "loss", "a3a4,a4a3")),
        (won, proved("a2a1,a1a2 a3a4,a4a3", "win", "b1c1,c1b1")),
    ];
    for (number, (fen, step)) in false_steps.into_iter().enumerate() {
        plant(&folder, &number.to_string(), fen, &[step]);
        folder.run(&format!("solve --check --dir {number} --hash 8")).fails_with("the proof is invalid");
    }
    plant(&folder, "true", won, &[proved("", "win", "b1b2,b2d2")]);
    assert!(folder.run("solve --check --dir true --hash 8").success().starts_with("White wins with b1b2,b2d2\n"));
}

#[test]
fn a_long_onitama_proof_passes_the_check_and_a_false_step_does_not() {
    let (folder, fen) = (Folder::new(), "2m2/1ppp1/5/1PP2/1MP2 b frog,ox elephant,tiger rabbit");
    let proof = folder.run(&format!("solve '{fen}' --dir true --threads 1 --hash 64 --json")).json();
    assert_eq!(proof["result"], "win");
    assert!(folder.run("solve --check --dir true --threads 1 --hash 64").success().contains("no error"));

    let trusting = folder.run("solve --check --dir true --threads 1 --hash 64 --trust-tablebases").success();
    assert!(trusting.contains("or a tablebase's win, and found no error"));
    // Trust in the tablebase does not make its losses wins.
    let lost = "2m2/1pp2/5/5/2M2 w crab,horse dragon,tiger ox";
    plant_in(&folder, "table", "onitama", lost, &[proved("", "win", "horse:c1c2")]);
    folder.run("solve --check --dir table --hash 64 --trust-tablebases").fails_with("the proof is invalid");

    let fen = "1pmpp/5/1Pp2/PM1P1/3P1 w dragon,horse mantis,tiger ox";
    for (dir, step) in [("loss", proved("", "loss", "dragon:a2c3")), ("blunder", proved("", "win", "horse:d2d3"))] {
        plant_in(&folder, dir, "onitama", fen, &[step]);
        folder.run(&format!("solve --check --dir {dir} --hash 8")).fails_with("the proof is invalid");
    }
    plant_in(&folder, "draw", "onitama", fen, &[proved("", "draw", "dragon:a2c3")]);
    folder.run("solve --check --dir draw --hash 8").fails_with("only wins and losses");
    folder.run("solve --dir true --tablebases missing").fails_with("cannot read the folder missing");
}

#[test]
fn a_damaged_or_foreign_folder_is_named_and_left_alone() {
    let folder = Folder::new();
    let command = format!("solve {FOUR_BY_FOUR} --dir proof {SMALL}");
    folder.run(&command).success();
    let file = files(&folder, "proof").remove(0);
    let (text, name) = (fs::read_to_string(&file).unwrap(), file.file_name().unwrap().to_str().unwrap());
    folder
        .run(&format!("solve {FIVE_BY_FOUR} --dir proof"))
        .fails_with(&format!("{name}: it belongs to another proof"));
    folder.run("solve --game onitama --dir proof").fails_with("not in onitama");
    for (damaged, cause) in [
        (text.replacen("\"loss\"", "\"win\"", 1), "is damaged"),
        (text.replacen("amazons", "Amazons", 1), "first line is damaged"),
        ("notes".into(), "not a proof file"),
    ] {
        fs::write(&file, &damaged).unwrap();
        for command in [&command, "solve --check --dir proof"] {
            let run = folder.run(command);
            assert!(run.stderr.contains(name) && run.stdout.is_empty(), "{}", run.stderr);
            run.fails_with(cause);
        }
        assert_eq!((fs::read_to_string(&file).unwrap(), files(&folder, "proof").len()), (damaged, 1));
    }
    fs::write(&file, text.replace('\n', "\r\n")).unwrap();
    assert_eq!(folder.run(&command).json()["result"], "loss");

    plant(&folder, "both", "Q1q w", &[proved("", "win", "a1b1,b1a1"), proved("", "loss", "a1b1,b1a1")]);
    folder.run("solve --dir both").fails_with("line 3: it contradicts");
    folder.run("solve --check --dir missing").fails_with("missing has no .proof files");
    folder.run("solve startpos --dir proof").fails_with("not of 'startpos' in amazons8");
    folder.run("solve startpos moves a1a1 --dir new").fails_with("cannot use the position");
    folder.run("solve 'Qq w' --dir new").fails_with("already over");
    assert!(!folder.path("new").exists());
}

#[test]
fn the_stored_proof_of_six_by_five_is_whole() {
    let proof = Folder::new().command("solve --json --dir").arg(project_file("docs/proofs/6x5")).output().unwrap();
    let proof: Value = serde_json::from_slice(&proof.stdout).unwrap();
    assert_eq!((&proof["result"], &proof["move"]), (&json!("win"), &json!("a2c4,c4b3")));
}
