//! What several modes of the command line share.

use std::error::Error;

use clap::{Args, ValueEnum};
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
}

impl Dealing {
    pub fn check(&self, variant: Variant) -> Result<(), String> {
        let given = [("--cards", self.cards.is_some()), ("--deck", self.deck.is_some())];
        match given.into_iter().find(|&(_, is_given)| is_given && !variant.has_cards()) {
            Some((flag, _)) => Err(format!("{flag} needs --game onitama")),
            None => Ok(()),
        }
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

/// The global flags that the command line has, each of which must act or be refused.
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

    /// Refuses a `--game` that is none of `variants`.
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
