//! The ways in which an engine can fail its host.

use std::io;

use thiserror::Error;

use crate::util::text::{excerpt, quote};

/// What went wrong with an engine, in words that follow its name.
#[derive(Debug, Error)]
pub enum Fault {
    #[error("cannot be started as {}: {}", excerpt(.0, 200), .1)]
    CannotStart(String, io::Error),
    #[error("exited ({0})")]
    Exited(String),
    #[error("did not answer in time")]
    Silent,
    #[error("flooded its output")]
    Flood,
    #[error("answered {}, which is not {}", quote(.0), .1)]
    Malformed(String, &'static str),
    #[error("has no option {}", quote(.0))]
    UnknownOption(String),
    #[error("cannot be set up: {}", excerpt(.0, 400))]
    BadValue(String),
    #[error("does not play {0}")]
    UnknownVariant(String),
    #[error("reported an error: {0}")]
    Refused(String),
    #[error("was interrupted")]
    Cancelled,
}

impl Fault {
    pub fn refused(error: &str) -> Self {
        Self::Refused(excerpt(error, 300))
    }
}
