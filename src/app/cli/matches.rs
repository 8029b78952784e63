//! `kyudo match`, `kyudo report` and `kyudo book`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressFinish};

use super::common::{CliResult, Dealing, Engines, GlobalFlags, Interrupted, engine_help, refuse_if};
use super::records::{EncodingArgument, Problems, refuse_own_output};
use crate::app::arena::{
    Adjudication, Anchor, ClockChoice, DrawRule, EngineLimits, EngineProtocol, Entrant, Live, MAX_SECONDS, Match,
    Openings, Plan, RandomOpenings, Report, ResignRule, Shard, Sprt, Summary, TimeControl, Trust, give_names, seconds,
};
use crate::app::client::{Cancel, Launch};
use crate::app::contests::codingame;
use crate::app::system::{check_apart, on_interrupt};
use crate::app::web::{Server, Watch};
use crate::engine::{Engine, Variant};
use crate::search::Options;

const MAX_GAMES: u64 = 1_000_000_000;
const MAX_ENGINES: usize = 64;
const WATCH_PORT: u16 = 8643;
const BOOK_HASH: usize = 8;

pub const EXAMPLES: &str = "\
Examples:
  kyudo match --game amazons --games 20 --movetime 50
  kyudo match --game onitama --engine cmd=./new name=new option.Threads=1 \\
      --engine cmd=./old proto=ugi --games 200 --tc 1+0.01 --pgn games.pgn
  kyudo match --engine cmd=./new --engine cmd=./old --sprt elo0=0 elo1=10 --pgn test.pgn --resume";

#[derive(Args)]
#[command(mut_arg("engine", engine_help("Also: tc=, ponder and restart=on. kyudo fills the places left open")))]
pub struct MatchArguments {
    #[command(flatten)]
    engines: Engines,
    /// Settings for every engine
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE")]
    each: Vec<String>,
    /// The games between each two engines [default: 100, or with --sprt until it decides]
    #[arg(long, value_parser = value_parser!(u64).range(1..=MAX_GAMES))]
    games: Option<u64>,
    /// Play only the first engine against each other one
    #[arg(long)]
    gauntlet: bool,
    /// The games played at a time
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    concurrency: u16,
    /// The clock in seconds, as [MOVES/]TIME[+INCREMENT], or inf [default without any limit: 1+0.01]
    #[arg(long, help_heading = "Limits")]
    tc: Option<ClockChoice>,
    /// The time for each move
    #[arg(long, value_name = "MS", help_heading = "Limits", value_parser = milliseconds())]
    movetime: Option<u64>,
    /// The nodes for each move
    #[arg(long, help_heading = "Limits")]
    nodes: Option<u64>,
    /// The depth for each move
    #[arg(long, help_heading = "Limits")]
    depth: Option<u32>,
    /// How late a move may be [default: 0 on a clock, 100 for a movetime]
    #[arg(long, value_name = "MS", help_heading = "Limits", value_parser = milliseconds())]
    timemargin: Option<u64>,
    /// The longest wait for an answer that no time limit bounds
    #[arg(long, value_name = "SECONDS", default_value = "30", help_heading = "Limits", value_parser = seconds)]
    timeout: Duration,
    /// Draw a game after this many moves by each side [default: 200, or 100 with a CodinGame bot]
    #[arg(long, help_heading = "Limits", value_parser = value_parser!(u16).range(1..=10_000))]
    maxmoves: Option<u16>,
    /// Which occurrence of an Onitama position is a draw, or 0 for none [default: 3, or 0 with a CodinGame bot]
    #[arg(long, value_name = "N", help_heading = "Limits", value_parser = repetitions)]
    repetitions: Option<u32>,
    /// End a game as soon as either engine reports a mate score, or when both do
    #[arg(long, value_name = "WHO", num_args = 0..=1, default_missing_value = "either")]
    #[arg(ignore_case = true, help_heading = "Limits")]
    trust_mate: Option<Trust>,
    /// An engine loses when its score has been this low for so many moves: movecount=N score=CP [twosided=true]
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE", help_heading = "Limits")]
    resign: Option<Vec<String>>,
    /// Draw when both scores have been this close to 0 for so many moves: [movenumber=N] movecount=N score=CP
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE", help_heading = "Limits")]
    draw: Option<Vec<String>>,
    /// Decides the random openings [default: 1]
    #[arg(long, help_heading = "Openings")]
    seed: Option<u64>,
    /// The random plies of an opening, or the most taken from a file [default: 2, or 0 with random deals, CodinGame's starts or a SAU bot]
    #[arg(long, help_heading = "Openings", value_parser = value_parser!(u8).range(..=100))]
    plies: Option<u8>,
    #[command(flatten, next_help_heading = "Openings")]
    dealing: Dealing,
    /// A file with a FEN on each line, or PGN, in place of random openings
    #[arg(long, value_name = "FILE", help_heading = "Openings", conflicts_with_all = ["cards", "deck", "fair", "seed"])]
    openings: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Openings")]
    records: EncodingArgument,
    /// Write each game here as it ends
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    pgn: Option<PathBuf>,
    /// Add all that engines are sent and say to this file, with the times
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    log: Option<PathBuf>,
    /// Show the match live in a browser, at the address that is printed
    #[arg(long, help_heading = "Results")]
    watch: bool,
    /// The port on 127.0.0.1 for --watch [default: 8643, or a free one if that is in use]
    #[arg(long, requires = "watch", help_heading = "Results")]
    port: Option<u16>,
    /// Play the games that the PGN file lacks, also those of further engines at the end
    #[arg(long, requires = "pgn", help_heading = "Results")]
    resume: bool,
    /// Resume although an engine's files have changed, and count both versions as one player
    #[arg(long, requires = "resume", help_heading = "Results")]
    accept_changes: bool,
    /// Play only part I of N of the match
    #[arg(long, help_heading = None, value_name = "I/N", default_value = "1/1", conflicts_with = "sprt")]
    shard: Shard,
    #[command(flatten)]
    statistics: Statistics,
}

impl MatchArguments {
    pub fn run(self, launch: &Launch, flags: GlobalFlags, options: Options) -> CliResult {
        let (is_watched, port) = (self.watch, self.port);
        let mut contest = self.into_match(launch, flags)?;
        // The match sets `cancel` itself when a test has decided, so an interrupt needs a flag of its own.
        let (cancel, interrupted) = (Cancel::default(), Cancel::default());
        let to_set = [interrupted.clone(), cancel.clone()];
        on_interrupt(move || to_set.iter().for_each(Cancel::set))?;

        let watch = is_watched.then(|| start_watching(port, &contest, options)).transpose()?;
        let summary = contest.play(&cancel, watch.as_ref().map(|watch| &*watch.live))?;
        io::stdout().write_all(summary.render(contest.json).as_bytes())?;
        watch.iter().for_each(Watch::end);
        if interrupted.is_set() {
            return Err(Interrupted { resumable: contest.pgn.is_some() }.into());
        }
        // In a terminal, keep serving so that the games can be reviewed. With redirected input or output, exit.
        if watch.is_some() && io::stdin().is_terminal() && io::stdout().is_terminal() {
            writeln!(io::stderr(), "The match is over, and its page stays open (Ctrl-C closes it)")?;
            while !interrupted.is_set() {
                thread::sleep(Duration::from_millis(50));
            }
        }
        Ok(())
    }

    fn openings(&self, variant: Variant, as_codingame: bool) -> Result<Openings, String> {
        let (plies, cards) = (self.plies.map(usize::from), self.dealing.cards);
        let starts_vary = if variant.has_cards() { cards.is_none() } else { as_codingame };
        let is_unused = self.seed.is_some() && plies == Some(0) && !starts_vary;
        refuse_if(is_unused && !self.resume, "--seed", "with --plies 0 every game has the same start")?;
        let random = RandomOpenings {
            seed: self.seed.unwrap_or(1),
            plies: plies.unwrap_or(if starts_vary { 0 } else { 2 }),
            deck: self.dealing.deck(),
            cards,
            is_fair: self.dealing.fair,
            as_codingame,
        };
        self.openings.as_ref().map_or(Ok(Openings::Random(random)), |path| {
            Openings::from_file(variant, path, plies, self.records.encoding)
        })
    }

    /// Refuses a flag that none of these entrants could obey.
    fn check_flags(&self, variant: Variant, entrants: &[Entrant], flags: GlobalFlags) -> Result<(), String> {
        self.dealing.check(variant)?;
        if self.repetitions.is_some() && !variant.has_cards() {
            return Err("--repetitions needs --game onitama".into());
        }
        refuse_if(self.records.encoding.is_some() && self.openings.is_none(), "--encoding", "it is for --openings")?;
        if !entrants.iter().any(Entrant::runs_kyudo) {
            flags
                .refuse_search_flags("it is for kyudo's own engines, those without cmd; give it to another as arg=")?;
        }
        let has_engine = entrants.iter().any(Entrant::is_engine);
        let by_score = [
            ("--trust-mate", self.trust_mate.is_some()),
            ("--resign", self.resign.is_some()),
            ("--draw", self.draw.is_some()),
        ];
        for (flag, is_given) in by_score {
            refuse_if(is_given && !has_engine, flag, "none of these players reports a score")?;
        }
        // On resume, unused limits are tolerated, so that the command that started a stored match still works.
        if self.resume || entrants.iter().any(|entrant| entrant.has_match_limits) {
            return Ok(());
        }
        let cause = match (has_engine, entrants.iter().any(Entrant::is_bot)) {
            (true, _) => "every engine has limits of its own",
            (false, true) => "a contest's bot has its site's time, unless its --engine says movetime=MS",
            (false, false) => "random and greedy do not search",
        };
        let limits = [
            ("--tc", self.tc.is_some_and(|choice| choice.0.is_some())),
            ("--movetime", self.movetime.is_some()),
            ("--nodes", self.nodes.is_some()),
            ("--depth", self.depth.is_some()),
        ];
        limits.into_iter().try_for_each(|(flag, is_given)| refuse_if(is_given, flag, cause))
    }

    fn into_match(mut self, launch: &Launch, flags: GlobalFlags) -> Result<Match, String> {
        // A match must not write to a file that it reads.
        for written in [("--pgn", &self.pgn), ("--log", &self.log)] {
            check_apart(("--openings", &self.openings), written)?;
            check_apart(("--weights", &launch.weights), written)?;
        }
        let variant = launch.variant;
        let Engines(engines) = &mut self.engines;
        if engines.len() > MAX_ENGINES {
            return Err(format!("a match may have at most {MAX_ENGINES} engines"));
        }
        engines.resize(engines.len().max(2), Vec::new());
        let (movetime, depth) = (self.movetime.map(Duration::from_millis), self.depth.map(u64::from));
        let limits = EngineLimits { clock: self.tc.and_then(|choice| choice.0), movetime, nodes: self.nodes, depth };
        let limits = limits.or(EngineLimits { clock: self.tc.is_none().then_some(TimeControl::DEFAULT), ..limits });
        let margin = self.timemargin.map(Duration::from_millis);
        let entrants = engines.iter().map(|own| Entrant::parse(&self.each, own, variant, limits, margin));
        let mut entrants = entrants.collect::<Result<Vec<_>, _>>()?;
        give_names(&mut entrants);
        self.check_flags(variant, &entrants, flags)?;

        if entrants.iter().any(|entrant| entrant.protocol == EngineProtocol::Sau) {
            self.plies = self.plies.or(self.openings.is_none().then_some(0));
        }
        let has_codingame = entrants.iter().any(Entrant::is_codingame);
        let openings = self.openings(variant, has_codingame && !entrants.iter().any(Entrant::is_botzone))?;
        let sprt = self.statistics.sprt(entrants.len())?;
        let games = self.games.unwrap_or(if sprt.is_some() { MAX_GAMES } else { 100 });
        let max_moves = self.maxmoves.unwrap_or(if has_codingame { codingame::MAX_MOVES } else { 200 });
        let adjudication = Adjudication {
            max_plies: 2 * usize::from(max_moves),
            trust_mate: self.trust_mate,
            resign: self.resign.as_deref().map(ResignRule::parse).transpose()?,
            draw: self.draw.as_deref().map(DrawRule::parse).transpose()?,
        };
        let plan = Plan {
            variant,
            entrants,
            openings,
            games,
            gauntlet: self.gauntlet,
            shard: self.shard,
            adjudication,
            repetitions: self.repetitions,
            launch: launch.clone(),
            timeout: self.timeout,
        };
        Ok(Match {
            plan,
            concurrency: self.concurrency.into(),
            sprt,
            anchor: self.statistics.anchor,
            accepts_changes: self.accept_changes,
            pgn: self.pgn,
            log: self.log,
            resume: self.resume,
            json: self.statistics.json,
        })
    }
}

fn start_watching(port: Option<u16>, contest: &Match, options: Options) -> io::Result<Watch> {
    let bind = |port| Server::bind(port, contest.plan.launch.clone(), options.clone());
    // A browser keeps games for each port, so prefer a fixed one. A second match must still be able to start.
    let server = port.map_or_else(|| bind(WATCH_PORT).or_else(|_| bind(0)), bind)?;
    let mut output: Box<dyn Write> = if contest.json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    writeln!(output, "kyudo is showing the match at {}", server.address()?)?;
    Watch::start(server, Arc::new(Live::new(contest.concurrency, contest.sprt, contest.anchor.clone())))
}

fn milliseconds() -> impl clap::builder::TypedValueParser<Value = u64> {
    value_parser!(u64).range(..=MAX_SECONDS as u64 * 1000)
}

fn repetitions(text: &str) -> Result<u32, &'static str> {
    // A count of 1 would draw every game at once.
    text.parse().ok().filter(|count| matches!(count, 0 | 2..=100)).ok_or("it must be 0, or from 2 to 100")
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
struct Statistics {
    /// Test the first engine against the second: elo0=0 elo1=10 alpha=0.05 beta=0.05 model=logistic
    #[arg(long, num_args = 0.., value_name = "KEY=VALUE")]
    sprt: Option<Vec<String>>,
    /// Give this player this rating, in place of a mean rating of 0
    #[arg(long, value_name = "NAME=ELO")]
    anchor: Option<Anchor>,
    /// Print only the statistics, as JSON
    #[arg(long)]
    json: bool,
}

impl Statistics {
    fn sprt(&self, engines: usize) -> Result<Option<Sprt>, String> {
        let test = self.sprt.as_deref().map(Sprt::parse).transpose()?;
        if test.is_some() && engines > 2 {
            return Err(format!("--sprt compares two engines, not {engines}"));
        }
        Ok(test)
    }
}

#[derive(Args)]
pub struct ReportArguments {
    /// Files of records, such as the shards of one match; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Count players that differ only in their programs' files as one
    #[arg(long)]
    accept_changes: bool,
    #[command(flatten)]
    encoding: EncodingArgument,
    #[command(flatten)]
    statistics: Statistics,
}

impl ReportArguments {
    pub fn run(self, variant: Option<Variant>) -> CliResult {
        // Appending statistics to a file of records would damage it.
        self.files.iter().try_for_each(|file| refuse_own_output(file))?;
        let (mut report, mut problems) = (Report::new(self.accept_changes), Problems::new(self.encoding));
        for file in &self.files {
            if let Some(records) = problems.open(file, variant) {
                report.read(records, |cause| problems.note(file, &cause));
            }
        }
        if report.duplicates > 0 {
            writeln!(io::stderr(), "note: {} games were given twice and are counted once", report.duplicates).ok();
        }
        let (variants, anchor) = (report.into_standings(), self.statistics.anchor.as_ref());
        anchor.iter().try_for_each(|anchor| anchor.check(&variants))?;
        let sprt = self.statistics.sprt(variants.first().map_or(0, |standings| standings.names.len()))?;
        if let (Some(_), [first, second, ..]) = (sprt, &variants[..]) {
            return Err(format!("--sprt tests one variant, not both {} and {}", first.variant, second.variant).into());
        }
        let summary = Summary::new(&variants, sprt, anchor);
        io::stdout().write_all(summary.render(self.statistics.json).as_bytes())?;
        problems.conclude("the statistics cover the valid records")
    }
}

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
        let (deck, cards, is_fair) = (self.dealing.deck(), self.dealing.cards, self.dealing.fair);
        let candidates = RandomOpenings { seed: self.seed, plies, deck, cards, is_fair, as_codingame: false };
        let bar = ProgressBar::new(self.count.into()).with_finish(ProgressFinish::AndClear);
        let book = candidates.balanced(variant, Engine::with(options, BOOK_HASH)?, self.nodes, self.lead.into());
        for game in book.take(self.count as usize) {
            bar.suspend(|| writeln!(io::stdout(), "{}", game.position_arguments()))?;
            bar.inc(1);
        }
        if bar.position() < self.count.into() {
            return Err(format!("only {} openings were found; raise --plies or --lead", bar.position()).into());
        }
        Ok(())
    }
}
