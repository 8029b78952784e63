//! What a front end needs to draw a game and take a move without knowing a rule, and a position as a network's input.
//!
//! These types are the JSON of `query state`, `query cards` and `query regions`. Hosts rely on every field.

use serde::{Deserialize, Serialize};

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
    /// Every piece of a position, from a1 along the ranks.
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

/// A card of Onitama.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CardView {
    /// As in a FEN or a move.
    pub name: String,
    /// The deck that it was printed in, or `invented`.
    pub deck: String,
    /// The side that starts when this is the side card.
    pub stamp: Side,
    /// Each step as squares to the right and squares forward, seen from the holder's seat.
    pub steps: Vec<[i8; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldCard {
    #[serde(flatten)]
    pub card: CardView,
    /// Nobody holds the side card.
    pub holder: Option<Side>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RegionView {
    /// The empty ones.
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

/// A position as a stack of boards of zeros and ones. [`Game::planes`](crate::Game::planes) says what each holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Planes {
    /// The numbers of planes, ranks and files.
    pub shape: [usize; 3],
    /// In that order, each plane from a1.
    pub cells: Vec<u8>,
}

impl Planes {
    /// A plane for each of `sets`, and a last one that is full when the first side moves.
    pub(crate) fn of<B: Bits>(files: u8, ranks: u8, sets: &[B], turn: Side) -> Self {
        let shape = [sets.len() + 1, ranks.into(), files.into()];
        let (squares, mut cells) = (shape[1] * shape[2], vec![0; shape.iter().product()]);
        for (plane, set) in cells.chunks_mut(squares).zip(sets) {
            set.squares().for_each(|square| plane[square.index()] = 1);
        }
        cells[sets.len() * squares..].fill((turn == Side::P1).into());
        Self { shape, cells }
    }
}
