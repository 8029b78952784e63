//! The `Rules` trait that each game implements, and the history of a game in progress.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::moves::{Move, MoveParts};
use super::notation::{FenFlaw, MoveError};
use super::side::{GameResult, Piece, Side};
use super::view::{BoardView, MoveView, Planes, Solution};
use crate::util::bits::Square;
use crate::util::simd::InstructionSet;

/// By default, a game is drawn when a position occurs this many times.
pub const DEFAULT_REPETITIONS: u32 = 3;

/// The result of a finished game, with a human-readable reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub result: GameResult,
    pub reason: String,
}

impl Ending {
    pub fn won_by(winner: Side, reason: String) -> Self {
        Self { result: GameResult::win_for(winner), reason }
    }
}

/// A position of one game. The side that makes the last move must win, and only a repetition may draw. A position
/// displays as its FEN, whose second field is `w` or `b`.
pub trait Rules: 'static + Copy + Debug + Display + Send + Sync {
    type Move: Copy + Debug + Eq + Hash + Send + Sync;

    const NAME: &str;
    /// The names of the first and the second player.
    const PLAYERS: [&str; 2];

    fn from_fen(fen: &str) -> Result<Self, FenFlaw>;

    fn turn(&self) -> Side;

    /// Identifies a position within one game, to detect repetitions. It must be free of collisions if the game can
    /// repeat a position. Amazons cannot, so it uses a hash.
    fn key(&self) -> u64;

    /// Empty exactly when the game has been won.
    fn legal_moves(&self) -> Vec<Self::Move>;

    /// The number of legal moves, and a function that returns the move at an index.
    fn lazy_moves(self) -> (usize, impl Fn(usize) -> Option<Self::Move> + Send + Sync + 'static) {
        let moves = self.legal_moves();
        (moves.len(), move |index| moves.get(index).copied())
    }

    fn is_legal(&self, action: Self::Move) -> bool {
        self.legal_moves().contains(&action)
    }

    /// The position after `action`, which must be legal.
    #[must_use]
    fn play(&self, action: Self::Move) -> Self;

    /// The winner and the reason, if the game has been won.
    fn ending(&self) -> Option<Ending>;

    /// The result with best play, if this is a start that has been solved.
    fn solution(&self) -> Option<Solution> {
        None
    }

    /// Parses a move, and checks that it is legal.
    fn parse_move(&self, text: &str) -> Result<Self::Move, MoveError>;

    /// Encodes a move as a number from which `write_move` can print it. The move may be from any position of this game.
    fn pack(&self, action: Self::Move) -> u128;

    /// Decodes a packed move. Returns `None` if it does not fit this game's board or cards.
    fn unpack(&self, code: u128) -> Option<Self::Move>;

    /// Writes a packed move. It may use only letters, digits and `,:-/`, because records preserve no other characters.
    fn write_move(code: u128, f: &mut fmt::Formatter) -> fmt::Result;

    fn move_parts(code: u128) -> MoveParts;

    fn move_view(&self, action: Self::Move) -> MoveView {
        Move::of(self, action).into()
    }

    /// The numbers of files and ranks.
    fn size(&self) -> (u8, u8);

    /// `square` must be on the board.
    fn piece_at(&self, square: Square) -> Option<Piece>;

    fn board_view(&self) -> BoardView;

    fn planes(&self) -> Planes;

    /// The shape of the three-dimensional array by which moves are numbered.
    fn action_shape(&self) -> [usize; 3];

    /// A legal move's index into that array. It is unique among the moves of a position.
    fn digits(&self, action: Self::Move) -> [usize; 3];

    /// Counts the move sequences of length `depth`. Returns `None` if `stopped` returns true.
    #[allow(clippy::only_used_in_recursion)]
    fn perft(&self, depth: u32, instruction_set: InstructionSet, stopped: &dyn Fn() -> bool) -> Option<u64> {
        let Some(depth) = depth.checked_sub(1) else { return Some(1) };
        let count = |action| self.play(action).perft(depth, instruction_set, stopped).filter(|_| !stopped());
        self.legal_moves().into_iter().map(count).sum()
    }
}

/// A game in progress: its positions, its moves, and how often each position has occurred.
#[derive(Clone, Debug)]
pub struct History<G: Rules> {
    /// One longer than `moves`.
    positions: Vec<G>,
    moves: Vec<G::Move>,
    occurrences: FxHashMap<u64, u32>,
}

impl<G: Rules> History<G> {
    pub fn new(start: G) -> Self {
        let occurrences = FxHashMap::from_iter([(start.key(), 1)]);
        Self { positions: vec![start], moves: Vec::new(), occurrences }
    }

    pub fn start(&self) -> &G {
        &self.positions[0]
    }

    pub fn current(&self) -> &G {
        &self.positions[self.moves.len()]
    }

    /// The position after this many `plies`.
    pub fn at(&self, plies: usize) -> &G {
        &self.positions[plies]
    }

    pub fn moves(&self) -> &[G::Move] {
        &self.moves
    }

    pub fn push(&mut self, action: G::Move) {
        let next = self.current().play(action);
        *self.occurrences.entry(next.key()).or_default() += 1;
        self.positions.push(next);
        self.moves.push(action);
    }

    /// Takes back all but the first `length` moves.
    pub fn truncate(&mut self, length: usize) {
        self.moves.truncate(length);
        for position in self.positions.drain(self.moves.len() + 1..) {
            self.occurrences.entry(position.key()).and_modify(|count| *count -= 1);
        }
    }

    /// A win, or a draw if the position has occurred `repetitions` times. With 0, repetitions never draw.
    pub fn ending(&self, repetitions: u32) -> Option<Ending> {
        let repeated = repetitions > 0 && self.occurrences[&self.current().key()] >= repetitions;
        self.current().ending().or_else(|| {
            repeated.then(|| Ending {
                result: GameResult::Draw,
                reason: format!("the position occurred {repetitions} times"),
            })
        })
    }

    /// The positions that draw the game if they occur once more.
    pub fn drawing_positions(&self, repetitions: u32) -> Vec<G> {
        let draws = |position: &G| repetitions > 0 && self.occurrences[&position.key()] + 1 >= repetitions;
        let mut positions: Vec<G> = self.positions.iter().copied().filter(draws).collect();
        positions.sort_by_cached_key(G::key);
        positions.dedup_by_key(|position| position.key());
        positions
    }
}
