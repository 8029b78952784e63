//! Input that is untidy, huge or not text, and limits on memory and other resources.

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
    let expected = "info string ERROR: the line 'go \u{fffd}?[2J' is not UTF-8\nbestmove (none)\nreadyok\n";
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

#[cfg(target_os = "linux")]
#[test]
fn no_limit_on_address_space_ends_in_an_abort_or_a_hang() {
    let script = "setoption name Hash value 100\nsetoption name Threads value 256\nsetoption name Threads value 8\n\
                  setoption name Hash value 40\ngo depth 3\ndeal 1\ngo depth 5\n";
    let mut answered = 0;
    for kibibytes in (24_000..60_000).step_by(587).chain((60_000..260_000).step_by(10_000)).chain([28_708]) {
        let limited = format!("ulimit -v {kibibytes}; exec timeout 60 \"$0\"");
        let finished = run(std::process::Command::new("sh").args(["-c", &limited, crate::support::KYUDO]), script);
        if finished.status == Some(0) {
            assert!(finished.stdout.contains("ERROR: Threads is unchanged"), "{kibibytes}: {}", finished.stdout);
            assert_eq!(
                (finished.stdout.matches("bestmove ").count(), finished.stderr.as_str()),
                (2, ""),
                "{kibibytes}"
            );
            answered += 1;
        } else {
            finished.fails_with("error: the machine cannot");
        }
    }
    assert!(answered > 30, "{answered}");
}

#[cfg(target_os = "linux")]
#[test]
fn onitama_keeps_its_tablebase_within_hash() {
    let peak = |hash: u64| {
        let mut engine = crate::support::Session::new("--game onitama");
        engine.send(&format!(
            "setoption name Hash value {hash}\nposition fen pm3/4p/5/P4/3MP w crab,ox elephant,horse boar"
        ));
        engine.go("nodes 3000000");
        let status = std::fs::read_to_string(format!("/proc/{}/status", engine.child.id())).unwrap();
        status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap() / 1024
    };
    let besides = peak(1);
    for hash in [16, 40] {
        assert!(peak(hash) <= besides + hash, "Hash {hash}: {} MiB, and {besides} at Hash 1", peak(hash));
    }
}

#[test]
fn a_strict_script_fails_at_its_first_refused_command() {
    for (refused, cause) in [
        ("play a3a7,a7a8", "is blocked"),
        ("setoption name Cards value ox", "five cards"),
        ("go depth 1 foo", "'foo'"),
        ("go depth 1 searchmoves a1a2,a2a3", "no amazon on a1"),
        ("nonsense", "unknown command"),
    ] {
        let finished = run(&mut kyudo("--strict"), format!("go depth 3\n{refused}\ngo nodes 10\nisready\nquery fen\n"));
        assert!(finished.status == Some(1) && finished.stderr.contains(cause), "{}", finished.stderr);
        assert!(finished.stdout.lines().last().unwrap().starts_with("bestmove"), "{}", finished.stdout);
        assert_eq!(finished.stdout.matches("bestmove").count(), 1, "only the search before it is answered");
    }
    let mut open = crate::support::Session::new("--strict");
    open.send("go infinite\nnonsense");
    open.until("bestmove");
    assert_eq!(open.child.wait().unwrap().code(), Some(1), "it does not wait for the end of its input");
    assert_eq!(run(&mut kyudo("--strict"), "isready\n").success(), "readyok\n");
}
