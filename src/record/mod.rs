//! Reading and writing game records. `docs/records.md` describes the formats.

mod championship;
mod draft;
mod json;
mod model;
mod pgn;
mod reader;
mod replay;
mod sgf;
mod source;
mod start;

pub use draft::ReadError;
pub use model::{Ply, Record, Variation, append};
pub use reader::Records;
pub use replay::{Checked, RecordView, ReplayError};
pub use sgf::Sgf;
