//! `kyudo match --resume` after something has changed, and the match's file while it runs.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, KYUDO, run, tag};

const QUICK: &str = "match --game amazons6 --nodes 50";

fn names(summary: &Value) -> Vec<&str> {
    let mut names: Vec<_> =
        summary["engines"].as_array().unwrap().iter().map(|e| e["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn a_changed_engine_is_refused_until_the_change_is_accepted() {
    for (engine, changed) in [("cmd=bin/eng", "bin/eng"), ("cmd=eng", "bin/eng"), ("cmd=eng arg=--net=net", "net")] {
        let folder = Folder::new();
        ["bin/eng", "net"].iter().for_each(|file| folder.write_script(file, &format!("exec '{KYUDO}'")));
        let play = |flags: &str| {
            let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
            run(folder.command(&format!("{QUICK} --engine {engine} --json {flags}")).env("PATH", path), "")
        };
        play("--games 1 --pgn g.pgn").success();
        play("--games 2 --pgn old.pgn --seed 2").success();
        folder.write_script(changed, &format!("exec '{KYUDO}' # a new version"));
        let before = folder.read("g.pgn");
        play("--games 2 --pgn g.pgn --resume").fails_with("--accept-changes");
        assert_eq!(folder.read("g.pgn"), before);
        play("--games 2 --pgn g.pgn --resume --accept-changes").success();
        let summary = play("--games 4 --pgn g.pgn --resume").json();
        assert_eq!((&summary["games"], &summary), (&4.into(), &folder.run("report --json g.pgn").json()));

        play("--games 2 --pgn new.pgn --seed 3").success();
        assert_eq!(names(&folder.run("report --json old.pgn new.pgn").json()).len(), 3, "{engine}");
        assert_eq!(names(&folder.run("report --json --accept-changes old.pgn new.pgn").json()), ["eng", "kyudo"]);
    }
}

#[test]
fn a_league_grows_by_the_games_that_it_lacks() {
    for format in ["", "--gauntlet"] {
        let folder = Folder::new();
        let play = |levels: &[u8], flags: &str| {
            let engines: String =
                levels.iter().map(|level| format!("--engine 'option.Skill Level={level}' ")).collect();
            folder.run(&format!("{QUICK} {format} {engines} --json {flags}"))
        };
        play(&[0, 3], "--games 3 --pgn g.pgn").success();
        let before = folder.read("g.pgn");
        play(&[6, 0, 3], "--games 4 --pgn g.pgn --resume").fails_with("further engines go after the stored ones");
        play(&[0, 3, 6], "--games 4 --pgn g.pgn --resume --shard 1/2").fails_with("join the shards");
        play(&[0, 3, 6], "--games 3 --pgn g.pgn --resume").success();
        let grown = play(&[0, 3, 6, 9], "--games 4 --pgn g.pgn --resume").json();
        assert!(folder.read("g.pgn").starts_with(&before));
        assert_eq!(grown, folder.run("report --json g.pgn").json());

        let whole = play(&[0, 3, 6, 9], "--games 4 --pgn whole.pgn").json();
        assert_eq!(grown["pairings"], whole["pairings"]);
        let courses = |file| {
            let course =
                |game: &String| [tag(game, "White"), tag(game, "Black"), game.split_once("] 1.").unwrap().1].join(" ");
            let mut courses: Vec<_> = folder.games(&[file]).iter().map(course).collect();
            courses.sort();
            courses
        };
        assert_eq!(courses("g.pgn"), courses("whole.pgn"));
        play(&[0, 3, 6], "--games 4 --pgn g.pgn --resume").fails_with("engines was '4' and is now '3'");
    }
}

#[test]
fn matches_of_both_releases_go_on_and_grow_under_their_names() {
    let format_1 = "--depth 5 --engine name=strong --engine name=weak 'option.Skill Level=0'";
    // That release took `Repetitions`, and it is part of the match's identity.
    let format_2 = "--depth 3 --maxmoves 4 --engine 'option.Skill Level=0' --engine 'option.Skill Level=5' \
                    --engine 'option.Skill Level=10' option.Repetitions=0";
    for (stored, flags, players, games) in [
        (include_str!("../data/match-format-1.pgn"), format_1, &["random", "strong", "weak"][..], 12),
        (include_str!("../data/match-format-2.pgn"), format_2, &["kyudo", "kyudo-2", "kyudo-3", "random"], 24),
    ] {
        let folder = Folder::new();
        folder.write("g.pgn", stored);
        assert_eq!(names(&folder.run("report --json g.pgn").json()).len(), players.len() - 1);
        let command = format!("match --game onitama {flags} --pgn g.pgn --resume --json");
        folder.run(&format!("{command} --games 3")).success();
        let summary = folder.run(&format!("{command} --games 4 --engine random")).json();
        assert_eq!((&names(&summary)[..], &summary["games"]), (players, &games.into()));
        assert_eq!(summary, folder.run("report --json g.pgn").json());
        assert!(folder.read("g.pgn").starts_with(stored));
    }
}

#[test]
fn a_stored_botzone_match_keeps_its_time() {
    let folder = Folder::new();
    folder.write_script("bot.py", "exit 1");
    folder.write("g.pgn", include_str!("../data/botzone-format-2.pgn"));
    let command = "match --game amazons8x4 --games 2 --engine cmd=./bot.py proto=botzone-json --engine random";
    folder.run(&format!("{command} --pgn g.pgn --resume")).success();
    assert_eq!(tag(&folder.games(&["g.pgn"])[1], "BlackLimits"), "movetime 1000");
    folder.run(&format!("{command} --pgn new.pgn")).success();
    let shorter = command.replace("-json", "-json movetime=1000");
    folder.run(&format!("{shorter} --pgn new.pgn --resume")).fails_with("limit was 'movetime 6000'");
}

#[test]
fn a_stored_codingame_match_keeps_its_draw_by_repetition() {
    let command = "match --game onitama --games 2 --maxmoves 4 --engine proto=codingame args=--nodes=50 st=30 \
                   --engine random --pgn g.pgn --resume";
    for flags in ["", "--repetitions 3"] {
        let folder = Folder::new();
        folder.write("g.pgn", include_str!("../data/codingame-format-2.pgn"));
        folder.run(&format!("{command} --repetitions 0")).fails_with("repetitions was '3' and is now '0'");
        folder.run(&format!("{command} {flags}")).success();
        let games = folder.games(&["g.pgn"]);
        assert_eq!(tag(&games[0], "Match"), tag(&games[1], "Match"));
        assert!(!games[1].contains("[Repetitions"), "{}", games[1]);
    }
}

#[test]
fn spelling_out_the_default_repetitions_leaves_a_match_the_same() {
    for (engine, default) in [("greedy", 3), ("proto=codingame args=--nodes=50 st=30", 0)] {
        let folder = Folder::new();
        let command =
            format!("match --game onitama --maxmoves 4 --engine {engine} --engine random --pgn g.pgn --resume");
        folder.run(&format!("{command} --games 1")).success();
        folder.run(&format!("{command} --games 2 --repetitions {default}")).success();
        folder.run(&format!("{command} --games 3")).success();
        folder.run(&format!("{command} --repetitions 2")).fails_with(&format!("was '{default}' and is now '2'"));
        assert_eq!(folder.games(&["g.pgn"]).len(), 3);
    }
}

#[test]
fn a_match_stops_when_its_file_is_edited() {
    for edit in ["sed s/kyudo/kyudo/ g.pgn >copy; mv copy g.pgn", "rm g.pgn", ": >g.pgn", "echo >>g.pgn"] {
        let folder = Folder::new();
        // The engine makes the edit, once, during a game after the first.
        let meddle = format!("if [ -s g.pgn ] && [ ! -e done ]; then {edit}; : >done; fi");
        folder.write_script("eng", &format!("while read -r line; do {meddle}; echo \"$line\"; done | '{KYUDO}'"));
        let command = format!("{QUICK} --games 6 --engine cmd=./eng --pgn g.pgn --json");
        let stopped = folder.run(&command);
        stopped.fails_with("g.pgn was changed, replaced or removed while the match ran");
        assert_eq!(stopped.stdout, "");
        folder.run(&format!("{command} --resume")).success();
        assert_eq!(folder.games(&["g.pgn"]).len(), 6, "{edit}");
    }
}

#[test]
fn no_command_reads_or_damages_its_own_output() {
    let folder = Folder::new();
    folder.run(&format!("{QUICK} --games 2 --pgn g.pgn")).success();
    fs::hard_link(folder.path("g.pgn"), folder.path("link")).unwrap();
    let before = folder.read("g.pgn");
    for (arguments, cause) in [
        (format!("{QUICK} --openings g.pgn --pgn link --resume"), "--openings and --pgn need a file each"),
        (format!("{QUICK} --openings g.pgn --log link"), "--openings and --log need a file each"),
        (format!("{QUICK} --pgn g.pgn --resume --log link"), "--log and --pgn need a file each"),
        (format!("{QUICK} --pgn g.pgn --resume >>link"), "would damage its games"),
        ("report g.pgn >>link".into(), "also the output file"),
        ("--strict <g.pgn >>link".into(), "also the output file"),
    ] {
        let mut shell = Command::new("sh");
        run(shell.args(["-c", &format!("'{KYUDO}' {arguments}")]).current_dir(folder.path("")), "").fails_with(cause);
        assert_eq!(folder.read("g.pgn"), before, "{arguments}");
    }
}
