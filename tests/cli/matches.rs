//! `kyudo match` with well-behaved engines.

use crate::support::{Folder, KYUDO, Session, VARIANTS, as_people_save_it, tag, wait_until};

const QUICK: &str = "match --game amazons6 --nodes 500";

#[test]
fn every_variant_is_played_in_pairs_and_reported_alike() {
    for variant in VARIANTS {
        let folder = Folder::new();
        let engines = "--engine name=a --engine name=b proto=ugi 'option.skill level=3'";
        let played = folder
            .run(&format!("match --game {variant} {engines} --games 4 --depth 2 --concurrency 2 --pgn g.pgn --json"))
            .json();
        assert_eq!(played, folder.run("report --json g.pgn").json());
        assert_eq!(played["games"], 4);
        let games = folder.games(&["g.pgn"]);
        let opening = |game: &str| {
            game[game.find("[FEN").unwrap()..].split("{book}").nth(1).map_or(tag(game, "FEN"), str::trim).to_owned()
        };
        assert!(opening(&games[0]) == opening(&games[1]) && opening(&games[1]) != opening(&games[2]), "{games:?}");
        assert_eq!(games.iter().map(|game| tag(game, "White")).collect::<String>(), "abab");
        assert!(games.iter().all(|game| tag(game, "Termination") == "normal" && tag(game, "Variant") == variant));
    }
}

#[test]
fn merged_shards_are_the_whole_match() {
    let folder = Folder::new();
    let untimed = |arguments: &str| {
        let mut report = folder.run(arguments).json();
        report["engines"].as_array_mut().unwrap().iter_mut().for_each(|engine| engine["usage"] = ().into());
        report
    };
    let whole = untimed(&format!("{QUICK} --games 9 --pgn whole.pgn --json"));
    for shard in 1..=2 {
        folder.run(&format!("{QUICK} --games 9 --shard {shard}/2 --concurrency 2 --pgn {shard}.pgn")).success();
    }
    assert_eq!(folder.games(&["1.pgn", "2.pgn"]), folder.games(&["whole.pgn"]));
    assert_eq!(untimed("report --json 2.pgn 1.pgn"), whole);
    folder.write("joined.pgn", folder.read("1.pgn") + &folder.read("2.pgn"));
    assert_eq!(untimed("report --json 1.pgn joined.pgn"), whole, "a copy of a game counts once");
}

#[test]
fn a_killed_match_resumes_whole() {
    let (folder, command) = (Folder::new(), format!("{QUICK} --games 40 --concurrency 2"));
    folder.run(&format!("{command} --pgn whole.pgn")).success();
    let mut running = Session::start(&mut folder.command(&format!("{command} --pgn killed.pgn")));
    running.until("Game");
    drop(running);
    folder.run(&format!("{command} --pgn killed.pgn --resume")).success();
    assert_eq!(folder.games(&["killed.pgn"]), folder.games(&["whole.pgn"]));
}

#[test]
fn a_record_cut_anywhere_is_played_again() {
    let (folder, command) = (Folder::new(), format!("{QUICK} --games 2 --engine 'name=é 1-0'"));
    folder.run(&format!("{command} --pgn whole.pgn")).success();
    let whole = folder.read("whole.pgn");
    let inside_letter = whole.rfind('é').unwrap() + 1;
    for length in (0..whole.len()).step_by(97).chain(whole.len() - 6..=whole.len()).chain([inside_letter]) {
        folder.write("cut.pgn", &whole.as_bytes()[..length]);
        folder.run(&format!("{command} --pgn cut.pgn --resume")).success();
        assert_eq!(folder.games(&["cut.pgn"]), folder.games(&["whole.pgn"]), "cut at {length}");
    }
}

#[test]
fn an_existing_file_is_never_harmed() {
    let folder = Folder::new();
    folder.run(&format!("{QUICK} --games 2 --pgn games.pgn")).success();
    folder.write("notes.txt", "my notes");
    let before = folder.read("games.pgn");
    folder.run(&format!("{QUICK} --pgn games.pgn")).fails_with("already exists");
    folder.run(&format!("{QUICK} --pgn games.pgn --resume --seed 2")).fails_with("from another match");
    folder.run(&format!("{QUICK} --pgn notes.txt --resume")).fails_with("line 1: cannot read 'my'");
    assert_eq!((folder.read("games.pgn"), folder.read("notes.txt")), (before, "my notes".into()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_clear_error() {
    Folder::new().run(&format!("{QUICK} --pgn /dev/full")).fails_with("cannot write to /dev/full: No space left");
}

#[test]
fn the_sprt_stops_by_itself() {
    for (engines, accepted) in [("--engine depth=4 --engine", "H1"), ("--engine", "H0")] {
        let summary = Folder::new()
            .run(&format!("{QUICK} {engines} 'option.Skill Level=0' --sprt elo0=0 elo1=100 --json"))
            .json();
        assert_eq!(summary["sprt"]["accepted"], accepted);
    }
}

#[test]
fn three_engines_play_a_round_robin() {
    let output = Folder::new()
        .run(&format!(
            "{QUICK} --games 4 --engine name=a nodes=20000 --engine name=b nodes=20000 --engine name=c 'option.Skill Level=0'"
        ))
        .success();
    assert!(output.contains("Games: 12\nRank  Name") && output.contains("   3  c         0      0      8"), "{output}");
    assert!(
        ["a vs b: ", "a vs c: +4 =0 -0", "b vs c: +4 =0 -0"].iter().all(|pairing| output.contains(pairing)),
        "{output}"
    );
}

#[test]
fn games_can_end_early_by_a_cap_or_a_trusted_mate() {
    let folder = Folder::new();
    folder.run(&format!("{QUICK} --games 1 --maxmoves 3 --pgn capped.pgn")).success();
    folder.run(&format!("{QUICK} --games 1 --trust-mate --pgn trusted.pgn")).success();
    let (capped, trusted) = (folder.read("capped.pgn"), folder.read("trusted.pgn"));
    assert_eq!(
        (tag(&capped, "Result"), tag(&capped, "Termination"), capped.matches('{').count()),
        ("1/2-1/2", "adjudication", 6)
    );
    assert!(tag(&trusted, "Reason").contains(" reported "), "{trusted}");
}

#[test]
fn an_opening_file_works_however_it_was_saved() {
    let (folder, openings) = (Folder::new(), "# Two openings\nQ2/3/2q b\nstartpos moves c1c2,c2c3\n");
    let play = |name: &str, content: &[u8]| {
        folder.write("openings.txt", content);
        folder.run(&format!("{QUICK} --games 3 --openings openings.txt --pgn '{name}'")).success();
        folder.games(&[name])
    };
    let clean = play("clean", openings.as_bytes());
    assert!(tag(&clean[1], "FEN") == "Q2/3/2q b - - 0 1" && clean[2].contains("1. c1c2,c2c3 {book}"), "{clean:?}");
    as_people_save_it(openings).into_iter().for_each(|(form, bytes)| assert_eq!(play(form, &bytes), clean, "{form}"));
    folder.write("openings.txt", "Q2/3/2q\r\n\r\nQ2/3/2x\r\n");
    folder.run(&format!("{QUICK} --openings openings.txt")).fails_with("openings.txt: line 3: the FEN has 'x'");
}

#[test]
fn a_bad_command_is_refused_before_any_game() {
    let refusals = [
        ("--engine cmd=./absent", "'absent' cannot be started"),
        ("--engine option.Hsah=3", "has no option 'Hsah'"),
        ("--engine option.Hash=none", "'Hash' needs a number"),
        ("--engine 'option.Hash=1\nquit'", "cannot hold a line break"),
        ("--engine colour=red", "the keys are"),
        ("--engine proto=botzone", "know only amazons8x4"),
        ("--tc fast", "not a time control"),
        ("--shard 3/2", "I from 1 to N"),
        ("--sprt elo0=5 elo1=0", "elo0 below elo1"),
    ];
    let folder = Folder::new();
    for (arguments, cause) in refusals {
        folder.run(&format!("{QUICK} {arguments} --pgn games.pgn")).fails_with(cause);
        assert!(!folder.path("games.pgn").exists());
    }
}

#[test]
fn a_running_match_can_be_read_but_not_joined() {
    let (folder, command) = (Folder::new(), format!("{QUICK} --games 1000000 --pgn g.pgn"));
    let mut running = Session::start(&mut folder.command(&command));
    running.until("Game 1");
    assert_eq!(tag(&folder.read("g.pgn"), "Round"), "1");
    folder.run(&format!("{command} --resume")).fails_with("another match is writing");
}

#[test]
fn what_an_engine_has_started_ends_with_a_match_that_is_killed() {
    // A server never ends by itself, and its port shows whether it lives.
    let folder = Folder::new();
    std::fs::create_dir(folder.path("bin")).unwrap();
    std::fs::copy(KYUDO, folder.path("bin").join(std::path::Path::new(KYUDO).file_name().unwrap())).unwrap();
    let shell = if cfg!(windows) {
        r"cmd=cmd 'args=/c bin\kyudo.exe serve --port 0'"
    } else {
        "cmd=sh arg=-c 'arg=bin/kyudo serve --port 0; exit'"
    };
    let running = Session::start(&mut folder.command(&format!("match --timeout 600 --log log --engine {shell}")));
    let address = || {
        Some(std::fs::read_to_string(folder.path("log")).ok()?.split_once("http://")?.1.split_once('/')?.0.to_owned())
    };
    wait_until("the engine's child serves", || address().is_some());
    let is_serving = || std::net::TcpStream::connect(address().unwrap()).is_ok();
    assert!(is_serving());
    drop(running);
    wait_until("it has ended", || !is_serving());
}

#[test]
fn an_engine_ponders_on_the_reply_that_it_expects() {
    let folder = Folder::new();
    let command = "match --game onitama --games 2 --maxmoves 15 --depth 4 --pgn g.pgn --log log";
    folder.run(&format!("{command} --engine name=eager ponder --engine name=plain")).success();
    assert!(folder.games(&["g.pgn"]).iter().all(|game| ["normal", "adjudication"].contains(&tag(game, "Termination"))));
    let log = folder.read("log");
    let count = |text: &str| log.matches(text).count();
    assert!(count("eager > ponderhit") > 0 && count("eager > stop") > 0 && count("plain > go ponder") == 0, "{log}");
    assert_eq!(count("eager > go ponder depth 4"), count("eager > ponderhit") + count("eager > stop"));
    assert_eq!((count("> setoption name Ponder value true"), count("> go ")), (1, count("< bestmove")));

    // After a ponderhit, the last position that the engine was sent must be the game's.
    let lines = Vec::from_iter(log.lines());
    for hit in (0..lines.len()).filter(|&index| lines[index].ends_with("ponderhit")) {
        let last = |text| lines[..hit].iter().rfind(|line| line.contains(text)).unwrap().split(' ').next_back();
        assert_eq!(last("eager > position"), last("plain < bestmove"));
    }
    folder.run(&format!("{command} --resume --engine name=eager --engine name=plain")).fails_with("ponder was 'true'");
    folder.run("match --engine proto=ugi ponder").fails_with("ponder needs proto=uci");
}

#[test]
fn an_engine_can_get_a_new_process_for_each_game() {
    let folder = Folder::new();
    folder
        .run(&format!("{QUICK} --games 3 --log log --engine name=a restart=on --engine name=b restart=off"))
        .success();
    assert_eq!(["a > uci\n", "b > uci\n"].map(|start| folder.read("log").matches(start).count()), [3, 1]);
    folder.run("match --engine restart=yes").fails_with("on, off or auto");
}
