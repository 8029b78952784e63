//! Shows a match as it goes: a bar on a terminal, and a line for each game in a pipe.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::standings::Standings;
use super::statistics::Sprt;
use super::summary::Results;
use crate::record::Record;

/// Of each entrant's forfeits. The rest are likely to be the same.
const MAX_EXPLANATIONS: u32 = 3;
/// Without a bar, the score is told after so many games.
const GAMES_PER_STATUS: u64 = 50;
/// The steps of a test's bar, from one bound to the other.
const TEST_STEPS: u64 = 1000;

pub struct ProgressDisplay {
    bar: Option<ProgressBar>,
    sprt: Option<Sprt>,
    /// Standard output is then for the summary alone.
    json: bool,
    forfeits: HashMap<usize, u32>,
}

impl ProgressDisplay {
    pub fn new(games: u64, sprt: Option<Sprt>, json: bool) -> Self {
        let bar = (io::stderr().is_terminal() && (json || io::stdout().is_terminal())).then(|| {
            // A test has no length. Its bar shows where the ratio stands between its bounds.
            let (template, length, start) = match sprt {
                Some(_) => ("H0 {bar:30} H1  {prefix} games  {elapsed}\n{msg}", TEST_STEPS, TEST_STEPS / 2),
                None => ("{bar:30} {pos}/{len} games  {elapsed}\n{msg}", games, 0),
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::new(length).with_style(style).with_position(start).with_finish(ProgressFinish::AndClear)
        });
        Self { bar, sprt, json, forfeits: HashMap::new() }
    }

    // A reader that has left is no reason to lose the match, so failures to print are ignored.
    pub fn show(&mut self, record: &Record, explanation: Option<(usize, String)>, standings: &Standings) {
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
            writeln!(io::stderr(), "After {} games, {}", standings.games, self.status(standings).0.replace('\n', ", "))
                .ok();
        }
    }

    /// The first engine's results, and under a test how far it has come from H0 to H1.
    fn status(&self, standings: &Standings) -> (String, Option<f64>) {
        let total = standings.total(0);
        let results = format!("{}: {}", standings.names[0], Results::new(total));
        let Some(test) = self.sprt else { return (results, None) };
        let (ratio, [lower, upper]) = (test.log_likelihood_ratio(&total.pairs), test.bounds());
        (format!("{results}\nLLR {ratio:.2} ({lower:.2}, {upper:.2})"), Some((ratio - lower) / (upper - lower)))
    }
}
