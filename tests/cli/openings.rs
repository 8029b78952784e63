//! `kyudo book`, `--cards`, and the kinds of file that `--openings` reads.

use std::collections::HashSet;

use crate::support::{Folder, Session, tag};

#[test]
fn a_book_has_distinct_balanced_openings_that_a_match_plays() {
    for game in ["amazons6", "onitama"] {
        let folder = Folder::new();
        let make = |seed: u8| folder.run(&format!("book --game {game} --count 6 --nodes 2000 --seed {seed}")).success();
        let book = make(1);
        assert!(book == make(1) && book != make(2));
        let mut fens = HashSet::new();
        for opening in book.lines() {
            let mut engine = Session::new(&format!("--game {game}"));
            engine.send(&format!("setoption name Hash value 8\nposition {opening}"));
            fens.insert(engine.query("fen"));
            assert!(engine.go("nodes 2000").field("cp").unwrap().parse::<i32>().unwrap().abs() <= 30, "{opening}");
        }
        assert_eq!(fens.len(), 6);
        folder.write("book", book);
        let report = folder.run(&format!("match --game {game} --games 12 --nodes 50 --openings book --json")).json();
        assert_eq!((&report["games"], &report["repeated"]), (&12.into(), &0.into()));
    }
    Folder::new().run("book --plies 0 --count 2 --nodes 50").fails_with("raise --plies");
}

#[test]
fn openings_come_from_pgn_and_epd() {
    let folder = Folder::new();
    let first_game = |text: &str, flags: &str| {
        folder.write("openings", text);
        folder.write("g.pgn", "");
        folder
            .run(&format!("match --game amazons8x4 --games 1 --nodes 50 --openings openings --pgn g.pgn {flags}"))
            .success();
        folder.games(&["g.pgn"]).remove(0)
    };
    let pgn = "[Variant \"amazons8x4\"]\n\n1. c1c6,c6d6 {a note} f8f7,f7f8 *\n";
    assert!(first_game(pgn, "").contains("c1c6,c6d6 {book} 1... f8f7,f7f8 {book}"));
    assert_eq!(first_game("1. c1c6,c6d6 f8f7,f7f8", ""), first_game(pgn, ""));
    assert_eq!(first_game(pgn, "--plies 1").matches("{book}").count(), 1);
    let game = first_game("1q6/8/8/8/8/8/8/Q7 w - - hmvc 0; fmvn 1;", "");
    assert_eq!(tag(&game, "FEN"), "1q6/8/8/8/8/8/8/Q7 w - - 0 1");

    folder.write("openings", [pgn, &pgn.replace("c6d6", "c6d8"), pgn, &pgn.replace('*', "")].concat());
    let refused = folder.run("match --game amazons8x4 --openings openings");
    ["game 2, line 6: ply 1", "game 4, line 10: the record ends"].iter().for_each(|cause| refused.fails_with(cause));
}

#[test]
fn a_matchs_records_give_each_of_its_openings_once() {
    let folder = Folder::new();
    let command = "match --game amazons6 --games 6 --nodes 50";
    folder.run(&format!("{command} --seed 5 --pgn first.pgn")).success();
    folder.run(&format!("{command} --openings first.pgn --pgn second.pgn")).success();
    let moves = |file| {
        folder.games(&[file]).iter().map(|game| game.split_once("] 1.").unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(moves("first.pgn"), moves("second.pgn"));
}

#[test]
fn cards_fix_the_deal() {
    let folder = Folder::new();
    folder.run("match --game onitama --cards ox,boar,eel,frog,crab --games 6 --nodes 50 --pgn g.pgn").success();
    let starts: HashSet<_> = folder.games(&["g.pgn"]).iter().map(|game| tag(game, "FEN").to_owned()).collect();
    assert!(starts.len() == 1 && starts.iter().all(|fen| fen.contains("ox") && fen.contains(" crab")), "{starts:?}");
    folder.run("match --cards ox,boar,eel,frog,crab").fails_with("--game onitama");
}

#[test]
fn fair_deals_are_played_in_a_match_and_in_the_terminal() {
    let (folder, mut engine) = (Folder::new(), Session::new("--game onitama"));
    folder.run("match --game onitama --fair --games 2 --depth 1 --pgn g.pgn").success();
    engine.send(&format!("position fen {}", tag(&folder.read("g.pgn"), "FEN")));
    assert!(engine.go("nodes 300000").field("cp").unwrap().parse::<i32>().unwrap().abs() < 100);
    folder.run("match --fair").fails_with("--fair needs --game onitama");

    for (flag, word) in [("", ""), ("--fair", "fair")] {
        engine.send(&format!("deal 1 {word}"));
        let dealt = engine.until("response").pop().unwrap();
        let board = folder.run(&format!("play --game onitama --seed 1 {flag}")).success().to_lowercase();
        assert!(dealt.split([' ', ',']).skip(3).all(|card| board.contains(card)), "{dealt}: {board}");
    }
    let chosen = folder.run("play --game onitama --cards monkey,ox,frog,rooster,tiger").success();
    assert!(chosen.contains("With these cards: Red "), "{chosen}");
}
