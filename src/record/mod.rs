//! Game records in PGN, as text with no rule of any game. `docs/records.md` gives the format.

mod amend;
mod draft;
mod lookahead;
mod pgn;
mod reader;
mod token;

pub use amend::amend;
pub use pgn::{Heading, Ply, Record, result_text};
pub use reader::Records;
