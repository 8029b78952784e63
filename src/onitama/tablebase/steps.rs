//! The moves between placings under one deal, for all 30 arrangements of the cards at once.
//!
//! A set of arrangements is a word with a bit for each. A set is *swapped* when each bit stands
//! for its arrangement with the two hands exchanged; see [`earlier_arrangements`].

use super::placing::{PLACINGS, Placing, goal};
use crate::game::Side;
use crate::onitama::arrangement::Arrangement;
use crate::onitama::cards::Card;
use crate::onitama::position::BOARD;
use crate::util::bits::{Bitboard32, Bits, Square};

pub const ALL_ARRANGEMENTS: u32 = (1 << Arrangement::COUNT) - 1;

/// The swapped set of the arrangements from which one move leads into `later`.
///
/// Arrangements come in threes that share the mover's hand and differ in the side card. The last
/// move changed the side card and left that hand alone, so it came from one of the other two.
#[inline(always)]
pub fn earlier_arrangements(later: u32) -> u32 {
    const FIRSTS: u32 = ALL_ARRANGEMENTS / 7;
    let next = (later >> 1) & (3 * FIRSTS) | (later << 2) & (4 * FIRSTS);
    let previous = (later << 1) & (6 * FIRSTS) | (later >> 2) & FIRSTS;
    next | previous
}

/// A move to another placing.
#[derive(Clone, Copy)]
pub struct Step {
    pub to: u32,
    /// The arrangements after it: those whose side card has the step.
    pub after: u32,
}

/// What a placing can do, whatever the opponent's. The sets are swapped.
pub struct Mobility {
    pub steps: Box<[Step]>,
    /// The placings from which a step or a pass leads here.
    pub origins: Box<[u16]>,
    /// When no man can step.
    pub passing: u32,
    pub entering_temple: u32,
}

pub struct Steps {
    pub mobility: Vec<Mobility>,
    /// For each origin and destination, the arrangements whose side card steps that way.
    by_side_card: [[u32; 25]; 25],
    /// Converts a swapped set ten bits at a time.
    unswapped: [[u32; 1024]; 3],
}

impl Steps {
    /// Some 7,000 placings have up to 48 steps and 49 origins each, and on average half as many.
    pub const MOST_BYTES: usize = 5 << 19;

    pub fn new(cards: [Card; 5]) -> Box<Self> {
        let mut steps = Box::new(Self { mobility: Vec::new(), by_side_card: [[0; 25]; 25], unswapped: [[0; 1024]; 3] });
        for arrangement in Arrangement::all() {
            let (index, side_card) = (arrangement.index(), cards[arrangement.side_card()].steps);
            for from in BOARD.squares() {
                for to in side_card.targets(Side::P1, from).squares() {
                    steps.by_side_card[from.index()][to.index()] |= 1 << index;
                }
            }
            for (bits, set) in steps.unswapped[index / 10].iter_mut().enumerate() {
                *set |= (bits as u32 >> (index % 10) & 1) << arrangement.swapped().index();
            }
        }
        let reach = |side| {
            std::array::from_fn(|from| {
                cards.iter().fold(Bitboard32::NONE, |set, card| set | card.steps.targets(side, Square(from as u8)))
            })
        };
        let (forwards, backwards) = (reach(Side::P1), reach(Side::P2));
        steps.mobility = PLACINGS.iter().map(|&placing| steps.mobility_of(placing, &forwards, &backwards)).collect();
        steps
    }

    fn mobility_of(&self, placing: Placing, forwards: &[Bitboard32; 25], backwards: &[Bitboard32; 25]) -> Mobility {
        let (mut steps, mut origins) = (Vec::with_capacity(48), Vec::with_capacity(49));
        let (mut stepping, mut entering_temple) = (0, 0);
        for man in placing.men.squares() {
            let ends_game = |square| man == placing.master && square == goal();
            for to in (forwards[man.index()] & !placing.men).squares() {
                let after = self.by_side_card[man.index()][to.index()];
                stepping |= earlier_arrangements(after);
                if ends_game(to) {
                    entering_temple = earlier_arrangements(after);
                } else {
                    steps.push(Step { to: placing.moved(man, to).number() as u32, after });
                }
            }
            let earlier = (backwards[man.index()] & !placing.men).squares().filter(|&from| !ends_game(from));
            origins.extend(earlier.map(|from| placing.moved(man, from).number() as u16));
        }
        let passing = if placing.men.any() { ALL_ARRANGEMENTS & !stepping } else { 0 };
        if passing != 0 {
            origins.push(placing.number() as u16);
        }
        Mobility { steps: steps[..].into(), origins: origins[..].into(), passing, entering_temple }
    }

    /// The swapped set of the arrangements in which a man of `placing` steps to `square`.
    #[inline(always)]
    pub fn attacking(&self, placing: Placing, square: Square) -> u32 {
        let mut after = 0;
        for man in placing.men.squares() {
            after |= self.by_side_card[man.index()][square.index()];
        }
        earlier_arrangements(after)
    }

    #[inline(always)]
    pub fn unswap(&self, set: u32) -> u32 {
        let part = |index: usize| self.unswapped[index][(set >> (10 * index)) as usize % 1024];
        part(0) | part(1) | part(2)
    }
}
