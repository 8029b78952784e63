//! Draws by repetition: against the positions of the game, and within one line of the search.

use crate::onitama::position::Position;
use crate::util::random::combine;

/// The positions that draw if they occur again. A capture puts all earlier positions out of
/// reach, so only those with as many men as the root matter.
pub struct Repetitions {
    /// Sorted.
    hashes: Vec<u64>,
    men: u32,
    /// Whether a move that would lose on the reply can draw instead, as after a missed win.
    pub has_refuge: bool,
    deal_salt: u64,
    history_salt: u64,
}

impl Repetitions {
    pub fn new(root: &Position, drawing: &[Position]) -> Self {
        let men = root.man_count();
        let reachable = || drawing.iter().filter(|position| position.man_count() == men);
        let mut hashes: Vec<u64> = reachable().map(Position::hash).collect();
        hashes.sort_unstable();
        let deal_salt = root.cards.iter().fold(0, |salt, card| combine(salt, card.steps.code().into()));
        let history_salt = hashes.iter().fold(deal_salt, |salt, &hash| combine(salt, hash));
        Self { hashes, men, has_refuge: reachable().any(Position::wins_at_once), deal_salt, history_salt }
    }

    #[inline(always)]
    pub fn draws(&self, position: &Position) -> bool {
        !self.hashes.is_empty() && self.hashes.binary_search(&position.hash()).is_ok()
    }

    /// Whether some line from `position` may lead to a position that draws.
    #[inline(always)]
    pub fn are_in_reach(&self, position: &Position) -> bool {
        !self.hashes.is_empty() && position.man_count() == self.men
    }

    /// Whether the mover has a draw among moves that otherwise lose on the reply.
    #[inline(always)]
    pub fn offers_refuge(&self, position: &Position) -> bool {
        self.has_refuge && self.has_drawing_move(position)
    }

    #[cold]
    fn has_drawing_move(&self, position: &Position) -> bool {
        position.moves().iter().any(|&action| self.draws(&position.after(action)))
    }

    /// A position's value depends on the deal and on the history, so both are part of its key.
    #[inline(always)]
    pub fn key(&self, position: &Position, hash: u64) -> u64 {
        hash ^ if position.man_count() == self.men { self.history_salt } else { self.deal_salt }
    }

    /// The key that the position has when no repetition threatens.
    #[inline(always)]
    pub fn key_without_history(&self, hash: u64) -> u64 {
        hash ^ self.deal_salt
    }
}

const SLOTS: usize = 1024;

/// The positions from the root to the present node. Of two that share a slot the earlier is hidden, which only means
/// that its repetition is searched further.
pub struct SearchPath(Box<[u64; SLOTS]>);

impl SearchPath {
    pub fn new(root: u64) -> Self {
        let mut path = Self(Box::new([0; SLOTS]));
        path.enter(root);
        path
    }

    #[inline(always)]
    pub fn contains(&self, hash: u64) -> bool {
        self.0[hash as usize % SLOTS] == hash
    }

    /// Returns what [`Self::leave`] must put back.
    #[inline(always)]
    pub fn enter(&mut self, hash: u64) -> u64 {
        std::mem::replace(&mut self.0[hash as usize % SLOTS], hash)
    }

    #[inline(always)]
    pub fn leave(&mut self, hash: u64, hidden: u64) {
        self.0[hash as usize % SLOTS] = hidden;
    }
}
