//! `kyudo selfplay` and `kyudo training`: the engine's half of `scripts/train.py`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::common::{CliResult, GlobalFlags};
use crate::engine::{Game, Variant};
use crate::onitama::{Deal, Position, PvsState, TableFile, TableFolder};
use crate::search::{Memory, Options, PlayedGame, Pool, Sample, SelfPlay};
use crate::util::lines::decoded_lines;
use crate::util::random::{Random, combine, hash_text};

/// Sizes the search's memory. It is kept small, because it is cleared for every game.
const NODES_PER_MEBIBYTE: u64 = 10_000;
const MAX_MEBIBYTES: u64 = 256;
const EFFORT_MEBIBYTES: usize = 16;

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

/// One line of output: a game, with the settings that reproduce it.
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
        let mut memory = Memory::new((2 + self.nodes / NODES_PER_MEBIBYTE).min(MAX_MEBIBYTES) as usize)?;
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

#[derive(Subcommand)]
pub enum Training {
    /// Turn games or labelled positions on standard input into rows for the evaluation to learn
    Inputs,
    /// Turn games on standard input into rows for the policy to learn
    Policy,
    /// Turn games on standard input into rows for the solver's effort network to learn
    Effort,
}

impl Training {
    pub fn run(self, variant: Variant, flags: GlobalFlags, options: Options) -> CliResult {
        if matches!(self, Self::Policy) {
            flags.refuse_search_flags("the policy's rows come from the games alone")?;
        }
        let trainer = variant.spec().training.ok_or("this game has no network to train")?;
        match self {
            Self::Inputs => {
                let mut memory = Memory::new(1)?;
                convert_lines(|line, random, rows| {
                    let samples =
                        if is_game(line) { (trainer.samples)(&game_of(line)?, random)? } else { vec![line.parse()?] };
                    samples.iter().try_for_each(|sample| (trainer.value_row)(sample, &options, &mut memory, rows))
                })
            }
            Self::Policy => convert_lines(|line, random, rows| {
                if is_game(line) {
                    (trainer.policy_rows)(&game_of(line)?, random, rows)
                } else {
                    Ok(line.parse::<Sample>().map(drop)?)
                }
            }),
            Self::Effort => {
                let mut pool = Pool::new(EFFORT_MEBIBYTES)?;
                convert_lines(|line, random, rows| {
                    (trainer.effort_rows)(&game_of(line)?, &options, &mut pool, random, rows)
                })
            }
        }
    }
}

/// A line of a batch is either a game, as `kyudo selfplay` prints it, or a labelled position.
fn is_game(line: &str) -> bool {
    line.starts_with('{')
}

fn game_of<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    serde_json::from_str(line).map_err(|error| match error.is_eof() {
        true => "the game is cut short; delete the batch to have it played again".into(),
        false => error.to_string().replace(" at line 1 ", " at "),
    })
}

/// Writes the rows that `convert` makes of each line of standard input.
fn convert_lines(mut convert: impl FnMut(&str, &mut Random, &mut Vec<u8>) -> CliResult) -> CliResult {
    let (mut output, mut rows) = (io::BufWriter::new(io::stdout().lock()), Vec::new());
    for (number, line) in (1..).zip(decoded_lines(io::stdin().lock())) {
        let line = line?.map_err(|error| format!("line {number}: {error}"))?;
        if !line.is_empty() {
            let mut random = Random::new(hash_text([&line]));
            convert(&line, &mut random, &mut rows).map_err(|error| format!("line {number}: {error}"))?;
            output.write_all(&std::mem::take(&mut rows))?;
        }
    }
    Ok(output.flush()?)
}
