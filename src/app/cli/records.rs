//! `kyudo convert` and `kyudo analyse`, and how a command reads files of records and reports the bad ones.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum, value_parser};
use encoding_rs::Encoding;
use indicatif::{ProgressBar, ProgressFinish};
use same_file::Handle;
use serde::Serialize;

use super::common::{CliResult, GlobalFlags};
use crate::app::review_pool::ReviewPool;
use crate::app::system::is_own_output;
use crate::engine::Variant;
use crate::game::GameResult;
use crate::record::{Checked, Records, ReplayError, Sgf};
use crate::review::{Effort, Review, Reviewer, annotate};
use crate::search::Options;
use crate::util::text::for_log;
use crate::util::threads;

/// How often progress is printed when standard error is not a terminal.
const LINE_INTERVAL: Duration = Duration::from_secs(2);
/// Errors and warnings beyond this many of each are counted but not printed.
const MAX_PRINTED: u64 = 1000;

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// For both games
    Pgn,
    /// For Amazons
    Sgf,
}

#[derive(Args)]
pub struct ConvertArguments {
    /// PGN, SGF, championship records, Botzone logs, Litama states or FENs; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", default_value = "pgn", ignore_case = true)]
    to: Target,
    #[command(flatten)]
    encoding: EncodingArgument,
}

impl ConvertArguments {
    pub fn run(self, variant: Option<Variant>) -> CliResult {
        let (mut output, mut problems) = (BufWriter::new(io::stdout().lock()), Problems::new(self.encoding));
        problems.for_each_game(&self.files, variant, |checked| match self.to {
            Target::Pgn => write!(output, "{}", checked.record).map(Ok),
            Target::Sgf => Sgf::of(&checked).map_or_else(|cause| Ok(Err(cause)), |sgf| write!(output, "{sgf}").map(Ok)),
        })?;
        output.flush()?;
        problems.conclude("the valid records are written")
    }
}

#[derive(Args)]
pub struct AnalyseArguments {
    /// Records in any format that `convert` reads, or a FEN on each line; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The nodes for an ordinary position. Doubtful ones get more and decided ones fewer, the same on every run
    /// [default: 300000, and in Onitama 1500000]
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    nodes: Option<u64>,
    /// The time for an ordinary position
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    movetime: Option<u32>,
    /// How many positions to search at once [default: one for each core]
    #[arg(long, value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// The memory of each thread [default: 32]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(1..=1 << 20))]
    hash: Option<u32>,
    /// Print a line of JSON for each game, in place of PGN
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    encoding: EncodingArgument,
}

/// One game in the output of `analyse --json`.
#[derive(Serialize)]
struct Line<'a> {
    variant: &'a str,
    fen: String,
    tags: BTreeMap<&'a str, &'a str>,
    result: GameResult,
    #[serde(flatten)]
    review: &'a Review,
}

impl AnalyseArguments {
    pub fn run(self, flags: GlobalFlags, options: &Options) -> CliResult {
        let effort = Effort {
            mebibytes: self.hash.map_or(Effort::default().mebibytes, |hash| hash as usize),
            nodes: self.nodes,
            movetime: self.movetime.map(|time| Duration::from_millis(time.into())),
        };
        let pool = ReviewPool { threads: self.threads.map_or_else(threads::cores, usize::from), effort };
        // Read on another thread, so that a finished game is written even while the next one is slow to arrive.
        let (sender, games) = mpsc::sync_channel(pool.threads);
        let reader = threads::builder()?.spawn(move || {
            let mut problems = Problems::new(self.encoding);
            let pass_on = |checked: Checked| match check(&checked, flags) {
                Ok(()) => sender.send(checked).map(Ok).map_err(|_| io::ErrorKind::BrokenPipe.into()),
                refusal => Ok(refusal),
            };
            problems.for_each_game(&self.files, flags.game, pass_on).map(|()| problems)
        })?;
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        let (mut searches, mut printed_at) = (0, Instant::now());
        let progress = |_: &Reviewer| {
            searches += 1;
            let text = format!("analysing game {}, after {searches} searches", bar.position() + 1);
            if io::stderr().is_terminal() {
                bar.set_message(text);
            } else if printed_at.elapsed() > LINE_INTERVAL {
                printed_at = Instant::now();
                writeln!(io::stderr(), "{text}").ok();
            }
            Ok(())
        };
        pool.review_all(options, &games, progress, |checked, review| {
            let text =
                if self.json { json(&checked, &review)? } else { annotate(checked, &review, effort).to_string() };
            bar.inc(1);
            bar.suspend(|| io::stdout().write_all(text.as_bytes()))
        })?;
        drop(bar);
        reader.join().map_err(|_| "the records could not be read")??.conclude("the valid records are analysed")
    }
}

/// Refuses a game that cannot be reviewed, or that `--weights` does not apply to.
fn check(Checked { game, .. }: &Checked, flags: GlobalFlags) -> Result<(), String> {
    if game.variant().has_cards() != flags.game.unwrap_or_default().has_cards() {
        flags.refuse_weights(&format!("they are for another game than {}", game.variant()))?;
    }
    Reviewer::check(game)
}

fn json(Checked { record, game, .. }: &Checked, review: &Review) -> io::Result<String> {
    let (variant, fen, tags) = (game.variant().name(), game.start_fen(), record.tags().collect());
    Ok(serde_json::to_string(&Line { variant, fen, tags, result: record.result(), review })? + "\n")
}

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

/// Opens files of records, and reports each problem in them on standard error without stopping the command.
#[derive(Default)]
pub struct Problems {
    encoding: Option<&'static Encoding>,
    errors: u64,
    warnings: u64,
}

impl Problems {
    pub fn new(EncodingArgument { encoding }: EncodingArgument) -> Self {
        Self { encoding, ..Self::default() }
    }

    /// `variant` is assumed for records that do not name one.
    pub fn open(&mut self, path: &Path, variant: Option<Variant>) -> Option<Records<Box<dyn Read + Send>>> {
        let input = open_input(path).map_err(|cause| count_and_print(&mut self.errors, "error", &cause));
        Some(Records::with_encoding(input.ok()?, self.encoding).assuming(variant))
    }

    pub fn note(&mut self, path: &Path, cause: &str) {
        let hint = if cause.ends_with(&ReplayError::NoVariant.to_string()) { "; name it with --game" } else { "" };
        count_and_print(&mut self.errors, "error", &format!("{}: {cause}{hint}", name_of(path)));
    }

    /// Passes each valid record to `take`. An inner error from `take` is reported as a problem with that record, and an
    /// I/O error stops the reading.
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
                    count_and_print(&mut self.warnings, "warning", &format!("{}: {place}: {warning}", name_of(path)));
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

    /// Fails if any error was found. `rest` tells the user what happened to the valid records.
    pub fn conclude(&self, rest: &str) -> CliResult {
        if self.errors > 0 { Err(format!("problems found: {}; {rest}", self.errors).into()) } else { Ok(()) }
    }
}

/// Refuses an `input` (`-` for standard input) that is also the command's output. The file would be damaged, or would
/// grow while it is read until the disk is full.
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

fn count_and_print(count: &mut u64, kind: &str, text: &str) {
    *count += 1;
    if *count <= MAX_PRINTED {
        writeln!(io::stderr(), "{kind}: {text}").ok();
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { for_log(&path.display().to_string()) }
}
