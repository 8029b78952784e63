//! `kyudo report`, and the format that it must always read.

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
    let (folder, sound) = (Folder::new(), stored_match());
    let short = "[Variant \"onitama\"]\n[Termination \"normal\"]\n\n1. ox:a1a2";
    let faults = [
        (sound.replace("1-0", "0-1"), "line 1: the result is 0-1, but Red"),
        (sound.replacen("1-0", "0-1", 1), "the Result tag is '0-1'"),
        (sound[..sound.len() - 9].into(), "may have been cut short"),
        (format!("{short} 1-0"), "the game is not over"),
        (format!("\n{short} ox:a5a4 *"), "line 2: ply 2: illegal move 'ox:a5a4'"),
        (format!("{short}\n[oops"), "line 5: cannot read '[oops'"),
        ("[White \"a\"]\n*".into(), "no Variant tag"),
    ];
    for (text, cause) in faults {
        folder.write("games.pgn", text);
        folder.run("report games.pgn").fails_with(cause);
    }
    folder.run("report absent.pgn").fails_with("cannot open absent.pgn");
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
