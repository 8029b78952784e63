//! The settings that a host can change.

use std::time::Duration;

use super::variant::{DEFAULT_REPETITIONS, Variant};
use crate::onitama::Deal;
use crate::search::Skill;

pub const DEFAULT_HASH: usize = 64;

/// One change of one option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Variant(Variant),
    Threads(usize),
    Hash(usize),
    ClearHash,
    MultiPv(usize),
    Ponder(bool),
    MoveOverhead(Duration),
    SkillLevel(u32),
    Seed(u64),
    Cards(Deal),
    Repetitions(u32),
    TablebaseMen(usize),
}

pub struct Options {
    pub variant: Variant,
    pub threads: usize,
    pub multipv: usize,
    pub ponder: bool,
    pub move_overhead: Duration,
    pub skill: Skill,
    pub cards: Deal,
    pub repetitions: u32,
}

impl Options {
    pub fn new(variant: Variant) -> Self {
        Self {
            variant,
            threads: 1,
            multipv: 1,
            ponder: false,
            move_overhead: Duration::from_millis(10),
            skill: Skill::FULL,
            cards: Deal::default(),
            repetitions: DEFAULT_REPETITIONS,
        }
    }
}
