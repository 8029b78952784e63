//! `kyudo report`, and the records of earlier releases, which must always open.

use crate::formats::pgn;
use crate::support::{Folder, as_people_save_it, project_file};

/// Written by the first release. It must not be regenerated.
fn stored_match() -> String {
    std::fs::read_to_string(project_file("tests/data/match-format-1.pgn")).unwrap()
}

#[test]
fn a_stored_match_opens_however_it_was_saved() {
    let folder = Folder::new();
    let lower = ("lower-case tags", stored_match().replace("[Variant", "[variant").replace("[FEN", "[fen").into());
    for (form, bytes) in as_people_save_it(&stored_match()).into_iter().chain([lower]) {
        folder.write("games.pgn", bytes);
        assert!(folder.run("report games.pgn").success().starts_with("Games: 2\nstrong vs weak: +2 =0 -0"), "{form}");
    }
}

/// The second release wrote both files from the same games. They must not be regenerated.
#[test]
fn the_records_of_the_second_release_open_whole() {
    let [as_pgn, as_sgf] = ["pgn", "sgf"]
        .map(|format| std::fs::read_to_string(project_file(&format!("tests/data/games-format-2.{format}"))).unwrap());
    for (form, bytes) in as_people_save_it(&as_pgn).into_iter().filter(|(form, _)| !form.contains("empty lines")) {
        assert_eq!(pgn(bytes), as_pgn, "{form}");
    }
    assert_eq!(pgn(as_sgf), as_pgn);
}

#[test]
fn a_stored_match_can_be_resumed() {
    let folder = Folder::new();
    folder.write("games.pgn", stored_match());
    let command = "match --game onitama --depth 5 --engine name=strong --engine name=weak 'option.Skill Level=0'";
    assert_eq!(folder.run(&format!("{command} --games 4 --pgn games.pgn --resume --json")).json()["games"], 4);
    assert!(folder.read("games.pgn").starts_with(&stored_match()));
}

#[test]
fn what_is_wrong_with_a_record_is_named_with_its_line() {
    let (folder, valid) = (Folder::new(), stored_match());
    let short = "[Variant \"onitama\"]\n[Termination \"normal\"]\n\n1. ox:a1a2";
    let faults = [
        (valid.replace("1-0", "0-1"), "line 1: the result is 0-1, but Red"),
        (valid.replacen("1-0", "0-1", 1), "the Result tag is '0-1'"),
        (valid[..valid.len() - 9].into(), "may have been cut short"),
        (format!("[Match \"1\"][White \"a\"][Black \"b\"]{short} 1-0"), "the game is not over"),
        (format!("\n{short} ox:a5a4 *"), "line 5: ply 2: illegal move 'ox:a5a4'"),
        (format!("{short}\n[oops"), "line 5: cannot read '[oops'"),
        ("[White \"a\"]\n*".into(), "no Variant tag"),
        (valid.replacen("[White \"strong\"]", "", 1), "has lost its White"),
    ];
    for (text, cause) in faults {
        folder.write("games.pgn", text);
        folder.run("report games.pgn").fails_with(cause);
    }
    folder.run("report absent.pgn").fails_with("cannot open absent.pgn");
}

#[test]
fn a_bad_record_is_named_and_the_others_are_read() {
    let game = |round: u32| {
        let tags = format!("[Event \"e\"]\n[Round \"{round}\"]\n[White \"a\"]\n[Black \"b\"]\n[Variant \"onitama\"]\n");
        format!("{tags}\n1. ox:a1a2 {{good}} horse:a5a4 (1... x) {{bad}} 1-0\n\n")
    };
    let faults: [(&str, &[u8], &str); 9] = [
        ("[White", b"[Mean Loss \"25\"]\n[White", "line 11: cannot read '[Mean Loss"),
        ("[Event", b"[Mean Loss \"25\"]\n[Event", "line 9: cannot read '[Mean Loss"),
        ("[White", b"[Note \"a \"b\" c\"]\n[White", "line 11: cannot read '[Note"),
        (" 1-0", b"", "line 9: the record ends without a result"),
        (" 1-0\n", b"", "line 9: the record ends without a result"),
        ("{bad}", b"{bad", "line 15: the '{' is never closed"),
        ("x)", b"x", "line 15: the '(' is never closed"),
        ("x)", b"x))", "line 15: cannot read ')'"),
        ("\n1. ox:a1a2 {good} horse:a5a4 (1... x) {bad} 1-0\n", b"", "line 9: the record ends without a result"),
    ];
    let folder = Folder::new();
    for (good, bad, cause) in faults {
        let second = game(2);
        let (before, after) = second.split_once(good).unwrap();
        folder.write(
            "games.pgn",
            [(game(1) + before).as_bytes(), bad, (after.to_owned() + &game(3) + &game(4)).as_bytes()].concat(),
        );
        let finished = folder.run("report games.pgn");
        finished.fails_with(&format!("games.pgn: game 2, {cause}"));
        assert!(
            finished.stdout.starts_with("Games: 3\na vs b: +3 ") && finished.stderr.contains("found: 1;"),
            "{cause}: {}{}",
            finished.stdout,
            finished.stderr
        );
    }
}

#[test]
fn what_stands_between_records_or_in_a_comment_costs_no_game() {
    let (folder, game) = (Folder::new(), "[Variant \"onitama\"]\n1. ox:a1a2 !? 1-0\n");
    for junk in [&b"}"[..], b"K\xf6ln", b"words", b"\"", b")"] {
        folder.write("games.pgn", [game.as_bytes(), junk, b"\n", game.as_bytes()].concat());
        let finished = folder.run("report games.pgn");
        assert!(
            finished.stdout.starts_with("Games: 2\n") && finished.stderr.contains("games.pgn: line 3"),
            "{}",
            finished.stderr
        );
    }
    folder.write("games.pgn", game.replace("!?", "{compare\n\n[Event \"other\"]\n[Round \"9\"]\nwhich went on}"));
    assert_eq!(folder.run("report --json games.pgn").json()["games"], 1);
}

#[test]
fn a_name_cannot_break_a_record() {
    let (folder, name) = (Folder::new(), "a\"] [Result \"0-1\"] {\\");
    folder
        .run(&format!("match --game amazons6 --nodes 1 --games 2 --engine 'name={name}\n1-0' --pgn games.pgn"))
        .success();
    let summary = folder.run("report --json games.pgn").json();
    assert_eq!((&summary["games"], &summary["pairings"][0]["first"]), (&2.into(), &format!("{name}?1-0").into()));
}
