//! The 32 cards: the base deck and Sensei's Path.

use std::fmt;

use Deck::{Base, Sensei};

use crate::game::{CardView, Side};
use crate::util::bits::{Bitboard, Bitboard32, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deck {
    Base,
    Sensei,
}

const RED: Side = Side::P1;
const BLUE: Side = Side::P2;

/// Name, deck, stamp, and steps as right and forward from the mover's seat. In alphabetical order.
const CARDS: [(&str, Deck, Side, &[[i8; 2]]); Card::COUNT] = [
    ("bear", Sensei, BLUE, &[[-1, 1], [0, 1], [1, -1]]),
    ("boar", Base, RED, &[[0, 1], [-1, 0], [1, 0]]),
    ("cobra", Base, RED, &[[1, 1], [-1, 0], [1, -1]]),
    ("crab", Base, BLUE, &[[0, 1], [-2, 0], [2, 0]]),
    ("crane", Base, BLUE, &[[0, 1], [-1, -1], [1, -1]]),
    ("dog", Sensei, BLUE, &[[-1, 1], [-1, 0], [-1, -1]]),
    ("dragon", Base, RED, &[[-2, 1], [2, 1], [-1, -1], [1, -1]]),
    ("eel", Base, BLUE, &[[-1, 1], [1, 0], [-1, -1]]),
    ("elephant", Base, RED, &[[-1, 1], [1, 1], [-1, 0], [1, 0]]),
    ("fox", Sensei, RED, &[[1, 1], [1, 0], [1, -1]]),
    ("frog", Base, RED, &[[-1, 1], [-2, 0], [1, -1]]),
    ("giraffe", Sensei, BLUE, &[[-2, 1], [2, 1], [0, -1]]),
    ("goose", Base, BLUE, &[[-1, 1], [-1, 0], [1, 0], [1, -1]]),
    ("horse", Base, RED, &[[0, 1], [-1, 0], [0, -1]]),
    ("iguana", Sensei, RED, &[[-2, 1], [0, 1], [1, -1]]),
    ("kirin", Sensei, RED, &[[-1, 2], [1, 2], [0, -2]]),
    ("mantis", Base, RED, &[[-1, 1], [1, 1], [0, -1]]),
    ("monkey", Base, BLUE, &[[-1, 1], [1, 1], [-1, -1], [1, -1]]),
    ("mouse", Sensei, BLUE, &[[0, 1], [1, 0], [-1, -1]]),
    ("otter", Sensei, RED, &[[-1, 1], [2, 0], [1, -1]]),
    ("ox", Base, BLUE, &[[0, 1], [1, 0], [0, -1]]),
    ("panda", Sensei, RED, &[[0, 1], [1, 1], [-1, -1]]),
    ("phoenix", Sensei, BLUE, &[[-1, 1], [1, 1], [-2, 0], [2, 0]]),
    ("rabbit", Base, BLUE, &[[1, 1], [2, 0], [-1, -1]]),
    ("rat", Sensei, RED, &[[0, 1], [-1, 0], [1, -1]]),
    ("rooster", Base, RED, &[[1, 1], [-1, 0], [1, 0], [-1, -1]]),
    ("sable", Sensei, BLUE, &[[1, 1], [-2, 0], [-1, -1]]),
    ("seasnake", Sensei, BLUE, &[[0, 1], [2, 0], [-1, -1]]),
    ("tanuki", Sensei, BLUE, &[[0, 1], [2, 1], [-1, -1]]),
    ("tiger", Base, BLUE, &[[0, 2], [0, -1]]),
    ("turtle", Sensei, RED, &[[-2, 0], [2, 0], [-1, -1], [1, -1]]),
    ("viper", Sensei, RED, &[[0, 1], [-2, 0], [1, -1]]),
];

/// Where each card leads from each square, for Red and for Blue. Padded so that a mask is the bounds check.
static TARGETS: [[[u32; 32]; 2]; Card::COUNT] = {
    let mut targets = [[[0; 32]; 2]; Card::COUNT];
    let mut index = 0;
    while index < Card::COUNT * 25 {
        let (card, square) = (index / 25, index % 25);
        let mut steps = CARDS[card].3;
        while let [[right, forward], rest @ ..] = steps {
            let (file, rank) = ((square % 5) as i8 + *right, (square / 5) as i8 + *forward);
            if 0 <= file && file < 5 && 0 <= rank && rank < 5 {
                targets[card][0][square] |= 1 << (rank * 5 + file);
                targets[card][1][24 - square] |= 1 << (24 - rank * 5 - file);
            }
            steps = rest;
        }
        index += 1;
    }
    targets
};

/// A card. Cards compare in alphabetical order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card(u8);

impl Card {
    pub const COUNT: usize = 32;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self::from_index)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|card| CARDS[card.index()].0.eq_ignore_ascii_case(name))
    }

    #[inline(always)]
    pub fn from_index(index: usize) -> Self {
        Self((index % Self::COUNT) as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    pub fn deck(self) -> Deck {
        CARDS[self.index()].1
    }

    /// Who starts when this is the side card.
    pub fn stamp(self) -> Side {
        CARDS[self.index()].2
    }

    pub fn steps(self) -> &'static [[i8; 2]] {
        CARDS[self.index()].3
    }

    /// The squares that a man of `side` reaches from `square`.
    #[inline(always)]
    pub fn targets(self, side: Side, square: Square) -> Bitboard32 {
        Bitboard(TARGETS[self.index()][side.index()][square.index() & 31])
    }

    pub fn view(self) -> CardView {
        let deck = match self.deck() {
            Base => "base",
            Sensei => "sensei",
        };
        CardView { name: self.to_string(), deck: deck.into(), stamp: self.stamp(), steps: self.steps().into() }
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(CARDS[self.index()].0)
    }
}
