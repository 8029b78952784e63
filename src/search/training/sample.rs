//! A position with the mover's chance of winning.

use std::error::Error;
use std::fmt;
use std::str::FromStr;

use crate::game::{Move, Rules};
use crate::util::text::quote;

pub type TrainingError = Box<dyn Error>;

/// It displays as a line of a `.tsv` batch.
pub struct Sample {
    pub(super) fen: String,
    /// For a turn that is half made: the whole move, of which only the first half counts.
    pub(super) half_made: Option<String>,
    pub(super) chance: f64,
    pub(super) margin: Option<f32>,
}

impl Sample {
    /// `chance` and `margin` are for the side to move.
    pub fn of<G: Rules>(position: &G, chance: f64, margin: Option<f32>) -> Self {
        Self { fen: position.to_string(), half_made: None, chance, margin }
    }

    pub fn halfway<G: Rules>(position: &G, action: G::Move, chance: f64, margin: Option<f32>) -> Self {
        Self { half_made: Some(Move::of(position, action).to_string()), ..Self::of(position, chance, margin) }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.4}\t{}\t{}", self.chance, self.fen, self.half_made.as_deref().unwrap_or("-"))
    }
}

impl FromStr for Sample {
    type Err = TrainingError;

    fn from_str(line: &str) -> Result<Self, TrainingError> {
        let [label, fen, half_made] = line.split('\t').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(format!("{} is not a label, a FEN and a move with tabs between", quote(line)).into());
        };
        let chance = label.parse().ok().filter(|chance| (0.0..=1.0).contains(chance));
        let chance = chance.ok_or_else(|| format!("the label {} is not a number from 0 to 1", quote(label)))?;
        Ok(Self { fen: fen.into(), half_made: (half_made != "-").then(|| half_made.into()), chance, margin: None })
    }
}
