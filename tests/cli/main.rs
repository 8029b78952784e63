//! Tests of the real binary, as its users meet it.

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
mod input;
mod matches;
mod openings;
mod plain_prover;
mod play;
mod proofs;
mod records;
mod reports;
mod search;
mod serve;
mod small_boards;
mod stress;
mod support;
mod tablebases;
mod tables;
mod training;
mod transcripts;
mod verdicts;
