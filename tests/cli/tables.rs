//! The tables in `tests/data`, which come from a simple reference implementation that shares no code with kyudo.

use serde_json::Value;

use crate::support::{Session, table};

fn at(row: &[String], engine: &mut Session) {
    engine.send(&format!("setoption name UCI_Variant value {}\nposition fen {}", row[0], row[1]));
}

#[test]
fn perft() {
    let mut engine = Session::new("");
    for row in table("perft.tsv") {
        at(&row, &mut engine);
        for (depth, count) in (1..).zip(row[2].split(' ')) {
            engine.send(&format!("go perft {depth}"));
            assert_eq!(engine.until("Nodes").pop().unwrap(), format!("Nodes searched: {count}"), "{row:?}");
        }
    }
}

fn solve_all(name: &str, limits: impl Fn(&[String]) -> String) {
    let mut engine = Session::new("");
    for row in table(name) {
        at(&row, &mut engine);
        let search = engine.go(&limits(&row));
        assert_eq!(search.solved(), Some(row[2].as_str()), "{row:?} {search:?}");
        assert!(row[4].split(' ').any(|best| best == search.best()), "{row:?} {search:?}");
        if let Ok(plies) = row[3].parse::<i32>() {
            let moves = if row[2] == "win" { (plies + 1) / 2 } else { -plies / 2 };
            assert_eq!(search.field("mate"), Some(moves.to_string().as_str()), "{row:?} {search:?}");
        }
    }
}

#[test]
fn onitama_tactics() {
    solve_all("onitama-tactics.tsv", |_| "solve".into());
    solve_all("onitama-tactics.tsv", |row| format!("depth {}", row[3]));
    solve_all("onitama-tactics.tsv", |row| format!("mate {}", row[3].parse::<u32>().unwrap().div_ceil(2)));
}

#[test]
fn onitama_endings() {
    solve_all("onitama-endings.tsv", |_| "solve".into());
}

#[test]
fn amazons_endings() {
    solve_all("amazons-endings.tsv", |_| "nodes 200000".into());
}

#[test]
fn cards() {
    let list = |query| serde_json::from_str::<Vec<Value>>(&Session::new("").query(query)).unwrap();
    let queries = ["cards", "cards all", "cards base", "cards sensei", "cards promo"];
    assert_eq!(queries.map(|query| list(query).len()), [32, 32, 16, 16, 10]);
    let deck = [list("cards"), list("cards promo")].concat();
    for row in table("onitama-cards.tsv") {
        let card = deck.iter().find(|card| card["name"] == row[0]).unwrap();
        assert_eq!(card["deck"], row[1]);
        assert_eq!(card["stamp"], if row[2] == "red" { "p1" } else { "p2" });
        assert_eq!(card["steps"].to_string(), format!("[[{}]]", row[3].replace(' ', "],[")));
    }
}
