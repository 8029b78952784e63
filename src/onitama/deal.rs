//! The five cards of a game.

use thiserror::Error;

use super::card_notation::CardError;
use super::cards::{Card, CardName};
use super::decks::Deck;
use crate::util::random::Random;
use crate::util::text::quote;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum DealError {
    #[error(transparent)]
    Card(#[from] CardError),
    #[error("the card '{0}' is named twice")]
    Twice(CardName),
    #[error("{} does not name five cards: Red's two, Blue's two and the side card", quote(.0))]
    NotFive(String),
}

/// Red's two cards, Blue's two, and the side card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deal(pub [Card; 5]);

impl Deal {
    pub const DEFAULT: &str = "crab,ox,elephant,horse,boar";

    /// Reads five cards with commas or spaces between them.
    pub fn parse(text: &str) -> Result<Self, DealError> {
        let mut cards = Vec::<Card>::new();
        for word in text.split([',', ' ', '\t']).filter(|word| !word.is_empty()).take(6) {
            let card: Card = word.parse()?;
            if cards.iter().any(|other| other.name == card.name) {
                return Err(DealError::Twice(card.name));
            }
            cards.push(card);
        }
        cards.try_into().map(Self).map_err(|_| DealError::NotFive(text.into()))
    }

    /// Hosts rely on what each seed gives.
    pub fn shuffled(seed: u64, deck: Option<Deck>) -> Self {
        let mut cards = Card::in_deck(deck);
        Random::new(seed).shuffle(&mut cards);
        Self(std::array::from_fn(|index| cards[index]))
    }

    /// In alphabetical order, which is that of their slots.
    pub fn sorted(mut self) -> [Card; 5] {
        self.0.sort_by_key(|card| card.name);
        self.0
    }
}

impl Default for Deal {
    fn default() -> Self {
        Self::parse(Self::DEFAULT).expect("the default deal names five cards")
    }
}
