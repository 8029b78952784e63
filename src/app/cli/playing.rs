//! The modes in which kyudo plays a person or a contest: `kyudo play`, `kyudo serve` and `kyudo bot`.

use std::io::{self, Write};
use std::time::Duration;

use clap::{Args, Parser, ValueEnum, value_parser};

use super::common::{CliResult, Dealing, Engines, GlobalFlags, engine_help, refuse_if};
use super::records::EncodingArgument;
use crate::app::arena::seconds;
use crate::app::client::Launch;
use crate::app::contests::{ContestBot, Input, gtp, sau};
use crate::app::terminal::{self, PlayError, PlaySettings};
use crate::app::web::{Guests, Server};
use crate::engine::{DEFAULT_HASH, Engine, Game, Variant};
use crate::game::Side;
use crate::onitama::{Deal, fair_deal};
use crate::search::{Limits, Options, Skill};
use crate::util::random::fresh_seed;

const SAU_FLAGS: &str = "KYUDO_SAU_FLAGS";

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
    #[arg(long, conflicts_with_all = ["cards", "deck", "fair"])]
    fen: Option<String>,
    #[command(flatten)]
    dealing: Dealing,
    /// Decides the deal and the engine's deliberate errors [default: a new one for each game, with a fair deal]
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
        let start = match (&self.fen, self.dealing.cards) {
            (Some(fen), _) => Game::from_fen(variant, fen)?,
            _ if !variant.has_cards() => Game::new(variant),
            (_, Some(deal)) => Game::of_deal(deal),
            _ if self.dealing.fair || self.seed.is_none() => Game::of_deal(fair_deal(seed, self.dealing.deck())?),
            _ => Game::of_deal(Deal::shuffled(seed, self.dealing.deck())),
        };
        let settings = PlaySettings {
            engine: launch.program(&[])?,
            setup: format!("position fen {}", start.fen()),
            human: if matches!(self.side, Colour::White | Colour::Red) { Side::P1 } else { Side::P2 },
            has_chosen_cards: self.dealing.cards.is_some(),
            level: self.level,
            seed: seed as u32 >> 1,
            movetime: Duration::from_millis(self.movetime.into()),
            encoding: self.records.encoding,
        };
        // Unwrap I/O errors, so that the caller can recognise a broken pipe.
        terminal::play(settings).map_err(|error| match error {
            PlayError::Io(error) => error.into(),
            error => error.into(),
        })
    }
}

#[derive(Args)]
#[command(mut_arg("engine", engine_help("It joins the board's own engine. The default movetime is 1000")))]
pub struct ServeArguments {
    #[command(flatten)]
    engines: Engines,
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8642)]
    port: u16,
    /// The longest wait for an --engine to start, or for a move that no time limit bounds
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds, requires = "engine")]
    timeout: Duration,
}

impl ServeArguments {
    pub fn run(self, launch: &Launch, options: Options) -> CliResult {
        let guests = Guests::new(self.engines.0, launch, self.timeout)?;
        let server = Server::bind(self.port, launch.clone(), options)?;
        writeln!(io::stdout(), "kyudo is serving the board at {} (Ctrl-C stops it)", server.address()?)?;
        Ok(server.run(guests.routes(), "index.html")?)
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Site {
    /// amazons8x4, in the simple or the JSON form
    Botzone,
    /// Amazons on 8×8, or Onitama
    Codingame,
    /// 10×10 Amazons on the SAU Game Platform
    Sau,
    /// 10×10 Amazons in the Go Text Protocol
    Gtp,
}

#[derive(Parser)]
pub struct BotArguments {
    #[arg(ignore_case = true)]
    site: Site,
    /// On Botzone, ask to stay alive between turns
    #[arg(long)]
    keep_running: bool,
    /// On the SAU Game Platform, the time for a whole game [default: 900]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with_all = ["movetime", "nodes"])]
    time: Option<Duration>,
    /// The time for each move [default: what the host allows]
    #[arg(long, value_name = "MS")]
    movetime: Option<u32>,
    /// The nodes for each move, in place of a time
    #[arg(long)]
    nodes: Option<u64>,
    /// The threads that search
    #[arg(long, default_value_t = 1)]
    threads: usize,
    /// The memory for the search
    #[arg(long, value_name = "MIB", default_value_t = DEFAULT_HASH)]
    hash: usize,
}

impl BotArguments {
    /// The SAU Game Platform cannot pass arguments, so they come from the environment.
    pub fn for_sau() -> Result<Self, String> {
        let flags = std::env::var(SAU_FLAGS).unwrap_or_default();
        let words = ["kyudo bot", "sau"].into_iter().chain(flags.split_whitespace());
        Self::try_parse_from(words)
            .map_err(|error| format!("in {SAU_FLAGS}: {}", error.to_string().replacen("error: ", "", 1)))
    }

    pub fn run(self, flags: GlobalFlags, options: Options, input: impl FnOnce() -> Input) -> CliResult {
        let movetime = self.movetime.map(|time| Limits::movetime(Duration::from_millis(time.into())));
        let limits = movetime.into_iter().chain(self.nodes.map(Limits::nodes)).reduce(Limits::or);
        refuse_if(self.keep_running && self.site != Site::Botzone, "--keep-running", "only Botzone restarts its bots")?;
        refuse_if(self.time.is_some() && self.site != Site::Sau, "--time", "this host sets the time itself")?;
        let mut engine = Engine::with(options, self.hash).map_err(|error| format!("--hash: {error}"))?;
        engine.set_threads(self.threads).map_err(|error| format!("--threads: {error}"))?;
        // This waits for the first line, so it must come after every check and after GTP's announcement.
        let bot = || ContestBot::new(engine, limits, input());
        match self.site {
            Site::Botzone => {
                flags.require_game(&[Variant::Amazons8x4], "Botzone has only amazons8x4")?;
                bot().play_botzone(self.keep_running)
            }
            Site::Codingame => {
                let variants = [Variant::Amazons8x4, Variant::Onitama];
                flags.require_game(&variants, "CodinGame has only amazons8x4 and onitama")?;
                bot().play_codingame(flags.game.or(flags.weights.then_some(Variant::Amazons8x4)))
            }
            Site::Sau => {
                flags.require_game(&[Variant::Amazons], "the SAU Game Platform has only amazons")?;
                bot().play_sau(self.time.unwrap_or(sau::GAME_TIME))
            }
            Site::Gtp => {
                flags.require_game(&[Variant::Amazons], "GTP has only amazons")?;
                writeln!(io::stderr(), "{}", gtp::READY).ok();
                bot().play_gtp()
            }
        }
    }
}
