//! End-to-end tests of the real binary.

mod analysis;
#[cfg(unix)]
mod contests;
mod damage;
mod endings;
#[cfg(unix)]
mod engines;
#[cfg(unix)]
mod faults;
mod formats;
mod grammars;
mod guests;
mod input;
mod matches;
mod openings;
mod plain_prover;
mod play;
mod proofs;
mod ratings;
mod reasons;
mod records;
mod reports;
#[cfg(unix)]
mod resuming;
mod search;
mod serve;
mod settings;
mod small_boards;
mod solving;
mod stress;
mod support;
mod tablebases;
mod tables;
mod training;
mod transcripts;
#[cfg(feature = "tune")]
mod tune;
mod verdicts;
mod watching;
