//! A card as text: a printed one by its name, and an invented one in full, as `wolf:red:ff+l+br`.

use std::fmt;
use std::str::FromStr;

use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_till};
use nom::character::complete::char;
use nom::combinator::{all_consuming, map_opt, rest, value};
use nom::multi::many_m_n;
use nom::sequence::terminated;
use nom::{IResult, Parser};
use thiserror::Error;

use super::cards::{Card, CardName};
use crate::game::Side;
use crate::util::text::quote;

const STAMPS: [&str; 2] = ["red", "blue"];

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum CardError {
    #[error("unknown card {}: name a printed one, or invent one like wolf:red:ff+l+br", quote(.0))]
    Unknown(String),
    #[error("{} is no card: an invented one has a name, a stamp and steps, like wolf:red:ff+l+br", quote(.0))]
    Incomplete(String),
    #[error("a card's name is 1 to {most} letters from a to z, not {}", quote(.0), most = CardName::MOST_LETTERS)]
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

/// A letter for each square, in any order. None may undo another.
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
