//! Input that is untidy, huge or not text, and a machine that says no.

use std::io::Write;
use std::process::Stdio;

use crate::support::{as_people_save_it, kyudo, run};

fn answers(input: impl AsRef<[u8]>) -> String {
    run(&mut kyudo(""), input).success()
}

#[test]
fn a_script_works_however_it_was_saved() {
    let script = "setoption name UCI_Variant value onitama\nposition startpos moves ox:a1a2\ngo perft 2\nquery fen\n";
    let clean = answers(script);
    assert!(clean.ends_with("response ppmpp/5/5/P4/1PMPP b boar,crab elephant,horse ox\n"));
    let typed = [("upper case", script.to_uppercase().into()), ("tabs", script.replace(' ', " \t").into())];
    for (form, bytes) in as_people_save_it(script).into_iter().chain(typed) {
        assert_eq!(answers(bytes), clean, "{form}");
    }
}

#[test]
fn bytes_that_are_not_text_are_an_error_like_any_other() {
    let expected = "info string ERROR: the line 'go \u{fffd}?[2J' is not UTF-8\nreadyok\n";
    assert_eq!(answers(b"go \xe9\x1b[2J\n# caf\xe9\nisready\n"), expected);
}

#[test]
fn a_line_over_the_limit_is_refused_and_counts_as_a_refused_position() {
    let output = answers(format!("position startpos moves {}\ngo depth 1\n", "x".repeat(5 << 20)));
    let lines: Vec<_> = output.lines().collect();
    assert!(lines.len() == 3 && lines[0].ends_with("is longer than 4 MiB") && lines[0].len() < 120, "{output}");
    assert_eq!(lines[2], "bestmove (none)");
}

#[test]
fn a_closed_stdout_ends_the_process_quietly() {
    let mut child = kyudo("").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"go infinite\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn the_log_goes_to_stderr() {
    let finished = run(kyudo("").env("RUST_LOG", "debug"), "isready\n");
    assert!(finished.stderr.contains("<< isready") && finished.stderr.contains(">> readyok"));
    assert_eq!(finished.success(), "readyok\n");
}

#[test]
fn the_command_line_explains_itself() {
    let output = |arguments| run(&mut kyudo(arguments), "");
    assert_eq!(output("--version").success(), concat!("kyudo ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(output("--help").success().contains("Examples:"));
    assert!(output("completions bash").success().contains("--concurrency"));
    output("--game chess").fails_with("amazons8x4");
    output("--weights Cargo.toml").fails_with("this game's weights take");
}

#[cfg(target_os = "linux")]
#[test]
fn what_the_machine_cannot_give_is_refused_and_the_engine_plays_on() {
    let script = "setoption name Hash value 4096\nsetoption name Threads value 256\nsetoption name Tablebase Men value 6\ngo depth 3\n";
    let output = run(
        std::process::Command::new("sh").args(["-c", "ulimit -v 400000; exec \"$0\"", crate::support::KYUDO]),
        script,
    )
    .success();
    for option in ["Hash", "Threads", "Tablebase Men"] {
        assert!(output.contains(&format!("ERROR: {option} is unchanged")), "{output}");
    }
    assert!(output.contains("bestmove "));
}
