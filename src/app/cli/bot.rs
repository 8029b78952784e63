//! `kyudo bot`.

use std::time::Duration;

use clap::{Args, ValueEnum};

use super::common::{CliResult, GlobalFlags, refuse_if};
use crate::app::contests::ContestBot;
use crate::engine::{DEFAULT_HASH, Engine, Variant};
use crate::search::{Limits, Options};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Site {
    /// amazons8x4, in the simple or the JSON form
    Botzone,
    /// Amazons on 8×8, or Onitama
    Codingame,
}

#[derive(Args)]
pub struct BotArguments {
    #[arg(ignore_case = true)]
    site: Site,
    /// On Botzone, ask to stay alive between turns
    #[arg(long)]
    keep_running: bool,
    /// The time for each move [default: 70% of the site's]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// The nodes for each move, in place of a time
    #[arg(long)]
    nodes: Option<u64>,
}

impl BotArguments {
    pub fn run(self, flags: GlobalFlags, options: Options) -> CliResult {
        let movetime = self.movetime.map(|time| Limits::movetime(Duration::from_millis(time.into())));
        let limits = movetime.into_iter().chain(self.nodes.map(Limits::nodes)).reduce(Limits::or);
        let bot = ContestBot::new(Engine::with(options, DEFAULT_HASH)?, limits);
        match self.site {
            Site::Botzone => {
                flags.require_game(&[Variant::Amazons8x4], "Botzone has only amazons8x4")?;
                bot.play_botzone(self.keep_running)
            }
            Site::Codingame => {
                refuse_if(self.keep_running, "--keep-running", "a CodinGame bot always runs for the whole game")?;
                flags.require_game(
                    &[Variant::Amazons8x4, Variant::Onitama],
                    "CodinGame has only amazons8x4 and onitama",
                )?;
                bot.play_codingame(flags.game.or(flags.weights.then_some(Variant::Amazons8x4)))
            }
        }
    }
}
