//! The native module of the Python package. `kyudo/_native.pyi` declares its types.

mod batch;
mod engine;
mod game;
mod lending;
mod moves;
mod records;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(kyudo, IllegalMoveError, PyValueError, "A move that cannot be read or played here.");
pyo3::create_exception!(kyudo, RecordError, PyValueError, "A record that cannot be read or replayed.");
pyo3::create_exception!(kyudo, EngineError, PyRuntimeError, "The engine refused a call, and is unchanged.");

fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::batch::{Batch, Episode};
    #[pymodule_export]
    use super::engine::{Analysis, Engine, Search};
    #[pymodule_export]
    use super::game::Game;
    #[pymodule_export]
    use super::moves::{LegalMoves, Move};
    #[pymodule_export]
    use super::records::{Record, Records};
    #[pymodule_export]
    use super::{EngineError, IllegalMoveError, RecordError};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const FULL_LEVEL: u32 = kyudo::Engine::FULL_SKILL;

    #[pyfunction]
    fn variants() -> Vec<String> {
        kyudo::Variant::ALL.iter().map(ToString::to_string).collect()
    }

    #[pyfunction]
    fn run(py: Python, command: Vec<String>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| kyudo::run_as(&command, arguments))
    }
}
