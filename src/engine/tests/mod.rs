//! Whatever a search claims to have proved must be true.

mod proofs;
mod sweep;
mod truth;
