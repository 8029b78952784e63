//! Shows a match as it goes: a bar on a terminal, and a line for each game in a pipe.

use std::io::{self, IsTerminal, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::referee::FORFEITS;
use super::standings::Standings;
use super::summary::Results;
use crate::record::{Record, result_text};

pub enum ProgressDisplay {
    Bar(ProgressBar),
    Lines,
    Silent,
}

impl ProgressDisplay {
    /// With `json`, standard output is for the summary alone.
    pub fn new(games: u64, json: bool) -> Self {
        if io::stderr().is_terminal() && (json || io::stdout().is_terminal()) {
            let style = ProgressStyle::with_template("{bar:24} {pos}/{len} {elapsed}  {wide_msg}")
                .expect("the template is valid");
            Self::Bar(ProgressBar::new(games).with_style(style).with_finish(ProgressFinish::AndClear))
        } else if json {
            Self::Silent
        } else {
            Self::Lines
        }
    }

    pub fn show(&self, record: &Record, standings: &Standings) {
        let tag = |name| record.tag(name).unwrap_or_default();
        let result = result_text(record.result);
        let line = format!("Game {}: {} vs {}: {result} ({})", tag("Round"), tag("White"), tag("Black"), tag("Reason"));
        match self {
            Self::Bar(bar) => {
                if FORFEITS.contains(&tag("Termination")) {
                    bar.println(line);
                }
                bar.set_position(standings.games);
                bar.set_message(format!("{}: {}", standings.names[0], Results::new(standings.total(0))));
            }
            // A reader that has left is no reason to lose the match.
            Self::Lines => drop(writeln!(io::stdout(), "{line}")),
            Self::Silent => {}
        }
    }
}
