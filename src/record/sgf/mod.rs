//! The Smart Game Format for Amazons, by its standard and as PlayStrategy and Little Golem write it.

mod extent;
mod node;
mod point;
mod properties;
mod read;
mod root;
mod token;
mod write;

pub use extent::is_at_stray;
pub use read::{read, skip_stray};
pub use write::Sgf;
