//! The one place that lists the games.

use std::fmt;
use std::str::FromStr;

use thiserror::Error;

use super::spec::Spec;
use crate::game::History;
use crate::util::text::quote;
use crate::{amazons, onitama};

/// A game with its start position. It displays and parses as its name in the protocol.
///
/// ```
/// use kyudo::Variant;
///
/// assert_eq!("Onitama".parse(), Ok(Variant::Onitama));
/// assert_eq!(Variant::Amazons8x4.to_string(), "amazons8x4");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// Amazons on 8×8, with three each.
    #[default]
    Amazons8,
    /// Amazons on 6×6, with two each.
    Amazons6,
    /// The traditional Amazons on 10×10, with four each.
    Amazons,
    /// Botzone's Amazons on 8×8, with four each.
    Amazons8x4,
    /// Onitama. A FEN chooses other cards than crab, ox, elephant, horse and boar.
    Onitama,
    /// The smallest example of a game, which only the tests have.
    #[cfg(test)]
    Nim,
}

impl Variant {
    /// Every variant. Later releases may have more.
    pub const ALL: &[Self] = &[
        Self::Amazons8,
        Self::Amazons6,
        Self::Amazons,
        Self::Amazons8x4,
        Self::Onitama,
        #[cfg(test)]
        Self::Nim,
    ];

    pub(crate) fn spec(self) -> Spec {
        let amazons = Spec::trained::<amazons::Position>;
        match self {
            Self::Amazons8 => amazons("amazons8", "4q3/8/q6q/8/8/Q6Q/8/3Q4 w - - 0 1", |_| None),
            Self::Amazons6 => amazons("amazons6", "3Q2/6/q5/5q/6/2Q3 w - - 0 1", amazons::crowded_board),
            Self::Amazons => amazons("amazons", "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1", |_| None),
            Self::Amazons8x4 => amazons("amazons8x4", "2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w - - 0 1", |_| None),
            Self::Onitama => {
                let start = "ppmpp/5/5/5/PPMPP w crab,ox elephant,horse boar";
                Spec {
                    deal: Some(|deal| Box::new(History::new(onitama::Position::start(deal)))),
                    ..Spec::trained::<onitama::Position>("onitama", start, onitama::unusual_start)
                }
            }
            #[cfg(test)]
            Self::Nim => Spec::of::<crate::nim::Heap>("nim", "10 w"),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.spec().name
    }

    pub(crate) fn has_cards(self) -> bool {
        self.spec().deal.is_some()
    }

    pub(crate) fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|variant| variant.name()).collect()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no [`Variant`] has.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("unknown variant {}: choose {}", quote(.0), Variant::names().join(", "))]
pub struct UnknownVariant(String);

impl FromStr for Variant {
    type Err = UnknownVariant;

    fn from_str(name: &str) -> Result<Self, UnknownVariant> {
        let known = Self::ALL.iter().find(|variant| variant.name().eq_ignore_ascii_case(name));
        known.copied().ok_or_else(|| UnknownVariant(name.into()))
    }
}
