//! What a search is asked.

use super::limits::Limits;
use super::networks::Networks;
use super::skill::Skill;
use crate::game::Rules;
use crate::util::simd::InstructionSet;

/// What stays the same from one search to the next.
#[derive(Clone)]
pub struct Options {
    pub threads: usize,
    pub multipv: usize,
    pub skill: Skill,
    pub instruction_set: InstructionSet,
    pub networks: Networks,
}

impl Default for Options {
    fn default() -> Self {
        let (instruction_set, networks) = (InstructionSet::best(), Networks::default());
        Self { threads: 1, multipv: 1, skill: Skill::FULL, instruction_set, networks }
    }
}

/// Everything that decides what a search answers, apart from what earlier searches learned.
#[derive(Clone)]
pub struct Request<G: Rules> {
    pub position: G,
    /// The moves to choose from; never empty.
    pub moves: Vec<G::Move>,
    /// The positions that draw the game by repetition if they occur again.
    pub drawing: Vec<G>,
    pub limits: Limits,
    /// Whether the line of a proof is worth a search of its own.
    pub completes_pv: bool,
    pub options: Options,
}

impl<G: Rules> Request<G> {
    pub fn new(position: G, limits: Limits) -> Self {
        Self {
            position,
            moves: position.legal_moves(),
            drawing: Vec::new(),
            limits,
            completes_pv: true,
            options: Options::default(),
        }
    }

    /// How many moves need a score: those shown, and those that a low skill level picks from.
    pub fn lines_wanted(&self) -> usize {
        self.options.multipv.max(self.options.skill.candidates(self.moves.len())).min(self.moves.len())
    }

    pub fn is_restricted(&self) -> bool {
        self.position.perft(1, self.options.instruction_set, &|| false) != Some(self.moves.len() as u64)
    }
}
