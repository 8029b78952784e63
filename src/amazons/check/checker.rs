//! Checks a win move by move. It has its own rules, imports nothing from kyudo, and does not trust its hints.
//!
//! Every move of the loser is tried, and positions are compared in full, not by hash. It relies on only two arguments:
//! [`Grid::is_counted_out`] ends a line, and [`Grid::simplified`] replaces a territory by a number of moves.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

const KILLERS: usize = 4;

/// A set of squares. A square's bit is `rank * files + file`.
type Squares = u128;
/// The squares of a move: from, to and arrow.
pub type Move = [u8; 3];
/// A move on the board, or `None` for a spare move.
type Turn = Option<Move>;

/// A position, as the side to move sees it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board {
    pub ours: Squares,
    pub theirs: Squares,
    pub empty: Squares,
    /// The mover's moves in territories that have been taken off the board, minus the opponent's.
    pub spare: i32,
}

impl Board {
    /// `turn` must be legal.
    fn play(self, turn: Turn) -> Self {
        let [from, to, arrow] = turn.map_or([0; 3], |squares| squares.map(bit));
        let spare = i32::from(turn.is_none()) - self.spare;
        Self { ours: self.theirs, theirs: self.ours ^ from ^ to, empty: self.empty ^ from ^ to ^ arrow, spare }
    }
}

fn bit(square: u8) -> Squares {
    1 << square
}

fn each(mut set: Squares) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The rules and the notation for one size of board.
pub struct Grid {
    files: u8,
    /// The squares that a step to the east can land on, and those for a step to the west.
    landings: [Squares; 2],
    /// The squares in each direction from each square. The first four directions lead to higher bits.
    rays: Vec<[Squares; 8]>,
    neighbours: Vec<Squares>,
}

impl Grid {
    /// Reads a FEN as kyudo writes it.
    pub fn read(fen: &str) -> Option<(Self, Board)> {
        let (placement, rest) = fen.split_once(' ')?;
        let mut cells = String::new();
        for piece in placement.rsplit('/').flat_map(|rank| rank.split_inclusive(['Q', 'q', '*'])) {
            let gap = piece.trim_end_matches(['Q', 'q', '*']);
            cells += &".".repeat(if gap.is_empty() { 0 } else { gap.parse().ok()? });
            cells += &piece[gap.len()..];
        }
        let set = |symbol: char| cells.match_indices(symbol).map(|(square, _)| bit(square as u8)).sum();
        let [ours, theirs] = if rest.starts_with('w') { ['Q', 'q'] } else { ['q', 'Q'] }.map(set);
        let ranks = placement.split('/').count();
        Some((Self::new((cells.len() / ranks) as i16, ranks as i16), Board { ours, theirs, empty: set('.'), spare: 0 }))
    }

    fn new(files: i16, ranks: i16) -> Self {
        let ray = |square: i16, (east, north): (i16, i16), length: i16| -> Squares {
            let steps = (1..=length).map(|step| (square % files + step * east, square / files + step * north));
            let on_board = steps.filter(|(file, rank)| (0..files).contains(file) && (0..ranks).contains(rank));
            on_board.map(|(file, rank)| bit((rank * files + file) as u8)).sum()
        };
        let directions = [(1, 0), (-1, 1), (0, 1), (1, 1), (-1, 0), (1, -1), (0, -1), (-1, -1)];
        let rays = |length: i16| (0..files * ranks).map(move |square| directions.map(|way| ray(square, way, length)));
        Self {
            files: files as u8,
            landings: [0, 4].map(|direction| rays(1).map(|steps| steps[direction]).sum()),
            rays: rays(files.max(ranks)).collect(),
            neighbours: rays(1).map(|steps| steps.iter().sum()).collect(),
        }
    }

    pub fn name(&self, action: Move) -> String {
        let name = |square: u8| format!("{}{}", char::from(b'a' + square % self.files), square / self.files + 1);
        let [from, to, arrow] = action.map(name);
        format!("{from}{to},{to}{arrow}")
    }

    pub fn moves(&self, Board { ours, empty, .. }: Board) -> impl Iterator<Item = Move> {
        let slides = each(ours).flat_map(move |from| each(self.reach(from, empty)).map(move |to| (from, to)));
        slides.flat_map(move |(from, to)| each(self.reach(to, empty | bit(from))).map(move |arrow| [from, to, arrow]))
    }

    /// The position after `turn`, if that is legal.
    pub fn after(&self, board: Board, turn: Turn) -> Option<Board> {
        let is_legal = |[from, to, arrow]: Move| {
            board.ours & bit(from) != 0
                && self.reach(from, board.empty) & bit(to) != 0
                && self.reach(to, board.empty | bit(from)) & bit(arrow) != 0
        };
        turn.map_or(board.spare > 0, is_legal).then(|| board.play(turn))
    }

    fn turns(&self, board: Board) -> impl Iterator<Item = Turn> {
        self.moves(board).map(Some).chain((board.spare > 0).then_some(None))
    }

    /// The squares that a queen reaches in one move.
    fn reach(&self, from: u8, empty: Squares) -> Squares {
        let mut reached = 0;
        for (direction, ray) in self.rays[usize::from(from)].iter().enumerate() {
            let blockers = ray & !empty;
            let is_upward = direction < 4;
            let before_blocker = if is_upward {
                blockers.wrapping_sub(1) & !blockers
            } else {
                !Squares::MAX.unbounded_shr(blockers.leading_zeros())
            };
            reached |= ray & before_blocker;
        }
        reached
    }

    /// `set` and the squares of `passable` that are connected to it.
    fn flood(&self, mut set: Squares, passable: Squares) -> Squares {
        // The mask changes nothing, but lets the compiler use a faster shift.
        let (files, mut before) = (self.files & 63, 0);
        while set != before {
            let rank = set | set << 1 & self.landings[0] | set >> 1 & self.landings[1];
            (set, before) = (set | (rank | rank << files | rank >> files) & passable, set);
        }
        set
    }

    /// The moves that `amazons` make by stepping through `empty`. They always shoot back, which opens nothing.
    fn walk(&self, amazons: Squares, mut empty: Squares) -> i32 {
        let mut moves = 0;
        for mut amazon in each(amazons) {
            let steps = |square: u8, empty: Squares| self.neighbours[usize::from(square)] & empty;
            // The square with the fewest exits wastes least. For a dead end the subtraction wraps, so it comes last.
            let exits = |square: u8, empty: Squares| steps(square, empty).count_ones().wrapping_sub(1);
            while let Some(next) = each(steps(amazon, empty)).min_by_key(|&square| exits(square, empty)) {
                (amazon, empty, moves) = (next, empty ^ bit(next), moves + 1);
            }
        }
        moves
    }

    /// Whether the mover runs out of moves first. Each of its moves fills one square of the area that it can reach, and
    /// the opponent has all other squares to itself.
    pub fn is_counted_out(&self, board: Board) -> bool {
        let zone = self.flood(board.ours, board.empty) & board.empty;
        let (most, safe) = (zone.count_ones() as i32 + board.spare, board.empty ^ zone);
        safe.count_ones() as i32 >= most && self.walk(board.theirs, safe) >= most
    }

    /// Takes off the board each region that one side has alone and can fill, and gives that side a spare move for each
    /// of its empty squares.
    fn simplified(&self, board: Board) -> Board {
        let (mut amazons, mut kept, mut spare) = (board.ours | board.theirs, 0, board.spare);
        while let Some(amazon) = each(amazons).next() {
            let region = self.flood(bit(amazon), amazons | board.empty);
            let [ours, theirs, empty] = [board.ours, board.theirs, board.empty].map(|set| set & region);
            let squares = empty.count_ones() as i32;
            if (ours == 0 || theirs == 0) && self.walk(ours | theirs, empty) == squares {
                spare += if theirs == 0 { squares } else { -squares };
            } else {
                kept |= region;
            }
            amazons &= !region;
        }
        Board { ours: board.ours & kept, theirs: board.theirs & kept, empty: board.empty & kept, spare }
    }
}

/// A position, and whether the mover has been proved to win or to lose it.
type Slot = Option<(Board, bool)>;

pub struct Checker<'a, H> {
    grid: &'a Grid,
    /// Suggests a winning turn.
    hint: H,
    cache: Vec<Slot>,
    /// For each number of empty squares, the turns that last ended a line, and the last hints.
    killers: [[Turn; KILLERS]; 128],
    hinted: [[Turn; KILLERS]; 128],
}

impl<'a, H: FnMut(Board) -> Turn> Checker<'a, H> {
    pub fn new(grid: &'a Grid, hint: H, bytes: usize) -> Self {
        let (cache, none) = (vec![None; bytes.div_ceil(size_of::<Slot>())], [[None; KILLERS]; 128]);
        Self { grid, hint, cache, killers: none, hinted: none }
    }

    /// Whether the mover is proved to win.
    pub fn wins(&mut self, board: Board) -> bool {
        if self.ends_line(board) {
            return true;
        }
        let (grid, board) = (self.grid, self.grid.simplified(board));
        self.cached(board, true, |checker| {
            // A hint is expensive, and recent ones often work again.
            let level = board.empty.count_ones() as usize;
            let mut recent = checker.hinted[level].into_iter().filter_map(|turn| grid.after(board, turn));
            if recent.any(|after| grid.turns(after).all(|reply| checker.ends_line(after.play(reply)))) {
                return true;
            }
            let hint = (checker.hint)(board);
            push_front(&mut checker.hinted[level], hint);
            grid.after(board, hint).is_some_and(|after| checker.loses(after))
        })
    }

    /// Whether the mover is proved to lose.
    fn loses(&mut self, board: Board) -> bool {
        let (grid, board) = (self.grid, self.grid.simplified(board));
        self.cached(board, false, |checker| grid.turns(board).all(|reply| checker.wins(board.play(reply))))
    }

    /// Whether the mover has a turn after which the opponent is counted out.
    fn ends_line(&mut self, board: Board) -> bool {
        let (grid, killers) = (self.grid, &mut self.killers[board.empty.count_ones() as usize]);
        if killers.iter().filter_map(|&killer| grid.after(board, killer)).any(|after| grid.is_counted_out(after)) {
            return true;
        }
        let found = grid.turns(board).find(|&turn| grid.is_counted_out(board.play(turn)));
        found.inspect(|&turn| push_front(killers, turn)).is_some()
    }

    /// Calls `prove`, unless this result is in the cache.
    fn cached(&mut self, board: Board, wins: bool, prove: impl FnOnce(&mut Self) -> bool) -> bool {
        let slot = FxBuildHasher.hash_one(board) as usize % self.cache.len();
        let is_proved = self.cache[slot] == Some((board, wins)) || prove(self);
        if is_proved {
            self.cache[slot] = Some((board, wins));
        }
        is_proved
    }
}

fn push_front(turns: &mut [Turn], turn: Turn) {
    turns.rotate_right(1);
    turns[0] = turn;
}
