//! What is known about one move at the root. A proof is kept apart from the search's values, so
//! that no later guess replaces it and no unfinished iteration passes for one.

use super::value::{PROVED, plies_of, value_of};
use crate::onitama::moves::Move;
use crate::search::{Proof, Score};

pub struct RootMove {
    pub action: Move,
    pub score: Score,
    /// The expected moves after `action`.
    pub sequel: Vec<Move>,
    /// Whether `sequel` is the line of the present proof, to the end of the game.
    pub is_spelled_out: bool,
    /// The proved result is known to take more plies than this.
    pub outlasts: u32,
}

impl RootMove {
    pub fn new(action: Move, score: Score) -> Self {
        Self { action, score, sequel: Vec::new(), is_spelled_out: false, outlasts: 0 }
    }

    pub fn is_lost(&self) -> bool {
        self.score.standing() < 0
    }

    /// Within how many plies the game is proved to be won or lost.
    pub fn plies(&self) -> Option<u32> {
        self.score.proof()?.plies()
    }

    pub fn is_exact(&self) -> bool {
        self.plies().is_some_and(|plies| self.outlasts + 2 >= plies)
    }

    /// Notes that the game ends within `plies`, unless more is known.
    pub fn prove(&mut self, plies: u32) {
        debug_assert!(self.score.proof().is_none_or(|known| known.plies().is_some_and(|known| known % 2 == plies % 2)));
        if self.plies().is_none_or(|known| plies < known) {
            (self.score, self.is_spelled_out) = (Score::Proved(Proof::ending_in(plies)), false);
            self.sequel.clear();
        }
    }

    pub fn set_outlasts(&mut self, plies: u32) {
        (self.outlasts, self.is_spelled_out) = (plies, false);
    }

    /// Takes in the `value` that a whole search of this move gave in the window `alpha..beta`, and
    /// returns what the move is now worth. Only a win from below or a loss from above is a proof.
    pub fn learn(&mut self, value: i32, alpha: i32, beta: i32) -> i32 {
        if value >= PROVED && value > alpha || value <= -PROVED && value < beta {
            self.prove(plies_of(value));
        }
        match &mut self.score {
            Score::Estimate(estimate) if value.abs() < PROVED && (value > alpha || value < *estimate) => {
                *estimate = value
            }
            Score::Estimate(_) => {}
            Score::Proved(proof) => return value_of(*proof),
        }
        value
    }

    /// Orders by score, best first.
    pub fn sort_key(&self) -> i32 {
        -self.score.rank()
    }

    /// Orders wins by their length, then all that is open as equal, then losses by their length.
    pub fn precedence(&self) -> i32 {
        -self.score.rank() * self.score.standing().abs()
    }
}
