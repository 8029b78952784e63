//! A game as an agent sees it: small actions, and observations from the seat of the side to move.

use arrayvec::ArrayVec;

use super::rules::Rules;
use crate::util::bits::Bits;

/// The actions of one turn, or its first ones.
pub type Actions = ArrayVec<usize, 3>;

/// A rotation or reflection of the board.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symmetry {
    /// For each square of a transformed plane, the square that it comes from.
    pub squares: Vec<usize>,
    /// Likewise for each action.
    pub actions: Vec<usize>,
}

/// A turn is made of one or more actions. In these methods, `begun` holds the legal actions of an unfinished turn.
pub trait Encoding: Rules {
    /// The numbers of planes, ranks and files of an observation.
    fn observation_shape(&self) -> [usize; 3];

    /// Actions are numbered from 0 to below this, which must fit into 16 bits.
    fn action_count(&self) -> usize;

    /// Sets the ones of an observation. `planes` must be all zeros.
    fn observe(&self, begun: &[usize], planes: &mut [u8]);

    /// Calls `take` with each legal action.
    fn for_each_action(&self, begun: &[usize], take: impl FnMut(usize));

    /// The move that these legal `actions` make, or `None` if the turn needs more.
    fn move_of(&self, actions: &[usize]) -> Option<Self::Move>;

    fn actions_of(&self, action: Self::Move) -> Actions;

    /// The symmetries that leave the rules as they are, the identity first.
    fn symmetries(&self) -> Vec<Symmetry>;

    /// Whether this position can occur again after the move.
    fn is_reversible(&self, _: Self::Move) -> bool {
        false
    }
}

/// Marks each of `sets` in a plane of its own.
pub fn fill_planes<B: Bits>(planes: &mut [u8], squares: usize, sets: &[B]) {
    for (plane, set) in planes.chunks_mut(squares).zip(sets) {
        set.squares().for_each(|square| plane[square.index()] = 1);
    }
}
