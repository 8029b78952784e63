//! The printed cards: the base deck, Sensei's Path and the promotional ones.

use std::sync::LazyLock;

use Deck::{Base, Promo, Sensei};

use super::cards::{Card, CardName};
use crate::game::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deck {
    Base,
    Sensei,
    Promo,
}

const RED: Side = Side::P1;
const BLUE: Side = Side::P2;

/// Name, deck, stamp, and steps as right and forward. What a seed deals depends on the order.
const CARDS: [(&str, Deck, Side, &[[i8; 2]]); 42] = [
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
    ("butterfly", Promo, RED, &[[-2, 1], [2, 1], [0, -1]]),
    ("cat", Promo, RED, &[[0, 1], [-1, 0], [2, 0], [0, -2]]),
    ("centipede", Promo, RED, &[[0, 1], [-1, 0], [2, -2]]),
    ("goat", Promo, RED, &[[1, 1], [-1, 0], [0, -1]]),
    ("hornet", Promo, BLUE, &[[0, 1], [1, 0], [-2, -2]]),
    ("lobster", Promo, RED, &[[-1, 1], [1, 1], [-1, -2], [1, -2]]),
    ("moth", Promo, BLUE, &[[0, 1], [-2, -1], [2, -1]]),
    ("serow", Promo, BLUE, &[[0, 1], [-2, 0], [1, 0], [0, -2]]),
    ("sheep", Promo, BLUE, &[[-1, 1], [1, 0], [0, -1]]),
    ("steer", Promo, BLUE, &[[-1, 0], [1, 0], [-1, -1], [1, -1]]),
];

pub static PRINTED: LazyLock<[(Card, Deck); CARDS.len()]> = LazyLock::new(|| {
    CARDS.map(|(name, deck, stamp, steps)| {
        let name = CardName::new(name).expect("the printed names are letters");
        (Card { name, stamp, steps: steps.iter().copied().collect() }, deck)
    })
});

impl Deck {
    pub fn name(self) -> &'static str {
        match self {
            Base => "base",
            Sensei => "sensei",
            Promo => "promo",
        }
    }
}
