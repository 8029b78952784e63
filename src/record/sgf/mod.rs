//! The Smart Game Format for Amazons, by its standard and as PlayStrategy and Little Golem write it.

mod node;
mod point;
mod properties;
mod read;
mod recovery;
mod root;
mod token;
mod write;

pub use read::{read, skip_stray};
pub use recovery::is_stray;
pub use write::Sgf;
