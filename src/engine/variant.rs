//! The games by name, and a game in progress of whichever kind. A third game starts here.

use std::path::Path;
use std::str::FromStr;
use std::{fmt, io};

use thiserror::Error;

use crate::game::{Ending, FenError, GameResult, History, MoveError, Players, Rules, Side, State};
use crate::onitama::Deal;
use crate::util::random::Random;
use crate::util::text::quote;
use crate::{amazons, onitama};

/// The occurrence of a position that draws an Onitama game, unless an option says otherwise.
pub const DEFAULT_REPETITIONS: u32 = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Amazons8,
    Amazons6,
    Amazons,
    Amazons8x4,
    Onitama,
}

#[derive(Debug, Error, PartialEq, Eq)]
#[error("unknown variant {}: choose {}", quote(.0), Variant::ALL.map(Variant::name).join(", "))]
pub struct UnknownVariant(String);

impl Variant {
    pub const ALL: [Self; 5] = [Self::Amazons8, Self::Amazons6, Self::Amazons, Self::Amazons8x4, Self::Onitama];

    pub fn name(self) -> &'static str {
        match self {
            Self::Amazons8 => "amazons8",
            Self::Amazons6 => "amazons6",
            Self::Amazons => "amazons",
            Self::Amazons8x4 => "amazons8x4",
            Self::Onitama => "onitama",
        }
    }

    /// The start position. Only Onitama looks at `deal`.
    pub fn start(self, deal: Deal) -> AnyGame {
        let board = match self {
            Self::Amazons8 => "4q3/8/q6q/8/8/Q6Q/8/3Q4",
            Self::Amazons6 => "3Q2/6/q5/5q/6/2Q3",
            Self::Amazons => "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3",
            Self::Amazons8x4 => "2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2",
            Self::Onitama => return AnyGame::Onitama(History::new(onitama::Position::start(deal))),
        };
        self.game_from(board).expect("the start positions are valid")
    }

    pub fn replace_weights(self, file: &Path) -> io::Result<()> {
        if self == Self::Onitama { onitama::WEIGHTS.replace(file) } else { amazons::WEIGHTS.replace(file) }
    }

    pub fn game_from(self, fen: &str) -> Result<AnyGame, FenError> {
        Ok(match self {
            Self::Onitama => AnyGame::Onitama(History::new(onitama::Position::from_fen(fen)?)),
            _ => AnyGame::Amazons(History::new(amazons::Position::from_fen(fen)?)),
        })
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Variant {
    type Err = UnknownVariant;

    fn from_str(name: &str) -> Result<Self, UnknownVariant> {
        Self::ALL
            .into_iter()
            .find(|variant| variant.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownVariant(name.into()))
    }
}

#[derive(Clone, Debug)]
pub enum AnyGame {
    Amazons(History<amazons::Position>),
    Onitama(History<onitama::Position>),
}

/// Evaluates `$body` with the [`History`] inside an [`AnyGame`], compiled for each game.
macro_rules! with_history {
    ($game:expr, |$history:ident| $body:expr) => {
        match $game {
            $crate::engine::variant::AnyGame::Amazons($history) => $body,
            $crate::engine::variant::AnyGame::Onitama($history) => $body,
        }
    };
}
pub(crate) use with_history;

impl AnyGame {
    pub fn fen(&self) -> String {
        with_history!(self, |history| history.current().to_string())
    }

    pub fn turn(&self) -> Side {
        with_history!(self, |history| history.current().turn())
    }

    pub fn plies(&self) -> usize {
        with_history!(self, |history| history.moves().len())
    }

    pub fn legal_moves(&self) -> Vec<String> {
        with_history!(self, |history| {
            let position = history.current();
            position.legal_moves().into_iter().map(|action| position.move_text(action)).collect()
        })
    }

    pub fn start_fen(&self) -> String {
        with_history!(self, |history| history.start().to_string())
    }

    /// The moves played, in their standard spelling.
    pub fn move_texts(&self) -> Vec<String> {
        with_history!(self, |history| history.move_texts())
    }

    /// What follows `position` in the protocol. Onitama's `startpos` depends on an option.
    pub fn position_arguments(&self, variant: Variant) -> String {
        let fen = self.start_fen();
        let is_start = variant != Variant::Onitama && fen == variant.start(Deal::default()).fen();
        let start = if is_start { "startpos".into() } else { format!("fen {fen}") };
        if self.plies() == 0 { start } else { format!("{start} moves {}", self.move_texts().join(" ")) }
    }

    /// Plays all of `moves`, or none of them.
    pub fn play<'a>(&mut self, moves: impl IntoIterator<Item = &'a str>) -> Result<(), MoveError> {
        with_history!(self, |history| history.play(moves))
    }

    /// Plays a random move, if there is any.
    pub fn play_random(&mut self, random: &mut Random) {
        with_history!(self, |history| if let Some(&action) = random.pick(&history.current().legal_moves()) {
            history.push(action);
        })
    }

    /// Takes back all but the first `plies` moves.
    pub fn truncate(&mut self, plies: usize) {
        with_history!(self, |history| history.truncate(plies))
    }

    pub fn ending(&self, repetitions: u32) -> Option<Ending> {
        with_history!(self, |history| history.ending(repetitions))
    }

    pub fn state(&self, variant: Variant, repetitions: u32) -> State {
        with_history!(self, |history| state(history, variant, repetitions))
    }
}

fn state<G: Rules>(history: &History<G>, variant: Variant, repetitions: u32) -> State {
    let (position, ending) = (history.current(), history.ending(repetitions));
    State {
        variant: variant.to_string(),
        fen: position.to_string(),
        start: history.start().to_string(),
        history: history.move_texts(),
        players: Players { p1: G::PLAYERS[0].into(), p2: G::PLAYERS[1].into() },
        turn: position.turn(),
        board: position.board_view(),
        moves: position.legal_moves().into_iter().map(|action| position.move_view(action)).collect(),
        last: history.moves().last().map(|&action| position.move_view(action)),
        result: ending.as_ref().map_or(GameResult::None, |ending| ending.result),
        reason: ending.map(|ending| ending.reason),
    }
}
