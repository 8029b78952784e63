//! Nim with one heap: take one to three stones, and win by taking the last. This is a minimal example of a game, built
//! only for the tests. Apart from them, only `lib.rs` and `engine/variant.rs` mention it.

use std::fmt;
use std::sync::Arc;

use crate::game::{
    Actions, BoardView, Encoding, Ending, FenFlaw, MoveError, MoveParts, Piece, Planes, Rules, Side, Symmetry,
};
use crate::search::{
    Control, Findings, MovesLeft, Options, Pool, Proof, Request, Score, SearchState, Searchable, Weights,
};
use crate::util::bits::Square;

#[derive(Clone, Copy, Debug)]
pub struct Heap {
    stones: u32,
    turn: Side,
}

impl fmt::Display for Heap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.stones, ['w', 'b'][self.turn.index()])
    }
}

impl Rules for Heap {
    /// The stones taken.
    type Move = u32;

    const NAME: &str = "Nim";
    const PLAYERS: [&str; 2] = ["White", "Black"];

    fn from_fen(fen: &str) -> Result<Self, FenFlaw> {
        let (stones, turn) = fen.split_once(' ').ok_or(FenFlaw::Missing("the side to move"))?;
        let stones: u8 = stones.parse().map_err(|_| FenFlaw::unexpected(stones, "a number of stones"))?;
        Ok(Self { stones: stones.into(), turn: if turn == "b" { Side::P2 } else { Side::P1 } })
    }

    fn turn(&self) -> Side {
        self.turn
    }

    fn key(&self) -> u64 {
        self.stones.into()
    }

    fn legal_moves(&self) -> Vec<u32> {
        (1..=self.stones.min(3)).collect()
    }

    fn play(&self, taken: u32) -> Self {
        Self { stones: self.stones - taken, turn: self.turn.other() }
    }

    fn ending(&self) -> Option<Ending> {
        (self.stones == 0).then(|| Ending::won_by(self.turn.other(), "the last stone is taken".into()))
    }

    fn parse_move(&self, text: &str) -> Result<u32, MoveError> {
        let taken = text.parse().ok().filter(|&taken| self.is_legal(taken));
        taken.ok_or_else(|| MoveError::illegal(text, "take one to three of the stones"))
    }

    fn pack(&self, taken: u32) -> u128 {
        taken.into()
    }

    fn unpack(&self, code: u128) -> Option<u32> {
        code.try_into().ok()
    }

    fn write_move(code: u128, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{code}")
    }

    fn move_parts(_: u128) -> MoveParts {
        MoveParts::default()
    }

    fn size(&self) -> (u8, u8) {
        (1, 1)
    }

    fn piece_at(&self, _: Square) -> Option<Piece> {
        None
    }

    fn board_view(&self) -> BoardView {
        BoardView { files: 1, ranks: 1, ..BoardView::default() }
    }

    fn planes(&self) -> Planes {
        Planes { shape: [1, 1, 255], cells: (0..255).map(|stone| u8::from(stone < self.stones)).collect() }
    }

    fn action_shape(&self) -> [usize; 3] {
        [1, 1, 3]
    }

    fn digits(&self, taken: u32) -> [usize; 3] {
        [0, 0, taken as usize - 1]
    }
}

impl Encoding for Heap {
    fn observation_shape(&self) -> [usize; 3] {
        self.planes().shape
    }

    fn action_count(&self) -> usize {
        3
    }

    fn observe(&self, _: &[usize], planes: &mut [u8]) {
        planes.copy_from_slice(&self.planes().cells);
    }

    fn for_each_action(&self, _: &[usize], take: impl FnMut(usize)) {
        (0..self.stones.min(3) as usize).for_each(take);
    }

    fn move_of(&self, actions: &[usize]) -> Option<u32> {
        Some(actions[0] as u32 + 1)
    }

    fn actions_of(&self, taken: u32) -> Actions {
        Actions::from_iter([taken as usize - 1])
    }

    fn symmetries(&self) -> Vec<Symmetry> {
        let [_, ranks, files] = self.observation_shape();
        vec![Symmetry { squares: (0..ranks * files).collect(), actions: (0..self.action_count()).collect() }]
    }
}

/// Stands in for both the search state and the network, since Nim needs neither.
#[derive(Default)]
pub struct Nothing;

impl SearchState for Nothing {
    fn forget(&mut self) {}
}

impl Weights for Nothing {
    const BYTES: usize = 0;

    fn decode(_: &[u8]) -> Option<Arc<Self>> {
        None
    }

    fn built_in() -> Arc<Self> {
        Arc::default()
    }
}

impl Searchable for Heap {
    type SearchState = Nothing;
    type Network = Nothing;

    const BENCH_DEPTH: u32 = 1;

    fn moves_left(&self) -> MovesLeft {
        MovesLeft { planned: self.stones / 4, most: Some(self.stones.div_ceil(2)) }
    }

    fn evaluate(&self, _: &Options) -> i32 {
        0
    }

    /// Whoever leaves a multiple of four wins, with two plies for each four.
    fn search(_: &mut Nothing, _: &mut Pool, request: &Request<Self>, _: &Control<u32>) -> Findings<u32> {
        let score = |&taken: &u32| {
            let left = request.position.play(taken).stones;
            Score::Proved(Proof::ending_in(left / 4 * 2 + if left % 4 == 0 { 1 } else { 2 }))
        };
        let scores: Vec<Score> = request.moves.iter().map(score).collect();
        Findings::new(request, &scores, |index| scores[index].rank(), |index| vec![request.moves[index]])
    }
}
