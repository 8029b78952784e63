//! Games by small actions. Arrays cross as `bytearray`s, which NumPy wraps without a copy.

use kyudo::{Deck, GameResult, Side};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::game::Game;
use crate::moves::{Move, legal_move};
use crate::{IllegalMoveError, value_error};

/// `None` is the base deck and Sensei's Path.
pub fn deck_named(name: &str) -> PyResult<Option<Deck>> {
    let decks =
        [("base", Some(Deck::Base)), ("sensei", Some(Deck::Sensei)), ("promo", Some(Deck::Promo)), ("all", None)];
    let found = decks.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, deck)| deck);
    found.ok_or_else(|| value_error(format!("unknown deck {name:?}: choose base, sensei, promo or all")))
}

fn illegal(error: impl ToString) -> PyErr {
    IllegalMoveError::new_err(error.to_string())
}

/// The shape of an observation, and the number of actions.
type Shapes = ((usize, usize, usize), usize);

fn shapes_of(episode: &kyudo::Episode) -> Shapes {
    (episode.observation_shape().into(), episode.action_count())
}

/// The planes of `count` games, and then their masks.
fn observations<'py>(
    py: Python<'py>,
    ((planes, ranks, files), actions): Shapes,
    count: usize,
    observe: impl FnOnce(&mut [u8], &mut [u8]) + Send,
) -> PyResult<Bound<'py, PyByteArray>> {
    let cells = count * planes * ranks * files;
    PyByteArray::new_with(py, cells + count * actions, |bytes| {
        let (planes, masks) = bytes.split_at_mut(cells);
        py.detach(|| observe(planes, masks));
        Ok(())
    })
}

#[pyclass(module = "kyudo._native")]
pub struct Episode(kyudo::Episode);

#[pymethods]
impl Episode {
    #[new]
    fn new(game: &Game) -> Self {
        Self(kyudo::Episode::new(game.0.clone()))
    }

    fn game(&self) -> Game {
        Game(self.0.game().clone())
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn begun(&self) -> Vec<usize> {
        self.0.begun().to_vec()
    }

    fn shapes(&self) -> Shapes {
        shapes_of(&self.0)
    }

    /// The squares and the actions of each.
    fn symmetries(&self) -> Vec<(Vec<usize>, Vec<usize>)> {
        self.0.symmetries().into_iter().map(|symmetry| (symmetry.squares, symmetry.actions)).collect()
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        observations(py, self.shapes(), 1, |planes, mask| self.0.observe(planes, mask))
    }

    fn actions_of(&self, r#move: &Bound<PyAny>) -> PyResult<Vec<usize>> {
        Ok(self.0.actions_of(legal_move(self.0.game(), r#move)?).unwrap_or_default())
    }

    /// The move, if this action completes one.
    fn step(&mut self, action: usize) -> PyResult<Option<Move>> {
        let mover = self.0.game().turn();
        self.0.step(action).map_err(illegal)?;
        Ok((self.0.game().turn() != mover).then(|| self.0.game().moves().pop()).flatten().map(Move::from))
    }
}

#[pyclass(module = "kyudo._native")]
pub struct Batch {
    batch: kyudo::Batch,
    shapes: Shapes,
}

#[pymethods]
impl Batch {
    /// With a `deck`, every game is a new deal, and `start` gives only the shapes.
    #[new]
    fn new(py: Python, start: &Game, deck: Option<&str>, size: usize, seed: u64) -> PyResult<Self> {
        let deck = deck.map(deck_named).transpose()?;
        let batch = py.detach(|| match deck {
            Some(deck) => Some(kyudo::Batch::dealt(deck, size, seed)),
            None => kyudo::Batch::new(&start.0, size, seed),
        });
        let batch = batch.ok_or_else(|| value_error("the game is already over in this position"))?;
        Ok(Self { batch, shapes: shapes_of(&kyudo::Episode::new(start.0.clone())) })
    }

    fn episode(&self, index: usize) -> PyResult<Episode> {
        self.batch.episode(index).map(Episode).ok_or_else(|| PyIndexError::new_err("no such game"))
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        observations(py, self.shapes, self.batch.size(), |planes, masks| self.batch.observe(planes, masks))
    }

    /// A byte for each game: 1 if White or Red is to move.
    fn turns<'py>(&self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let turns = self.batch.turns().into_iter().map(|turn| u8::from(turn == Side::P1));
        PyByteArray::new(py, &Vec::from_iter(turns))
    }

    /// As 64-bit integers.
    fn random_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyByteArray> {
        let actions = py.detach(|| self.batch.random_actions());
        PyByteArray::new(
            py,
            Vec::from_iter(actions.into_iter().map(|action| (action as u64).to_ne_bytes())).as_flattened(),
        )
    }

    /// A byte for each game: 0 if it goes on, 1 if the action won it, and 2 if the action drew it.
    fn step<'py>(&mut self, py: Python<'py>, actions: PyBuffer<i64>) -> PyResult<Bound<'py, PyByteArray>> {
        let number = |(game, action): (usize, i64)| {
            usize::try_from(action).map_err(|_| illegal(format!("action {action} is not legal in game {game}")))
        };
        let actions = actions.to_vec(py)?.into_iter().enumerate().map(number).collect::<PyResult<Vec<_>>>()?;
        let code = |result: GameResult| match result {
            GameResult::Unfinished => 0,
            GameResult::P1Win | GameResult::P2Win => 1,
            GameResult::Draw => 2,
        };
        let results = py.detach(|| self.batch.step(&actions)).map_err(illegal)?;
        Ok(PyByteArray::new(py, &Vec::from_iter(results.into_iter().map(code))))
    }
}
