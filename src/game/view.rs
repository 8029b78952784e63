//! The data with which a front end can draw a game and enter moves without knowing the rules, and a position's input
//! planes for neural networks.
//!
//! The serialisable types are the JSON of `query state`, `query cards` and `query regions`. Hosts rely on every field.

use serde::{Deserialize, Serialize};

use super::actions::fill_planes;
use super::moves::{Move, MoveParts};
use super::notation::Coordinates;
use super::rules::Rules;
use super::side::{GameResult, Side};
use crate::util::bits::Bits;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub variant: String,
    pub fen: String,
    /// The FEN from which `history` was played.
    pub start: String,
    pub history: Vec<String>,
    pub players: Players,
    pub turn: Side,
    #[serde(flatten)]
    pub board: BoardView,
    pub moves: Vec<MoveView>,
    pub last: Option<MoveView>,
    pub result: GameResult,
    pub reason: Option<String>,
    /// `None` once a move has been played.
    pub solution: Option<Solution>,
}

/// The proved result of a start, and the first move if that side wins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Solution {
    pub result: GameResult,
    pub r#move: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Players {
    pub p1: String,
    pub p2: String,
}

impl Players {
    pub fn name(&self, side: Side) -> &str {
        [&self.p1, &self.p2][side.index()]
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BoardView {
    pub files: u8,
    pub ranks: u8,
    pub pieces: Vec<PieceView>,
    /// Features of the board itself, under the pieces.
    pub marks: Vec<PieceView>,
    pub cards: Vec<HeldCard>,
    /// What to ask the player before each square of a move's path.
    pub prompts: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PieceView {
    pub square: String,
    pub kind: String,
    pub owner: Option<Side>,
    /// One character for a text board.
    pub symbol: char,
}

impl PieceView {
    /// All pieces of a position, rank by rank from a1.
    pub fn all(position: &impl Rules) -> Vec<Self> {
        let (files, ranks) = position.size();
        let view = |square: Coordinates| {
            let piece = position.piece_at(square.square(files, ranks).ok()?)?;
            let kind = piece.name_and_symbol().0.into();
            Some(Self { square: square.to_string(), kind, owner: piece.owner(), symbol: piece.symbol() })
        };
        (0..ranks).flat_map(|rank| (0..files).map(move |file| Coordinates { file, rank })).filter_map(view).collect()
    }
}

/// An Onitama card.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CardView {
    /// The card's name, as written in FENs and moves.
    pub name: String,
    /// The deck that it was printed in, or `invented`.
    pub deck: String,
    /// The side that moves first when this is the initial side card.
    pub stamp: Side,
    /// The card's moves as `[right, forward]` offsets, from its holder's point of view.
    pub steps: Vec<[i8; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldCard {
    #[serde(flatten)]
    pub card: CardView,
    /// `None` for the side card.
    pub holder: Option<Side>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RegionView {
    /// The region's empty squares.
    pub squares: Vec<String>,
    pub p1: Prospects,
    pub p2: Prospects,
}

/// One side's amazons in a region, and bounds on the moves that they can make there.
#[derive(Clone, Debug, Serialize)]
pub struct Prospects {
    pub amazons: Vec<String>,
    pub least: i32,
    pub most: i32,
    /// The squares that they reach in fewer moves than the opponent's.
    pub nearer: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MoveView {
    #[serde(rename = "move")]
    pub text: String,
    /// The squares that a player picks, in order. A pass has none.
    pub path: Vec<String>,
    pub card: Option<String>,
}

impl From<Move> for MoveView {
    fn from(action: Move) -> Self {
        let MoveParts { path, card } = action.parts();
        Self { text: action.to_string(), path: path.iter().map(Coordinates::to_string).collect(), card }
    }
}

/// A position as a stack of binary planes. [`Game::planes`](crate::Game::planes) describes each plane.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Planes {
    /// The numbers of planes, ranks and files.
    pub shape: [usize; 3],
    /// The zeros and ones, indexed by plane, rank and file. Each plane starts at a1.
    pub cells: Vec<u8>,
}

impl Planes {
    /// One plane for each of `sets`, and a last plane that is all ones when P1 is to move.
    pub(crate) fn of<B: Bits>(files: u8, ranks: u8, sets: &[B], turn: Side) -> Self {
        let shape = [sets.len() + 1, ranks.into(), files.into()];
        let (squares, mut cells) = (shape[1] * shape[2], vec![0; shape.iter().product()]);
        fill_planes(&mut cells, squares, sets);
        cells[sets.len() * squares..].fill((turn == Side::P1).into());
        Self { shape, cells }
    }
}
