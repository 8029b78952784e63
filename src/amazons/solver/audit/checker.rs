//! Checks a win move by move. It shares no code with the engine, and does not trust the engine's hints.
//!
//! Every move of the loser is tried, and positions are compared in full, not by hash. A line ends only when the loser
//! has no move, or by [`Board::is_counted_out`].

/// Sets of squares, with eight bits to a rank. A board has seven files at most, so that no line wraps around.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board {
    pub winner: u64,
    pub loser: u64,
    pub empty: u64,
}

/// The squares of a move: from, to and arrow.
pub type Move = [u64; 3];

const STEPS: [u32; 4] = [1, 7, 8, 9];
const KILLERS: usize = 4;
/// In a key, a bit of the eighth file.
const LOSER_TO_MOVE: u128 = 1 << 7;

pub fn squares(mut set: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = set & set.wrapping_neg();
        set ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

fn around(set: u64) -> u64 {
    let rank = set | set << 1 | set >> 1;
    rank | rank << 8 | rank >> 8
}

fn reach(from: u64, empty: u64) -> u64 {
    let mut reached = 0;
    for step in STEPS {
        let (mut up, mut down) = (from, from);
        while up | down != 0 {
            (up, down) = (up << step & empty, down >> step & empty);
            reached |= up | down;
        }
    }
    reached
}

pub fn moves(amazons: u64, empty: u64) -> impl Iterator<Item = Move> {
    let slides = squares(amazons).flat_map(move |from| squares(reach(from, empty)).map(move |to| (from, to)));
    slides.flat_map(move |(from, to)| squares(reach(to, empty ^ from ^ to)).map(move |arrow| [from, to, arrow]))
}

impl Board {
    pub fn replies(self) -> impl Iterator<Item = Self> {
        moves(self.loser, self.empty).map(move |[from, to, arrow]| Self {
            loser: self.loser ^ from ^ to,
            empty: self.empty ^ from ^ to ^ arrow,
            ..self
        })
    }

    /// After a move of the winner's, if that is legal.
    pub fn after(self, action @ [from, to, arrow]: Move) -> Option<Self> {
        let is_legal = action.iter().all(|square| square.is_power_of_two())
            && self.winner & from != 0
            && reach(from, self.empty) & to != 0
            && reach(to, self.empty ^ from ^ to) & arrow != 0;
        is_legal.then(|| self.play(action))
    }

    fn play(self, [from, to, arrow]: Move) -> Self {
        Self { winner: self.winner ^ from ^ to, empty: self.empty ^ from ^ to ^ arrow, ..self }
    }

    /// Whether the loser, to move, runs out first. Each of its moves uses up a square that it can walk to, so it has
    /// at most `needed` moves, and it loses a tie. The winner steps through the other squares and shoots back, which
    /// opens nothing.
    pub fn is_counted_out(self) -> bool {
        let (mut zone, mut before) = (self.loser, 0);
        while zone != before {
            (zone, before) = (zone | around(zone) & self.empty, zone);
        }
        let (mut safe, mut needed) = (self.empty & !zone, (self.empty & zone).count_ones());
        if safe.count_ones() < needed {
            return false;
        }
        for mut amazon in squares(self.winner) {
            // The square with the fewest exits wastes least. For a dead end the subtraction wraps, so it comes last.
            let ways_on = |square: &u64, safe: u64| (around(*square) & safe).count_ones().wrapping_sub(2);
            while let Some(next) = squares(around(amazon) & safe).min_by_key(|square| ways_on(square, safe)) {
                (amazon, safe, needed) = (next, safe ^ next, needed.saturating_sub(1));
            }
        }
        needed == 0
    }

    fn key(self) -> u128 {
        u128::from(self.winner | self.empty) << 64 | u128::from(self.loser | self.empty)
    }
}

fn push_front(moves: &mut [Move], action: Move) {
    moves.rotate_right(1);
    moves[0] = action;
}

pub struct Checker<H> {
    hint: H,
    /// Positions that are shown to be won.
    won: Vec<u128>,
    /// By the number of empty squares, the moves that last ended a line, and the last hints.
    killers: [[Move; KILLERS]; 64],
    hinted: [[Move; KILLERS]; 64],
}

impl<H: FnMut(Board) -> Option<Move>> Checker<H> {
    pub fn new(hint: H, slots: usize) -> Self {
        Self { hint, won: vec![0; slots], killers: [[[0; 3]; KILLERS]; 64], hinted: [[[0; 3]; KILLERS]; 64] }
    }

    /// Whether the winner, to move, is shown to win.
    pub fn wins(&mut self, board: Board) -> bool {
        if self.ends_line(board) || self.won[self.slot(board.key())] == board.key() {
            return true;
        }
        // A hint is expensive, and recent ones often work again.
        let level = board.empty.count_ones() as usize;
        let mut again = self.hinted[level].into_iter().filter_map(|action| board.after(action));
        let wins = again.any(|after| after.replies().all(|reply| self.ends_line(reply))) || {
            let hint = (self.hint)(board).unwrap_or_default();
            push_front(&mut self.hinted[level], hint);
            board.after(hint).is_some_and(|after| self.has_won(after))
        };
        self.remember(board.key(), wins)
    }

    /// The same with the loser to move.
    fn has_won(&mut self, board: Board) -> bool {
        let key = board.key() | LOSER_TO_MOVE;
        self.won[self.slot(key)] == key || {
            let has_won = board.replies().all(|reply| self.wins(reply));
            self.remember(key, has_won)
        }
    }

    /// Whether a move of the winner's counts the loser out.
    fn ends_line(&mut self, board: Board) -> bool {
        let killers = &mut self.killers[board.empty.count_ones() as usize];
        killers.iter().any(|&killer| board.after(killer).is_some_and(Board::is_counted_out))
            || moves(board.winner, board.empty)
                .find(|&action| board.play(action).is_counted_out())
                .map(|action| push_front(killers, action))
                .is_some()
    }

    fn remember(&mut self, key: u128, is_won: bool) -> bool {
        if is_won {
            let slot = self.slot(key);
            self.won[slot] = key;
        }
        is_won
    }

    fn slot(&self, key: u128) -> usize {
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835) >> 64;
        ((hash * self.won.len() as u128) >> 64) as usize
    }
}
