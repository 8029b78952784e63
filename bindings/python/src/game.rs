//! The native base class of `Board`, with the methods that must be fast in a loop over moves.

use kyudo::{GameResult, Side};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::batch::deck_named;
use crate::moves::{LegalMoves, Move, illegal, play};
use crate::value_error;

#[pyclass(subclass, module = "kyudo._native")]
pub struct Game(pub kyudo::Game);

impl Game {
    fn result_with(&self, claim_draw: bool) -> GameResult {
        let result = self.0.result();
        // Positions never repeat in Amazons.
        if result != GameResult::Unfinished || !claim_draw || self.0.variant() != kyudo::Variant::Onitama {
            return result;
        }
        let mut game = self.0.clone();
        let draws = |action| {
            game.play(action);
            let result = game.result();
            game.undo();
            result == GameResult::Draw
        };
        if self.0.legal_moves().into_iter().any(draws) { GameResult::Draw } else { result }
    }
}

#[pymethods]
impl Game {
    /// A subclass may have arguments of its own, so the position is set afterwards.
    #[new]
    #[pyo3(signature = (*_arguments, **_keywords))]
    fn new(_arguments: &Bound<PyAny>, _keywords: Option<&Bound<PyAny>>) -> Self {
        Self(kyudo::Game::new(kyudo::Variant::default()))
    }

    fn _start(&mut self, variant: &str, fen: Option<&str>) -> PyResult<()> {
        let variant = variant.trim().parse().map_err(value_error)?;
        self.0 = fen
            .map_or_else(|| Ok(kyudo::Game::new(variant)), |fen| kyudo::Game::from_fen(variant, fen))
            .map_err(value_error)?;
        Ok(())
    }

    fn _deal(&mut self, seed: u64, deck: &str) -> PyResult<()> {
        self.0 = kyudo::Game::dealt_from(deck_named(deck)?, seed);
        Ok(())
    }

    fn _copy_from(&mut self, other: &Self) {
        self.0 = other.0.clone();
    }

    /// The name of the variant, such as `amazons` or `onitama`.
    #[getter]
    fn variant(&self) -> String {
        self.0.variant().to_string()
    }

    /// True when White or Red is to move.
    #[getter]
    fn turn(&self) -> bool {
        self.0.turn() == Side::P1
    }

    /// The legal moves of the current position. There are none once the game is won.
    #[getter]
    fn legal_moves(&self) -> LegalMoves {
        LegalMoves(self.0.lazy_moves())
    }

    /// A copy of the moves so far.
    #[getter]
    fn move_stack(&self) -> Vec<Move> {
        self.0.moves().into_iter().map(Move::from).collect()
    }

    /// The FEN of the variant's standard start, even if this board began elsewhere.
    #[getter]
    fn starting_fen(&self) -> String {
        kyudo::Game::new(self.0.variant()).fen()
    }

    fn _root_fen(&self) -> String {
        self.0.start_fen()
    }

    /// The FEN of the current position.
    fn fen(&self) -> String {
        self.0.fen()
    }

    /// Plays a move or its text, or raises `IllegalMoveError`.
    fn push(&mut self, r#move: &Bound<PyAny>) -> PyResult<()> {
        play(&mut self.0, r#move)
    }

    /// Takes the last move back.
    fn pop(&mut self) -> PyResult<Move> {
        self.0.undo().map(Move::from).ok_or_else(|| PyIndexError::new_err("no move has been played"))
    }

    /// Reads a legal move in any notation, or raises `IllegalMoveError`.
    fn parse_uci(&self, uci: &str) -> PyResult<Move> {
        self.0.parse_move(uci).map(Move::from).map_err(illegal)
    }

    /// Whether the game is won, or drawn by threefold repetition. With `claim_draw`, it is also drawn if a legal move
    /// would cause the third occurrence.
    #[pyo3(signature = (*, claim_draw = false))]
    fn is_game_over(&self, claim_draw: bool) -> bool {
        self.result_with(claim_draw) != GameResult::Unfinished
    }

    /// `1-0`, `0-1`, `1/2-1/2` or `*`.
    #[pyo3(signature = (*, claim_draw = false))]
    fn result(&self, claim_draw: bool) -> &'static str {
        self.result_with(claim_draw).to_pgn()
    }

    /// The shape of the action space. A move's number is its flat index in an array of this shape.
    #[getter]
    fn action_shape(&self) -> (usize, usize, usize) {
        self.0.action_shape().into()
    }

    /// The numbers of `legal_moves`, in their order.
    fn legal_actions(&self) -> Vec<usize> {
        self.0.legal_actions()
    }

    fn _planes(&self) -> ([usize; 3], Vec<u8>) {
        let planes = self.0.planes();
        (planes.shape, planes.cells)
    }

    fn _state_json(&self) -> String {
        self.0.state_json()
    }
}
