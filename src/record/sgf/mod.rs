//! The Smart Game Format for Amazons, by its standard and as PlayStrategy and Little Golem write it.

mod node;
mod point;
mod properties;
mod read;
mod root;
mod token;
mod write;

pub use read::{is_at_stray, read, skip_stray};
pub use write::Sgf;
