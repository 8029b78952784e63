//! A match: its games on threads, its file, and when it is over.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};
use std::thread;

use super::plan;
use super::plan::Plan;
use super::progress::ProgressDisplay;
use super::referee::{Played, Referee};
use super::replay::replay;
use super::resume::Stored;
use super::settings::Stamp;
use super::standings::Standings;
use super::statistics::Sprt;
use super::store::{Store, is_same_file};
use super::summary::{Anchor, Summary};
use crate::app::client::{Cancel, TrafficLog};

pub struct Match {
    pub plan: Plan,
    pub concurrency: usize,
    pub sprt: Option<Sprt>,
    pub anchor: Option<Anchor>,
    pub pgn: Option<PathBuf>,
    pub log: Option<PathBuf>,
    pub resume: bool,
    /// Whether to resume although an engine's files have changed.
    pub accepts_changes: bool,
    pub json: bool,
}

impl Match {
    /// Plays until the games are done, the test has decided or can learn no more, or `cancel` is set.
    pub fn play(&mut self, cancel: &Cancel) -> Result<Summary, String> {
        self.plan.check()?;
        self.check_log_is_apart()?;
        let mut stamp = Stamp::new(&self.plan);
        let mut standings = Standings::new(self.plan.variant, Vec::new());
        let (mut store, mut stored) = (None, Stored::default());
        if let Some(path) = self.pgn.as_deref().filter(|path| self.resume && path.exists()) {
            let store = store.insert(Store::open(path, true)?);
            stored = Stored::recall(store, &mut self.plan, &mut stamp, &mut standings, self.accepts_changes)?;
            stamp.first_size = stored.league_sizes.first().copied().unwrap_or(stamp.first_size);
        }
        let plan = &self.plan;
        plan.check_settings(stored.engines())?;
        standings.names = plan.entrants.iter().map(|entrant| entrant.name.clone()).collect();
        self.anchor.iter().try_for_each(|anchor| anchor.check(std::slice::from_ref(&standings)))?;

        let log = self.log.as_deref().map(|path| self.open_log(path)).transpose()?;
        let mut referees: Vec<_> =
            (0..self.concurrency).map(|_| Referee::new(plan, &stamp, cancel, log.as_ref())).collect();
        referees[0].inspect_engines()?;
        // A new file is made only once the match can start.
        if let Some(path) = self.pgn.as_deref().filter(|_| store.is_none()) {
            store = Some(Store::open(path, false)?);
        }

        if !self.is_over(&standings) {
            let mut progress = ProgressDisplay::new(plan.size(), self.sprt, self.json);
            let fixtures = plan.fixtures(&stored.league_sizes).filter(|fixture| !stored.has(fixture));
            run(referees, fixtures, cancel, |Played { record, players, explanation }| {
                store.iter_mut().try_for_each(|store| store.append(&record))?;
                standings.add(&replay(&record).map_err(|error| error.to_string())?, players);
                progress.show(&record, explanation, &standings);
                Ok(!self.is_over(&standings))
            })?;
        }
        store.iter().try_for_each(Store::check_unchanged)?;
        Ok(Summary::new(&[standings], self.sprt, self.anchor.as_ref()))
    }

    fn open_log(&self, path: &Path) -> Result<TrafficLog, String> {
        let log = TrafficLog::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
        // A new file can be compared only now that it exists.
        self.check_log_is_apart().map(|()| log)
    }

    fn check_log_is_apart(&self) -> Result<(), String> {
        match (&self.log, &self.pgn) {
            (Some(log), Some(pgn)) if is_same_file(log, pgn) => Err("--log and --pgn need a file each".into()),
            _ => Ok(()),
        }
    }

    fn is_over(&self, standings: &Standings) -> bool {
        let is_stale = standings.repeated_pairs_in_a_row >= self.plan.openings.stale_rounds();
        self.sprt.is_some_and(|test| is_stale || test.accepted(&standings.total(0).pairs).is_some())
    }
}

/// Has each referee play games on its own thread, for as long as `keep` wants their records.
fn run(
    referees: Vec<Referee>,
    fixtures: impl Iterator<Item = plan::Fixture> + Send,
    cancel: &Cancel,
    mut keep: impl FnMut(Played) -> Result<bool, String>,
) -> Result<(), String> {
    let fixtures = Mutex::new(fixtures);
    let next_fixture = || fixtures.lock().expect("no referee panics").next();
    thread::scope(|scope| {
        // A referee waits until its game is taken, so at most one finished game is not yet on disk.
        let (finished, records) = mpsc::sync_channel(0);
        let started = referees.into_iter().try_for_each(|mut referee| {
            let finished = finished.clone();
            let work = move || {
                while next_fixture()
                    .and_then(|fixture| referee.play(fixture))
                    .is_some_and(|record| finished.send(record).is_ok())
                {}
            };
            thread::Builder::new()
                .spawn_scoped(scope, work)
                .map(drop)
                .map_err(|error| format!("cannot start a thread: {error}"))
        });
        drop(finished);
        let is_cut_off = started.and_then(|()| {
            for record in &records {
                if !keep(record)? {
                    return Ok(true);
                }
            }
            Ok(false)
        });
        if is_cut_off != Ok(false) {
            cancel.set();
        }
        is_cut_off.map(drop)
    })
}
