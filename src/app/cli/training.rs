//! `kyudo training`: the engine's half of `scripts/train.py`.

use std::io::{self, BufWriter, Write};

use clap::Subcommand;

use super::common::CliResult;
use crate::app::training::{SelfPlay, write_inputs};
use crate::engine::Variant;
use crate::search::{Memory, Pool};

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
    pub fn run(self, variant: Variant) -> CliResult {
        let mut output = BufWriter::new(io::stdout().lock());
        match self {
            Self::Games { seed, games, nodes } => {
                let mut self_play = SelfPlay { memory: Memory::new(Pool::new(2)?), nodes };
                (0..games).try_for_each(|game| self_play.write_game(variant, seed.wrapping_add(game), &mut output))?;
            }
            Self::Inputs => write_inputs(variant, io::stdin().lock(), &mut output)?,
        }
        Ok(output.flush()?)
    }
}
