//! `kyudo tablebase`: builds an Onitama table on disk, shows the progress, and prints the table's statistics.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, value_parser};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::common::CliResult;
use crate::onitama::{Card, Census, Coverage, Deal, DiskBuild, DiskEvent, Phase, TableFile, TableFlaw, Workers};
use crate::search::Options;
use crate::util::memory;
use crate::util::threads::cores;

#[derive(Args)]
pub struct TablebaseArguments {
    /// The five cards, in any order
    #[arg(long, value_name = "A,B,C,D,E", value_parser = Deal::parse)]
    cards: Deal,
    /// The most men on the board, of which a side has at most half, rounded up, or three
    #[arg(long, default_value_t = 6, value_parser = value_parser!(u8).range(*Coverage::MEN.start() as i64..=*Coverage::MEN.end() as i64))]
    men: u8,
    /// The folder for the table, which the option Tablebase Path then names
    #[arg(long, default_value = ".")]
    dir: PathBuf,
    /// [default: all]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl TablebaseArguments {
    pub fn run(self, options: &Options) -> CliResult {
        let coverage = Coverage { men: self.men.into() };
        let build = DiskBuild::new(coverage, self.cards.sorted(), &self.dir);
        let census = match self.finished(&build)? {
            Some(census) => census,
            None => self
                .build(&build, options)
                .map_err(|error| format!("cannot build {}: {error}", build.file.display()))?,
        };
        let Census { wins_at_once, losses, draws, longest } = census;
        let (positions, size) = (coverage.positions(), HumanBytes(build.file.metadata()?.len()));
        let wins = positions.saturating_sub(losses.saturating_add(draws));
        let [positions, wins, at_once, losses, draws] = [positions, wins, wins_at_once, losses, draws].map(HumanCount);
        let mut out = io::stdout();
        writeln!(out, "{}: {size}, {positions} positions", build.file.display())?;
        writeln!(out, "won    {wins}, of which {at_once} at once")?;
        writeln!(out, "lost   {losses}, the longest in {longest} plies")?;
        Ok(writeln!(out, "drawn  {draws}")?)
    }

    /// The table's statistics, if an intact file for it already exists. Fails if the file must not be overwritten.
    fn finished(&self, build: &DiskBuild) -> Result<Option<Census>, String> {
        if !build.file.exists() {
            return Ok(None);
        }
        let reason = match TableFile::open_whole(&build.file).map(|file| file.contents) {
            Ok(contents) if contents.is_like(&build.contents) => return Ok(Some(contents.census)),
            Ok(contents) => format!("it holds {}, so rename it", contents.file_name().display()),
            Err(later @ TableFlaw::Format(_)) => later.to_string(),
            Err(flaw) => {
                say(&format!("{} is built anew: {flaw}", build.file.display()));
                return Ok(None);
            }
        };
        Err(format!("{} is left as it is: {reason}", build.file.display()))
    }

    fn build(&self, build: &DiskBuild, options: &Options) -> io::Result<Census> {
        let threads = self.threads.map_or_else(cores, usize::from);
        self.check_room(build, threads)?;
        let style = ProgressStyle::with_template("{bar:30} {elapsed:>4}  {msg}").expect("the template is valid");
        let tasks = Coverage { men: self.men.into() }.set_count() as u64;
        let bar = ProgressBar::new(3 * tasks).with_style(style).with_finish(ProgressFinish::AndClear);
        let (instruction_set, progress) = (options.instruction_set, || bar.inc(1));
        let workers = Workers { threads, instruction_set, stopped: &|| false, progress: &progress };
        build.run(&workers, &|event| show(event, &bar, tasks))
    }

    fn check_room(&self, build: &DiskBuild, threads: usize) -> io::Result<()> {
        let (for_memory, [table, for_disk]) = (build.memory_bytes(threads), build.disk_bytes());
        let [memory, disk, table] = [for_memory, for_disk, table].map(HumanBytes);
        let are_printed = self.cards.0.iter().all(|card| Card::printed().any(|printed| printed.steps == card.steps));
        let caveat = if are_printed { "" } else { "; invented cards may take more" };
        say(&format!(
            "{} men need {memory} of memory, and up to {disk} of disk for a table of up to {table}{caveat}",
            self.men
        ));
        if memory::reserve(usize::try_from(for_memory).unwrap_or(usize::MAX)).is_err() {
            return Err(io::Error::other(format!("the machine cannot spare {memory} of memory")));
        }
        fs::create_dir_all(&self.dir)?;
        match fs4::available_space(&self.dir)? {
            free if free < for_disk => Err(io::Error::other(format!("the disk has only {} free", HumanBytes(free)))),
            _ => Ok(()),
        }
    }
}

/// Ignores a failure to print, because a closed pipe must not abort the build.
fn say(text: &str) {
    writeln!(io::stderr(), "{text}").ok();
}

/// The number of plies is not known in advance, so the bar refills for every two. Without a terminal, lines are printed
/// instead.
fn show(event: DiskEvent, bar: &ProgressBar, tasks: u64) {
    let begin = |status: String| {
        if bar.is_hidden() {
            say(&status);
        }
        bar.set_position(0);
        bar.set_message(status);
    };
    match event {
        DiskEvent::StartsOver(reason) => bar.suspend(|| say(&format!("starting over, since {reason}"))),
        DiskEvent::Resumes(plies) => bar.suspend(|| say(&format!("resuming after ply {plies}"))),
        DiskEvent::Phase { phase: Phase::Start, .. } => begin("ply 1".into()),
        DiskEvent::Phase { phase: Phase::FindLosses, plies, losses } => {
            begin(format!("ply {plies}, {} losses so far", HumanCount(losses)));
        }
        DiskEvent::Phase { phase, .. } => bar.set_position(if phase == Phase::MarkLosses { tasks } else { 2 * tasks }),
        DiskEvent::Written(0) => begin("writing the table".into()),
        DiskEvent::Written(columns) => bar.set_position(3 * columns as u64),
    }
}
