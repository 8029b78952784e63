//! `kyudo book`.

use std::io::{self, Write};

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressFinish};

use super::common::{CliResult, Dealing};
use crate::app::arena::{Book, RandomOpenings};
use crate::engine::{Engine, Variant};
use crate::search::Options;

const HASH: usize = 8;

#[derive(Args)]
pub struct BookArguments {
    /// How many openings to print
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// Decides the openings
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The random plies of an opening [default: 4 in Amazons, 2 in Onitama]
    #[arg(long, value_parser = value_parser!(u8).range(..=100))]
    plies: Option<u8>,
    /// The nodes of the search that judges an opening
    #[arg(long, default_value_t = 100_000)]
    nodes: u64,
    /// The most that it may find either side to lead by
    #[arg(long, value_name = "CENTIPAWNS", default_value_t = 30)]
    lead: u16,
    #[command(flatten)]
    dealing: Dealing,
}

impl BookArguments {
    pub fn run(self, variant: Variant, options: Options) -> CliResult {
        self.dealing.check(variant)?;
        let plies = self.plies.map_or(if variant.has_cards() { 2 } else { 4 }, usize::from);
        let candidates = RandomOpenings {
            seed: self.seed,
            plies,
            deck: self.dealing.deck(),
            cards: self.dealing.cards,
            as_codingame: false,
        };
        let book = Book { variant, candidates, nodes: self.nodes, most_lead: self.lead.into() };
        let bar = ProgressBar::new(self.count.into()).with_finish(ProgressFinish::AndClear);
        for game in book.openings(Engine::with(options, HASH)?).take(self.count as usize) {
            bar.suspend(|| writeln!(io::stdout(), "{}", game.position_arguments()))?;
            bar.inc(1);
        }
        match bar.position() {
            found if found < self.count.into() => {
                Err(format!("only {found} openings were found; raise --plies or --lead").into())
            }
            _ => Ok(()),
        }
    }
}
