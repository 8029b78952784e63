//! `kyudo match` with the small engines in `tests/engines`, most of which misbehave.

use std::process::Command;

use crate::support::{Folder, KYUDO, Session, project_file, run, tag, wait_until};

fn engine(script: &str, arguments: [&str; 2]) -> String {
    let script = project_file("tests/engines").join(script);
    format!("--engine name=guest cmd=sh 'arg={}' 'arg={}' 'arg={}'", script.display(), arguments[0], arguments[1])
}

fn match_with(fault: &str, limit: &str) -> String {
    format!("match --game amazons6 --games 2 --nodes 50 --pgn g.pgn {} {limit}", engine("faulty.sh", [fault, KYUDO]))
}

fn signal(name: &str, process: &str) -> bool {
    run(Command::new("sh").args(["-c", "kill -s \"$0\" \"$1\"", name, process]), "").status == Some(0)
}

/// A dead process stays a zombie until its parent waits for it, so a zombie counts as gone.
fn is_gone(process: &str) -> bool {
    !signal("0", process)
        || std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| stat.contains(") Z "))
}

fn loses_one_game(fault: &str, limit: &str, termination: &str, reason: &str) {
    let folder = Folder::new();
    let output = folder.run(&match_with(fault, limit)).success();
    assert!(output.contains(&format!("Forfeits by guest: 1 ({termination})")), "{output}");
    let games = folder.games(&["g.pgn"]);
    assert_eq!((tag(&games[0], "Result"), tag(&games[0], "Termination")), ("0-1", termination));
    assert!(tag(&games[0], "Reason").contains(reason), "{}", games[0]);
    assert_eq!(tag(&games[1], "Termination"), "normal", "the engine is restarted for the next game");
    folder.run("report g.pgn").success();
    wait_until("the engine and its child are gone", || folder.read("faulted").split_whitespace().all(is_gone));
}

#[test]
fn a_crash() {
    loses_one_game("crash", "", "abandoned", "exit status: 3");
}

#[test]
fn a_crash_while_a_child_holds_the_output() {
    loses_one_game("crash-with-heir", "tc=20 nodes=50", "abandoned", "exit status: 3");
}

#[test]
fn an_illegal_move() {
    loses_one_game("illegal", "", "illegal move", "White has no amazon on a1");
    loses_one_game("resign", "", "illegal move", "'(none)'");
}

#[test]
fn an_engine_that_never_answers_runs_out_of_any_time() {
    let folder = Folder::new();
    folder.run(&match_with("mute", "tc=0.001")).success();
    for game in folder.games(&["g.pgn"]) {
        assert_eq!((tag(&game, "Termination"), tag(&game, "Reason")), ("time forfeit", "guest did not answer in time"));
    }
    folder.run("match --engine cmd=sleep arg=600 --timeout 0.001").fails_with("'sleep' did not answer in time");
}

#[test]
fn a_flood() {
    loses_one_game("flood", "", "rules infraction", "flooded");
    loses_one_game("endless-line", "", "rules infraction", "flooded");
}

#[test]
fn an_engine_that_lacks_the_variant_is_reported_before_any_game() {
    let folder = Folder::new();
    folder
        .run(&format!("match --game onitama {}", engine("faulty.sh", ["", ""])))
        .fails_with("'guest' does not play onitama");
    folder.run(&format!("match {}", engine("chess.sh", ["", ""]))).fails_with("'guest' does not play amazons8");
    folder.run("match --engine cmd=true").fails_with("'true' exited");
}

fn match_ended_by(name: &str) -> (Option<i32>, Vec<String>) {
    let folder = Folder::new();
    let mut running = Session::start(&mut folder.command(&match_with("hang", "--timeout 600")));
    wait_until("the engine hangs", || folder.path("faulted").exists());
    let processes = folder.read("faulted").split_whitespace().map(String::from).collect();
    folder.run(&match_with("hang", "--resume")).fails_with("another match is writing");
    signal(name, &running.child.id().to_string());
    let status = running.child.wait().unwrap().code();
    assert_eq!(folder.run(&match_with("hang", "--resume --json")).json()["games"], 2);
    (status, processes)
}

#[test]
fn ctrl_c_leaves_no_process_and_a_match_to_resume() {
    let (status, processes) = match_ended_by("INT");
    assert_eq!(status, Some(130));
    wait_until("all are gone", || processes.iter().all(|process| is_gone(process)));
}

#[test]
fn an_engine_and_all_that_it_started_die_with_a_match_that_is_killed() {
    let (_, processes) = match_ended_by("KILL");
    wait_until("all are gone", || processes.iter().all(|process| is_gone(process)));
}

#[test]
fn a_hang_up_ends_a_match_unless_it_runs_under_nohup() {
    assert_eq!(match_ended_by("HUP").0, Some(130));
    let (folder, arguments) = (Folder::new(), match_with("prompted", "--plies 0"));
    let mut nohup = Command::new("nohup");
    let mut running =
        Session::start(nohup.arg(KYUDO).args(shlex::split(&arguments).unwrap()).current_dir(folder.path("")));
    wait_until("the engine thinks", || folder.path("faulted").exists());
    assert!(signal("HUP", &running.child.id().to_string()));
    folder.write("prompt", "");
    assert_eq!(running.until("Games").pop().unwrap(), "Games: 2");
    assert_eq!(running.child.wait().unwrap().code(), Some(0));
}

#[test]
fn botzone_bots_play_in_both_modes() {
    for (mode, stays) in [("", false), ("keep", true)] {
        let folder = Folder::new();
        let bot = engine("botzone.sh", [KYUDO, mode]);
        folder
            .run(&format!(
                "match --game amazons8x4 --games 2 --nodes 50 --maxmoves 6 --pgn g.pgn {bot} proto=botzone st=30"
            ))
            .success();
        assert!(
            folder.games(&["g.pgn"]).iter().all(|game| tag(game, "Termination") == "adjudication"),
            "{}",
            folder.read("g.pgn")
        );
        let starts = folder.read("starts").lines().count();
        assert!(if stays { starts <= 4 } else { starts >= 10 }, "{starts} starts");
    }
}
