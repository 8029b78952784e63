//! What a search is asked.

use super::limits::Limits;
use super::skill::Skill;
use crate::game::Rules;

/// Everything that decides what a search answers, apart from what earlier searches learned.
#[derive(Clone)]
pub struct Request<G: Rules> {
    pub position: G,
    /// The moves to choose from; never empty.
    pub moves: Vec<G::Move>,
    /// The positions that draw the game by repetition if they occur again.
    pub drawing: Vec<G>,
    pub limits: Limits,
    pub threads: usize,
    pub multipv: usize,
    pub skill: Skill,
}

impl<G: Rules> Request<G> {
    pub fn new(position: G, limits: Limits) -> Self {
        let moves = position.legal_moves();
        Self { position, moves, drawing: Vec::new(), limits, threads: 1, multipv: 1, skill: Skill::FULL }
    }

    /// How many moves need a score: those shown, and those that a low skill level picks from.
    pub fn lines_wanted(&self) -> usize {
        self.multipv.max(self.skill.candidates(self.moves.len())).min(self.moves.len())
    }

    pub fn is_restricted(&self) -> bool {
        self.position.perft(1, &|| false) != Some(self.moves.len() as u64)
    }
}
