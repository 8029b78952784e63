//! Command lines for engine processes, including kyudo's own, and hints for a command that fails to start.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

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
    /// `directory` first, and then in `PATH`.
    pub fn path(&self) -> io::Result<PathBuf> {
        match self.directory.as_ref().map(|directory| directory.join(&self.command)) {
            Some(path) if self.command.components().count() > 1 || path.is_file() => std::path::absolute(path),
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
            ErrorKind::PermissionDenied => "try chmod +x on it, or name its interpreter, as in cmd=python3 arg=FILE".into(),
            _ => "a script's first line must name an interpreter that exists, as #!/usr/bin/env python3 does, without CRLF".into(),
        };
        io::Error::other(format!("{error}; {cause}"))
    }

    /// A shell command that starts it.
    pub fn shell_text(&self) -> String {
        let path = self.path().ok().filter(|path| *path != self.command).unwrap_or_else(|| self.command.clone());
        let words = [path.to_string_lossy().into_owned()].into_iter().chain(self.arguments.iter().cloned());
        let command = words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ");
        match &self.directory {
            Some(directory) => format!("(cd -- {} && {command})", shell_word(&directory.to_string_lossy())),
            None => command,
        }
    }
}

/// Quotes `text` as one shell word, with control characters replaced.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(&excerpt(text, usize::MAX)).expect("an excerpt has no NUL").into_owned()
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
