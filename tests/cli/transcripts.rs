//! Runs the files in `tests/transcripts` and the examples in the docs. The folder's README gives the format.

use std::fs;
use std::path::Path;
use std::time::Instant;

use crate::support::{PATIENCE, Session, project_file};

/// Three dots stand for any text.
fn fits(pattern: &str, line: &str) -> bool {
    match pattern.split_once("...") {
        None => pattern == line,
        Some((start, rest)) => line
            .strip_prefix(start)
            .is_some_and(|line| (0..=line.len()).any(|at| line.get(at..).is_some_and(|end| fits(rest, end)))),
    }
}

fn is_tunable(line: &str) -> bool {
    ["amazons", "solver", "onitama"].iter().any(|prefix| line.starts_with(&format!("option name {prefix}_")))
}

struct Player {
    session: Session,
    skipping: bool,
}

impl Player {
    /// Waits for a line, or with `None` for the end of the output.
    fn expect(&mut self, pattern: Option<&str>) -> Result<(), String> {
        let deadline = Instant::now() + PATIENCE;
        let skipping = std::mem::take(&mut self.skipping);
        loop {
            match (self.session.try_line(deadline)?, pattern) {
                (None, None) => return Ok(()),
                (Some(line), Some(pattern)) if fits(pattern, &line) => return Ok(()),
                (Some(line), _) if skipping || line.starts_with("info depth") => {}
                (Some(line), _) if cfg!(feature = "tune") && is_tunable(&line) => {}
                (line, _) => return Err(line.map_or("the end of the output".into(), |line| format!("`{line}`"))),
            }
        }
    }

    fn step(&mut self, line: &str) -> Result<(), String> {
        match line.split_at_checked(1).map(|(mark, text)| (mark, text.strip_prefix(' ').unwrap_or(text))) {
            Some((">", command)) => self.session.send(command),
            Some(("<", "...")) => self.skipping = true,
            Some(("<", pattern)) => self.expect(Some(pattern))?,
            Some(("!", "end of input")) => self.session.close_input(),
            _ => panic!("not a line of a transcript: {line}"),
        }
        Ok(())
    }

    fn finish(mut self) -> Result<(), String> {
        self.session.close_input();
        self.expect(None)?;
        let status = self.session.child.wait().unwrap();
        if status.success() { Ok(()) } else { Err(status.to_string()) }
    }
}

fn play(file: &Path, lines: &[(usize, String)]) -> Result<(), String> {
    let lines: Vec<_> = lines.iter().filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect();
    for run in lines.chunk_by(|_, (_, next)| !next.starts_with('$')) {
        let arguments = run[0].1.strip_prefix("$ kyudo");
        let mut player = Player { session: Session::new(arguments.unwrap_or_default()), skipping: false };
        let failure =
            |number, wanted: &str, came| format!("{}:{number}: expected {wanted}, but got {came}", file.display());
        for (number, line) in &run[usize::from(arguments.is_some())..] {
            player.step(line).map_err(|came| failure(number, &format!("`{line}`"), came))?;
        }
        player.finish().map_err(|came| failure(&run[run.len() - 1].0, "a clean exit after this line", came))?;
    }
    Ok(())
}

fn numbered_lines(file: &Path) -> Vec<(usize, String)> {
    (1..).zip(fs::read_to_string(file).unwrap().lines().map(String::from)).collect()
}

fn play_folder(name: &str) {
    let files = fs::read_dir(project_file(name)).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|file| file.extension().is_some_and(|extension| extension == "txt")).collect();
    let failures: Vec<_> = files.iter().filter_map(|file| play(file, &numbered_lines(file)).err()).collect();
    assert!(!files.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

/// The fenced blocks of a page that are in `language`.
fn blocks(file: &Path, language: &str) -> Vec<Vec<(usize, String)>> {
    let lines = numbered_lines(file);
    let fenced = lines.chunk_by(|_, (_, next)| !next.starts_with("```"));
    let blocks: Vec<_> =
        fenced.filter(|block| block[0].1 == format!("```{language}")).map(|block| block[1..].to_vec()).collect();
    assert!(!blocks.is_empty(), "{} has no {language} block", file.display());
    blocks
}

#[test]
fn commands_and_errors() {
    play_folder("tests/transcripts");
}

#[test]
fn whole_games() {
    play_folder("tests/transcripts/games");
}

#[test]
fn hosts() {
    play_folder("tests/transcripts/hosts");
}

#[test]
fn examples_in_the_protocol_reference() {
    let file = project_file("protocol.md");
    let failures: Vec<_> = blocks(&file, "transcript").iter().filter_map(|block| play(&file, block).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[cfg(unix)]
#[test]
fn examples_in_the_readme() {
    for block in blocks(&project_file("README.md"), "console") {
        let script = block[0].1.strip_prefix("$ ").unwrap().replace("cargo run --release -q --", "\"$0\"");
        let session = Session::start(std::process::Command::new("sh").args(["-c", &script, crate::support::KYUDO]));
        let mut player = Player { session, skipping: false };
        for (number, line) in &block[1..] {
            player.step(&format!("< {line}")).unwrap_or_else(|came| panic!("README.md:{number}: got {came}"));
        }
        player.finish().unwrap();
    }
}

#[test]
fn a_failure_names_the_file_the_line_and_what_came() {
    let lines = [(1, "> isready".into()), (2, "< uciok".into())];
    assert_eq!(play(Path::new("a.txt"), &lines), Err("a.txt:2: expected `< uciok`, but got `readyok`".into()));
    assert!(play(Path::new("a.txt"), &lines[..1]).is_err(), "output that nobody expects is a failure too");
}
