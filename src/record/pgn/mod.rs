//! Portable Game Notation: read in all the forms that people and programs write, and written in the standard's.

mod dialects;
mod read;
mod recovery;
mod token;
mod write;

pub use read::read;
