//! `kyudo analyse`.

use serde_json::{Value, json};

use crate::formats::{SAMPLES, sample};
use crate::support::{Folder, Session, kyudo, project_file, run, tag};

/// Red can take the master, and instead lets Blue take its own.
const THROWN_AWAY: &str =
    "[FEN \"5/2m2/2P2/p4/M4 w crab,ox boar,horse eel\"]\n1. ox:c3d3! {Mine.} (1. crab:c3e3) boar:a2a1 0-1";
const SMALL_AMAZONS: &str =
    "1. c1c4,c4b3 f3d3,d3c3 2. d6c5,c5b5 a4a3,a3b4 3. c4e4,e4e1 d3e3,e3d3 *\nQ7/********/q4*** w";

fn analyse(flags: &str, input: impl AsRef<[u8]>) -> String {
    run(&mut kyudo(&format!("analyse - {flags}")), input).success()
}

pub fn reviews(flags: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
    analyse(&format!("--json {flags}"), input).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn unwrapped(pgn: &str) -> String {
    pgn.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_format_is_annotated_the_same_on_any_number_of_threads() {
    let all = Vec::from_iter(SAMPLES.iter().flat_map(|(name, ..)| sample(name)));
    let annotated = analyse("--nodes 3000 --threads 1", &all);
    assert_eq!(annotated, analyse("--nodes 3000 --threads 3", &all));
    for ((name, _, moves, _), game) in SAMPLES.into_iter().zip(annotated.split("[Event ").skip(1)) {
        assert!(unwrapped(game).matches("[%eval ").count() > moves.split(' ').count(), "{name}: {game}");
        assert!(
            tag(game, "AnalysisEngine").ends_with(", 3000 nodes")
                && tag(game, "WhiteAccuracy").parse::<u8>().unwrap() <= 100
        );
    }
    // Its variations are legal, and a second review takes the place of the first.
    let converted = run(&mut kyudo("convert -"), &annotated);
    assert_eq!((converted.stderr.as_str(), &converted.stdout), ("", &annotated));
    assert_eq!(analyse("--nodes 3000", analyse("--nodes 100", &all)), annotated);
}

#[test]
fn a_blunder_is_marked_with_the_better_line_and_what_was_written_stays() {
    let pgn = analyse("--nodes 1000", THROWN_AWAY);
    let expected = [
        "{[%eval #1] Red wins in 1. [%review chance=1.0 plies=1 proved=p1win]} 1. ox:c3d3 $1 $4 {Mine. [%eval #-1] Blue wins \
         in 1. Blunder: it costs 100%. It allows a win in 1: boar:a2a1. The turning point. [%review chance=0.0 \
         fault=blunder loss=1.0 plies=1 proved=p2win reason=allows_a_win_in_1 refutation=boar:a2a1 turning_point=true]} (1. crab:c3e3) (1. ",
        ":c3c4 {[%plies 1] [%eval #0] Red wins. [%review chance=1.0 plies=0 proved=p1win]})",
    ];
    assert!(expected.iter().all(|part| unwrapped(&pgn).contains(part)), "{pgn}");
    assert_eq!(["TurningPoint", "WhiteAccuracy"].map(|name| tag(&pgn, name)), ["1. ox:c3d3", "0"]);

    let review = &reviews("--nodes 1000", THROWN_AWAY)[0];
    let (blunder, reply) = (&review["moves"][0], &review["moves"][1]);
    assert_eq!(
        [&blunder["fault"], &blunder["loss"], &blunder["proved"]],
        [&json!("blunder"), &json!(1.0), &json!("p2win")]
    );
    assert_eq!(
        [&blunder["better"]["chance"], &reply["fault"], &review["turning_point"]],
        [&json!(1.0), &Value::Null, &json!(1)]
    );
}

#[test]
fn a_win_that_takes_a_long_search_to_see_is_not_thrown_away_unmarked() {
    let game =
        "position fen ppmpp/5/5/5/PPMPP w dragon,horse monkey,tiger boar moves dragon:e1c2 monkey:b5a4 horse:a1a2";
    let review = &reviews("", game)[0];
    let last = &review["moves"][2];
    assert_eq!(last["fault"], "blunder");
    assert!(last["better"]["chance"].as_f64() > Some(0.9) && last["chance"].as_f64() < Some(0.2), "{review}");
    assert!(review["accuracy"]["p1"].as_u64() < Some(60), "{review}");
}

#[test]
fn an_estimate_between_two_proofs_draws_no_mark() {
    let game = "[FEN \"3Q3*/3**1*1/4q*2/*****1**/**Q**1*1/1q*3*q/1******1/1*1Q1**1 w - - 28 15\"] \
                15. c4d3,d3c4 e6c6,c6c8 *";
    let review = &reviews("", game)[0];
    for judged in review["moves"].as_array().unwrap() {
        assert_eq!([&judged["proved"], &judged["fault"]], [&json!("p1win"), &Value::Null], "{review}");
    }
    assert!(review["turning_point"].is_null());
}

/// Games between middling levels, in which both sides err.
pub fn middling_games(game: &str) -> String {
    let (folder, levels) =
        (Folder::new(), "--engine name=a 'option.Skill Level=10' --engine name=b 'option.Skill Level=11'");
    folder.run(&format!("match --game {game} --games 6 --nodes 3000 {levels} --pgn g.pgn")).success();
    folder.read("g.pgn")
}

#[test]
fn nobody_gains_by_their_own_move_no_mark_contradicts_a_proof_and_better_lines_are_whole() {
    let mut lines = 0;
    for review in reviews("--nodes 8000", middling_games("onitama") + &middling_games("amazons6")) {
        let mut engine = Session::new(&format!("--game {}", review["variant"].as_str().unwrap()));
        let (mut before, mut position) =
            (&review["start"], format!("position fen {} moves", review["fen"].as_str().unwrap()));
        for judged in review["moves"].as_array().unwrap() {
            let gain = judged["chance"].as_f64().unwrap() - before["chance"].as_f64().unwrap();
            let (gain, win, loss) =
                if judged["side"] == "p1" { (gain, "p1win", "p2win") } else { (-gain, "p2win", "p1win") };
            assert!(gain <= 0.0, "{before} {judged}");
            assert!(gain > -0.051 || judged["fault"].is_string() || before["proved"].is_string(), "{before} {judged}");
            assert!(
                judged["fault"].is_null() || before["proved"] != loss && judged["proved"] != win,
                "{before} {judged}"
            );
            if let Some(line) = judged["better"]["line"].as_array().filter(|_| judged["better"]["proved"].is_null()) {
                let moves = Vec::from_iter(line.iter().map(|action| action.as_str().unwrap()));
                engine.send(&format!("{position} {}", moves.join(" ")));
                assert!(engine.query("gameover") == "true" || line.len() == 8, "{judged}");
                lines += 1;
            }
            position += &format!(" {}", judged["move"].as_str().unwrap());
            before = judged;
        }
    }
    assert!(lines > 20, "{lines}");
}

#[test]
fn a_game_that_goes_on_after_a_repetition_is_judged_to_its_end() {
    let cards = "a:red:f+b,b:red:f+b c:red:f+b,d:red:f+b e:red:f+b";
    let moves =
        (0..28).map(|ply| format!("{}:{} ", ["a", "c", "e"][ply % 3], ["a1a2", "e5e4", "a2a1", "e4e5"][ply % 4]));
    let review =
        &reviews("--nodes 100", format!("position fen 4m/5/5/5/M4 w {cards} moves {}", String::from_iter(moves)))[0];
    assert!(review["moves"].as_array().unwrap().iter().all(|judged| judged["proved"].is_null()), "{review}");
}

#[test]
fn a_review_of_format_2_is_replaced_without_a_trace() {
    let old = std::fs::read_to_string(project_file("tests/data/review-format-2.pgn")).unwrap();
    let expected = analyse("--nodes 1000", format!("{THROWN_AWAY}\n{SMALL_AMAZONS}"));
    assert_eq!(analyse("--nodes 1000", old), expected);
}

#[test]
fn what_people_add_to_a_review_survives_the_next() {
    let first = unwrapped(&analyse("--nodes 1000", THROWN_AWAY.replace("c3d3!", "c3d3??")));
    let edited = first.replace("point=true]}", "point=true] Mistake of mine.}").replace("]})", "] Oh.})");
    let second = unwrapped(&analyse(
        "--nodes 1000",
        edited.replace("Blunder", "See. Blunder").replace(" The turn", " Tired. The turn"),
    ));
    assert!(
        ["$4 {Mine. See. Tired. Mistake of mine. [%eval", "Oh. [%eval #0]"].iter().all(|kept| second.contains(kept)),
        "{second}"
    );
    assert_eq!(["turning point", ":c3c4"].map(|once| second.matches(once).count()), [1, 1], "{second}");
    let parted = analyse("--nodes 1000", first.replacen("] Red wins", "] One.\n\nTwo. Red wins", 1));
    let evaluations = |record: &str| ["[%eval", " wins"].map(|own| unwrapped(record).matches(own).count());
    assert!(parted.contains("One.\n\nTwo. [%eval") && evaluations(&parted) == evaluations(&first), "{parted}");
    let reviewed = "[AnalysisEngine \"kyudo\"] [Variant \"amazons6\"] 1. c1c4,c4b3 {[%eval 0.00] White 50%. Mistake: it costs \
                    11%.} (1. c1c2,c2c1 a4b4,b4b1 {[%eval 0.30] White 60%. [%plies 2]}) *";
    let keeps_line = |record: String| analyse("--nodes 1", record).contains("a4b4,b4b1");
    let [untouched, longer, pasted] = [("", ""), ("plies 2", "plies 1"), ("Mistake: it costs 11%.", "")]
        .map(|(old, new)| keeps_line(reviewed.replace(old, new)));
    assert_eq!([untouched, longer, pasted], [false, true, true]);
    for (note, kept) in [
        ("Hm. White 60%. I think Black wins.", "{Hm. I think Black wins. [%eval #1]"),
        ("That move wins.", "{[%eval 0.30] That move wins. [%eval #1]"),
        ("So White wins. I had 30%. White 60%.", "{So White wins. I had 30%. [%eval #1]"),
    ] {
        let again =
            analyse("--nodes 1", format!("[AnalysisEngine \"kyudo\"] [FEN \"Q1q w\"] {{[%eval 0.30] {note}}} *"));
        assert!(unwrapped(&again).contains(kept), "{again}");
    }
    let foreign = "[AnalysisEngine \"other\"] [TurningPoint \"9. x\"] [FEN \"Q1q w\"] {[%eval 0.3] White wins.} *";
    let again = analyse("--nodes 1", foreign);
    assert!(again.contains("{[%eval 0.3] White wins. [%eval #1]") && !again.contains("TurningPoint"), "{again}");
    let cards = "a:red:f+b,b:red:f+b c:red:f+b,d:red:f+b e:red:f+b";
    let moves =
        (0..5002).map(|ply| format!("{}:{} ", ["a", "c", "e"][ply % 3], ["a1a2", "e5e4", "a2a1", "e4e5"][ply % 4]));
    let endless = format!("position fen 4m/5/5/5/M4 w {cards} moves {}", String::from_iter(moves));
    run(&mut kyudo("analyse -"), endless).fails_with("at most 5000 are analysed");
}

#[test]
fn a_list_of_positions_gets_best_lines_proofs_and_margins() {
    let positions = "Q7/********/q4*** w\n\nppmpp/5/5/5/PPMPP w crab,dragon boar,horse frog\nQq w\n";
    let starts = Vec::from_iter(reviews("--nodes 5000", positions).into_iter().map(|review| review["start"].clone()));
    assert_eq!(
        [&starts[0]["proved"], &starts[0]["plies"], &starts[0]["margin"]],
        [&json!("p1win"), &json!(9), &json!(2)]
    );
    assert!(starts[1]["proved"].is_null() && starts[1]["line"][1].is_string(), "{}", starts[1]);
    assert_eq!([&starts[2]["proved"], &starts[2]["line"]], [&json!("p2win"), &json!([])]);
    assert!(unwrapped(&analyse("--movetime 50", positions)).contains("{[%eval #5] White wins in 5, by 2. Best is a3"));
}

#[test]
fn every_lost_game_shows_its_costliest_moves_and_no_proof_is_contradicted() {
    let folder = Folder::new();
    folder
        .run("match --game amazons6 --games 6 --nodes 2000 --engine name=a --engine nodes=1000 --pgn g.pgn")
        .success();
    for review in reviews("--nodes 4000", folder.read("g.pgn")) {
        let (moves, loser) =
            (review["moves"].as_array().unwrap(), if review["result"] == "p1win" { "p2" } else { "p1" });
        let mut losses =
            Vec::from_iter(moves.iter().filter(|judged| judged["side"] == loser && judged["better"].is_object()));
        losses.sort_by(|one, other| other["loss"].as_f64().partial_cmp(&one["loss"].as_f64()).unwrap());
        assert!(!losses.is_empty() && losses.iter().take(2).all(|judged| judged["fault"].is_string()), "{review}");
        for pair in
            moves.windows(2).filter(|pair| pair[0]["proved"].is_string() && pair[0]["proved"] != pair[1]["proved"])
        {
            assert_eq!(
                pair[0]["proved"],
                format!("{}win", pair[1]["side"].as_str().unwrap()),
                "only the winner can spoil it"
            );
        }
    }
}

#[test]
fn a_game_is_written_before_the_input_ends_and_a_bad_one_is_named() {
    let mut analyst = Session::new("analyse - --nodes 100 --json");
    analyst.send("[Variant \"onitama\"] 1. ox:c1c2 *\n");
    assert!(analyst.until("{")[0].contains("\"move\":\"ox:c1c2\""));
    let finished = run(&mut kyudo("analyse - --nodes 100"), "[Variant \"onitama\"]\n1. ox:c1c3 *\nQ1q w\n");
    finished.fails_with("game 1, line 2: ply 1: illegal move");
    assert!(finished.stdout.contains("White wins in 1"), "{}", finished.stdout);
}

#[test]
fn weights_are_refused_for_a_record_of_the_other_game() {
    let weights = project_file("src/amazons/eval/weights.bin");
    let finished = run(kyudo("analyse - --nodes 100 --weights").arg(weights), format!("{THROWN_AWAY}\nQ1q w\n"));
    finished.fails_with("--weights would have no effect: they are for another game than onitama");
    assert!(finished.stdout.contains("White wins in 1"), "{}", finished.stdout);
}

#[test]
fn a_solved_start_is_reviewed_as_proved() {
    let record = "[FEN \"ppmpp/5/5/5/PPMPP b crab,monkey cobra,frog tiger\"]\n1... cobra:e5d4 2. crab:a1a2 *";
    let review = &reviews("--nodes 100", record)[0];
    for evaluation in [&review["start"], &review["moves"][0], &review["moves"][1]] {
        assert_eq!(json!([evaluation["proved"], evaluation["chance"]]), json!(["p2win", 0.0]));
    }
    assert_eq!(review["start"]["line"][0], "cobra:e5d4");
    let pgn = analyse("--nodes 100", record);
    assert!(unwrapped(&pgn).contains("{Blue wins. [%review chance=0.0 proved=p2win]} 1... cobra:e5d4"), "{pgn}");
    assert_eq!(analyse("--nodes 100", &pgn), pgn);
}
