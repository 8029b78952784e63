//! Checks a win move by move. It has its own rules, imports nothing from kyudo, and does not trust its hints.
//!
//! Every move of the loser is tried, to the end of the game. No tablebase is believed, and positions are compared in
//! full, not by hash. The rules are the printed ones, in which a repetition is no draw.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

/// The square on which each side's master starts.
const TEMPLES: [u8; 2] = [2, 22];
/// The square of a captured master.
const CAPTURED: u8 = 25;
/// A line that has not ended after this many plies is not a win.
const MAX_PLIES: usize = 1000;

/// A position. Each pair has Red first, and a square is `rank * 5 + file`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Board {
    /// A bit for each man, the master too.
    pub men: [u32; 2],
    pub masters: [u8; 2],
    /// A bit for each card. The side card is the one that neither holds.
    pub hands: [u8; 2],
    pub turn: u8,
}

/// A card and two squares. In a pass, the squares are the same.
pub type Move = [u8; 3];

impl Board {
    /// Whether the side that has just moved has won.
    fn is_over(self) -> bool {
        let mover = usize::from(self.turn);
        self.masters[mover] == CAPTURED || self.masters[1 - mover] == TEMPLES[mover]
    }

    /// The move must be legal.
    pub fn play(mut self, [card, from, to]: Move) -> Self {
        let (us, them) = (usize::from(self.turn), usize::from(1 - self.turn));
        let side_card = 0b11111 ^ self.hands[us] ^ self.hands[them];
        self.hands[us] ^= 1 << card | side_card;
        self.turn ^= 1;
        if from != to {
            self.men[us] ^= 1 << from | 1 << to;
            self.men[them] &= !(1 << to);
            if self.masters[us] == from {
                self.masters[us] = to;
            }
            if self.masters[them] == to {
                self.masters[them] = CAPTURED;
            }
        }
        self
    }
}

fn each(mut set: u32) -> impl Iterator<Item = u8> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as u8);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// The rules and the notation for five cards.
pub struct Cards {
    names: [String; 5],
    /// By card, side and square: the squares that a man can step to.
    targets: [[[u32; 25]; 2]; 5],
}

impl Cards {
    /// Each card is a name, and steps as `[right, forward]`.
    pub fn new(cards: [(String, Vec<[i8; 2]>); 5]) -> Self {
        let targets = |steps: &[[i8; 2]], way: i8, square: i8| -> u32 {
            let places = steps.iter().map(|[right, forward]| (square % 5 + way * right, square / 5 + way * forward));
            let on_board = places.filter(|(file, rank)| (0..5).contains(file) && (0..5).contains(rank));
            on_board.map(|(file, rank)| 1 << (5 * rank + file)).sum()
        };
        let by_side = |steps| [1, -1].map(|way| std::array::from_fn(|square| targets(steps, way, square as i8)));
        Self { targets: cards.each_ref().map(|(_, steps)| by_side(steps)), names: cards.map(|(name, _)| name) }
    }

    pub fn name(&self, [card, from, to]: Move) -> String {
        let square = |square: u8| format!("{}{}", char::from(b'a' + square % 5), square / 5 + 1);
        let step = if from == to { "pass".into() } else { square(from) + &square(to) };
        format!("{}:{step}", self.names[usize::from(card)])
    }

    /// There are none if the game is over. A side that cannot step must pass one of its cards.
    pub fn moves(&self, board: Board) -> Vec<Move> {
        let (mover, mut moves) = (usize::from(board.turn), Vec::with_capacity(32));
        if board.is_over() {
            return moves;
        }
        let (hand, men) = (each(board.hands[mover].into()), board.men[mover]);
        for card in hand.clone() {
            for from in each(men) {
                let targets = self.targets[usize::from(card)][mover][usize::from(from)];
                moves.extend(each(targets & !men).map(|to| [card, from, to]));
            }
        }
        if moves.is_empty() {
            moves.extend(hand.map(|card| [card, 0, 0]));
        }
        moves
    }

    /// Whether some step captures the master or takes the mover's master to the other temple.
    fn wins_at_once(&self, board: Board) -> bool {
        let (us, them) = (usize::from(board.turn), usize::from(1 - board.turn));
        each(board.hands[us].into()).any(|card| {
            let targets = |from: u8| self.targets[usize::from(card)][us][usize::from(from)] & !board.men[us];
            targets(board.masters[us]) & 1 << TEMPLES[them] != 0
                || each(board.men[us]).any(|from| targets(from) & 1 << board.masters[them] != 0)
        })
    }
}

pub struct Checker<'a, H> {
    cards: &'a Cards,
    /// Suggests a winning move.
    hint: H,
    /// Positions that have been checked. Each replaces the one in its slot.
    won: Vec<Board>,
    /// The winner's positions on the present line.
    line: Vec<Board>,
}

impl<'a, H: FnMut(Board) -> Option<Move>> Checker<'a, H> {
    pub fn new(cards: &'a Cards, hint: H, bytes: usize) -> Self {
        Self { cards, hint, won: vec![Board::default(); bytes / size_of::<Board>()], line: Vec::new() }
    }

    /// Whether the side to move wins against every defence by following the hints.
    pub fn wins(&mut self, board: Board) -> bool {
        let slot = ((u128::from(FxBuildHasher.hash_one(board)) * self.won.len() as u128) >> 64) as usize;
        if board.is_over() {
            return false;
        } else if self.cards.wins_at_once(board) || self.won[slot] == board {
            return true;
        } else if self.line.contains(&board) || 2 * self.line.len() >= MAX_PLIES {
            return false;
        }
        let Some(action) = (self.hint)(board).filter(|action| self.cards.moves(board).contains(action)) else {
            return false;
        };
        self.line.push(board);
        let after = board.play(action);
        let wins = self.cards.moves(after).into_iter().all(|reply| self.wins(after.play(reply)));
        self.line.pop();
        if wins {
            self.won[slot] = board;
        }
        wins
    }
}
