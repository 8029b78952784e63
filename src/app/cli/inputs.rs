//! The files of records that a command is given, and what is wrong with them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use encoding_rs::Encoding;
use same_file::Handle;

use super::common::CliResult;
use crate::app::stdio::is_own_output;
use crate::engine::Variant;
use crate::record::{Checked, Records, ReplayError};
use crate::util::text::for_log;

const MAX_NAMED: u64 = 1000;

/// For every command that reads records.
#[derive(Args, Clone, Copy)]
pub struct EncodingArgument {
    /// The encoding of the records, such as utf-8, gbk or latin1 [default: what a file declares, or else detected]
    #[arg(long, value_name = "LABEL", value_parser = encoding_named)]
    pub encoding: Option<&'static Encoding>,
}

fn encoding_named(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("no encoding has this label; some that do are utf-8, utf-16le, gbk, big5, shift_jis and latin1")
}

/// Each is told on stderr as it is found, and the command goes on.
#[derive(Default)]
pub struct Problems {
    encoding: Option<&'static Encoding>,
    errors: u64,
    warnings: u64,
}

impl Problems {
    /// For files in this encoding.
    pub fn new(EncodingArgument { encoding }: EncodingArgument) -> Self {
        Self { encoding, ..Self::default() }
    }

    /// `variant` is that of the records that name none.
    pub fn open(&mut self, path: &Path, variant: Option<Variant>) -> Option<Records<Box<dyn Read + Send>>> {
        let input = open_input(path).map_err(|cause| self.error(&cause));
        Some(Records::with_encoding(input.ok()?, self.encoding).assuming(variant))
    }

    pub fn note(&mut self, path: &Path, cause: &str) {
        let hint = if cause.ends_with(&ReplayError::NoVariant.to_string()) { "; name it with --game" } else { "" };
        self.error(&format!("{}: {cause}{hint}", name_of(path)));
    }

    /// Hands each valid record to `take`, which gives a cause if it cannot use it.
    pub fn for_each_game(
        &mut self,
        files: &[PathBuf],
        variant: Option<Variant>,
        mut take: impl FnMut(Checked) -> io::Result<Result<(), String>>,
    ) -> io::Result<()> {
        for path in files {
            let Some(mut records) = self.open(path, variant) else { continue };
            let mut is_empty = true;
            while let Some(checked) = records.next_checked() {
                is_empty = false;
                let place = records.place();
                for warning in checked.iter().flat_map(|checked| &checked.warnings) {
                    tell(&mut self.warnings, "warning", &format!("{}: {place}: {warning}", name_of(path)));
                }
                let outcome = match checked {
                    Ok(checked) => take(checked)?.map_err(|cause| format!("{place}: {cause}")),
                    Err(error) => Err(error.to_string()),
                };
                outcome.unwrap_or_else(|cause| self.note(path, &cause));
            }
            if is_empty {
                self.note(path, "there is no game in it");
            }
        }
        Ok(())
    }

    /// Fails if any error was found, and says what became of the `rest`.
    pub fn conclude(&self, rest: &str) -> CliResult {
        if self.errors > 0 { Err(format!("problems found: {}; {rest}", self.errors).into()) } else { Ok(()) }
    }

    fn error(&mut self, text: &str) {
        tell(&mut self.errors, "error", text);
    }
}

/// Refuses an `input`, or `-` for standard input, that the command also writes to. It would be damaged, or grow as it
/// is read until the disk is full.
pub fn refuse_own_output(input: &Path) -> Result<(), String> {
    // Opening a pipe to compare it could block.
    let handle =
        if input == Path::new("-") { Some(Handle::stdin()) } else { input.is_file().then(|| Handle::from_path(input)) };
    if handle.is_some_and(is_own_output) {
        return Err(format!("{}: the input file is also the output file", name_of(input)));
    }
    Ok(())
}

fn open_input(path: &Path) -> Result<Box<dyn Read + Send>, String> {
    refuse_own_output(path)?;
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| format!("cannot open {}: {error}", name_of(path)))?))
}

fn tell(count: &mut u64, kind: &str, text: &str) {
    *count += 1;
    if *count <= MAX_NAMED {
        writeln!(io::stderr(), "{kind}: {text}").ok();
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { for_log(&path.display().to_string()) }
}
