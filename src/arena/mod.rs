//! Engine matches. The arena is the referee, and reaches engines only through their protocols.

pub mod botzone;
pub mod entrant;
pub mod limits;
pub mod openings;
pub mod plan;
mod player;
mod progress;
mod referee;
pub mod report;
mod standings;
pub mod statistics;
mod store;
pub mod summary;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::client::Cancel;
use crate::pgn::Record;
use plan::Plan;
use progress::Progress;
use referee::Referee;
use standings::{GameId, Standings};
use statistics::Sprt;
use store::Store;
use summary::Summary;

pub struct Match {
    pub plan: Plan,
    pub concurrency: usize,
    pub sprt: Option<Sprt>,
    pub pgn: Option<PathBuf>,
    pub resume: bool,
    pub json: bool,
}

impl Match {
    /// Plays until the games are done, the test has decided, or `cancel` is set.
    pub fn play(&self, cancel: &Cancel) -> Result<Summary, String> {
        let (plan, identity) = (&self.plan, self.plan.identity());
        plan.check()?;
        let mut referees: Vec<_> = (0..self.concurrency).map(|_| Referee::new(plan, &identity, cancel)).collect();
        referees[0].inspect_engines()?;
        let mut standings = Standings::default();
        for entrant in &plan.entrants {
            standings.enter(&entrant.name);
        }
        let mut store = self.pgn.as_ref().map(|path| Store::open(path, self.resume)).transpose()?;
        let mut played = HashSet::new();
        if let Some(store) = store.as_mut().filter(|_| self.resume) {
            store.resume(|record| recall(record, &identity, &mut played, &mut standings))?;
        }

        let is_decided =
            |standings: &Standings| self.sprt.is_some_and(|test| test.accepted(&standings.total(0).pairs).is_some());
        if !is_decided(&standings) {
            let progress = Progress::new(plan.size(), self.json);
            let fixtures = plan.fixtures().filter(|fixture| !played.contains(&fixture.number));
            run(referees, fixtures, cancel, |record| {
                store.iter_mut().try_for_each(|store| store.append(&record))?;
                standings.add(&record);
                progress.show(&record, &standings);
                Ok(!is_decided(&standings))
            })?;
        }
        Ok(Summary::new(&standings, self.sprt))
    }
}

/// Counts a game from before the match was resumed.
fn recall(record: &Record, identity: &str, played: &mut HashSet<u64>, standings: &mut Standings) -> Result<(), String> {
    let id = GameId::of(record).filter(|id| id.identity == identity);
    let id =
        id.ok_or("this game is from another match: the variant, engines, limits, seed and openings must be the same")?;
    report::check(record)?;
    if played.insert(id.number) {
        standings.add(record);
    }
    Ok(())
}

/// Has each referee play games on its own thread, for as long as `keep` wants their records.
fn run(
    referees: Vec<Referee>,
    fixtures: impl Iterator<Item = plan::Fixture> + Send,
    cancel: &Cancel,
    mut keep: impl FnMut(Record) -> Result<bool, String>,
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
        let last = started.map(|()| records.iter().map(&mut keep).find(|wanted| wanted != &Ok(true)));
        if !matches!(last, Ok(None)) {
            cancel.set();
        }
        last?.transpose().map(drop)
    })
}
