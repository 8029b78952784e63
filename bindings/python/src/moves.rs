//! Moves, and the list of a position's moves.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PySlice, PyString, PyType};

use crate::IllegalMoveError;

#[derive(Clone)]
enum Form {
    Known(kyudo::Move),
    /// Text that has not been parsed yet, because parsing needs a position.
    Text(String),
}

/// A move. It equals any other with the same text.
#[pyclass(frozen, str, module = "kyudo")]
pub struct Move(Form);

impl From<kyudo::Move> for Move {
    fn from(action: kyudo::Move) -> Self {
        Self(Form::Known(action))
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Form::Known(action) => action.fmt(f),
            Form::Text(text) => text.fmt(f),
        }
    }
}

pub fn illegal(error: kyudo::MoveError) -> PyErr {
    IllegalMoveError::new_err(error.to_string())
}

fn form_of(given: &Bound<PyAny>) -> PyResult<Form> {
    match (given.cast::<Move>(), given.cast::<PyString>()) {
        (Ok(action), _) => Ok(action.get().0.clone()),
        (_, Ok(text)) => Ok(Form::Text(text.to_string_lossy().into())),
        _ => Err(PyTypeError::new_err(format!("a move must be a Move or a str, not {}", given.get_type().name()?))),
    }
}

/// Reads a `Move` or a `str`, which must be legal.
pub fn legal_move(game: &kyudo::Game, given: &Bound<PyAny>) -> PyResult<kyudo::Move> {
    game.parse_move(&Move(form_of(given)?).uci()).map_err(illegal)
}

/// Plays a `Move` or a `str`.
pub fn play(game: &mut kyudo::Game, given: &Bound<PyAny>) -> PyResult<()> {
    if matches!(form_of(given)?, Form::Known(action) if game.try_play(action).is_ok()) {
        return Ok(());
    }
    // A move from another board is matched by its text, as in `==`.
    game.try_play(legal_move(game, given)?).map_err(illegal)
}

#[pymethods]
impl Move {
    #[new]
    fn new(text: &str) -> Self {
        Self(Form::Text(text.trim().to_lowercase()))
    }

    /// Creates a move from its text. It is not validated until it is played.
    #[staticmethod]
    fn from_uci(uci: &str) -> Self {
        Self::new(uci)
    }

    /// The move's text in the protocol, such as `d1d7,d7g7` or `tiger:c1c3`.
    fn uci(&self) -> String {
        self.to_string()
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Move({})", PyString::new(py, &self.uci()).repr()?))
    }

    fn __eq__(&self, other: &Self) -> bool {
        matches!((&self.0, &other.0), (Form::Known(one), Form::Known(other)) if one == other)
            || self.uci() == other.uci()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.uci().hash(&mut hasher);
        hasher.finish()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (String,)) {
        (this.get_type(), (this.get().uci(),))
    }
}

/// The legal moves of a position. There may be thousands, so each `Move` is created on demand.
#[pyclass(frozen, sequence, module = "kyudo")]
pub struct LegalMoves(pub kyudo::LazyMoves);

#[pymethods]
impl LegalMoves {
    fn __len__(&self) -> usize {
        self.0.count()
    }

    /// The number of legal moves.
    fn count(&self) -> usize {
        self.0.count()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if index.is_instance_of::<PySlice>() {
            return self.list(index.py())?.as_any().get_item(index);
        }
        let (place, count) = (index.extract::<isize>()?, self.0.count());
        let found = (if place < 0 { count } else { 0 }).checked_add_signed(place).and_then(|place| self.0.get(place));
        let found = found.ok_or_else(|| PyIndexError::new_err(format!("no move {place} among {count} legal moves")))?;
        Ok(Bound::new(index.py(), Move::from(found))?.into_any())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.list(py)?.try_iter()
    }

    /// The index of a move, which may be given as text in any notation.
    fn index(&self, r#move: &Bound<PyAny>) -> PyResult<usize> {
        let wanted = self.read(r#move)?;
        Ok(self.0.iter().take_while(|&action| action != wanted).count())
    }

    fn __contains__(&self, given: &Bound<PyAny>) -> bool {
        self.read(given).is_ok()
    }

    fn __repr__(&self) -> String {
        let first = Vec::from_iter(self.0.iter().take(8).map(|action| action.to_string())).join(" ");
        format!("<{} legal moves: {first}{}>", self.0.count(), if self.0.count() > 8 { " …" } else { "" })
    }
}

impl LegalMoves {
    fn read(&self, given: &Bound<PyAny>) -> PyResult<kyudo::Move> {
        self.0.parse(&Move(form_of(given)?).uci()).map_err(illegal)
    }

    fn list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, Vec::from_iter(self.0.iter().map(Move::from)))
    }
}
