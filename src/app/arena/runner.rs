//! Runs a match: plays its games on threads, stores them, and decides when it is over. Progress is shown as a bar on a
//! terminal, and as a line for each game in a pipe.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::live::Live;
use super::plan::{Fixture, Plan};
use super::referee::{Played, Referee, replay};
use super::resume::{Stored, Tagger};
use super::standings::Standings;
use super::statistics::Sprt;
use super::store::Store;
use super::summary::{Anchor, Results, Summary};
use crate::app::client::Cancel;
use crate::app::system::check_apart;
use crate::record::Record;

/// How many of an entrant's forfeits get a diagnosis. Later ones probably have the same cause.
const MAX_EXPLANATIONS: u32 = 3;
/// Without a progress bar, the score is printed at this interval.
const GAMES_PER_STATUS: u64 = 50;
/// The length of the SPRT's bar, which runs from the lower bound to the upper.
const TEST_STEPS: u64 = 1000;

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
    /// Plays until all games are done, the SPRT has decided, games under the SPRT only repeat, or `cancel` is set.
    pub fn play(&mut self, cancel: &Cancel, live: Option<&Live>) -> Result<Summary, String> {
        self.plan.check()?;
        self.check_log_is_apart()?;
        let mut tagger = Tagger::new(&self.plan);
        let mut standings = Standings::new(self.plan.variant);
        let (mut store, mut stored) = (None, Stored::default());
        if let Some(path) = self.pgn.as_deref().filter(|path| self.resume && path.exists()) {
            let store = store.insert(Store::open(path, true)?);
            stored = Stored::recall(store, &mut self.plan, &mut tagger, &mut standings, self.accepts_changes)?;
            tagger.first_size = stored.league_sizes.first().copied().unwrap_or(tagger.first_size);
        }
        let plan = &self.plan;
        plan.check_settings(stored.engines())?;
        standings.names = plan.entrants.iter().map(|entrant| entrant.name.clone()).collect();
        self.anchor.iter().try_for_each(|anchor| anchor.check(std::slice::from_ref(&standings)))?;

        let log = self.log.as_deref().map(|path| self.open_log(path)).transpose()?;
        let feed = |index| live.map(|live| live.feed(index)).unwrap_or_default();
        let referee = |index| Referee::new(plan, &tagger, cancel, log.as_ref(), feed(index));
        let mut referees: Vec<_> = (0..self.concurrency).map(referee).collect();
        referees[0].inspect_engines()?;
        // Create a new file only once it is clear that the match can start.
        if let Some(path) = self.pgn.as_deref().filter(|_| store.is_none()) {
            store = Some(Store::open(path, false)?);
        }

        let size = plan.size();
        live.iter().for_each(|live| live.publish(&standings, size, None));
        if !self.is_over(&standings) {
            let mut progress = ProgressDisplay::new(size, self.sprt, self.json);
            let fixtures = plan.fixtures(&stored.league_sizes).filter(|fixture| !stored.has(fixture));
            run(referees, fixtures, cancel, |Played { record, players, explanation }| {
                store.iter_mut().try_for_each(|store| store.append(&record))?;
                standings.add(&replay(&record).map_err(|error| error.to_string())?, players);
                progress.show(&record, explanation, &standings);
                live.iter().for_each(|live| live.publish(&standings, size, Some(&record)));
                Ok(!self.is_over(&standings))
            })?;
        }
        store.iter().try_for_each(Store::check_unchanged)?;
        Ok(Summary::new(&[standings], self.sprt, self.anchor.as_ref()))
    }

    fn open_log(&self, path: &Path) -> Result<Arc<File>, String> {
        let log = File::options().append(true).create(true).open(path);
        let log = log.map_err(|error| format!("cannot open {}: {error}", path.display()))?;
        // A new file can be compared only now that it exists.
        self.check_log_is_apart().map(|()| Arc::new(log))
    }

    fn check_log_is_apart(&self) -> Result<(), String> {
        check_apart(("--log", &self.log), ("--pgn", &self.pgn))
    }

    fn is_over(&self, standings: &Standings) -> bool {
        let is_stale = standings.repeated_pairs_in_a_row >= self.plan.openings.stale_rounds();
        self.sprt.is_some_and(|test| is_stale || test.accepted(&standings.total(0).pairs).is_some())
    }
}

/// Runs each referee on its own thread, and passes each finished game to `keep` until that returns false.
fn run(
    referees: Vec<Referee>,
    fixtures: impl Iterator<Item = Fixture> + Send,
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
                let mut games = std::iter::from_fn(|| referee.play(next_fixture()?));
                games.try_for_each(|played| finished.send(played).ok())
            };
            let thread = thread::Builder::new().spawn_scoped(scope, work);
            thread.map(drop).map_err(|error| format!("cannot start a thread: {error}"))
        });
        drop(finished);
        let early_end = || records.iter().map(&mut keep).find(|goes_on| *goes_on != Ok(true));
        let Some(outcome) = started.err().map(Err).or_else(early_end) else { return Ok(()) };
        cancel.set();
        outcome.map(drop)
    })
}

struct ProgressDisplay {
    bar: Option<ProgressBar>,
    sprt: Option<Sprt>,
    /// With `--json`, standard output carries only the summary.
    json: bool,
    forfeits: HashMap<usize, u32>,
}

impl ProgressDisplay {
    fn new(games: u64, sprt: Option<Sprt>, json: bool) -> Self {
        let bar = (io::stderr().is_terminal() && (json || io::stdout().is_terminal())).then(|| {
            // An SPRT has no fixed length, so its bar shows where the LLR stands between the bounds.
            let (template, length, start) = match sprt {
                Some(_) => ("H0 {bar:30} H1  {prefix} games  {elapsed}\n{msg}", TEST_STEPS, TEST_STEPS / 2),
                None => ("{bar:30} {pos}/{len} games  {elapsed}\n{msg}", games, 0),
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::new(length).with_style(style).with_position(start).with_finish(ProgressFinish::AndClear)
        });
        Self { bar, sprt, json, forfeits: HashMap::new() }
    }

    /// Ignores failures to print, because a closed pipe must not abort the match.
    fn show(&mut self, record: &Record, explanation: Option<(usize, String)>, standings: &Standings) {
        let tag = |name| record.tag(name).unwrap_or_default();
        let result = record.result.to_pgn();
        let line = format!("Game {}: {} vs {}: {result} ({})", tag("Round"), tag("White"), tag("Black"), tag("Reason"));
        if self.bar.is_none() && !self.json {
            writeln!(io::stdout(), "{line}").ok();
        }
        if let Some((entrant, explanation)) = explanation {
            let heading = format!("Forfeit in game {}: {}", tag("Round"), tag("Reason"));
            let text = match *self.forfeits.entry(entrant).and_modify(|count| *count += 1).or_insert(1) {
                ..=MAX_EXPLANATIONS => heading + &explanation,
                _ => heading,
            };
            let print = || drop(writeln!(io::stderr(), "{text}"));
            self.bar.as_ref().map_or_else(print, |bar| bar.suspend(print));
        }
        if let Some(bar) = &self.bar {
            let (status, share) = self.status(standings);
            bar.set_position(share.map_or(standings.games, |share| (share * TEST_STEPS as f64) as u64));
            bar.set_prefix(standings.games.to_string());
            bar.set_message(status);
        } else if !self.json && standings.games.is_multiple_of(GAMES_PER_STATUS) {
            let status = self.status(standings).0.replace('\n', ", ");
            writeln!(io::stderr(), "After {} games, {status}", standings.games).ok();
        }
    }

    /// The first engine's results and, under an SPRT, the LLR as a fraction of the way from H0 to H1.
    fn status(&self, standings: &Standings) -> (String, Option<f64>) {
        let total = standings.total(0);
        let results = format!("{}: {}", standings.names[0], Results::new(total));
        let Some(test) = self.sprt else { return (results, None) };
        let (ratio, [lower, upper]) = (test.log_likelihood_ratio(&total.pairs), test.bounds());
        (format!("{results}\nLLR {ratio:.2} ({lower:.2}, {upper:.2})"), Some((ratio - lower) / (upper - lower)))
    }
}
