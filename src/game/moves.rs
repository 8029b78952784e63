//! A move of any game, and a lazily generated list of legal moves.

use std::fmt;
use std::hash::{Hash, Hasher};

use arrayvec::ArrayVec;

use super::notation::{Coordinates, MoveError};
use super::rules::Rules;

/// A move of any game. It displays in the notation of the protocol.
///
/// ```
/// use kyudo::{Game, Variant};
///
/// let game = Game::new(Variant::Amazons);
/// let opening = game.parse_move("D1-D7/G7")?;
/// assert_eq!(opening.to_string(), "d1d7,d7g7");
/// assert_eq!(opening.arrow(), Some("g7".parse()?));
/// assert!(game.legal_moves().contains(&opening));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Move {
    code: u128,
    notation: &'static Notation,
}

impl Move {
    /// The square that the piece leaves, or `None` for a pass in Onitama.
    pub fn from(self) -> Option<Coordinates> {
        self.parts().path.first().copied()
    }

    /// The square that the piece moves to, or `None` for a pass in Onitama.
    pub fn to(self) -> Option<Coordinates> {
        self.parts().path.get(1).copied()
    }

    /// The square on which the arrow lands, or `None` in Onitama.
    pub fn arrow(self) -> Option<Coordinates> {
        self.parts().path.get(2).copied()
    }

    /// The name of the card that is played, or `None` in Amazons.
    pub fn card(self) -> Option<String> {
        self.parts().card
    }

    pub(crate) fn parts(self) -> MoveParts {
        (self.notation.parts)(self.code)
    }

    pub(crate) fn of<G: Rules>(position: &G, action: G::Move) -> Self {
        Self {
            code: position.pack(action),
            notation: const { &Notation { game: G::NAME, write: G::write_move, parts: G::move_parts } },
        }
    }

    /// Converts to the game's own move type, if the move is legal in `position`.
    pub(crate) fn legal_in<G: Rules>(self, position: &G) -> Option<G::Move> {
        (self.notation.game == G::NAME).then(|| position.unpack(self.code))?.filter(|&action| position.is_legal(action))
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (self.notation.write)(self.code, f)
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Move {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code && self.notation.game == other.notation.game
    }
}

impl Eq for Move {}

impl Hash for Move {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.code.hash(state);
    }
}

/// How one game decodes the `code` of its moves.
struct Notation {
    game: &'static str,
    write: fn(u128, &mut fmt::Formatter) -> fmt::Result,
    parts: fn(u128) -> MoveParts,
}

#[derive(Default)]
pub struct MoveParts {
    /// The origin, the destination and the arrow, if the move has them.
    pub path: ArrayVec<Coordinates, 3>,
    pub card: Option<String>,
}

/// The legal moves of a position, in the same order as [`Game::legal_moves`](crate::Game::legal_moves). Each move is
/// generated on demand, so it is fast to pick one of the thousands in an Amazons position.
///
/// ```
/// use kyudo::{Game, Variant};
///
/// let game = Game::new(Variant::Amazons);
/// let list = game.lazy_moves();
/// assert_eq!((list.count(), list.get(2176)), (2176, None));
/// assert_eq!(list.get(1000), Some(game.legal_moves()[1000]));
/// ```
pub struct LazyMoves {
    count: usize,
    position: Box<dyn AnyPosition>,
}

impl LazyMoves {
    pub(crate) fn of(position: impl Rules) -> Self {
        let (count, find) = position.lazy_moves();
        Self { count, position: Box::new((position, find)) }
    }

    /// The number of legal moves.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The move at `index`, or `None` if it is out of range.
    pub fn get(&self, index: usize) -> Option<Move> {
        self.position.find(index)
    }

    /// Parses a legal move, as [`Game::parse_move`](crate::Game::parse_move) does.
    pub fn parse(&self, text: &str) -> Result<Move, MoveError> {
        self.position.parse(text.trim())
    }

    /// Iterates over the moves. If you need all of them, [`Game::legal_moves`](crate::Game::legal_moves) is faster.
    pub fn iter(&self) -> impl Iterator<Item = Move> {
        (0..self.count).filter_map(|index| self.get(index))
    }
}

impl fmt::Debug for LazyMoves {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

trait AnyPosition: Send + Sync {
    fn find(&self, index: usize) -> Option<Move>;
    fn parse(&self, text: &str) -> Result<Move, MoveError>;
}

impl<G: Rules, Find: Fn(usize) -> Option<G::Move> + Send + Sync> AnyPosition for (G, Find) {
    fn find(&self, index: usize) -> Option<Move> {
        self.1(index).map(|action| Move::of(&self.0, action))
    }

    fn parse(&self, text: &str) -> Result<Move, MoveError> {
        self.0.parse_move(text).map(|action| Move::of(&self.0, action))
    }
}
