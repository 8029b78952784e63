//! Games as text. `docs/records.md` gives the format.

mod amend;
mod draft;
mod lookahead;
mod pgn;
mod reader;
mod replay;
mod token;

pub use amend::amend;
pub use pgn::{Heading, Ply, Record, result_text};
pub use reader::{ReadError, Records};
pub use replay::ReplayError;
