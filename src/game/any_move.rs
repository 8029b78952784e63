//! A move of whichever game.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::rules::Rules;

/// A move of any game. It displays in the game's notation.
///
/// ```
/// use kyudo::{Game, Variant};
///
/// let game = Game::new(Variant::Amazons);
/// let opening = game.parse_move("D1-D7/G7")?;
/// assert_eq!(opening.to_string(), "d1d7,d7g7");
/// assert!(game.legal_moves().contains(&opening));
/// # Ok::<(), kyudo::MoveError>(())
/// ```
#[derive(Clone, Copy)]
pub struct Move {
    code: u128,
    notation: &'static Notation,
}

struct Notation {
    game: &'static str,
    write: fn(u128, &mut fmt::Formatter) -> fmt::Result,
}

impl Move {
    pub(crate) fn of<G: Rules>(position: &G, action: G::Move) -> Self {
        Self { code: position.pack(action), notation: const { &Notation { game: G::NAME, write: G::write_move } } }
    }

    /// The game's own form of the move, if it is legal in `position`.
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
