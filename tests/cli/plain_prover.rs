//! A second prover for small Amazons boards, which shares no code with kyudo and knows nothing but the rules.

use std::collections::HashMap;

/// Sets of squares, with eight bits to a rank. A board has seven files at most, so that no line wraps around.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Board {
    mover: u64,
    opponent: u64,
    empty: u64,
}

fn squares(mut set: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = set & set.wrapping_neg();
        set ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// The squares that queens on `from` reach.
fn reach(from: u64, empty: u64) -> u64 {
    let mut reached = 0;
    for step in [1, 7, 8, 9] {
        let (mut up, mut down) = (from, from);
        while up | down != 0 {
            (up, down) = (up << step & empty, down >> step & empty);
            reached |= up | down;
        }
    }
    reached
}

impl Board {
    fn children(self) -> Vec<Self> {
        let mut children = Vec::new();
        for from in squares(self.mover) {
            for to in squares(reach(from, self.empty)) {
                let (moved, empty) = (self.mover ^ from ^ to, self.empty ^ from ^ to);
                let shots = squares(reach(to, empty));
                children.extend(shots.map(|arrow| Self {
                    mover: self.opponent,
                    opponent: moved,
                    empty: empty ^ arrow,
                }));
            }
        }
        children
    }

    /// Used only for move ordering.
    fn mobility(self) -> i32 {
        let count = |side| reach(side, self.empty).count_ones() as i32;
        count(self.mover) - count(self.opponent)
    }

    fn wins(self, known: &mut HashMap<Self, bool>) -> bool {
        if let Some(&wins) = known.get(&self) {
            return wins;
        }
        let mut children = self.children();
        children.sort_by_cached_key(|child| child.mobility());
        let wins = children.into_iter().any(|child| !child.wins(known));
        // Positions near the end are not stored: there are many, and they are quick to search again.
        if self.empty.count_ones() > 4 {
            known.insert(self, wins);
        }
        wins
    }
}

/// `ranks` is the first field of a FEN.
pub fn white_wins_moving_first(ranks: &str) -> bool {
    let mut board = Board::default();
    for (rank, text) in ranks.split('/').enumerate() {
        let cells = text.chars().flat_map(|cell| cell.to_digit(10).map_or(vec![cell], |run| vec!['.'; run as usize]));
        for (file, cell) in cells.enumerate() {
            let square = 1 << (8 * rank + file);
            match cell {
                'Q' => board.mover |= square,
                'q' => board.opponent |= square,
                '.' => board.empty |= square,
                _ => {}
            }
        }
    }
    board.wins(&mut HashMap::new())
}
