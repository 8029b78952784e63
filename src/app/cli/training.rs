//! `kyudo training`: the engine's half of `scripts/train.py`.

use std::io::{self, BufWriter, Write};

use clap::Subcommand;

use super::common::CliResult;
use crate::engine::{Game, Variant};
use crate::onitama::Deal;
use crate::search::{Memory, Options, SelfPlay};
use crate::util::random::{Random, combine};

#[derive(Subcommand)]
pub enum Training {
    /// Play games and print their labelled positions
    Games {
        /// The seed of the first game; each further game takes the next
        #[arg(long)]
        seed: u64,
        #[arg(long)]
        games: u64,
        /// The nodes to search for each move
        #[arg(long)]
        nodes: u64,
    },
    /// Turn labelled positions on standard input into rows of network inputs
    Inputs,
}

impl Training {
    pub fn run(self, variant: Variant, options: Options) -> CliResult {
        let trainer = variant.spec().training.ok_or("this game has no network to train")?;
        let mut output = BufWriter::new(io::stdout().lock());
        match self {
            Self::Games { seed, games, nodes } => {
                let mut self_play = SelfPlay { memory: Memory::new(2)?, options, nodes };
                for seed in (0..games).map(|game| seed.wrapping_add(game)) {
                    let mut random = Random::new(combine(seed, variant as u64));
                    let start = Game::new(variant).with_deal(Deal::shuffled(random.word(), None));
                    let fen = (trainer.other_start)(&mut random).unwrap_or_else(|| start.fen());
                    (trainer.write_game)(&mut self_play, &fen, &mut random, &mut output)?;
                }
            }
            Self::Inputs => (trainer.write_inputs)(&options, &mut io::stdin().lock(), &mut output)?,
        }
        Ok(output.flush()?)
    }
}
