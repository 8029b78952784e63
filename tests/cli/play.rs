//! `kyudo play` in a pipe.

use crate::support::{Folder, run, tag};

#[test]
fn a_piped_game_is_played_to_its_end_and_saved() {
    let folder = Folder::new();
    folder.write("taken.pgn", "mine");
    let script = "\u{feff}undo\r\nb1b3b2\nHINT\nb1 c1 b1\nundo\n\nb1-a1/b1\nundo\nb1c1d1\nmoves\nsave taken.pgn\nsave my game.pgn\n";
    let output = run(&mut folder.command("play --level 20 --fen '****q/***1*/*****/1Q2* w'"), script).success();
    let expected = [
        "You play White against kyudo at level 20.",
        " 1  . Q . . *\n    a b c d e\n\nWhite to move",
        "You have no move to take back.",
        "illegal move 'b1b3b2': the amazon's way from b1 to b3 is blocked",
        "Hint: b1",
        "kyudo plays e4d3,d3e4",
        "Black wins: White cannot move",
        "'taken.pgn' already exists",
        "Saved to my game.pgn",
    ];
    expected
        .iter()
        .fold(output.as_str(), |rest, text| rest.split_once(text).unwrap_or_else(|| panic!("no {text} in {output}")).1);
    assert!(!output.contains('\x1b'));
    assert_eq!(folder.read("taken.pgn"), "mine");
    assert_eq!(tag(&folder.read("my game.pgn"), "White"), "Human");
    folder.run("report 'my game.pgn'").success();
}

#[test]
fn onitama_shows_the_cards_and_asks_which_one_is_meant() {
    let arguments = "play --game onitama --side blue --fen '2m2/5/2M2/5/5 b eel,frog crab,ox boar'";
    let output = run(&mut Folder::new().command(arguments), "c5c4\nox c5c4\nmoves\n").success();
    for text in ["Blue: crab        Blue: ox", "choose crab:c5c4 or ox:c5c4", "Last move: ox:c5c4", "kyudo plays "] {
        assert!(output.contains(text), "no {text} in {output}");
    }
}
