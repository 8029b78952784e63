//! What must hold of each parser for any input. `cargo fuzz` calls these from `tests/fuzz`, and a
//! quick test feeds them mutations of its seeds. Each says whether the input was accepted.

mod checks;
#[cfg(test)]
mod tests;

#[cfg(feature = "fuzz")]
pub use checks::{fuzz_fens, fuzz_moves, fuzz_openings, fuzz_protocol, fuzz_records, fuzz_replies};
