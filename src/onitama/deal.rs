//! The five cards of a game, and the 30 ways in which they can lie.

use thiserror::Error;

use super::cards::{Card, Deck};
use crate::util::random::Random;
use crate::util::text::quote;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum DealError {
    #[error("unknown card {}", quote(.0))]
    Unknown(String),
    #[error("the card '{0}' is named twice")]
    Twice(Card),
    #[error("{} does not name five cards: Red's two, Blue's two and the side card", quote(.0))]
    NotFive(String),
}

/// Red's two cards, Blue's two, and the side card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deal(pub [Card; 5]);

impl Deal {
    pub const DEFAULT: &str = "crab,ox,elephant,horse,boar";

    /// Reads five names with commas or spaces between them.
    pub fn parse(text: &str) -> Result<Self, DealError> {
        let mut cards = Vec::new();
        for name in text.split([',', ' ', '\t']).filter(|name| !name.is_empty()).take(6) {
            let card = Card::named(name).ok_or_else(|| DealError::Unknown(name.into()))?;
            if cards.contains(&card) {
                return Err(DealError::Twice(card));
            }
            cards.push(card);
        }
        cards.try_into().map(Self).map_err(|_| DealError::NotFive(text.into()))
    }

    /// Shuffles one deck, or both together. Hosts rely on what each seed gives.
    pub fn shuffled(seed: u64, deck: Option<Deck>) -> Self {
        let mut cards: Vec<Card> = Card::all().filter(|card| deck.is_none_or(|deck| card.deck() == deck)).collect();
        Random::new(seed).shuffle(&mut cards);
        Self(std::array::from_fn(|index| cards[index]))
    }
}

impl Default for Deal {
    fn default() -> Self {
        Self::parse(Self::DEFAULT).expect("the default deal names five cards")
    }
}

/// Which of a game's five cards, counted in alphabetical order, lies where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrangement(u8);

/// For each arrangement: the mover's two slots, the opponent's two, and the side card's.
const SLOTS: [[u8; 5]; 32] = {
    let mut slots = [[0; 5]; 32];
    let (mut found, mut code) = (0, 0u32);
    while found < Arrangement::COUNT {
        let [a, b, c, d, e] = [code / 625, code / 125 % 5, code / 25 % 5, code / 5 % 5, code % 5];
        if a < b && c < d && (1 << a | 1 << b | 1 << c | 1 << d | 1 << e) == 31 {
            slots[found] = [a as u8, b as u8, c as u8, d as u8, e as u8];
            found += 1;
        }
        code += 1;
    }
    slots
};

/// The arrangement that the opponent sees after the mover's first or second card is used.
const NEXT: [[Arrangement; 2]; 32] = {
    let mut next = [[Arrangement(0); 2]; 32];
    let mut index = 0;
    while index < Arrangement::COUNT {
        let [first, second, their_first, their_second, _] = SLOTS[index];
        next[index] =
            [Arrangement::of([their_first, their_second], first), Arrangement::of([their_first, their_second], second)];
        index += 1;
    }
    next
};

impl Arrangement {
    pub const COUNT: usize = 30;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The arrangement with the mover's `hand`, lower slot first, and the side card in slot `side`.
    pub const fn of(hand: [u8; 2], side: u8) -> Self {
        let mut index = 0;
        while SLOTS[index][0] != hand[0] || SLOTS[index][1] != hand[1] || SLOTS[index][4] != side {
            index += 1;
        }
        Self(index as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0 & 31)
    }

    /// Lays out `sorted` as the mover's two cards, the opponent's two, and the side card.
    pub fn lay_out(self, sorted: [Card; 5]) -> [Card; 5] {
        SLOTS[self.index()].map(|slot| sorted[usize::from(slot)])
    }

    /// The arrangement with the two hands exchanged.
    pub fn swapped(self) -> Self {
        let [_, _, first, second, side] = SLOTS[self.index()];
        Self::of([first, second], side)
    }

    /// `used` is 0 for the alphabetically first card in hand and 1 for the other.
    #[inline(always)]
    pub fn after(self, used: usize) -> Self {
        NEXT[self.index()][used]
    }
}
