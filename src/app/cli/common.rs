//! Arguments, checks and errors that several subcommands share.

use std::error::Error;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use thiserror::Error;

use crate::engine::Variant;
use crate::onitama::{Deal, Deck};

pub type CliResult = Result<(), Box<dyn Error>>;

#[derive(Clone, Copy, ValueEnum)]
enum DeckChoice {
    Base,
    Sensei,
    Promo,
    /// The base deck and Sensei's Path
    All,
}

/// How Onitama is dealt.
#[derive(Args)]
pub struct Dealing {
    /// The Onitama cards to deal from [default: base]
    #[arg(long, ignore_case = true)]
    deck: Option<DeckChoice>,
    /// One Onitama deal in place of random ones: Red's two cards, Blue's two and the side card
    #[arg(long, value_parser = Deal::parse, conflicts_with = "deck")]
    pub cards: Option<Deal>,
    /// Use only Onitama deals in which a search finds neither side far ahead
    #[arg(long, conflicts_with = "cards")]
    pub fair: bool,
}

impl Dealing {
    pub fn check(&self, variant: Variant) -> Result<(), String> {
        let flag = self.cards.map(|_| "--cards").or(self.deck.map(|_| "--deck")).or(self.fair.then_some("--fair"));
        flag.filter(|_| !variant.has_cards()).map_or(Ok(()), |flag| Err(format!("{flag} needs --game onitama")))
    }

    /// `None` stands for the base deck and Sensei's Path together.
    pub fn deck(&self) -> Option<Deck> {
        match self.deck {
            None | Some(DeckChoice::Base) => Some(Deck::Base),
            Some(DeckChoice::Sensei) => Some(Deck::Sensei),
            Some(DeckChoice::Promo) => Some(Deck::Promo),
            Some(DeckChoice::All) => None,
        }
    }
}

const ENGINE_HELP: &str = "\
An engine: cmd=PATH name=NAME arg=WORD args='WORDS' dir=PATH proto=uci|ugi|botzone|botzone-json|codingame|sau|gtp \
option.NAME=VALUE, and its own movetime=, nodes=, depth= or timemargin=. Without cmd it is kyudo. The word random or \
greedy is a weak opponent";

/// Gives `--engine` its help, with a `remark` on what is particular to the command.
pub fn engine_help(remark: &str) -> impl FnOnce(Arg) -> Arg {
    move |engine| engine.help(format!("{ENGINE_HELP}. {remark}"))
}

/// The settings after each `--engine`. Written by hand, because clap's derive cannot keep the groups apart.
pub struct Engines(pub Vec<Vec<String>>);

impl Args for Engines {
    fn augment_args(command: Command) -> Command {
        let engine = Arg::new("engine").long("engine").num_args(1..).action(ArgAction::Append);
        command.arg(engine.value_name("KEY=VALUE"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Engines {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let groups = matches.get_occurrences("engine").into_iter().flatten();
        Ok(Self(groups.map(|group| group.cloned().collect()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|engines| *self = engines)
    }
}

/// Which global flags were given. A mode must either use each one or refuse it.
#[derive(Clone, Copy)]
pub struct GlobalFlags {
    pub game: Option<Variant>,
    pub weights: bool,
    /// `KYUDO_SIMD` does not count, since it is set for every command alike.
    pub simd: bool,
}

impl GlobalFlags {
    pub fn refuse_weights(self, cause: &str) -> Result<(), String> {
        refuse_if(self.weights, "--weights", cause)
    }

    /// Refuses the flags that only a search uses.
    pub fn refuse_search_flags(self, cause: &str) -> Result<(), String> {
        self.refuse_weights(cause).and(refuse_if(self.simd, "--simd", cause))
    }

    /// Refuses a `--game` that is not among `variants`.
    pub fn require_game(self, variants: &[Variant], cause: &str) -> Result<(), String> {
        let other = self.game.filter(|game| !variants.contains(game));
        other.map_or(Ok(()), |game| refuse_if(true, &format!("--game {game}"), cause))
    }
}

pub fn refuse_if(is_given: bool, flag: &str, cause: &str) -> Result<(), String> {
    if is_given { Err(format!("{flag} would have no effect: {cause}")) } else { Ok(()) }
}

#[derive(Debug, Error)]
#[error("interrupted{}", if *.resumable { "; the same command with --resume goes on" } else { "" })]
pub struct Interrupted {
    pub resumable: bool,
}
