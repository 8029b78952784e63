//! `kyudo play` and `kyudo serve`.

use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};

use super::common::{CliResult, Dealing};
use super::records::EncodingArgument;
use crate::app::client::Launch;
use crate::app::terminal::{PlayError, PlaySettings};
use crate::app::{terminal, web};
use crate::engine::Game;
use crate::game::Side;
use crate::onitama::Deal;
use crate::search::{Options, Skill};
use crate::util::random::fresh_seed;

#[derive(Clone, Copy, ValueEnum)]
enum Colour {
    #[value(alias = "p1")]
    White,
    #[value(alias = "p2")]
    Black,
    Red,
    Blue,
}

#[derive(Args)]
pub struct PlayArguments {
    /// The engine's skill, from 0 for a beginner to 20 for full strength
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(..=i64::from(Skill::FULL.level)))]
    level: u32,
    /// Your colour; white and red are the same side
    #[arg(long, default_value = "white", ignore_case = true)]
    side: Colour,
    /// The most that the engine thinks about a move
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    movetime: u32,
    /// Start from this position
    #[arg(long, conflicts_with_all = ["cards", "deck"])]
    fen: Option<String>,
    #[command(flatten)]
    dealing: Dealing,
    /// Decides the deal and the engine's lapses [default: a new one for each game]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    records: EncodingArgument,
}

impl PlayArguments {
    pub fn run(self, launch: &Launch) -> CliResult {
        let variant = launch.variant;
        self.dealing.check(variant)?;
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let start = match &self.fen {
            Some(fen) => Game::from_fen(variant, fen)?,
            None => {
                Game::new(variant).with_deal(self.dealing.cards.unwrap_or(Deal::shuffled(seed, self.dealing.deck())))
            }
        };
        let settings = PlaySettings {
            engine: launch.program(&[])?,
            setup: format!("position fen {}", start.fen()),
            human: if matches!(self.side, Colour::White | Colour::Red) { Side::P1 } else { Side::P2 },
            level: self.level,
            seed: seed as u32 >> 1,
            movetime: Duration::from_millis(self.movetime.into()),
            encoding: self.records.encoding,
        };
        terminal::play(settings).map_err(|error| match error {
            PlayError::Io(error) => error.into(),
            error => error.into(),
        })
    }
}

#[derive(Args)]
pub struct ServeArguments {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8642)]
    port: u16,
}

impl ServeArguments {
    pub fn run(self, launch: &Launch, options: Options) -> CliResult {
        Ok(web::serve(self.port, launch.program(&[])?, options)?)
    }
}
