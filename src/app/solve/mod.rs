//! `kyudo solve`: proofs that are too long for one search, in either game. `tree.rs` decides what to search next.

mod check;
mod folder;
mod jobs;
mod tree;

pub use check::{Checked, check};
pub use folder::{Folder, read_position};
pub use jobs::{Resources, prove};
pub use tree::{Outcome, Tree};
