//! Tests of the searches in both games.

mod clock;
mod proofs;
mod sweep;
mod threads;
