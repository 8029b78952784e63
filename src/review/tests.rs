//! A review is read back from its record.

use serde_json::{Value, json};

use super::{Effort, Reviewer, annotate, stored_review};
use crate::record::{Checked, Records};
use crate::search::Options;

const FORMAT_2: &str = include_str!("../../tests/data/review-format-2.pgn");

fn games(text: &str) -> Vec<Checked> {
    Records::new(text.as_bytes()).map(|record| Checked::of(record.unwrap()).unwrap()).collect()
}

fn stored(text: &str) -> Vec<Value> {
    games(text).iter().map(|game| json!(stored_review(game))).collect()
}

#[test]
fn what_is_read_back_is_what_was_written() {
    let effort = Effort { nodes: Some(5000), ..Effort::default() };
    let mut engine = effort.engine(Options::default()).unwrap();
    for checked in games(FORMAT_2) {
        let mut reviewer = Reviewer::new(checked.game.clone(), effort);
        while let Some(task) = reviewer.next_task() {
            reviewer.answer(task.run(&mut engine));
        }
        let mut review = reviewer.review();
        let pgn = annotate(checked, &review, effort).to_string();
        // A record has lines only where they are shown.
        review.moves.iter_mut().filter(|judged| !judged.is_marked()).for_each(|judged| judged.better = None);
        if !review.moves.is_empty() {
            review.start.line.clear();
        }
        assert_eq!(stored(&pgn), [json!(review)], "{pgn}");
    }
}

#[test]
fn a_review_of_format_2_is_read_from_its_sentences() {
    let [onitama, amazons, position] = &stored(FORMAT_2)[..] else { panic!("there are three games") };
    let blunder = &onitama["moves"][0];
    assert_eq!(
        json!([blunder["fault"], blunder["loss"], blunder["proved"], blunder["plies"], blunder["better"]["chance"]]),
        json!(["blunder", 1.0, "p2win", 1, 1.0])
    );
    assert_eq!(json!([onitama["turning_point"], onitama["accuracy"]["p1"], onitama["deeper"]]), json!([1, 0, false]));
    let first = &amazons["moves"][0];
    assert_eq!(
        json!([first["fault"], first["better"]["line"][0], amazons["deeper"]]),
        json!(["blunder", "c1e3,e3e4", true])
    );
    assert!(amazons["moves"][5].is_object() && amazons["start"]["chance"].as_f64() > Some(0.6), "{amazons}");
    assert_eq!(json!([position["start"]["plies"], position["start"]["margin"]]), json!([9, 2]));
    assert!(position["start"]["line"][0].is_string());
}

#[test]
fn later_moves_and_other_programs_scores_are_no_part_of_a_review() {
    let game = "[AnalysisEngine \"kyudo 0.1.0, 50 ms\"] [Variant \"amazons6\"] 1. c1c4,c4b3 {[%review chance=0.4]} \
                f3d3,d3c3 2. d6c5,c5b5 {[%review chance=0.7]} a4a3,a3b4 {[%eval 0.30]} *";
    let review = &stored(game)[0];
    let chances = Vec::from_iter(review["moves"].as_array().unwrap().iter().map(|judged| judged["chance"].clone()));
    assert_eq!((json!(chances), &review["deeper"]), (json!([0.4, 0.4, 0.7]), &json!(true)));
    assert_eq!(stored(&game.replace("kyudo", "other")), [Value::Null]);
}
