//! Self-play, and the files that training has made.

use std::fs;

use serde_json::Value;

use crate::support::{Folder, Session, as_people_save_it, kyudo, project_file, run, tag};

fn games(arguments: &str) -> Vec<Value> {
    let output = run(&mut kyudo(&format!("selfplay {arguments}")), "").success();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The bytes that `kyudo training` makes of `batch`.
fn rows(arguments: &str, batch: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = Folder::new();
    folder.write("batch", batch);
    let output = kyudo(arguments).stdin(fs::File::open(folder.path("batch")).unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn self_play_is_converted_like_any_record() {
    for variant in ["amazons6", "onitama"] {
        let games = games(&format!("--game {variant} --games 2 --nodes 300"));
        let lines = format!("{}\n{{\"plies\":[],\"result\":\"p1win\"}}\n{}\n", games[0], games[1]);
        let converted = run(&mut kyudo("convert -"), lines);
        assert!(converted.stderr.contains("game 2, line 2: the self-play game ended in its random opening"));
        let records = Vec::from_iter(converted.stdout.split("[Event ").skip(1));
        assert_eq!(records.len(), 2);
        for (record, game) in records.into_iter().zip(&games) {
            let played = game["plies"].as_array().unwrap().iter().map(|ply| ply["played"].as_str().unwrap());
            let moves =
                record.rsplit_once("]\n").unwrap().1.split_whitespace().filter(|word| word.contains([',', ':']));
            assert!(moves.eq(played) && tag(record, "FEN") == game["plies"][0]["fen"], "{record}");
        }
    }
}

#[test]
fn a_game_of_self_play_replays_to_its_result() {
    for variant in ["amazons8", "amazons6", "onitama"] {
        let mut engine = Session::new(&format!("--game {variant}"));
        let games = games(&format!("--game {variant} --games 3 --nodes 3000 --seed 5"));
        assert_eq!(games.iter().map(|game| game["seed"].as_u64().unwrap()).collect::<Vec<_>>(), [5, 6, 7]);
        for game in games {
            let plies = game["plies"].as_array().unwrap();
            let mut command = format!("position fen {} moves", plies[0]["fen"].as_str().unwrap());
            for ply in plies {
                engine.send(&command);
                assert_eq!(engine.query("fen"), ply["fen"]);
                let [moves, scores, visits] =
                    ["moves", "scores", "visits"].map(|key| ply[key].as_array().unwrap().len());
                assert!(moves > 0 && moves == scores && moves == visits, "{ply}");
                command = format!("{command} {}", ply["played"].as_str().unwrap());
            }
            engine.send(&command);
            assert_eq!(engine.query("result"), game["result"]);
            assert_eq!(game["margin"].is_u64(), variant != "onitama");
            assert!(variant != "amazons8" || plies[0]["visits"][0].as_u64() > Some(1), "{}", plies[0]);
        }
    }
}

#[test]
fn some_onitama_games_have_invented_cards_and_are_learned_from() {
    let games = games("--game onitama --games 30 --nodes 300");
    let invented: Vec<_> = games.iter().filter(|game| game["plies"][0]["fen"].to_string().contains('+')).collect();
    assert!((3..15).contains(&invented.len()), "{}", invented.len());
    let batch: String = invented.iter().map(|game| format!("{game}\n")).collect();
    assert!(!rows("--game onitama training inputs", batch).is_empty());
}

#[test]
fn games_with_a_tablebase_have_its_cards_and_its_results() {
    let folder = Folder::new();
    folder.run("tablebase --men 4 --cards boar,crab,elephant,horse,ox").success();
    let selfplay = "selfplay --tablebase boar-crab-elephant-horse-ox-4.tablebase --games 60 --nodes 100";
    let mut endings = 0;
    for line in folder.run(&format!("--game onitama {selfplay}")).success().lines() {
        let game: Value = serde_json::from_str(line).unwrap();
        for ply in game["plies"].as_array().unwrap() {
            let (fen, score) = (ply["fen"].as_str().unwrap(), ply["scores"][0].as_i64().unwrap());
            assert!(["boar", "crab", "elephant", "horse", "ox"].iter().all(|card| fen.contains(card)), "{fen}");
            if fen.split(' ').next().unwrap().matches(char::is_alphabetic).count() <= 4 {
                assert!(score == 0 || score.abs() > 29_000, "{ply}");
                // So few nodes could not prove a longer one.
                endings += usize::from(score.abs() < 29_990);
            }
        }
    }
    assert!(endings > 0);
    folder.run(&format!("--game amazons {selfplay}")).fails_with("--game onitama");
    folder.run("--game onitama selfplay --tablebase missing").fails_with("cannot use missing");
}

#[test]
fn a_seed_gives_the_same_game_alone_and_on_the_scalar_path() {
    for variant in ["amazons8", "onitama"] {
        let together = games(&format!("--game {variant} --games 2 --nodes 1500 --seed 8"));
        assert_eq!(games(&format!("--game {variant} --nodes 1500 --seed 9 --simd scalar")), together[1..]);
        assert_ne!(together[0]["plies"], together[1]["plies"]);
    }
}

#[test]
fn batches_of_format_1_give_a_row_for_each_line_however_they_were_saved() {
    for (variant, row_bytes) in [("amazons8", 110), ("onitama", 102)] {
        let batch = fs::read_to_string(project_file(&format!("tests/data/batch-format-1-{variant}.tsv"))).unwrap();
        let command = format!("--game {variant} training inputs");
        let clean = rows(&command, &batch);
        assert_eq!(clean.len(), row_bytes * batch.lines().count());
        for (row, line) in clean.chunks(row_bytes).zip(batch.lines()) {
            assert_eq!(format!("{:.4}", f64::from(i16::from_le_bytes([row[0], row[1]])) / 1e4), line[..6]);
        }
        for (way, saved) in as_people_save_it(&batch) {
            assert_eq!(rows(&command, saved), clean, "{way}");
        }
    }
}

#[test]
fn a_bad_line_of_a_batch_is_named() {
    let game = games("--nodes 100")[0].to_string();
    let refusal = |line: &str| run(&mut kyudo("training inputs"), format!("\n{line}\n"));
    refusal("nonsense").fails_with("line 2: 'nonsense' is not a label, a FEN and a move");
    refusal("7\tQ1q w\t-").fails_with("line 2: the label '7' is not a number from 0 to 1");
    refusal(&game[..game.len() / 2]).fails_with("line 2: the game is cut short");
    refusal(&game.replacen("\"visits\":[", "\"visits\":[1,", 1)).fails_with("a number of visits for each");
}

#[test]
fn weights_of_earlier_formats_evaluate_as_they_did() {
    for (game, format) in [("amazons", 1), ("amazons", 2), ("onitama", 1), ("onitama", 2)] {
        let mut command = kyudo(&format!("--game {game} --weights"));
        let mut engine =
            Session::start(command.arg(project_file(&format!("tests/data/{game}-weights-format-{format}.bin"))));
        for row in crate::support::table(&format!("{game}-evaluations-format-{format}.tsv")) {
            engine.send(&format!("position fen {}\neval", row[0]));
            let answer = engine.until("Evaluation").pop().unwrap();
            assert_eq!(answer.split(' ').nth(1), Some(row[1].as_str()), "{}", row[0]);
        }
        assert!(engine.go("depth 5").field("pv").is_some());
    }
}

#[test]
fn weights_that_are_cut_short_are_refused() {
    for game in ["amazons", "onitama"] {
        let (folder, weights) =
            (Folder::new(), fs::read(project_file(&format!("src/{game}/eval/weights.bin"))).unwrap());
        for length in [0, 2, weights.len() - 2] {
            folder.write("cut.bin", &weights[..length]);
            folder.run(&format!("--game {game} --weights cut.bin")).fails_with("this game's weights take");
        }
    }
}

#[test]
fn labelled_positions_of_format_1_give_the_policy_no_rows() {
    let positions = fs::read(project_file("tests/data/batch-format-1-amazons8.tsv")).unwrap();
    assert_eq!(run(&mut kyudo("--game amazons8 training policy"), positions).success(), "");
    run(&mut kyudo("training policy"), "nonsense").fails_with("line 1");
}
