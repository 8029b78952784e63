//! Builds a table into a file. The ledgers are kept in a folder beside it. After each ply a checkpoint records how much
//! of each ledger is valid, so that a killed build can resume.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bytemuck::{cast_slice, pod_collect_to_vec};

use super::build::{Build, Census, Phase, SHORTEST_LISTED_LOSS, Workers};
use super::index::Coverage;
use super::ledger::{Ledger, Written};
use super::table::{Contents, HEADER_BYTES, TableWriter, max_column_bytes, sort_into_column};
use crate::onitama::cards::Card;
use crate::util::checked::CheckedWriter;

/// Columns are sorted in batches of this many for each thread, which bounds the memory that sorting takes.
const COLUMNS_PER_THREAD: usize = 4;

pub enum DiskEvent {
    /// An earlier build's checkpoint cannot be used, for this reason.
    StartsOver(String),
    /// An earlier build has found all losses in up to this many plies.
    Resumes(u64),
    Phase {
        phase: Phase,
        plies: u32,
        losses: u64,
    },
    /// This many columns have been written.
    Written(usize),
}

pub struct DiskBuild {
    pub contents: Contents,
    pub file: PathBuf,
    partial_folder: PathBuf,
}

/// How far a build had got.
struct Checkpoint {
    census: Census,
    is_solved: bool,
    ledgers: Vec<Ledger>,
}

impl DiskBuild {
    /// `cards` are in alphabetical order.
    pub fn new(coverage: Coverage, cards: [Card; 5], folder: &Path) -> Self {
        let contents = Contents { coverage, cards, census: Census::default() };
        let file = folder.join(contents.file_name());
        Self { contents, partial_folder: file.with_extension("partial"), file }
    }

    pub fn memory_bytes(&self, threads: usize) -> u64 {
        let coverage = self.contents.coverage;
        let (sets, columns) = (coverage.set_count() as u64, max_column_bytes(coverage));
        let buffers = columns.min(sets * Ledger::MAX_BUFFER_BYTES);
        Build::bytes(coverage) + buffers + columns.min(columns / sets * (threads * COLUMNS_PER_THREAD) as u64)
    }

    /// Upper bounds on the table's size, and on the disk space that the build needs beyond what it already uses.
    pub fn disk_bytes(&self) -> [u64; 2] {
        let files = fs::read_dir(&self.partial_folder).into_iter().flatten().flatten();
        let taken: u64 = files.flat_map(|file| file.metadata()).map(|file| file.len()).sum();
        let table = max_column_bytes(self.contents.coverage);
        [table, (2 * table).saturating_sub(taken)]
    }

    /// `workers` must never stop.
    pub fn run(&self, workers: &Workers, report: &dyn Fn(DiskEvent)) -> io::Result<Census> {
        fs::create_dir_all(&self.partial_folder)?;
        let census = self.run_locked(workers, report)?;
        fs::remove_dir_all(&self.partial_folder)?;
        Ok(census)
    }

    fn run_locked(&self, workers: &Workers, report: &dyn Fn(DiskEvent)) -> io::Result<Census> {
        let lock = File::create(self.partial_folder.join("lock"))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(io::Error::other("another process is building it"));
        }
        let earlier = self.read_checkpoint().unwrap_or_else(|reason| {
            report(DiskEvent::StartsOver(reason));
            None
        });
        earlier.iter().for_each(|checkpoint| report(DiskEvent::Resumes(checkpoint.census.longest)));
        let (census, ledgers) = match earlier {
            Some(Checkpoint { census, is_solved: true, ledgers }) => (census, ledgers),
            earlier => self.solve(earlier, workers, report)?,
        };
        self.write(census, &ledgers, workers, report)?;
        Ok(census)
    }

    fn ledgers(&self, kind: &str, written: &[Written]) -> io::Result<Vec<Ledger>> {
        let path = |set: usize| self.partial_folder.join(format!("{set}.{kind}"));
        let ledger = |set: usize| Ledger::in_file(path(set), written.get(set).copied().unwrap_or_default());
        (0..self.contents.coverage.set_count()).map(ledger).collect()
    }

    fn solve(
        &self,
        earlier: Option<Checkpoint>,
        workers: &Workers,
        report: &dyn Fn(DiskEvent),
    ) -> io::Result<(Census, Vec<Ledger>)> {
        let mut build = Build::new(self.contents.coverage, &self.contents.cards).map_err(io::Error::other)?;
        let (plies, losses) = match earlier {
            Some(earlier) => (earlier.census.longest, earlier.ledgers),
            None => (0, self.ledgers("losses", &[])?),
        };
        build.use_ledgers(self.ledgers("first", &[])?, losses, plies as u32);
        while build.phase != Phase::Complete {
            report(DiskEvent::Phase { phase: build.phase, plies: build.plies, losses: build.census.losses });
            build.advance(workers)?;
            if build.plies >= SHORTEST_LISTED_LOSS && matches!(build.phase, Phase::FindWins | Phase::Complete) {
                self.write_checkpoint(&build)?;
            }
        }
        Ok((build.census, build.ledgers))
    }

    fn write(
        &self,
        census: Census,
        ledgers: &[Ledger],
        workers: &Workers,
        report: &dyn Fn(DiskEvent),
    ) -> io::Result<()> {
        let (coverage, draft) = (self.contents.coverage, self.partial_folder.join("table"));
        let mut writer = TableWriter::create(&draft, &Contents { census, ..self.contents })?;
        let (batch, workers) = (workers.threads * COLUMNS_PER_THREAD, Workers { progress: &|| (), ..*workers });
        for (number, (ledgers, sets)) in ledgers.chunks(batch).zip(coverage.sets().chunks(batch)).enumerate() {
            report(DiskEvent::Written(number * batch));
            let mut columns = vec![Vec::new(); sets.len()];
            workers.share(columns.iter_mut(), 0, |index, column| {
                sort_into_column(&ledgers[index], coverage.opposing_sets(sets[index])).map(|sorted| *column = sorted)
            })?;
            columns.iter().try_for_each(|column| writer.add(column))?;
        }
        writer.finish()?;
        fs::rename(draft, &self.file)
    }

    /// A checkpoint holds a table header, a byte that says whether all losses are found, and each ledger's [`Written`].
    fn write_checkpoint(&self, build: &Build) -> io::Result<()> {
        let written: Vec<Written> = build.ledgers.iter().map(|ledger| ledger.written).collect();
        let (draft, is_solved) = (self.partial_folder.join("checkpoint.new"), build.phase == Phase::Complete);
        let mut writer = CheckedWriter::create(&draft)?;
        writer.write_all(&Contents { census: build.census, ..self.contents }.header())?;
        writer.write_all(&[&[is_solved.into()], cast_slice(&written)].concat())?;
        writer.finish()?;
        fs::rename(draft, self.partial_folder.join("checkpoint"))
    }

    fn read_checkpoint(&self) -> Result<Option<Checkpoint>, String> {
        let path = self.partial_folder.join("checkpoint");
        if !path.exists() {
            return Ok(None);
        }
        let (contents, file) = Contents::open(&path).map_err(|flaw| format!("{}: {flaw}", path.display()))?;
        let is_ours = contents.is_like(&self.contents);
        let Some([is_solved, written @ ..]) = file.read(HEADER_BYTES..file.len()).filter(|_| is_ours) else {
            return Err(format!("{} is damaged", path.display()));
        };
        let ledgers = self.ledgers("losses", &pod_collect_to_vec(written)).map_err(|error| error.to_string())?;
        ledgers.iter().try_for_each(|ledger| ledger.all().map(drop)).map_err(|error| error.to_string())?;
        Ok(Some(Checkpoint { census: contents.census, is_solved: *is_solved == 1, ledgers }))
    }
}
