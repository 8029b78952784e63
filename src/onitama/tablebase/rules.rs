//! Move tables for one deal, for all 30 arrangements at once. A set of arrangements is a `u32` with a bit for each.

use std::array;

use super::index::{ALL_ARRANGEMENTS, GOAL, LANES, Row, lane_of, lanes_of, number_of, square_of};
use crate::game::Side;
use crate::onitama::cards::{Card, Steps};
use crate::onitama::deal::{Arrangement, Slot};
use crate::onitama::position::{BOARD, US};
use crate::util::bits::{Bitboard32, Bits, Square, ones};

/// Four pawns, each with a step to or from any of the 21 other squares.
pub const MAX_PAWN_STEPS: usize = 4 * 21;
/// An upper bound on the memory of one [`Mobility`].
pub const MOBILITY_BYTES: u64 = 1024;

/// The arrangements in which a step can be made.
#[derive(Clone, Copy, Default)]
pub struct StepCards {
    /// The arrangements whose first card in hand has this step, and those whose second card has it.
    pub before: [u32; 2],
    /// After the step: those whose side card has it.
    pub after: u32,
}

/// A pawn's step, with the number of the set of pawns that it leads to or comes from.
#[derive(Clone, Copy)]
pub struct PawnStep {
    pub other_set: u16,
    pub from: Square,
    pub to: Square,
}

/// What a set of pawns can do, whatever the opponent's men.
pub struct Mobility {
    pub steps: Box<[PawnStep]>,
    /// The steps that lead to this set, for unmaking moves.
    pub origins: Box<[PawnStep]>,
    /// By the lane of the side's master, the arrangements in which the side must pass. `None` if it never must.
    pub passing: Option<Box<Row>>,
}

pub struct DealRules {
    pub mobility: Vec<Mobility>,
    /// The steps of all five cards.
    reach: Steps,
    /// By origin and destination.
    cards: [[StepCards; 25]; 25],
    /// From each lane, the lanes that a master steps to, with [`StepCards::after`].
    pub master_steps: [Vec<(u8, u32)>; LANES],
    /// By destination, [`StepCards::before`] for a master in each lane.
    pub masters_to: [[Row; 2]; 25],
    /// For each arrangement, those that lead to it by the first card in hand and by the second.
    pub parents: [[u32; 2]; 32],
    /// The parents of a set of arrangements by either card, as lookup tables for ten bits at a time.
    parents_of_sets: [[u32; 1024]; 3],
}

fn arrangements(is_wanted: impl Fn(Arrangement) -> bool) -> u32 {
    Arrangement::all().map(|arrangement| u32::from(is_wanted(arrangement)) << arrangement.index()).sum()
}

impl DealRules {
    pub fn new(deal: &[Card; 5], sets: &[Bitboard32]) -> Box<Self> {
        let cards: [[StepCards; 25]; 25] = array::from_fn(|from| {
            array::from_fn(|to| {
                let has = |slot: Slot| deal[slot].steps.targets(Side::P1, Square(from as u8)).has(Square(to as u8));
                let before = [0, 1].map(|used| arrangements(|cards| has(cards.hand(US)[used])));
                StepCards { before, after: arrangements(|cards| has(cards.side_card())) }
            })
        });
        let parents: [[u32; 2]; 32] = array::from_fn(|child| {
            [0, 1].map(|used| arrangements(|parent| parent.after(parent.hand(US)[used]).index() == child))
        });
        let parents_of = |set: u32| ones(set).fold(0, |all, child| all | parents[child][0] | parents[child][1]);
        let master_to = |to: usize, used: usize| array::from_fn(|lane| cards[square_of(lane).index()][to].before[used]);
        let mut rules = Box::new(Self {
            mobility: Vec::new(),
            reach: deal.iter().fold(Steps::default(), |all, card| all | card.steps),
            cards,
            master_steps: Default::default(),
            masters_to: array::from_fn(|to| [0, 1].map(|used| master_to(to, used))),
            parents,
            parents_of_sets: array::from_fn(|part| array::from_fn(|bits| parents_of((bits as u32) << (10 * part)))),
        });
        rules.master_steps = array::from_fn(|lane| {
            let step = |to| (lane_of(to) as u8, rules.cards(square_of(lane), to).after);
            rules.master_targets(square_of(lane)).squares().map(step).collect()
        });
        rules.mobility = sets.iter().map(|&pawns| rules.mobility_of(pawns)).collect();
        rules
    }

    fn mobility_of(&self, pawns: Bitboard32) -> Mobility {
        let steps = |side| {
            pawns.squares().flat_map(move |from| {
                let moved = move |to| number_of(pawns ^ Bitboard32::bit(from) ^ Bitboard32::bit(to)) as u16;
                let targets = self.reach.targets(side, from) & !pawns;
                targets.squares().map(move |to| PawnStep { other_set: moved(to), from, to })
            })
        };
        let mut passing = [0; LANES];
        for lane in ones(lanes_of(!pawns)) {
            let men = pawns | Bitboard32::bit(square_of(lane));
            let stepping = (BOARD & !men).squares().fold(0, |set, to| set | self.attacking(men, to));
            passing[lane] = ALL_ARRANGEMENTS & !stepping;
        }
        Mobility {
            steps: steps(Side::P1).collect(),
            origins: steps(Side::P2).map(|back| PawnStep { from: back.to, to: back.from, ..back }).collect(),
            passing: (passing != [0; LANES]).then(|| passing.into()),
        }
    }

    #[inline(always)]
    pub fn cards(&self, from: Square, to: Square) -> StepCards {
        self.cards[from.index()][to.index()]
    }

    /// The arrangements in which one of `men` steps to `square`.
    #[inline(always)]
    pub fn attacking(&self, men: Bitboard32, square: Square) -> u32 {
        men.squares().map(|man| self.cards(man, square).before).fold(0, |set, [first, second]| set | first | second)
    }

    /// Where a master can step without ending the game.
    #[inline(always)]
    pub fn master_targets(&self, from: Square) -> Bitboard32 {
        self.reach.targets(Side::P1, from) & !Bitboard32::bit(GOAL)
    }

    /// The lanes from which a master steps to `square`.
    #[inline(always)]
    pub fn master_origins(&self, square: Square) -> u32 {
        lanes_of(self.reach.targets(Side::P2, square))
    }

    /// The arrangements from which one move leads into `later`.
    #[inline(always)]
    pub fn earlier(&self, later: u32) -> u32 {
        let part = |index: usize| self.parents_of_sets[index][(later >> (10 * index)) as usize % 1024];
        part(0) | part(1) | part(2)
    }
}
