//! Records, read from any file object.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};

use kyudo::{Encoding, GameResult};
use pyo3::prelude::*;

use crate::game::Game;
use crate::{RecordError, value_error};

#[pyclass(module = "kyudo._native")]
pub struct Record(kyudo::Record);

#[pymethods]
impl Record {
    #[new]
    fn new(game: &Game) -> Self {
        Self(kyudo::Record::from_game(&game.0))
    }

    fn tags(&self) -> Vec<(&str, &str)> {
        self.0.tags().collect()
    }

    fn tag(&self, name: &str) -> Option<&str> {
        self.0.tag(name)
    }

    fn set_tag(&mut self, name: &str, value: &str) -> PyResult<()> {
        let mut changed = self.0.clone();
        if name.eq_ignore_ascii_case("Result") {
            changed.set_result(
                GameResult::from_pgn(value).ok_or_else(|| value_error("Result must be 1-0, 0-1, 1/2-1/2 or *"))?,
            );
        } else {
            changed.set_tag(name, value);
        }
        changed.tag(name).ok_or_else(|| value_error(format!("{name:?} is no name of letters, digits and _")))?;
        // Tags also say where the game starts and how it ends.
        changed.replay().map_err(|error| RecordError::new_err(format!("{name} is unchanged: {error}")))?;
        self.0 = changed;
        Ok(())
    }

    fn replay(&self) -> PyResult<Game> {
        self.0.replay().map(Game).map_err(|error| RecordError::new_err(error.to_string()))
    }

    fn pgn(&self) -> String {
        self.0.to_string()
    }
}

/// Calls Python for more bytes. Exceptions go to `raised`, because the reader would reduce them to a message.
struct Source {
    more: Py<PyAny>,
    unread: io::Cursor<Vec<u8>>,
    raised: Sender<PyErr>,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            let more = Python::attach(|py| self.more.call0(py)?.extract::<Vec<u8>>(py));
            self.unread = io::Cursor::new(more.map_err(|error| self.raised.send(error)).unwrap_or_default());
        }
        self.unread.read(buffer)
    }
}

#[pyclass(module = "kyudo._native")]
pub struct Records(Mutex<(kyudo::Records<Source>, Receiver<PyErr>)>);

#[pymethods]
impl Records {
    #[new]
    fn new(more: Py<PyAny>, variant: Option<&str>, encoding: Option<&str>) -> PyResult<Self> {
        let named = |label: &str| {
            Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| value_error(format!("no encoding has the label {label:?}")))
        };
        let encoding = encoding.map(named).transpose()?;
        let (variant, (raised, errors)) = (variant.map(str::parse).transpose().map_err(value_error)?, mpsc::channel());
        let records = kyudo::Records::with_encoding(Source { more, unread: io::Cursor::default(), raised }, encoding);
        Ok(Self(Mutex::new((records.assuming(variant), errors))))
    }

    /// The next record and its warnings. After a bad record, the next call continues with the following one.
    fn next(&mut self) -> PyResult<Option<(Record, Vec<String>)>> {
        let (records, errors) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        let read = records.next_standard();
        if let Ok(error) = errors.try_recv() {
            return Err(error);
        }
        let read = read.transpose().map_err(|error| RecordError::new_err(error.to_string()))?;
        Ok(read.map(|(record, warnings)| (Record(record), warnings)))
    }
}
