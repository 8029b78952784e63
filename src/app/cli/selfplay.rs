//! `kyudo selfplay`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, value_parser};
use serde::Serialize;

use super::common::CliResult;
use crate::engine::{Game, Variant};
use crate::onitama::{Deal, Position, PvsState, TableFile, TableFolder};
use crate::search::{Memory, Options, PlayedGame, SelfPlay};
use crate::util::random::{Random, combine};

/// The mebibytes of the search: enough for the nodes, and few, since each game clears them.
const NODES_PER_MEBIBYTE: u64 = 10_000;
const MOST_MEBIBYTES: u64 = 256;

#[derive(Args)]
pub struct SelfPlayArguments {
    /// How many games to play
    #[arg(long, default_value_t = 1)]
    games: u64,
    /// The nodes to search for each move
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u64).range(1..))]
    nodes: u64,
    /// Decides the first game; each further game takes the next seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Onitama: play with this file from `kyudo tablebase`, and so with its five cards
    #[arg(long, value_name = "FILE")]
    tablebase: Option<PathBuf>,
}

/// A game, with what it takes to play it again.
#[derive(Serialize)]
struct Line<'a> {
    variant: String,
    seed: u64,
    nodes: u64,
    #[serde(flatten)]
    game: &'a PlayedGame,
}

impl SelfPlayArguments {
    pub fn run(self, variant: Variant, options: Options) -> CliResult {
        let trainer = variant.spec().training.ok_or("this game has no network to train")?;
        let mut memory = Memory::new((2 + self.nodes / NODES_PER_MEBIBYTE).min(MOST_MEBIBYTES) as usize)?;
        let table = self.open_tablebase(variant)?;
        let table_cards = table.as_ref().map(|table| table.contents.cards);
        if let Some(table) = table {
            memory.state::<PvsState>().set_table_folder(TableFolder::of(table));
        }
        let mut self_play = SelfPlay { memory, options, nodes: self.nodes };
        for seed in (0..self.games).map(|game| self.seed.wrapping_add(game)) {
            let mut random = Random::new(combine(seed, variant as u64));
            let fen = match table_cards {
                Some(mut cards) => {
                    random.shuffle(&mut cards);
                    Position::start(Deal(cards)).to_string()
                }
                None => {
                    let start = Game::new(variant).with_deal(Deal::shuffled(random.word(), None));
                    (trainer.other_start)(&mut random).unwrap_or_else(|| start.fen())
                }
            };
            let game = &(trainer.play)(&mut self_play, &fen, &mut random)?;
            let line = serde_json::to_string(&Line { variant: variant.to_string(), seed, nodes: self.nodes, game })?;
            writeln!(io::stdout(), "{line}")?;
        }
        Ok(())
    }

    fn open_tablebase(&self, variant: Variant) -> Result<Option<TableFile>, String> {
        let Some(path) = &self.tablebase else { return Ok(None) };
        if variant != Variant::Onitama {
            return Err("--tablebase needs --game onitama".into());
        }
        TableFile::open_whole(path).map(Some).map_err(|flaw| format!("cannot use {}: {flaw}", path.display()))
    }
}
