//! Each reason that a review gives must follow from its lines, which are replayed here through the protocol.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::analysis::{middling_games, reviews};
use crate::support::Session;

const NUMBERS: [&str; 10] = ["no", "a", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

fn texts(line: &Value) -> Vec<&str> {
    line.as_array().unwrap().iter().map(|action| action.as_str().unwrap()).collect()
}

/// The `query` for the position before `line`, and after each of its moves.
fn along(engine: &mut Session, position: &str, line: &[&str], query: &str) -> Vec<Value> {
    let ask = |plies| {
        engine.send(&format!("{position} {}", line[..plies].join(" ")));
        serde_json::from_str(&engine.query(query)).unwrap()
    };
    (0..=line.len()).map(ask).collect()
}

fn square(piece: &Value) -> [i64; 2] {
    let (file, rank) = piece["square"].as_str().unwrap().split_at(1);
    [i64::from(file.as_bytes()[0] - b'a'), rank.parse::<i64>().unwrap() - 1]
}

fn pieces<'a>(state: &'a Value, side: &'a str) -> impl Iterator<Item = &'a Value> {
    state["pieces"].as_array().unwrap().iter().filter(move |piece| piece["owner"] == side)
}

fn is_on_board(state: &Value, [file, rank]: [i64; 2]) -> bool {
    (0..state["files"].as_i64().unwrap()).contains(&file) && (0..state["ranks"].as_i64().unwrap()).contains(&rank)
}

/// The squares that a side's Onitama cards lead to, from its pieces of one kind or of any.
fn attacks(state: &Value, side: &str, kind: Option<&str>) -> BTreeSet<[i64; 2]> {
    let hand = state["cards"].as_array().unwrap().iter().filter(|card| card["holder"] == side);
    let (steps, way) = (hand.flat_map(|card| card["steps"].as_array().unwrap()), if side == "p1" { 1 } else { -1 });
    let from = |step: &Value| {
        let step = [0, 1].map(|axis| way * step[axis].as_i64().unwrap());
        let movers = pieces(state, side).filter(move |piece| kind.is_none_or(|kind| piece["kind"] == kind));
        movers.map(move |piece| [0, 1].map(|axis| square(piece)[axis] + step[axis]))
    };
    steps.flat_map(from).filter(|&target| is_on_board(state, target)).collect()
}

fn is_threatened(state: &Value, [victim, attacker]: [&str; 2]) -> bool {
    let temple = [2, if victim == "p1" { 0 } else { 4 }];
    let is_checked =
        |piece: &Value| piece["kind"] == "master" && attacks(state, attacker, None).contains(&square(piece));
    let is_open = attacks(state, attacker, Some("master")).contains(&temple)
        && pieces(state, attacker).all(|piece| square(piece) != temple);
    state["turn"] == victim
        && state["result"] != "p1win"
        && state["result"] != "p2win"
        && (is_open || pieces(state, victim).any(is_checked))
}

/// The squares that each of a side's amazons can slide to.
fn slides(state: &Value, side: &str) -> Vec<i64> {
    let taken = BTreeSet::from_iter(state["pieces"].as_array().unwrap().iter().map(square));
    let ray = |[file, rank]: [i64; 2], way: i64| {
        let squares = (1..).map(|far| [file + far * (way % 3 - 1), rank + far * (way / 3 - 1)]);
        squares.take_while(|target| is_on_board(state, *target) && !taken.contains(target)).count() as i64
    };
    pieces(state, side).map(|amazon| (0..9).map(|way| ray(square(amazon), way)).sum()).collect()
}

/// Checks the reason of the move after `position`, and returns its kind.
fn check(engine: &mut Session, position: &str, judged: &Value) -> String {
    let sides @ [us, them] = if judged["side"] == "p1" { ["p1", "p2"] } else { ["p2", "p1"] };
    let (reason, better) = (judged["reason"].as_str().unwrap(), &judged["better"]);
    let lines =
        [[vec![judged["move"].as_str().unwrap()], texts(&judged["refutation"])].concat(), texts(&better["line"])];
    let [played, instead] = lines.each_ref().map(|line| along(engine, position, line, "state"));
    let (plies, words) = (played.len().min(instead.len()) - 1, Vec::from_iter(reason.split(' ')));
    let number =
        |word: &str| word.parse().unwrap_or_else(|_| NUMBERS.iter().position(|&own| own == word).unwrap() as i64);
    let pawn_lead = |state: &Value| {
        let pawns = |side| pieces(state, side).filter(|piece| piece["kind"] == "pawn").count() as i64;
        pawns(us) - pawns(them)
    };
    let lost_by = |measure: &dyn Fn(&Value, &str) -> i64| {
        let lead = |state: &Value| measure(state, us) - measure(state, them);
        lead(&instead[plies]) - lead(&played[plies])
    };
    let threats = |line: &[Value], sides| line[1..].iter().filter(|state| is_threatened(state, sides)).count();
    let wins = |evaluation: &Value, side: &str| evaluation["proved"] == format!("{side}win");
    let holds = match words[..] {
        ["allows", "a", "win", "in", moves] => {
            let ends_so = played.last().unwrap()["result"] == format!("{them}win");
            wins(judged, them) && judged["plies"] == 2 * number(moves) - 1 && (ends_so || number(moves) > 1)
        }
        ["misses", "a", "win", "in", moves] => {
            wins(better, us)
                && better["plies"] == 2 * number(moves) - 2
                && (instead[1]["result"] != "none") == (moves == "1")
        }
        ["loses", count, _] => pawn_lead(&played[0]) - pawn_lead(played.last().unwrap()) >= number(count),
        ["misses", "the", "chance", "to", "win", count, _] => {
            pawn_lead(instead.last().unwrap()) - pawn_lead(played.last().unwrap()) >= number(count)
        }
        ["costs", count, _, "on", "balance"]
            if judged["fault"].is_null() && better["margin"].is_i64() && judged["margin"].is_i64() =>
        {
            let margin = |own: &Value| own["margin"].as_i64().unwrap() * if wins(own, us) { 1 } else { -1 };
            margin(better) - margin(judged) == number(count)
        }
        ["costs", count, _, "on", "balance"] => {
            let [played, instead] = lines.each_ref().map(|line| {
                let regions =
                    along(engine, &format!("{position} {}", line[..plies].join(" ")), &[], "regions").remove(0);
                let nearer = |region: &Value, side: &str| region[side]["nearer"].as_array().unwrap().len() as i64;
                regions.as_array().unwrap().iter().map(|region| nearer(region, us) - nearer(region, them)).sum::<i64>()
            });
            instead - played == number(count)
        }
        ["allows", "a", "series", ..] => threats(&played, sides) > threats(&instead, sides).max(1),
        ["misses", "a", "series", ..] => threats(&instead, [them, us]) > threats(&played, [them, us]).max(1),
        ["loses", "control", "of", "squares"] => lost_by(&|state, side| attacks(state, side, None).len() as i64) > 0,
        ["costs", "mobility"] => lost_by(&|state, side| slides(state, side).iter().sum()) > 0,
        [.., "shut", "in"] => {
            let shut_in = |state: &Value| slides(state, us).iter().filter(|&&slides| slides == 0).count();
            shut_in(&played[plies]) > shut_in(&instead[plies])
        }
        _ => reason == "weakens the position",
    };
    assert!(holds, "{position}: {judged}");
    words.into_iter().filter(|word| word.len() > 5).collect::<Vec<_>>().join(" ")
}

#[test]
fn every_fault_has_a_reason_that_its_lines_bear_out() {
    let (mut kinds, mut slips) = (BTreeSet::new(), 0);
    let missed_win = "position fen ppmpp/2P2/5/5/1PMPP w boar,ox crane,horse crab moves ox:e1e2\n";
    for review in reviews("--nodes 8000", middling_games("onitama") + missed_win + &middling_games("amazons6")) {
        let mut engine = Session::new(&format!("--game {}", review["variant"].as_str().unwrap()));
        let mut position = format!("position fen {} moves", review["fen"].as_str().unwrap());
        for judged in review["moves"].as_array().unwrap() {
            if judged["fault"].is_string() || judged["reason"].is_string() {
                kinds.insert(check(&mut engine, &position, judged));
                slips += usize::from(judged["fault"].is_null());
            }
            position += &format!(" {}", judged["move"].as_str().unwrap());
        }
    }
    let common = ["allows", "allows series threats", "control squares", "squares balance", "misses"];
    assert!(slips > 0 && common.iter().all(|&kind| kinds.contains(kind)), "{slips} slips, {kinds:?}");
}

#[test]
fn in_a_decided_game_a_move_is_judged_by_its_margin() {
    // White burns one square and cuts off the two behind it, and still wins.
    let judged = &reviews("", "[FEN \"Q8/*********/q1******* w\"] 1. a3f3,f3g3 *")[0]["moves"][0];
    assert_eq!((&judged["fault"], &judged["proved"]), (&Value::Null, &"p1win".into()));
    assert_eq!((&judged["reason"], &judged["better"]["margin"]), (&"costs two squares on balance".into(), &6.into()));
}
