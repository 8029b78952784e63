//! The network's inputs: the men, the squares that they attack, some tactical facts, and counts of moves and targets.
//! The network could not derive the last two itself, since each asks which squares meet several conditions.

use std::hint::black_box;

use bytemuck::{Pod, Zeroable, cast_ref};
use derive_more::with_trait::{BitAnd, BitOr, Not};

use crate::game::Side;
use crate::onitama::cards::{Card, Steps};
use crate::onitama::deal::Arrangement;
use crate::onitama::position::{BOARD, Position, THEM, US, temple};
use crate::util::bits::{Bitboard, Bitboard32, Bits};

/// The top bit of each half of a [`Pair`] is not a square, and holds a yes or no for its side.
const YES: u64 = 1 << 31 | 1 << 63;
const LOWEST: u64 = 1 | 1 << 32;

/// How many kinds of square are counted for each side.
pub const COUNTS: usize = 24;

/// The board is rotated so that the mover is at the bottom.
pub struct Inputs {
    pub pawns: Pair,
    pub masters: Pair,
    pub attacks: Pair,
    pub tactics: Tactics,
    /// For each kind of square, the mover's count and the opponent's.
    pub counts: [u8; 2 * COUNTS],
}

/// For each side, a bit for each [`Tactic`].
#[derive(Clone, Copy, Zeroable)]
pub struct Tactics(pub [u16; 2]);

impl Tactics {
    #[inline(always)]
    pub fn has(self, who: usize, tactic: Tactic) -> bool {
        self.0[who] >> tactic as u16 & 1 == 1
    }
}

impl Inputs {
    #[inline(always)]
    pub fn new(position: &Position, reaches: &[[Reach<u32>; 32]; 2]) -> Self {
        let for_mover = |sets: Pair| if position.turn == Side::P1 { sets } else { sets.rotated() };
        let men = for_mover(Pair::new(position.men[US].0, position.men[THEM].0));
        let masters = men & for_mover(Pair::new(1 << position.masters[US].0, 1 << position.masters[THEM].0));
        let pawns = men & !masters;
        let master_of = |who: usize| &reaches[who][masters.of(who).lowest().index().min(31)];
        let of_masters = Reach::paired(master_of(US), master_of(THEM));
        let (ours, ours_twice) = Reach::of_all(pawns.of(US), &reaches[US]);
        let (theirs, theirs_twice) = Reach::of_all(pawns.of(THEM), &reaches[THEM]);
        let of_pawns = Reach::paired(&ours, &theirs);
        let (by_pawns, by_masters) = (of_pawns.by_hand(), of_masters.by_hand());
        let attacks = by_pawns | by_masters;
        let attacks_twice = Pair::new(ours_twice, theirs_twice) | by_pawns & by_masters;

        let (enemy_pawns, unguarded) = (pawns.swapped(), !attacks.swapped());
        let outnumbered = attacks_twice & !attacks_twice.swapped();
        let safe = !men & (unguarded | outnumbered);
        let (pawn_steps, master_steps) = (by_pawns & !men, by_masters & !men);
        let flights = master_steps & unguarded;
        let checks = by_matching_card(of_pawns.by_card, of_masters.exposed_to.map(Pair::swapped)) & !men;
        let threats = by_matching_card(of_pawns.by_card, of_pawns.exposed_to.map(Pair::swapped)) & !men;
        let next_attacks = of_pawns.by_next_card | of_masters.by_next_card;
        let flights_by = |card: usize| of_masters.by_card[card] & flights;
        let safe_moves_by = |card: usize| of_pawns.by_card[card] & safe | flights_by(card);
        let by_both_cards =
            (of_pawns.by_card[0] | of_masters.by_card[0]) & (of_pawns.by_card[1] | of_masters.by_card[1]);
        // A square is loosely guarded unless both enemy cards attack it, since the enemy must give one of them away.
        let (loosely_guarded, unguarded_next) = (!by_both_cards.swapped(), !next_attacks.swapped());
        let unguarded_by_pawns = !by_pawns.swapped();
        let answers = [
            (Tactic::PawnToWin, (enemy_pawns & attacks & unguarded).any()),
            (Tactic::PawnOutnumbered, (enemy_pawns & outnumbered).any()),
            (Tactic::PawnByNextCard, (enemy_pawns & next_attacks).any()),
            (Tactic::CheckByNextCard, (masters.swapped() & next_attacks).any()),
            (Tactic::Check, checks.any()),
            (Tactic::UnguardedCheck, (checks & unguarded).any()),
            (Tactic::SafeCheck, (checks & safe).any()),
            (Tactic::CapturingCheck, (checks & enemy_pawns).any()),
            (Tactic::Fork, (checks & safe & threats).any()),
            (Tactic::PawnThreat, (threats & unguarded).any()),
            (Tactic::Doorstep, (flights & of_masters.doorsteps).any()),
            (Tactic::Approach, (flights & of_masters.approaches).any()),
            (Tactic::LastingFlight, (flights & unguarded_next).any()),
            (Tactic::TwoFlights, flights.several()),
            (Tactic::FlightByEachCard, flights_by(0).any() & flights_by(1).any()),
            (Tactic::FreeHand, safe_moves_by(0).any() & safe_moves_by(1).any()),
        ];
        // In the order of the weights.
        let counted = [
            men & next_attacks,
            enemy_pawns & by_both_cards,
            enemy_pawns & next_attacks,
            enemy_pawns & next_attacks & loosely_guarded,
            enemy_pawns & by_pawns & unguarded_by_pawns,
            enemy_pawns & attacks & unguarded,
            safe_moves_by(0).smaller(safe_moves_by(1)),
            flights,
            flights & unguarded_next,
            threats & safe,
            checks & unguarded_by_pawns,
            master_steps & of_masters.approaches,
            flights & of_masters.doorsteps & unguarded_next,
            by_both_cards,
            next_attacks,
            master_steps & loosely_guarded,
            pawn_steps & unguarded & unguarded_next,
            pawn_steps & unguarded,
            enemy_pawns & attacks & next_attacks,
            master_steps & of_masters.doorsteps & loosely_guarded,
            master_steps & of_masters.approaches & loosely_guarded,
            pawn_steps & attacks_twice,
            threats,
            enemy_pawns & attacks & unguarded_next,
        ];
        Self { pawns, masters, attacks, tactics: Pair::tactics(answers), counts: Pair::counts(counted) }
    }
}

/// Something that a side could do if it were to move. The variants are in the order of the weights.
///
/// A square is *unguarded* if the enemy does not attack it. It is *safe* if it is unguarded, or has two attackers
/// against one. A *flight* is a step of the master to an unguarded square. Checks and threats are pawn moves.
#[derive(Clone, Copy, Debug)]
pub enum Tactic {
    /// Take an unguarded pawn.
    PawnToWin,
    /// Take a pawn with two attackers against at most one defender.
    PawnOutnumbered,
    /// Attack a pawn without moving, by means of the card that the side receives next.
    PawnByNextCard,
    /// Attack the master in the same way.
    CheckByNextCard,
    Check,
    UnguardedCheck,
    SafeCheck,
    CapturingCheck,
    /// Give a safe check from a square that also threatens a pawn.
    Fork,
    /// Threaten a pawn from an unguarded square.
    PawnThreat,
    /// Take a flight that ends one step from the enemy temple.
    Doorstep,
    /// Take a flight that may end two steps from it, depending on the cards to come.
    Approach,
    /// Take a flight that the enemy's next card does not attack either.
    LastingFlight,
    TwoFlights,
    FlightByEachCard,
    /// Make a flight or a safe pawn move with either card, so that neither has to be kept.
    FreeHand,
}

/// Where one man, or several, can step now and on the next move.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, align(32))]
pub struct Reach<Set> {
    /// Where each card in hand leads.
    by_card: [Set; 2],
    /// For each of the opponent's cards: the squares from which the opponent attacks this man after playing that card.
    exposed_to: [Set; 2],
    /// The targets of the card that its side receives next: the side card, or one of the mover's cards.
    by_next_card: Set,
    /// For a master: its steps after which the temple is one step away, and those after which it may be two.
    doorsteps: Set,
    approaches: Set,
}

impl<Set: Copy + BitOr<Output = Set>> Reach<Set> {
    #[inline(always)]
    fn by_hand(&self) -> Set {
        self.by_card[0] | self.by_card[1]
    }
}

impl Reach<u32> {
    /// The reach of a single man, by side and square. Padded for a master that is off the board.
    pub fn of_each_man(cards: &[Card; 5], arrangement: Arrangement) -> [[Self; 32]; 2] {
        let side_card = cards[arrangement.side_card()].steps;
        let hands = [US, THEM].map(|who| arrangement.hand(who).map(|slot| cards[slot].steps));
        let whole_hands = hands.map(|[first, second]| first | second);
        // What is sure to be in hand after playing each card. The opponent cannot know which card it gets.
        let next_hands = [[hands[US][1] | side_card, hands[US][0] | side_card], [hands[THEM][1], hands[THEM][0]]];
        [US, THEM].map(|who| {
            let (colour, goal) = (Side::BOTH[who], temple(Side::BOTH[1 - who]));
            // A step reversed is the other colour's step.
            let origins = |steps: Steps, square| steps.targets(colour.other(), square);
            let doors = next_hands[who].map(|hand| origins(hand, goal).0);
            let paths = next_hands[who].map(|hand| {
                let later_doors = origins(hand | side_card | whole_hands[1 - who], goal);
                later_doors.squares().fold(0, |paths, door| paths | origins(hand, door).0)
            });
            let mut reaches = [Self::default(); 32];
            for (reach, square) in reaches.iter_mut().zip(BOARD.squares()) {
                let targets = |steps: Steps| steps.targets(colour, square).0;
                let by_card = hands[who].map(targets);
                *reach = Self {
                    by_card,
                    by_next_card: targets([side_card, whole_hands[US]][who]),
                    exposed_to: next_hands[1 - who].map(targets),
                    doorsteps: by_matching_card(by_card, doors),
                    approaches: by_matching_card(by_card, paths),
                };
            }
            reaches
        })
    }

    /// What any of the `men` reach, and the squares that two of them attack.
    #[inline(always)]
    fn of_all(men: Bitboard32, of_each: &[Self; 32]) -> (Self, u32) {
        let (mut all, mut twice) = (Self::default(), 0);
        for man in men.squares().map(|square| &of_each[square.index()]) {
            twice |= all.by_hand() & man.by_hand();
            all = Self::merged(&all, man, u32::bitor);
        }
        (all, twice)
    }
}

impl Reach<Pair> {
    #[inline(always)]
    fn paired(ours: &Reach<u32>, theirs: &Reach<u32>) -> Self {
        Self::merged(ours, theirs, Pair::new)
    }
}

impl<Set> Reach<Set> {
    #[inline(always)]
    fn merged(a: &Reach<u32>, b: &Reach<u32>, merge: impl Fn(u32, u32) -> Set) -> Self {
        Self {
            by_card: [merge(a.by_card[0], b.by_card[0]), merge(a.by_card[1], b.by_card[1])],
            exposed_to: [merge(a.exposed_to[0], b.exposed_to[0]), merge(a.exposed_to[1], b.exposed_to[1])],
            by_next_card: merge(a.by_next_card, b.by_next_card),
            doorsteps: merge(a.doorsteps, b.doorsteps),
            approaches: merge(a.approaches, b.approaches),
        }
    }
}

/// The squares that a card leads to and that are wanted after playing that same card.
#[inline(always)]
fn by_matching_card<Set: BitAnd<Output = Set> + BitOr<Output = Set>>(by_card: [Set; 2], wanted: [Set; 2]) -> Set {
    let ([first, second], [after_first, after_second]) = (by_card, wanted);
    first & after_first | second & after_second
}

/// A set of squares for each side in one word, so that each operation serves both. The mover's set is the low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BitAnd, BitOr, Not, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pair(u64);

impl Pair {
    #[inline(always)]
    pub fn new(ours: u32, theirs: u32) -> Self {
        Self(u64::from(ours) | u64::from(theirs) << 32)
    }

    #[inline(always)]
    pub fn of(self, who: usize) -> Bitboard32 {
        Bitboard((self.0 >> (32 * who)) as u32)
    }

    /// Each side gets the other's set.
    #[inline(always)]
    fn swapped(self) -> Self {
        Self(self.0.rotate_left(32))
    }

    /// Each set rotated by 180 degrees.
    #[inline(always)]
    fn rotated(self) -> Self {
        Self(self.0.reverse_bits().rotate_left(25))
    }

    /// For each side, whether it has a square.
    #[inline(always)]
    fn any(self) -> Self {
        debug_assert!(self.0 & YES == 0, "a complement would carry into the other half");
        Self((self.0 + !YES) & YES)
    }

    /// For each side, whether it has two squares or more.
    #[inline(always)]
    fn several(self) -> Self {
        Self(self.0 & ((self.0 | YES) - LOWEST)).any()
    }

    /// For each side, the set with fewer squares.
    #[inline(always)]
    fn smaller(self, other: Self) -> Self {
        let of = |who: usize| std::cmp::min_by_key(self.of(who).0, other.of(who).0, |set| set.count_ones());
        Self::new(of(US), of(THEM))
    }

    #[inline(always)]
    fn counts(sets: [Self; COUNTS]) -> [u8; 2 * COUNTS] {
        // With the sets in memory, the compiler counts them with vector instructions.
        let sets: &[u32; 2 * COUNTS] = black_box(cast_ref(&sets));
        let mut counts = [0; 2 * COUNTS];
        for (count, set) in counts.iter_mut().zip(sets) {
            *count = set.count_ones() as u8;
        }
        counts
    }

    /// Packs each side's answers into 16 bits.
    #[inline(always)]
    fn tactics(answers: [(Tactic, Self); 16]) -> Tactics {
        let mut bits = 0;
        for (tactic, answer) in answers {
            bits |= answer.0 >> (15 - tactic as u32);
        }
        Tactics([(bits >> 16) as u16, (bits >> 48) as u16])
    }
}
