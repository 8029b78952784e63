//! Runs the binary, and waits on its output rather than on the clock.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

pub const KYUDO: &str = env!("CARGO_BIN_EXE_kyudo");
pub const VARIANTS: [&str; 5] = ["amazons8", "amazons6", "amazons", "amazons8x4", "onitama"];
/// Only a hang takes this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The rows of a table in `tests/data`, without its header.
pub fn table(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(project_file("tests/data").join(name)).unwrap();
    text.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
}

/// The binary with arguments that are split as a shell would.
pub fn kyudo(arguments: &str) -> Command {
    let mut command = Command::new(KYUDO);
    command.args(shlex::split(arguments).unwrap()).env_remove("RUST_LOG");
    command
}

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.success()).unwrap()
    }

    #[track_caller]
    pub fn fails_with(&self, cause: &str) {
        assert!(
            matches!(self.status, Some(1 | 2)) && self.stderr.contains(cause),
            "{:?}: {}",
            self.status,
            self.stderr
        );
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A scratch folder to run commands in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = kyudo(arguments);
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        run(&mut self.command(arguments), "")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// A shell script that can be run.
    #[cfg(unix)]
    pub fn write_script(&self, name: &str, body: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        // A file that this process had open for writing could be busy in another test's child.
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"cat >"$0" && chmod +x "$0""#]).arg(self.path(name));
        run(&mut shell, format!("#!/bin/sh\n{body}\n")).success();
    }

    /// The records of the files in the order of their numbers, without dates and times.
    pub fn games(&self, files: &[&str]) -> Vec<String> {
        let text: String = files.iter().map(|file| self.read(file)).collect();
        let lasting = |record: &str| {
            let words = record.lines().filter(|line| !line.starts_with("[Date")).flat_map(str::split_whitespace);
            words.filter(|word| !word.ends_with("s}")).collect::<Vec<_>>().join(" ")
        };
        let mut games: Vec<_> = text.split("[Event ").skip(1).map(lasting).collect();
        games.sort_by_key(|game| tag(game, "Round").parse::<u32>().unwrap());
        games
    }
}

pub fn tag<'a>(record: &'a str, name: &str) -> &'a str {
    record.split_once(&format!("[{name} \"")).and_then(|(_, rest)| rest.split_once("\"]")).unwrap().0
}

/// A running process to talk to.
pub struct Session {
    pub child: Child,
    stdin: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Session {
    pub fn new(arguments: &str) -> Self {
        Self::start(&mut kyudo(arguments))
    }

    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let ((sender, lines), stdout) = (mpsc::channel(), BufReader::new(child.stdout.take().unwrap()));
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { stdin: child.stdin.take(), child, lines }
    }

    pub fn send(&mut self, lines: &str) {
        self.stdin.as_mut().unwrap().write_all(format!("{lines}\n").as_bytes()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// `Ok(None)` at the end of the output.
    pub fn try_line(&mut self, deadline: Instant) -> Result<Option<String>, String> {
        match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Disconnected) => Ok(None),
            Err(RecvTimeoutError::Timeout) => Err("no such line in two minutes".into()),
        }
    }

    /// The lines up to and including the first that starts with `prefix`.
    pub fn until(&mut self, prefix: &str) -> Vec<String> {
        let (mut lines, deadline) = (Vec::<String>::new(), Instant::now() + PATIENCE);
        while !lines.last().is_some_and(|line| line.starts_with(prefix)) {
            let line = self.try_line(deadline).ok().flatten();
            lines.push(line.unwrap_or_else(|| panic!("no {prefix} after {lines:?}")));
        }
        lines
    }

    pub fn query(&mut self, what: &str) -> String {
        self.send(&format!("query {what}"));
        let lines = self.until("response");
        assert_eq!(lines.len(), 1, "{lines:?}");
        lines[0]["response".len()..].trim().into()
    }

    pub fn go(&mut self, limits: &str) -> Search {
        self.send(&format!("go {limits}"));
        Search(self.until("bestmove"))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The lines of one search.
#[derive(Debug)]
pub struct Search(pub Vec<String>);

impl Search {
    pub fn best(&self) -> &str {
        self.0.last().unwrap().split(' ').nth(1).unwrap()
    }

    /// The word after `name` in the last line of analysis that has it.
    pub fn field(&self, name: &str) -> Option<&str> {
        let line = self.0.iter().rfind(|line| line.starts_with("info depth"))?;
        line.split(' ').skip_while(|&word| word != name).nth(1)
    }

    /// The moves of the last line of analysis.
    pub fn line(&self) -> Vec<&str> {
        let line = self.0.iter().rfind(|line| line.starts_with("info depth")).unwrap();
        line.split_once(" pv ").unwrap().1.split(' ').collect()
    }

    pub fn solved(&self) -> Option<&str> {
        self.0.iter().find_map(|line| line.strip_prefix("info string solved "))
    }
}

pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// The same text in the encodings and line endings that real files have.
pub fn as_people_save_it(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{windows}").encode_utf16().flat_map(bytes).collect();
    vec![
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
        ("empty lines and indents", format!("\n\n{}", text.replace('\n', " \n\n\t")).into()),
        ("no final newline", text.trim_end().into()),
    ]
}
