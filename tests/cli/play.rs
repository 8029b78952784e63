//! `kyudo play` in a pipe.

use crate::support::{Folder, Session, kyudo, run, tag};

fn assert_in_order(output: &str, texts: &[&str]) {
    texts.iter().fold(output, |rest, text| rest.split_once(text).unwrap_or_else(|| panic!("no {text} in {output}")).1);
}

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
    assert_in_order(&output, &expected);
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

#[test]
fn every_board_fits_a_small_terminal_with_what_is_said_around_it() {
    let long_names = "--game onitama --cards abcdefghijkl:red:f,bcdefghijklm:red:f,cdefghijklmn:red:f,defghijklmno:red:f,efghijklmnop:blue:f";
    let largest = "--fen 'q9/10/10/10/10/10/10/10/10/10/10/9Q b'";
    for (arguments, colour) in
        [long_names, largest].into_iter().flat_map(|arguments| [(arguments, "0"), (arguments, "1")])
    {
        let mut command = kyudo(&format!("play {arguments} --movetime 10"));
        command.env_remove("NO_COLOR").envs((colour == "1").then_some(("CLICOLOR_FORCE", "1")));
        let output = run(&mut command, "eval\nflip\nhelp\n").success();
        assert_eq!(output.contains('\x1b'), colour == "1");
        let visible = String::from_iter(output.split('\x1b').enumerate().map(|(index, part)| match index {
            0 => part,
            _ => part.split_once('m').unwrap().1,
        }));
        assert!(visible.lines().all(|line| line.chars().count() <= 80), "{visible}");
        let last_turn = visible.split_once("kyudo plays").unwrap().1;
        assert!(last_turn.split("\n> ").all(|screen| screen.lines().count() < 24), "{visible}");
    }
}

#[test]
fn a_record_is_loaded_turned_round_evaluated_resigned_and_saved() {
    let folder = Folder::new();
    folder.write(
        "my games",
        "(;GM[18];B[djdegb])\n[White \"\x1b[2J\"] [FEN \"Q3/4/3q w\"] 1. a3a2,a2a3 {Mine.} *\n1. a1a2,a2a1 *",
    );
    folder.write("bad", "ppmpp/5/5/5/PPMPP w");
    let script = "load absent\nload bad\nload my games 3\nload my games 4\nload my games 2\nflip\neval\nresign\nd1d2d1\nundo\nresign\nsave\nsave game.SGF\n";
    let output = run(&mut folder.command("play --game onitama"), script).success();
    let expected = [
        "Cannot load 'absent'",
        "Cannot load 'bad': line 1: the FEN lacks",
        "Cannot load 'my games': game 3, line 3",
        "it has no game 4",
        "?[2J against ?, *",
        " 1  q . . .\n 2  . . . Q\n 3  . . . *\n    d c b a\n",
        " wins in ",
        "You resign, and White wins.",
        "The game is over",
        "Black to move",
        "Saved to game.pgn",
    ];
    assert_in_order(&output, &expected);
    assert!(folder.read("game.SGF").contains("RE[B+R]"));
    let saved = folder.read("game.pgn");
    assert!(saved.ends_with("1. a3a2,a2a3 {Mine.} 1-0\n\n") && tag(&saved, "Termination") == "resignation", "{saved}");
}

#[test]
fn resigning_does_not_change_the_result_of_a_loaded_game() {
    let folder = Folder::new();
    folder.write("won", "(;GM[18]RE[B+3];B[djdegb];W[gabfjf])");
    run(&mut folder.command("play"), "load won\nresign\nsave\n").success();
    assert_eq!(tag(&folder.read("game.pgn"), "Result"), "1-0");
}

#[test]
fn a_loaded_game_is_drawn_as_its_repetitions_tag_says() {
    let (folder, record) = (Folder::new(), include_str!("../data/no-repetition-draw.pgn"));
    folder.write("endless", record);
    folder.write("usual", record.replace("[Repetitions \"0\"]", ""));
    let output = run(&mut folder.command("play"), "load endless\nload usual\n").success();
    assert_in_order(&output, &["? against ?, *", "Red to move", "? against ?", "the position occurred 3 times"]);
}

#[test]
fn positions_are_numbered_only_in_a_file_without_games() {
    let folder = Folder::new();
    folder.write("mixed", "Q1q w\n[White \"Ann\"] [FEN \"Q2q w\"] *\nQ3q w\n[White \"Bob\"] [FEN \"Q4q w\"] *");
    folder.write("positions", "Q1q w\nQ1Q w\nQ3q w");
    let script = "load mixed 2\nload mixed 3\nload positions 2\nload positions 3\nload positions 0\n";
    let expected = ["Bob against", "no game 3", "'positions': line 2", "Q . . . q", "no game 0"];
    assert_in_order(&run(&mut folder.command("play"), script).success(), &expected);
}

#[test]
fn a_board_that_is_drawn_again_has_the_same_chances() {
    let output =
        run(&mut kyudo("play --game amazons --movetime 20"), format!("eval\n{}", "flip\n".repeat(30))).success();
    let chances = Vec::from_iter(output.lines().filter(|line| line.contains("%, Black ")));
    assert_eq!(chances, [chances[0]; 31]);
}

#[test]
fn saving_again_replaces_a_file_unless_it_has_changed() {
    let folder = Folder::new();
    let mut game = Session::start(&mut folder.command("play --fen 'Q3/4/3q w'"));
    game.send("save g.pgn\nresign\nsave g.pgn");
    game.until("Saved to g.pgn");
    game.until("Saved to g.pgn");
    let edited = folder.read("g.pgn").replace("Human", "Annie");
    assert_eq!(tag(&edited, "Result"), "0-1");
    folder.write("g.pgn", &edited);
    game.send("save g.pgn\nsave other.pgn");
    assert!(game.until("Saved to other.pgn").concat().contains("'g.pgn': it has changed since it was saved"));
    assert_eq!((folder.read("g.pgn"), std::fs::read_dir(folder.path("")).unwrap().count()), (edited, 2));
}

#[cfg(unix)]
#[test]
fn a_save_that_fails_leaves_the_earlier_one() {
    let folder = Folder::new();
    let save = |length: usize, script: &str| {
        folder.write("start", format!("[Event \"{}\"] [FEN \"Q3/4/3q w\"] *", "x".repeat(length)));
        // No file may pass 512 bytes, as if the disk were full.
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" play", crate::support::KYUDO]);
        run(shell.env("POSIXLY_CORRECT", "1").current_dir(folder.path("")), format!("load start\n{script}")).success()
    };
    save(0, "save short.pgn\n");
    let output = save(510 - folder.read("short.pgn").len(), "save g.pgn\nresign\nsave g.pgn\n");
    assert_in_order(&output, &["Saved to g.pgn", "Cannot save to 'g.pgn'"]);
    assert!(folder.read("g.pgn").ends_with("\n\n*\n\n"));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 3);
}
