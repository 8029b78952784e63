//! Checks a win move by move. It has its own rules, imports nothing from kyudo, and trusts no move of its hints.
//!
//! Every move of the loser is tried, to the end of the game or to a win that the user has chosen to trust. Positions
//! are compared in full, not by hash. The rules are the printed ones, in which a repetition is no draw.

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

    pub fn moves(&self, board: Board) -> Vec<Move> {
        let mut moves = Vec::new();
        self.holds_for_all_moves(board, |action| {
            moves.push(action);
            true
        });
        moves
    }

    /// There are no moves if the game is over. A side that cannot step must pass one of its cards.
    fn holds_for_all_moves(&self, board: Board, mut holds: impl FnMut(Move) -> bool) -> bool {
        if board.is_over() {
            return true;
        }
        let mover = usize::from(board.turn);
        let (mut hand, men, mut can_step) = (each(board.hands[mover].into()), board.men[mover], false);
        for card in hand.clone() {
            for from in each(men) {
                let targets = self.targets[usize::from(card)][mover][usize::from(from)] & !men;
                can_step |= targets != 0;
                if !each(targets).all(|to| holds([card, from, to])) {
                    return false;
                }
            }
        }
        can_step || hand.all(|card| holds([card, 0, 0]))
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

/// How the side to move is said to win.
pub enum Hint {
    Play(Move),
    /// A tablebase has the win, and the user has chosen to trust it.
    TrustedWin,
}

pub struct Checker<'a, H> {
    cards: &'a Cards,
    hint: H,
    /// Positions that have been checked. Each replaces the one in its slot.
    won: Vec<Board>,
    ply: usize,
}

impl<'a, H: FnMut(Board) -> Option<Hint>> Checker<'a, H> {
    pub fn new(cards: &'a Cards, hint: H, bytes: usize) -> Self {
        Self { cards, hint, won: vec![Board::default(); bytes / size_of::<Board>()], ply: 0 }
    }

    /// Whether the side to move wins against every defence by following the hints.
    pub fn wins(&mut self, board: Board) -> bool {
        let slot = ((u128::from(FxBuildHasher.hash_one(board)) * self.won.len() as u128) >> 64) as usize;
        if board.is_over() {
            return false;
        } else if self.cards.wins_at_once(board) || self.won[slot] == board {
            return true;
        } else if self.ply >= MAX_PLIES {
            return false;
        }
        let wins = match (self.hint)(board) {
            Some(Hint::Play(action)) => self.wins_with(board, action),
            Some(Hint::TrustedWin) => true,
            None => false,
        };
        if wins {
            self.won[slot] = board;
        }
        wins
    }

    fn wins_with(&mut self, board: Board, action: Move) -> bool {
        let cards = self.cards;
        let is_illegal = cards.holds_for_all_moves(board, |legal| legal != action);
        if is_illegal {
            return false;
        }
        let after = board.play(action);
        self.ply += 2;
        let wins = cards.holds_for_all_moves(after, |reply| self.wins(after.play(reply)));
        self.ply -= 2;
        wins
    }
}
