//! The entry point: parses the global flags and the subcommand, and starts that mode.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};

use super::common::{CliResult, GlobalFlags, Interrupted, refuse_if};
use super::records::refuse_own_output;
use super::{matches, playing, records, solve, tablebase, training};
use crate::app::client::Launch;
use crate::app::contests::sau;
use crate::app::stdio::{serve_standard_streams, standard_input, standard_output};
use crate::app::system::keep_allocator_within_limit;
use crate::engine::{Variant, load_weights};
use crate::protocol::Job;
use crate::search::Options;
use crate::util::simd::InstructionSet;

/// Larger than any network. The limit matters if the file is an endless device.
const MAX_WEIGHTS_BYTES: u64 = 64 << 20;

const EXAMPLES: &str = "\
Examples:
  printf 'position startpos\\ngo movetime 1000\\n' | kyudo --game onitama
  kyudo play --game amazons --level 5
  kyudo serve
  kyudo analyse game.sgf
  kyudo match --game onitama --games 100 --tc 1+0.01 --pgn games.pgn";

/// An engine for Amazons and Onitama.
///
/// With no command it speaks UCI and UGI on standard input and output; type `help` there.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    /// The variant to play [default: amazons8]. Also used for records that do not name a variant
    #[arg(long, global = true, value_name = "VARIANT", ignore_case = true, overrides_with = "game")]
    #[arg(value_parser = PossibleValuesParser::new(Variant::names()).try_map(|name| name.parse::<Variant>()))]
    game: Option<Variant>,

    /// The instruction set of the hot loops
    #[arg(long, global = true, env = "KYUDO_SIMD", ignore_case = true)]
    #[arg(default_value = "auto", overrides_with = "simd")]
    simd: Simd,

    /// Evaluate the chosen game with these weights, made by the training scripts
    #[arg(long, global = true, value_name = "FILE", hide_short_help = true, overrides_with = "weights")]
    weights: Option<PathBuf>,

    /// For scripts: end with status 1 at the first command that is refused
    #[arg(long)]
    strict: bool,

    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Simd {
    /// The best that the processor has
    Auto,
    /// Vectors of 512 bits
    Avx512,
    /// Vectors of 256 bits
    Avx2,
    /// Vectors of 128 bits, on ARM
    Neon,
    /// Portable code, which gives the same results more slowly
    Scalar,
}

impl Simd {
    /// The instruction set that was asked for, or `None` for `auto`.
    fn forced(self) -> Result<Option<InstructionSet>, String> {
        let Some(value) = self.to_possible_value().filter(|_| self != Self::Auto) else { return Ok(None) };
        let found = InstructionSet::available().find(|set| set.name() == value.get_name());
        found.map(Some).ok_or_else(|| format!("this processor cannot run --simd {}", value.get_name()))
    }
}

#[derive(Subcommand)]
enum Mode {
    /// Play against the engine in this terminal
    Play(playing::PlayArguments),
    /// Play, analyse and review games in a browser
    Serve(playing::ServeArguments),
    /// Play a match between engines
    #[command(after_help = matches::EXAMPLES)]
    Match(Box<matches::MatchArguments>),
    /// Check game records and print their statistics
    Report(matches::ReportArguments),
    /// Annotate game records: each move's chance, the mistakes and the better lines
    #[command(alias = "analyze")]
    Analyse(records::AnalyseArguments),
    /// Turn game records of any format into PGN or SGF
    Convert(records::ConvertArguments),
    /// Print distinct, balanced openings for `match --openings`
    Book(matches::BookArguments),
    /// Prove who wins a position, in a folder from which the proof can be resumed and checked
    #[command(after_help = solve::EXAMPLES)]
    Solve(solve::SolveArguments),
    /// Solve all Onitama positions with few men for five cards, into a file
    Tablebase(tablebase::TablebaseArguments),
    /// Speak the protocol of a contest or its GUI in place of UCI
    Bot(playing::BotArguments),
    /// Search a fixed set of positions, and print the nodes and the speed
    Bench,
    /// Play games against itself, and print each as a line of JSON to train on
    Selfplay(training::SelfPlayArguments),
    /// Turn games into what the networks learn
    #[command(subcommand, hide = true)]
    Training(training::Training),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program with the process's arguments.
pub fn run() -> ExitCode {
    run_as(&[], std::env::args_os().skip(1).collect()).into()
}

/// Runs the program inside another, such as an interpreter. It returns the exit status, or exits the process itself.
/// Boards and matches start their engines with `command`, or with the current executable if that is empty.
pub fn run_as(command: &[String], arguments: Vec<OsString>) -> u8 {
    keep_allocator_within_limit();
    let matches = Arguments::command().get_matches_from(["kyudo".into()].into_iter().chain(arguments));
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let simd = matches.value_source("simd") == Some(ValueSource::CommandLine);
    let flags = GlobalFlags { game: arguments.game, weights: arguments.weights.is_some(), simd };
    env_logger::try_init().ok();
    match start(command, arguments, flags) {
        Ok(()) => 0,
        // A reader that closes the pipe early, as `head` does, is not an error.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => 0,
        Err(error) => {
            writeln!(io::stderr(), "error: {error}").ok();
            // Shells expect 128 plus the number of the signal.
            if error.is::<Interrupted>() { 130 } else { 1 }
        }
    }
}

/// Refuses the global flags that `mode` would ignore. `match`, `bot` and `training` check their own.
fn check_global_flags(mode: &Mode, flags: GlobalFlags) -> Result<(), String> {
    match mode {
        Mode::Report(_) | Mode::Convert(_) => flags.refuse_search_flags("this command searches nothing"),
        Mode::Completions { .. } => {
            flags.refuse_search_flags("this command searches nothing")?;
            flags.require_game(&[], "the script is the same for every game")
        }
        Mode::Tablebase(_) => {
            flags.refuse_weights("a tablebase is exact, and uses no network")?;
            flags.require_game(&[Variant::Onitama], "only Onitama has tablebases")
        }
        Mode::Bench => refuse_if(flags.game.is_some() && !flags.weights, "--game", "bench searches every variant"),
        _ => Ok(()),
    }
}

fn start(command: &[String], arguments: Arguments, flags: GlobalFlags) -> CliResult {
    arguments.mode.iter().try_for_each(|mode| check_global_flags(mode, flags))?;
    // These modes would read their own output back as input.
    if matches!(arguments.mode, None | Some(Mode::Play(_) | Mode::Bot(_) | Mode::Training(_))) {
        refuse_own_output(Path::new("-"))?;
    }
    let variant = arguments.game.unwrap_or_default();
    let mut options = Options::default();
    let instruction_set = arguments.simd.forced()?;
    options.instruction_set = instruction_set.unwrap_or(options.instruction_set);
    if let Some(file) = &arguments.weights {
        let by_default = if arguments.game.is_none() { ", the default of --game" } else { "" };
        read_weights(&mut options, variant, file)
            .map_err(|error| format!("cannot use {} for {variant}{by_default}: {error}", file.display()))?;
    }
    let launch = Launch { command: command.into(), variant, instruction_set, weights: arguments.weights };
    match arguments.mode {
        None => {
            let mut input = standard_input();
            // The SAU Game Platform passes no arguments, so only its first line shows that it is the host.
            let is_sau = matches!(input.peek(), Some(Ok(Ok(line))) if sau::is_greeting(line));
            if is_sau && !arguments.strict && !variant.has_cards() {
                playing::BotArguments::for_sau()?.run(GlobalFlags { game: None, ..flags }, options, || input)?;
            } else {
                serve_standard_streams(input, variant, options, arguments.strict)?;
            }
        }
        Some(_) if arguments.strict => return Err("--strict is for the protocol, and takes no command".into()),
        Some(Mode::Play(arguments)) => arguments.run(&launch)?,
        Some(Mode::Serve(arguments)) => arguments.run(&launch, options)?,
        Some(Mode::Match(arguments)) => arguments.run(&launch, flags, options)?,
        Some(Mode::Report(report)) => report.run(arguments.game)?,
        Some(Mode::Analyse(analyse)) => analyse.run(flags, &options)?,
        Some(Mode::Convert(convert)) => convert.run(arguments.game)?,
        Some(Mode::Book(arguments)) => arguments.run(variant, options)?,
        Some(Mode::Solve(solve)) => solve.run(arguments.game, options)?,
        Some(Mode::Tablebase(arguments)) => arguments.run(&options)?,
        Some(Mode::Bot(arguments)) => arguments.run(flags, options, standard_input)?,
        Some(Mode::Bench) => Job::bench(&options)?.run_alone(&standard_output()),
        Some(Mode::Selfplay(arguments)) => arguments.run(variant, options)?,
        Some(Mode::Training(training)) => training.run(variant, flags, options)?,
        Some(Mode::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kyudo", &mut script);
            io::stdout().write_all(&script)?;
        }
    }
    Ok(())
}

fn read_weights(options: &mut Options, variant: Variant, file: &Path) -> CliResult {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_WEIGHTS_BYTES).read_to_end(&mut bytes)?;
    Ok(load_weights(options, variant, &bytes)?)
}
