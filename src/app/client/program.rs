//! Command lines for engine processes, including kyudo's own, and hints for a command that fails to start.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::engine::Variant;
use crate::util::simd::InstructionSet;
use crate::util::text::excerpt;

/// A command line, which is run directly and not through a shell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    pub command: PathBuf,
    pub arguments: Vec<String>,
    pub directory: Option<PathBuf>,
}

impl Program {
    /// The path to run. As in other match runners, it is relative to `directory`. A bare name is looked for in
    /// `directory` first, and then in `PATH`. On Windows, `.exe` may be left out.
    pub fn path(&self) -> io::Result<PathBuf> {
        let written = self.directory.clone().unwrap_or_default().join(&self.command);
        let mut with_suffix = written.clone().into_os_string();
        with_suffix.push(std::env::consts::EXE_SUFFIX);
        let path = if Path::new(&with_suffix).is_file() { with_suffix.into() } else { written };
        match (&self.directory, self.command.components().count() > 1) {
            (None, true) => Ok(path),
            (Some(_), has_folder) if has_folder || path.is_file() => std::path::absolute(path),
            _ => Ok(self.command.clone()),
        }
    }

    /// Adds the likely cause to an error from starting the program.
    pub fn explain(&self, error: io::Error) -> io::Error {
        if let Some(directory) = self.directory.as_ref().filter(|directory| !directory.is_dir()) {
            return io::Error::other(format!("its dir '{}' is no folder", excerpt(&directory.to_string_lossy(), 200)));
        }
        let (command, path) = (excerpt(&self.command.to_string_lossy(), 200), self.path().unwrap_or_default());
        let cause = match error.kind() {
            _ if !path.is_file() && command.contains(' ') => "cmd is one word; arguments go in arg= or args=".into(),
            _ if !path.is_file() && self.command.is_file() => "with a dir, cmd is relative to it".into(),
            _ if !path.is_file() => return error,
            _ if path.components().count() == 1 => format!("a bare name is looked for in PATH; try cmd=./{command}"),
            _ if cfg!(windows) => "a script needs its interpreter, as in cmd=python arg=FILE".into(),
            ErrorKind::PermissionDenied => "try chmod +x on it, or name its interpreter, as in cmd=python3 arg=FILE".into(),
            _ => "a script's first line must name an interpreter that exists, as #!/usr/bin/env python3 does, without CRLF".into(),
        };
        io::Error::other(format!("{error}; {cause}"))
    }

    /// A command for `shell` that starts the program and gives it `input`.
    pub fn replay(&self, input: &str, shell: Shell) -> String {
        let path = self.path().unwrap_or_else(|_| self.command.clone());
        let words = [path.to_string_lossy().into_owned()].into_iter().chain(self.arguments.iter().cloned());
        let command = Vec::from_iter(words.map(|word| shell.quote(&word))).join(" ");
        let lines = Vec::from_iter(input.lines().map(|line| shell.quote(line)));
        match (shell, self.directory.as_ref().map(|directory| shell.quote(&directory.to_string_lossy()))) {
            (Shell::Posix, None) => format!("printf '%s\\n' {} | {command}", lines.join(" ")),
            (Shell::Posix, Some(folder)) => {
                format!("printf '%s\\n' {} | (cd -- {folder} && {command})", lines.join(" "))
            }
            (Shell::PowerShell, None) => format!("{} | & {command}", lines.join(", ")),
            (Shell::PowerShell, Some(folder)) => {
                format!("Push-Location -LiteralPath {folder}; {} | & {command}; Pop-Location", lines.join(", "))
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// Quotes `text` as one word, with control characters replaced.
    fn quote(self, text: &str) -> String {
        let text = excerpt(text, usize::MAX);
        match self {
            Self::Posix => shlex::try_quote(&text).expect("an excerpt has no NUL").into_owned(),
            // A quotation mark is escaped by doubling it, and PowerShell counts the typographic ones too.
            Self::PowerShell => {
                let double = |text: String, mark: char| text.replace(mark, &format!("{mark}{mark}"));
                format!("'{}'", "'‘’‚‛".chars().fold(text, double))
            }
        }
    }

    /// Splits `text` into words at spaces outside quotes. On Windows, a backslash escapes nothing.
    pub fn split(self, text: &str) -> Option<Vec<String>> {
        match self {
            Self::Posix => shlex::split(text),
            // No argument can contain NUL, so it can stand in for the backslash.
            Self::PowerShell => {
                Some(shlex::split(&text.replace('\\', "\0"))?.iter().map(|word| word.replace('\0', "\\")).collect())
            }
        }
    }
}

/// How kyudo starts itself as an engine, with the global flags that the engine must inherit.
#[derive(Clone)]
pub struct Launch {
    /// The command that starts kyudo. It is empty if the current executable is kyudo itself.
    pub command: Vec<String>,
    pub variant: Variant,
    pub instruction_set: Option<InstructionSet>,
    pub weights: Option<PathBuf>,
}

impl Launch {
    /// Flags among `arguments` come last, and so override the others.
    pub fn program(&self, arguments: &[String]) -> io::Result<Program> {
        let (command, mut all) = match self.command.split_first() {
            Some((first, others)) => (first.into(), others.to_vec()),
            None => (std::env::current_exe()?, Vec::new()),
        };
        all.extend(["--game".into(), self.variant.to_string()]);
        if let Some(instruction_set) = self.instruction_set {
            all.push(format!("--simd={}", instruction_set.name()));
        }
        if let Some(file) = &self.weights {
            // The engine may be given another working directory.
            all.push(format!("--weights={}", std::path::absolute(file)?.display()));
        }
        all.extend_from_slice(arguments);
        Ok(Program { command, arguments: all, directory: None })
    }
}

#[test]
fn windows_keeps_backslashes_and_replays_in_powershell() {
    let arguments = Shell::PowerShell.split(r#"C:\bots\my.py "\\host\Jo's files\""#).unwrap();
    let program = Program { command: "python".into(), arguments, directory: None };
    let replay = program.replay("uci\ngo ’$x\n", Shell::PowerShell);
    assert_eq!(replay, r"'uci', 'go ’’$x' | & 'python' 'C:\bots\my.py' '\\host\Jo''s files\'");
}
