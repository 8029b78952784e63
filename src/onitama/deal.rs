//! The five cards of a game, and the 30 ways to arrange them as two hands and a side card.

use thiserror::Error;

use super::cards::{Card, CardError, CardName, Deck};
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

    /// The deal for a seed must never change, since hosts rely on it.
    pub fn shuffled(seed: u64, deck: Option<Deck>) -> Self {
        let mut cards = Card::in_deck(deck);
        Random::new(seed).shuffle(&mut cards);
        Self(std::array::from_fn(|index| cards[index]))
    }

    /// The cards in alphabetical order, which is slot order.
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

/// The index of a card among the game's five, in alphabetical order.
pub type Slot = usize;

/// Which slots the mover holds, which the opponent holds, and which is the side card.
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

    /// The mover's hand for 0 and the opponent's for 1, lower slot first.
    #[inline(always)]
    pub fn hand(self, who: usize) -> [Slot; 2] {
        let slots = &SLOTS[self.index()];
        [slots[2 * who].into(), slots[2 * who + 1].into()]
    }

    #[inline(always)]
    pub fn side_card(self) -> Slot {
        SLOTS[self.index()][4].into()
    }

    /// The arrangement that the opponent sees after the mover plays `used`, which must be in its hand.
    #[inline(always)]
    pub fn after(self, used: Slot) -> Self {
        NEXT[self.index()][usize::from(used == self.hand(0)[1])]
    }
}
