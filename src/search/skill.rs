//! Weaker play for people: a shallower search, and a misjudged choice among more moves.

use super::score::Score;
use crate::util::random::{Random, combine};

#[derive(Clone, Copy, Debug)]
pub struct Skill {
    pub level: u32,
    pub seed: u64,
}

impl Skill {
    pub const FULL: Self = Self { level: 20, seed: 0 };

    fn handicap(self) -> u32 {
        Self::FULL.level - self.level
    }

    pub fn is_full(self) -> bool {
        self.handicap() == 0
    }

    pub fn solves_endings(self) -> bool {
        self.level >= 10
    }

    pub fn depth(self) -> Option<u32> {
        (self.handicap() > 0).then_some(1 + self.level * 3 / 5)
    }

    /// How many of the best moves are considered: all at level 0, and a third fewer with each level.
    pub fn candidates(self, moves: usize) -> usize {
        match self.handicap() {
            0 => 1,
            handicap => (0..self.level).fold(moves, |moves, _| moves * 2 / 3).max(2 + handicap as usize / 3),
        }
    }

    /// Which of `scores` looks best once each is misjudged.
    pub fn choose(self, scores: impl Iterator<Item = Score>, position_key: u64) -> usize {
        if self.is_full() {
            return 0;
        }
        let most_error = f64::from(self.handicap().pow(3)) / 4.0 + 10.0;
        let mut random = Random::new(combine(self.seed, position_key));
        let misjudged = scores.map(|score| f64::from(score.rank()) + most_error * random.fraction());
        misjudged.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(chosen, _)| chosen)
    }
}
