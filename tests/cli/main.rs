//! Tests of the real binary, as its users meet it.

#[cfg(unix)]
mod contests;
#[cfg(unix)]
mod engines;
#[cfg(unix)]
mod faults;
mod input;
mod matches;
mod openings;
mod play;
mod proofs;
mod records;
mod reports;
mod search;
mod serve;
mod stress;
mod support;
mod tablebases;
mod tables;
mod training;
mod transcripts;
mod verdicts;
