//! `kyudo analyse`.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressFinish};
use serde::Serialize;

use super::common::{CliResult, GlobalFlags};
use super::inputs::{EncodingArgument, Problems};
use crate::app::analysts::Analysts;
use crate::game::GameResult;
use crate::record::Checked;
use crate::review::{Effort, Review, Reviewer, annotate};
use crate::search::Options;
use crate::util::threads;

/// Without a terminal, progress is told so often.
const LINE_INTERVAL: Duration = Duration::from_secs(2);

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
        let analysts = self.analysts();
        // A game is written as soon as it is done, even if the next is slow to come.
        let (sender, games) = mpsc::sync_channel(analysts.threads);
        let reader = threads::builder()?.spawn(move || {
            let mut problems = Problems::new(self.encoding);
            let pass_on = |checked: Checked| match check(&checked, flags) {
                Ok(()) => sender.send(checked).map(Ok).map_err(|_| io::ErrorKind::BrokenPipe.into()),
                refusal => Ok(refusal),
            };
            problems.for_each_game(&self.files, flags.game, pass_on).map(|()| problems)
        })?;
        let (bar, mut searches, mut told_at) =
            (ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear), 0, Instant::now());
        let progress = |_| {
            searches += 1;
            let text = format!("analysing game {}, after {searches} searches", bar.position() + 1);
            if io::stderr().is_terminal() {
                bar.set_message(text);
            } else if told_at.elapsed() > LINE_INTERVAL {
                told_at = Instant::now();
                writeln!(io::stderr(), "{text}").ok();
            }
            Ok(())
        };
        analysts.review_all(options, &games, progress, |checked, review| {
            let text = if self.json {
                json(&checked, &review)?
            } else {
                annotate(checked, &review, analysts.effort).to_string()
            };
            bar.inc(1);
            bar.suspend(|| io::stdout().write_all(text.as_bytes()))
        })?;
        drop(bar);
        reader.join().map_err(|_| "the records could not be read")??.conclude("the valid records are analysed")
    }

    fn analysts(&self) -> Analysts {
        let effort = Effort {
            mebibytes: self.hash.map_or(Effort::default().mebibytes, |hash| hash as usize),
            nodes: self.nodes,
            movetime: self.movetime.map(|time| Duration::from_millis(time.into())),
        };
        Analysts { threads: self.threads.map_or_else(threads::cores, usize::from), effort }
    }
}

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
