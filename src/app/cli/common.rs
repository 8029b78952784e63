//! What several modes of the command line share.

use std::error::Error;

use clap::ValueEnum;
use thiserror::Error;

use crate::engine::Variant;
use crate::onitama::{Deal, Deck};

pub type CliResult = Result<(), Box<dyn Error>>;

#[derive(Clone, Copy, ValueEnum)]
pub enum DeckChoice {
    Base,
    Sensei,
    Promo,
    /// The base deck and Sensei's Path
    All,
}

impl DeckChoice {
    pub fn deck(self) -> Option<Deck> {
        match self {
            Self::Base => Some(Deck::Base),
            Self::Sensei => Some(Deck::Sensei),
            Self::Promo => Some(Deck::Promo),
            Self::All => None,
        }
    }
}

pub fn check_cards(variant: Variant, cards: Option<Deal>) -> Result<(), &'static str> {
    if cards.is_some() && !variant.has_cards() { Err("--cards needs --game onitama") } else { Ok(()) }
}

#[derive(Debug, Error)]
#[error("interrupted{}", if *.resumable { "; the same command with --resume goes on" } else { "" })]
pub struct Interrupted {
    pub resumable: bool,
}
