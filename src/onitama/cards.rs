//! The cards: each has a name, a stamp and steps. The printed ones are the base deck, Sensei's Path and the promotional
//! cards, and are written by name. An invented one is written in full, as `wolf:red:ff+l+br`.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;
use std::sync::LazyLock;

use Deck::{Base, Promo, Sensei};
use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_till};
use nom::character::complete::char;
use nom::combinator::{all_consuming, map_opt, rest, value};
use nom::multi::many_m_n;
use nom::sequence::terminated;
use nom::{IResult, Parser};
use thiserror::Error;

use crate::game::{CardView, Side};
use crate::util::bits::{Bitboard, Bitboard32, Bits, Square};
use crate::util::text::quote;

pub const CENTRE: Square = Square(12);
const STAMPS: [&str; 2] = ["red", "blue"];
const RED: Side = Side::P1;
const BLUE: Side = Side::P2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    pub name: CardName,
    /// Who starts when this is the side card.
    pub stamp: Side,
    pub steps: Steps,
}

impl Card {
    pub fn printed() -> impl Iterator<Item = Self> {
        PRINTED.iter().map(|&(card, _)| card)
    }

    /// The cards of one deck. `None` means the base deck and Sensei's Path.
    pub fn in_deck(deck: Option<Deck>) -> Vec<Self> {
        let is_wanted = |own: Deck| deck.map_or(own != Deck::Promo, |deck| own == deck);
        PRINTED.iter().filter(|&&(_, own)| is_wanted(own)).map(|&(card, _)| card).collect()
    }

    pub fn named(name: &str) -> Option<Self> {
        CardName::parse_loosely(name).and_then(|name| Self::printed().find(|card| card.name == name))
    }

    /// None for an invented card.
    pub fn deck(&self) -> Option<Deck> {
        PRINTED.iter().find(|(card, _)| card == self).map(|&(_, deck)| deck)
    }

    pub fn view(self) -> CardView {
        let deck = self.deck().map_or("invented", Deck::name).into();
        CardView { name: self.name.to_string(), deck, stamp: self.stamp, steps: self.steps.iter().collect() }
    }
}

/// Whether two deals, each in alphabetical order, differ only in names and stamps.
pub fn have_same_steps(first: &[Card; 5], second: &[Card; 5]) -> bool {
    first.map(|card| card.steps) == second.map(|card| card.steps)
}

/// Lower-case letters, padded with zeros, so that names compare in alphabetical order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CardName(pub [u8; Self::MAX_LETTERS]);

impl CardName {
    const MAX_LETTERS: usize = 12;

    pub fn new(text: &str) -> Option<Self> {
        let mut letters = [0; _];
        letters.get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        let is_word = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic());
        is_word.then(|| Self(letters.map(|letter| letter.to_ascii_lowercase())))
    }

    /// Also accepts other programs' spellings, such as `sea_snake`.
    pub fn parse_loosely(text: &str) -> Option<Self> {
        Self::new(text).or_else(|| Self::new(&text.replace(['_', '-'], "")))
    }
}

impl fmt::Display for CardName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let length = self.0.iter().position(|&letter| letter == 0).unwrap_or(Self::MAX_LETTERS);
        f.write_str(str::from_utf8(&self.0[..length]).unwrap_or_default())
    }
}

impl fmt::Debug for CardName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// For each square, the squares within two files of it. Padded to 32, so that a mask replaces the bounds check.
const NEAR_FILES: [u32; 32] = {
    const FILE_A: u32 = 0x10_8421;
    let (mut near, mut square) = ([0; 32], 0);
    while square < 25 {
        near[square] = FILE_A * ((0b11111 << (square % 5) >> 2) & 0b11111);
        square += 1;
    }
    near
};

/// The targets of one or more cards from the centre square, for Red and for Blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steps([Bitboard32; 2]);

impl Steps {
    /// The squares that a man of `side` reaches from `square`.
    #[inline(always)]
    pub fn targets(&self, side: Side, square: Square) -> Bitboard32 {
        // A step over the edge wraps around to at least three files away, where the mask removes it.
        let shifted = u64::from(self.0[side.index()].0) << square.0 >> CENTRE.0;
        Bitboard(shifted as u32 & NEAR_FILES[square.index() & 31])
    }

    /// A number that identifies this set of steps.
    pub fn code(&self) -> u32 {
        self.0[0].0
    }

    /// The steps as `[right, forward]`, in reading order on the card.
    pub fn iter(&self) -> impl Iterator<Item = [i8; 2]> {
        let places = (-2..=2).rev().flat_map(|forward| (-2..=2).map(move |right| [right, forward]));
        places.filter(|&step| self.0[0].has(from_centre(step)))
    }
}

fn from_centre([right, forward]: [i8; 2]) -> Square {
    debug_assert!(right.abs() <= 2 && forward.abs() <= 2);
    Square(CENTRE.0.wrapping_add_signed(5 * forward + right))
}

impl FromIterator<[i8; 2]> for Steps {
    fn from_iter<I: IntoIterator<Item = [i8; 2]>>(steps: I) -> Self {
        let one =
            |[right, forward]: [i8; 2]| Self([[right, forward], [-right, -forward]].map(from_centre).map(Bits::bit));
        steps.into_iter().map(one).fold(Self::default(), Self::bitor)
    }
}

impl BitOr for Steps {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum CardError {
    #[error("unknown card {}: name a printed one, or invent one like wolf:red:ff+l+br", quote(.0))]
    Unknown(String),
    #[error("{} is no card: an invented one has a name, a stamp and steps, like wolf:red:ff+l+br", quote(.0))]
    Incomplete(String),
    #[error("a card's name is 1 to {most} letters from a to z, not {}", quote(.0), most = CardName::MAX_LETTERS)]
    Name(String),
    #[error("the stamp of {0} must be red or blue, not {text}", text = quote(.1))]
    Stamp(CardName, String),
    #[error("a step of {0} must go up to two squares f or b and two l or r, like ffl, not {text}", text = quote(.1))]
    Step(CardName, String),
}

impl FromStr for Card {
    type Err = CardError;

    fn from_str(text: &str) -> Result<Self, CardError> {
        if !text.contains(':') {
            return Self::named(text).ok_or_else(|| CardError::Unknown(text.into()));
        }
        let (_, (name, stamp, steps)) = definition(text).map_err(|_| CardError::Incomplete(text.into()))?;
        let name = CardName::new(name).ok_or_else(|| CardError::Name(name.into()))?;
        let colour = Side::BOTH.into_iter().find(|side| STAMPS[side.index()].eq_ignore_ascii_case(stamp));
        let stamp = colour.ok_or_else(|| CardError::Stamp(name, stamp.into()))?;
        let read = |text| step(text).map(|(_, step)| step).map_err(|_| CardError::Step(name, text.into()));
        Ok(Self { name, stamp, steps: steps.split('+').map(read).collect::<Result<_, _>>()? })
    }
}

fn definition(text: &str) -> IResult<&str, (&str, &str, &str)> {
    let field = || terminated(take_till(|sign| sign == ':'), char(':'));
    (field(), field(), rest).parse(text)
}

/// A step such as `ffl`: one letter for each square moved, in any order. No letter may undo another.
fn step(text: &str) -> IResult<&str, [i8; 2]> {
    let way = |letter, square: [i8; 2]| value(square, tag_no_case(letter));
    let squares = many_m_n(1, 4, alt((way("f", [0, 1]), way("b", [0, -1]), way("l", [-1, 0]), way("r", [1, 0]))));
    all_consuming(map_opt(squares, |squares| {
        let step = [0, 1].map(|axis| squares.iter().map(|square| square[axis]).sum::<i8>());
        let [across, along] = step.map(|squares| usize::from(squares.unsigned_abs()));
        (across <= 2 && along <= 2 && across + along == squares.len()).then_some(step)
    }))
    .parse(text)
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.deck().is_some() {
            return self.name.fmt(f);
        }
        let spell = |[right, forward]: [i8; 2]| {
            let letters = [("f", forward), ("b", -forward), ("l", -right), ("r", right)];
            letters.map(|(letter, squares)| letter.repeat(squares.max(0) as usize)).concat()
        };
        let steps: Vec<String> = self.steps.iter().map(spell).collect();
        write!(f, "{}:{}:{}", self.name, STAMPS[self.stamp.index()], steps.join("+"))
    }
}

/// A printed set of Onitama cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Deck {
    /// The 16 cards of the base game.
    Base,
    /// The 16 cards of Sensei's Path.
    Sensei,
    /// The promotional cards.
    Promo,
}

impl Deck {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Base => "base",
            Sensei => "sensei",
            Promo => "promo",
        }
    }
}

/// Name, deck, stamp, and steps as `[right, forward]`. Do not reorder: the deal for each seed depends on the order.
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

static PRINTED: LazyLock<[(Card, Deck); CARDS.len()]> = LazyLock::new(|| {
    CARDS.map(|(name, deck, stamp, steps)| {
        let name = CardName::new(name).expect("the printed names are letters");
        (Card { name, stamp, steps: steps.iter().copied().collect() }, deck)
    })
});
