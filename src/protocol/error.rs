//! Why a line is no command.

use thiserror::Error;

use crate::engine::UnknownVariant;
use crate::onitama::DealError;
use crate::util::lines::BadLine;
use crate::util::text::quote;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum CommandError {
    #[error(transparent)]
    Line(#[from] BadLine),
    #[error("unknown command {}; 'help' lists the commands", quote(.0))]
    Unknown(String),
    #[error("{} needs {expected}", quote(.after))]
    Missing { after: String, expected: String },
    #[error("{} needs {expected}, not {}", quote(.after), quote(.found))]
    Wrong { after: String, expected: String, found: String },
    #[error("unexpected {} at the end of {}", quote(.found), quote(.command))]
    Surplus { command: String, found: String },
    #[error("unknown option {}", quote(.0))]
    UnknownOption(String),
    #[error(transparent)]
    Variant(#[from] UnknownVariant),
    #[error(transparent)]
    Cards(#[from] DealError),
}

impl CommandError {
    /// `after` wanted something else than `found`.
    pub fn expected(after: &str, expected: impl Into<String>, found: Option<&str>) -> Self {
        let (after, expected) = (after.into(), expected.into());
        match found.filter(|found| !found.is_empty()) {
            Some(found) => Self::Wrong { after, expected, found: found.into() },
            None => Self::Missing { after, expected },
        }
    }
}
