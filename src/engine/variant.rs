//! The list of variants. Each has a `Spec`, through which the engine reaches its game's code.

use std::fmt;
use std::str::FromStr;

use thiserror::Error;

use super::any_game::AnyGame;
use crate::game::{FenFlaw, History};
use crate::search::{
    Memory, Networks, Options, PlayedGame, Pool, Sample, Searchable, SelfPlay, Trainable, TrainingError, Tunable,
    samples_of, write_effort_rows, write_policy_rows, write_value_row,
};
use crate::stored::{load_amazons_weights, load_onitama_weights};
use crate::util::random::Random;
use crate::util::text::quote;
use crate::{amazons, onitama};

/// A game and its start position. It is displayed and parsed by its name in the protocol.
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
    /// Amazons on 8×8, with three amazons each.
    #[default]
    Amazons8,
    /// Amazons on 6×6, with two amazons each.
    Amazons6,
    /// Traditional Amazons on 10×10, with four amazons each.
    Amazons,
    /// Botzone's Amazons on 8×8, with four amazons each.
    Amazons8x4,
    /// Onitama. The default cards are crab, ox, elephant, horse and boar.
    Onitama,
    /// A minimal example game, for tests only.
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
        let amazons = |name, start, other_start| Spec {
            load_stored_weights: load_amazons_weights,
            ..Spec::trained::<amazons::Position>(name, start, other_start)
        };
        match self {
            Self::Amazons8 => amazons("amazons8", "4q3/8/q6q/8/8/Q6Q/8/3Q4 w - - 0 1", |_| None),
            Self::Amazons6 => amazons("amazons6", "3Q2/6/q5/5q/6/2Q3 w - - 0 1", amazons::crowded_board),
            Self::Amazons => amazons("amazons", "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1", |_| None),
            Self::Amazons8x4 => amazons("amazons8x4", "2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w - - 0 1", |_| None),
            Self::Onitama => {
                let start = "ppmpp/5/5/5/PPMPP w crab,ox elephant,horse boar";
                Spec {
                    load_stored_weights: load_onitama_weights,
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
        self == Self::Onitama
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

/// The error for a name that is not a [`Variant`].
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

type ReadFen = fn(&str) -> Result<Box<dyn AnyGame>, FenFlaw>;
type Trained<T> = Result<T, TrainingError>;

/// A variant's constants, and the generic functions instantiated for its game.
pub struct Spec {
    pub name: &'static str,
    /// The start position, exactly as the game writes its FEN.
    pub start: &'static str,
    pub bench_depth: u32,
    pub tunables: fn() -> Vec<&'static Tunable>,
    pub read_fen: ReadFen,
    pub load_weights: fn(&mut Networks, &[u8]) -> Result<(), usize>,
    /// Loads weights in the format of an earlier release.
    pub load_stored_weights: fn(&mut Networks, &[u8]) -> Option<()>,
    pub training: Option<Trainer>,
}

pub struct Trainer {
    /// Sometimes returns a FEN to play from instead of the start position.
    pub other_start: fn(&mut Random) -> Option<String>,
    pub play: fn(&mut SelfPlay, &str, &mut Random) -> Result<PlayedGame, FenFlaw>,
    pub samples: fn(&PlayedGame, &mut Random) -> Trained<Vec<Sample>>,
    pub value_row: fn(&Sample, &Options, &mut Memory, &mut Vec<u8>) -> Trained<()>,
    pub policy_rows: fn(&PlayedGame, &mut Random, &mut Vec<u8>) -> Trained<()>,
    pub effort_rows: fn(&PlayedGame, &Options, &mut Pool, &mut Random, &mut Vec<u8>) -> Trained<()>,
}

impl Spec {
    pub fn of<G: Searchable>(name: &'static str, start: &'static str) -> Self {
        Self {
            name,
            start,
            bench_depth: G::BENCH_DEPTH,
            tunables: G::tunables,
            read_fen: |fen| Ok(Box::new(History::new(G::from_fen(fen)?))),
            load_weights: Networks::replace::<G::Network>,
            load_stored_weights: |_, _| None,
            training: None,
        }
    }

    pub fn trained<G: Trainable>(
        name: &'static str,
        start: &'static str,
        other_start: fn(&mut Random) -> Option<String>,
    ) -> Self {
        let training = Trainer {
            other_start,
            play: SelfPlay::play::<G>,
            samples: samples_of::<G>,
            value_row: write_value_row::<G>,
            policy_rows: write_policy_rows::<G>,
            effort_rows: write_effort_rows::<G>,
        };
        Self { training: Some(training), ..Self::of::<G>(name, start) }
    }
}
