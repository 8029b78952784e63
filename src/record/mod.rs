//! Games as text. `docs/records.md` gives the formats.

mod amend;
mod championship;
mod draft;
mod encoding;
mod flaw;
mod format;
mod json;
mod model;
mod pgn;
mod position_line;
mod reader;
mod replay;
mod sgf;
mod source;
mod standard;
mod start;
mod tree;
mod view;

pub use flaw::ReadError;
pub use format::holds_games;
pub use model::{Record, Roster, result_named, result_text};
pub use reader::Records;
pub use replay::ReplayError;
pub use sgf::Sgf;
pub use standard::Checked;
pub use tree::{Ply, Variation, append};
pub use view::RecordView;
