//! How `kyudo match` starts, names and sets up engines, and what it says when one fails.

use std::process::Command;

use crate::support::{Folder, KYUDO, run, tag};

const QUICK: &str = "match --game amazons6 --games 1 --plies 0 --nodes 50";

/// An engine that runs `go` when it is asked to move, and keeps what it is told in `heard`.
fn engine(go: &str) -> String {
    format!(
        "while read -r line; do echo \"$line\" >>heard; case $line in
        uci) echo 'option name UCI_Variant type combo var chess var amazons6 default chess
option name My Search Type type combo default Deep var Deep var Very Wide
option name Width type spin default 3 min 1 max 10
option name Clear Hash type button
uciok' ;;
        isready) echo readyok ;;
        go*) {go} ;;
        esac; done"
    )
}

fn explanation(go: &str) -> (Folder, String) {
    let folder = Folder::new();
    folder.write_script("my bot", &engine(go));
    let finished = folder.run(&format!("{QUICK} --engine 'cmd=./my bot' --log traffic"));
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    (folder, finished.stderr)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

#[test]
fn a_crash_shows_the_end_of_stderr_and_a_command_that_repeats_it() {
    let (folder, text) = explanation("seq 100 >&2; echo 'ZeroDivisionError: oops' >&2; exit 1");
    assert_has(&text, &["exit status: 1", "ZeroDivisionError: oops", "earlier lines", "it crashed"]);
    let replay = text.lines().find_map(|line| line.trim().strip_prefix("replay")).unwrap();
    run(Command::new("sh").args(["-c", replay]).current_dir(folder.path("")), "").fails_with("ZeroDivisionError");
    assert_has(&folder.read("traffic"), &["game 1 my bot > go nodes 50", "game 1 my bot < readyok", "oops"]);
    folder.run(&format!("{QUICK} --pgn traffic --resume --log ./traffic")).fails_with("a file each");
}

#[test]
fn a_bad_answer_shows_what_was_sent_awaited_and_said() {
    let asked = ["position  ", "go nodes 50", "awaited   bestmove"];
    for (go, parts) in [
        ("echo bestmove a1a2,a2a3", ["came      bestmove a1a2,a2a3", "its rules or its notation"]),
        ("echo c1c2,c2c3; exit", ["came      c1c2,c2c3", "it ended before it answered"]),
    ] {
        assert_has(&explanation(go).1, &[&asked[..], &parts].concat());
    }
}

#[test]
fn a_flood_of_stderr_neither_blocks_nor_is_kept() {
    let folder = Folder::new();
    let flood = "yes noise | head -c 8000000 >&2; head -c 8000000 /dev/zero | tr '\\0' x >&2";
    folder.write_script("bot", &engine(&format!("{flood}; echo bestmove nonsense")));
    let text = folder.run(&format!("{QUICK} --engine cmd=./bot")).stderr;
    assert!(text.contains("came      bestmove nonsense") && text.len() < 10_000, "{text}");
}

#[test]
fn a_program_is_found_in_its_folder_or_the_mistake_is_named() {
    let folder = Folder::new();
    for name in ["engines/eng", "bot.py"] {
        folder.write_script(name, &format!("exec '{KYUDO}'"));
    }
    let with = |settings: &str| folder.run(&format!("{QUICK} --engine {settings}"));
    for command in ["eng", "./eng"] {
        assert_has(&with(&format!("dir=engines cmd={command}")).success(), &["eng vs kyudo"]);
    }
    with("dir=nowhere cmd=eng").fails_with("nowhere");
    with("'cmd=sh bot.py'").fails_with("arg=");
    with("dir=engines cmd=engines/eng").fails_with("relative to it");
    with("cmd=bot.py").fails_with("try cmd=./bot.py");
}

#[test]
fn names_tell_engines_apart() {
    let folder = Folder::new();
    for name in ["eng-1.2", "eng-1.3", "a.sh", "b.sh", "v1/bot", "v2/bot"] {
        folder.write_script(name, &format!("exec '{KYUDO}'"));
    }
    for (first, second, names) in [
        ("cmd=./eng-1.2", "cmd=./eng-1.3", "eng-1.2 vs eng-1.3:"),
        ("cmd=sh arg=a.sh", "cmd=sh arg=b.sh", "a vs b:"),
        ("cmd=v1/bot", "cmd=v2/bot", "v1/bot vs v2/bot:"),
        ("'option.Skill Level=3' option.Hash=2", "option.Hash=2", "kyudo (Skill Level=3) vs kyudo:"),
        ("cmd=v1/bot nodes=9", "cmd=v1/bot proto=ugi", "bot (nodes 9, uci) vs bot (nodes 50, ugi):"),
        ("name=a option.Hash=2", "name=a", "a vs a-2:"),
    ] {
        assert_has(&folder.run(&format!("{QUICK} --engine {first} --engine {second}")).success(), &[names]);
    }
    assert_has(&folder.run("match --games 1 --engine random --engine GREEDY").success(), &["random vs greedy:"]);
}

#[test]
fn options_are_checked_and_sent_by_their_types() {
    let folder = Folder::new();
    folder.write_script("bot", &engine("echo bestmove none"));
    let with = |options: &str| folder.run(&format!("{QUICK} --engine cmd=./bot {options}"));
    with("'option.my search type=Very Wide' option.Width=10 'option.Clear Hash'").success();
    let sent = ["name My Search Type value Very Wide\n", "name Width value 10\n", "setoption name Clear Hash\n"];
    assert_has(&folder.read("heard"), &sent);
    with("option.Width=99").fails_with("1 to 10");
    with("'option.My Search Type=Narrow'").fails_with("Very Wide");
}

#[test]
fn clocks_are_read_as_other_arenas_write_them() {
    let folder = Folder::new();
    folder.write_script("bot", &engine("echo bestmove none"));
    folder.run(&format!("{QUICK} --engine cmd=./bot tc=2+0.02s --engine tc=inf --pgn g.pgn")).success();
    assert_has(&folder.read("heard"), &["go wtime 2000 ", "winc 20 "]);
    assert_eq!(tag(&folder.read("g.pgn"), "BlackLimits"), "nodes 50");
    folder.run("match --tc inf").fails_with("needs nodes, depth or movetime");
}

#[test]
fn a_match_of_the_first_release_goes_on_under_its_names() {
    let folder = Folder::new();
    for name in ["eng-1.2", "eng-1.3"] {
        folder.write_script(name, &format!("exec '{KYUDO}'"));
    }
    folder.write("g.pgn", include_str!("../data/unnamed-format-1.pgn"));
    for games in [2, 4] {
        let engines = "--engine cmd=./eng-1.2 --engine cmd=./eng-1.3";
        let text =
            folder.run(&format!("match --game amazons6 --nodes 50 {engines} --games {games} --pgn g.pgn --resume"));
        assert_has(&text.success(), &[&format!("Games: {games}\neng-1 vs eng-1-2:")]);
    }
}

#[test]
fn scores_adjudicate_a_game() {
    let folder = Folder::new();
    // It plays as kyudo does, but reports the scores that it is given, and then no more.
    let report = r#"while read -r line; do case $line in
        bestmove*) [ $# = 0 ] || { echo "info depth 1 score $1"; shift; }; echo "$line";; info*) ;; *) echo "$line";; esac; done"#;
    folder.write_script("bot", &format!("'{}' | {report}", crate::support::KYUDO));
    let (resign, draw) = ("--resign movecount=2 score=500", "--draw movecount=2 score=10");
    let (two_sided, late) = (format!("{resign} twosided=true"), format!("{draw} movenumber=3"));
    for (rule, white, black, result, plies) in [
        (resign, "cp:-500 cp:-499 cp:-500 mate:-9", "", "0-1", 7),
        (resign, "", "cp:-600 cp:-600", "1-0", 4),
        (resign, "cp:-600", "cp:600 cp:600 cp:600", "1/2-1/2", 10),
        (&two_sided, "cp:-600 cp:-600 cp:-600 cp:-600", "cp:0 cp:500 cp:500", "0-1", 7),
        (draw, "cp:11 cp:10 cp:-10", "cp:0 cp:0 cp:0", "1/2-1/2", 5),
        (draw, "cp:0 cp:0 cp:0 cp:0 cp:0", "", "1/2-1/2", 10),
        (&late, "cp:0 cp:0 cp:0", "cp:0 cp:0 cp:0", "1/2-1/2", 6),
    ] {
        let engine = |scores: &str| {
            let scores = scores.split_whitespace().map(|score| format!(" 'arg={}'", score.replace(':', " ")));
            format!("--engine cmd=./bot{}", String::from_iter(scores))
        };
        folder.write("g.pgn", "");
        let command =
            format!("match --games 1 --plies 0 --maxmoves 5 --depth 1 --pgn g.pgn {} {}", engine(white), engine(black));
        folder.run(&format!("{command} {rule}")).success();
        let game = folder.read("g.pgn");
        let ending = (tag(&game, "Result"), tag(&game, "Termination"), game.matches('{').count());
        assert_eq!(ending, (result, "adjudication", plies), "{rule}: {game}");
        folder.run(&format!("{command} --resume")).fails_with("and is now not set");
    }
    for rule in ["--resign score=500", "--resign movecount=1 score=-5", "--draw movecount=0 score=1", "--draw moves=3"]
    {
        folder.run(&format!("match {rule}")).fails_with("takes movecount=N");
    }
}
