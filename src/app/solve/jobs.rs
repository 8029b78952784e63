//! Runs a proof's jobs on several threads. The calling thread owns the tree and the folder, and shows the progress.

use std::error::Error;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::HumanDuration;

use super::folder::{Folder, Writer};
use super::tree::{Finding, Job, Outcome, Report, Task, Tree};
use crate::app::arena::Shard;
use crate::engine::{Engine, EngineError, Game, Variant};
use crate::game::Move;
use crate::onitama::{SharedTable, Workers};
use crate::search::{Limits, Options, Pool, Proof, Stopper, Table};
use crate::util::threads;

/// A rating gets the solver's nodes divided by this.
const RATING_DIVISOR: u64 = 8;
/// A rating has a table of a fixed size where memory allows, so that shards on different machines choose the same move.
const RATING_MEBIBYTES: usize = 32;
pub(super) const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

/// What one run may use, and its part of the work.
pub struct Resources {
    pub threads: usize,
    /// For each thread. It is at least 2.
    pub mebibytes: usize,
    pub shard: Shard,
    /// The solver's limit for one job.
    pub job_nodes: u64,
    /// A folder of Onitama tablebases.
    pub tablebases: Option<PathBuf>,
    /// Without that folder, an Onitama proof builds a table of its own, if the memory allows.
    pub shared_table: Option<Arc<SharedTable>>,
    pub options: Options,
}

impl Resources {
    /// Builds the shared table, if the proof in the `tree` has become long enough.
    pub fn build_table_if_due(&self, tree: &Tree) -> Result<(), String> {
        let Self { threads, options: Options { instruction_set, .. }, .. } = *self;
        let workers = Workers { threads, instruction_set, stopped: &|| false, progress: &|| () };
        let built = self.shared_table.iter().try_for_each(|table| table.build_if_due(tree.root.spent, &workers));
        built.map_err(|error| format!("{error}; lower --hash"))
    }
}

/// The mebibytes of each thread's two engines, and of the table that all threads share.
struct Memory {
    rater: usize,
    solver: usize,
    shared: usize,
}

impl Memory {
    fn new(variant: Variant, Resources { threads, mebibytes, .. }: &Resources) -> Self {
        let rater = (mebibytes / 4).clamp(1, RATING_MEBIBYTES);
        // Amazons jobs have many positions in common, so most of the memory goes to the shared table.
        let solver = if variant == Variant::Onitama { mebibytes - rater } else { rater };
        Self { rater, solver, shared: threads * (mebibytes - rater - solver) }
    }
}

/// A job that has been handed out.
#[derive(Clone)]
struct Running {
    job: Job,
    stopper: Stopper,
}

/// Works until the root is proved, or the shard has no job left.
pub fn prove(folder: &mut Folder, resources: &Resources) -> Result<(), Box<dyn Error>> {
    if folder.tree.root.result.is_some() {
        return Ok(());
    }
    let (mut writer, tree) = (folder.create_file()?, &mut folder.tree);
    let ((assign, jobs), (answer, reports)) = (mpsc::channel::<Running>(), mpsc::channel());
    let (jobs, game) = (&Mutex::new(jobs), &tree.game.clone());
    let memory = &Memory::new(game.variant(), resources);
    let shared = (memory.shared > 0).then(|| Pool::new(memory.shared)).transpose()?.map(Pool::leak);
    thread::scope(move |scope| {
        for _ in 0..resources.threads {
            let (mut worker, answer) = (Worker::new(game, resources, memory, shared)?, answer.clone());
            threads::builder()?.spawn_scoped(scope, move || {
                while let Some(running) = jobs.lock().ok().and_then(|jobs| jobs.recv().ok()) {
                    // Forward a panic, or the calling thread would wait for this report for ever.
                    let report = catch_unwind(AssertUnwindSafe(|| worker.run(&running)));
                    answer.send((running.job, report)).ok();
                }
            })?;
        }
        let mut running = Vec::new();
        // The jobs are stopped even after a panic, or the scope would wait for them.
        let result = catch_unwind(AssertUnwindSafe(|| {
            coordinate(tree, &mut writer, resources, &mut running, &assign, &reports)
        }));
        running.iter().for_each(|running| running.stopper.stop());
        Ok(result.unwrap_or_else(|panic| resume_unwind(panic))?)
    })
}

/// Hands out jobs and stores their reports.
fn coordinate(
    tree: &mut Tree,
    writer: &mut Writer,
    resources: &Resources,
    running: &mut Vec<Running>,
    assign: &Sender<Running>,
    reports: &Receiver<(Job, thread::Result<Report>)>,
) -> Result<(), String> {
    let (started, spent_before) = (Instant::now(), tree.root.spent);
    let mut shown_at = started;
    loop {
        if tree.root.result.is_none() {
            resources.build_table_if_due(tree)?;
        }
        while running.len() < resources.threads
            && let jobs = Vec::from_iter(running.iter().map(|running| &running.job))
            && let Some(job) = tree.next_job(&jobs, resources.shard, resources.job_nodes)
        {
            let next = Running { job, stopper: Stopper::new() };
            assign.send(next.clone()).expect("the receiver outlives this function");
            running.push(next);
        }
        if running.is_empty() {
            return Ok(());
        }
        if let Ok((job, report)) = reports.recv_timeout(PROGRESS_INTERVAL.saturating_sub(shown_at.elapsed())) {
            running.retain(|running| running.job != job);
            let report = report.unwrap_or_else(|panic| resume_unwind(panic));
            if !tree.is_needless(&job) {
                tree.add(&report)
                    .map_err(|error| format!("the result after '{}' is not stored: {error}", report.line))?;
                writer.append(&report)?;
            }
            running.iter().filter(|other| tree.is_needless(&other.job)).for_each(|other| other.stopper.stop());
        }
        if shown_at.elapsed() >= PROGRESS_INTERVAL {
            shown_at = Instant::now();
            let speed = (tree.root.spent - spent_before) as f64 / started.elapsed().as_secs_f64();
            show_progress(tree, speed, resources.shard);
        }
    }
}

fn show_progress(tree: &Tree, nodes_per_second: f64, shard: Shard) {
    let time = tree.nodes_left().and_then(|nodes| Duration::try_from_secs_f64(nodes / nodes_per_second).ok());
    let whole = if shard.count > 1 { " for all shards" } else { "" };
    let estimate = time.map_or_else(String::new, |time| format!("; about {} left{whole}", HumanDuration(time)));
    writeln!(io::stderr(), "{}{estimate}", tree.progress()).ok();
}

/// One thread. It has two engines, because an ordinary search would clear the solver's table, which serves later jobs.
struct Worker<'a> {
    root: &'a Game,
    solver: Engine,
    rater: Engine,
    job_nodes: u64,
}

impl<'a> Worker<'a> {
    fn new(
        root: &'a Game,
        resources: &Resources,
        memory: &Memory,
        shared: Option<Table<'static>>,
    ) -> Result<Self, EngineError> {
        let engine = |mebibytes: usize, shared_proofs| {
            let mut engine = Engine::with(Options { shared_proofs, ..resources.options.clone() }, mebibytes)?;
            engine.set_tablebase_path(resources.tablebases.as_deref()).map(|_| engine)
        };
        let (solver, rater) = (engine(memory.solver, shared)?, engine(memory.rater, None)?);
        solver.prepare_for_jobs(resources.shared_table.clone());
        Ok(Self { root, solver, rater, job_nodes: resources.job_nodes })
    }

    fn run(&mut self, Running { job, stopper }: &Running) -> Report {
        let mut game = self.root.clone();
        job.line.iter().for_each(|&action| game.play(action));
        let search = |engine: &mut Engine, moves: &[Move], limits: Limits| {
            engine.analyse_moves(&game, moves, limits, stopper, |_| ()).expect("a job has legal moves")
        };
        let (analysis, finding) = match &job.task {
            Task::Solve => {
                let limits = Limits { solve: true, result_only: true, ..Limits::nodes(self.job_nodes) };
                let analysis = search(&mut self.solver, &[], limits);
                let r#move = analysis.best_move().to_string();
                let finding = match analysis.verdict() {
                    Some(Proof::Win(_)) => Finding::Proved { result: Outcome::Win, r#move },
                    Some(Proof::Loss(_)) => Finding::Proved { result: Outcome::Loss, r#move },
                    Some(Proof::Draw) => Finding::Proved { result: Outcome::Draw, r#move },
                    None => Finding::Unproved,
                };
                (analysis, finding)
            }
            Task::Rate(moves) => {
                self.rater.clear();
                let limits = Limits { result_only: true, ..Limits::nodes(self.job_nodes.div_ceil(RATING_DIVISOR)) };
                let analysis = search(&mut self.rater, moves, limits);
                let finding =
                    Finding::Rated { r#move: analysis.best_move().to_string(), score: analysis.score().rank() };
                (analysis, finding)
            }
        };
        let line = Vec::from_iter(job.line.iter().map(Move::to_string)).join(" ");
        Report { line, finding, nodes: analysis.nodes() }
    }
}
