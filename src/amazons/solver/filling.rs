//! How many moves one side can make in squares that it has to itself. A defective region holds
//! fewer moves than squares, because no order of moves uses them all.

use crate::amazons::geometry::{Geometry, Word};
use crate::search::Table;
use crate::util::bits::Square;

/// How many positions may be tried to reach one number of moves.
const EFFORT: u32 = 400;

/// Amazons of one side and the empty squares that they may use.
#[derive(Clone, Copy)]
pub struct Territory<W> {
    pub amazons: W,
    pub empty: W,
    /// The amazons that keep the opponent out. One that leaves must burn its square behind it.
    pub blockers: W,
}

/// Bounds on a number of moves. They differ only for a large region that may be defective.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capacity {
    pub least: i32,
    pub most: i32,
}

/// What the table holds about a territory.
#[derive(Clone, Copy)]
struct Knowledge {
    capacity: Capacity,
    /// Whether it is not worth trying to narrow the bounds.
    settled: bool,
}

pub struct Filler<'a, W: Word> {
    geometry: &'static Geometry<W>,
    table: Table<'a>,
    /// The moves still to try at every level of the search, each level's most promising last.
    stack: Vec<[u8; 4]>,
    effort_left: u32,
    /// Positions tried since the caller last took the count.
    pub nodes: u64,
}

impl<'a, W: Word> Filler<'a, W> {
    pub fn new(geometry: &'static Geometry<W>, table: Table<'a>) -> Self {
        Self { geometry, table, stack: Vec::new(), effort_left: 0, nodes: 0 }
    }

    /// Adds up the territory's connected parts.
    #[inline(always)]
    pub fn capacity(&mut self, territory: Territory<W>) -> Capacity {
        let mut total = Capacity::default();
        let mut unseen = territory.amazons & self.geometry.widen(territory.empty);
        while unseen.any() {
            let part = self.geometry.flood(W::bit(unseen.lowest()), territory.empty | territory.amazons);
            unseen &= !part;
            let Territory { amazons, empty, blockers } = territory;
            let part = Territory { amazons: amazons & part, empty: empty & part, blockers: blockers & part };
            let squares = part.empty.count() as i32;
            let capacity = if self.plod(part) == squares {
                Capacity { least: squares, most: squares }
            } else {
                self.capacity_by_search(part)
            };
            total = Capacity { least: total.least + capacity.least, most: total.most + capacity.most };
        }
        debug_assert!(total.least <= total.most && total.most <= territory.empty.count() as i32);
        total
    }

    /// The moves made by stepping and shooting back, always to the tightest square with a way on.
    #[inline(always)]
    fn plod(&self, Territory { amazons, mut empty, .. }: Territory<W>) -> i32 {
        let mut moves = 0;
        for mut square in amazons.squares() {
            loop {
                let mut tightest = u32::MAX;
                for next in (self.geometry.neighbours(square) & empty).squares() {
                    let ways_on = (self.geometry.neighbours(next) & empty).count();
                    tightest = tightest.min((ways_on.wrapping_sub(1) & 15) << 8 | u32::from(next.0));
                }
                if tightest == u32::MAX {
                    break;
                }
                square = Square(tightest as u8);
                empty ^= W::bit(square);
                moves += 1;
            }
        }
        moves
    }

    fn capacity_by_search(&mut self, territory: Territory<W>) -> Capacity {
        let Knowledge { mut capacity, settled } = self.recall(territory);
        if !settled {
            for target in (capacity.least + 1..=capacity.most).rev() {
                self.effort_left = EFFORT;
                match self.can_make(territory, target) {
                    Some(true) => {
                        capacity.least = target;
                        break;
                    }
                    Some(false) => capacity.most = target - 1,
                    None => {}
                }
            }
            self.remember(territory, Knowledge { capacity, settled: true });
        }
        capacity
    }

    /// Whether `target` moves can be made; `None` when the effort runs out.
    fn can_make(&mut self, mut territory: Territory<W>, target: i32) -> Option<bool> {
        territory.empty &= self.geometry.flood(territory.amazons, territory.empty);
        if (territory.empty.count() as i32) < target {
            return Some(false);
        }
        let mut known = self.recall(territory);
        if target <= known.capacity.least || target > known.capacity.most {
            return Some(target <= known.capacity.least);
        }
        self.effort_left = self.effort_left.checked_sub(1)?;
        self.nodes += 1;

        let base = self.stack.len();
        self.push_moves(territory);
        let mut outcome = Some(false);
        while outcome == Some(false) && self.stack.len() > base {
            let [_, from, to, arrow] = self.stack.pop()?.map(Square);
            let slide = W::bit(from) | W::bit(to);
            let (amazons, empty) = (territory.amazons ^ slide, territory.empty ^ slide ^ W::bit(arrow));
            outcome = self.can_make(Territory { amazons, empty, blockers: territory.blockers & amazons }, target - 1);
        }
        self.stack.truncate(base);
        if outcome? {
            known.capacity.least = target;
        } else {
            known.capacity.most = target - 1;
        }
        self.remember(territory, known);
        outcome
    }

    /// Burning the squares with the fewest neighbours first keeps the rest in one piece.
    fn push_moves(&mut self, Territory { amazons, empty, blockers }: Territory<W>) {
        let base = self.stack.len();
        for from in amazons.squares() {
            for to in self.geometry.queen_reach(from, empty).squares() {
                let arrows =
                    if blockers.has(from) { W::bit(from) } else { self.geometry.queen_reach(to, empty | W::bit(from)) };
                for arrow in arrows.squares() {
                    let neighbours = |square| (self.geometry.neighbours(square) & (empty | amazons)).count() as u8;
                    self.stack.push([16 * (8 - neighbours(arrow)) + neighbours(to), from.0, to.0, arrow.0]);
                }
            }
        }
        self.stack[base..].sort_unstable_by_key(|&entry| u32::from_be_bytes(entry));
    }

    fn key(&self, Territory { amazons, empty, blockers }: Territory<W>) -> u64 {
        blockers.hash_into(empty.hash_into(amazons.hash_into(!u64::from(self.geometry.files))))
    }

    fn recall(&self, territory: Territory<W>) -> Knowledge {
        let [least, most, settled, ..] = match self.table.get(self.key(territory)) {
            Some(entry) => entry.to_le_bytes(),
            None => [self.plod(territory) as u8, territory.empty.count() as u8, 0, 0, 0, 0, 0, 0],
        };
        Knowledge { capacity: Capacity { least: least.into(), most: most.into() }, settled: settled != 0 }
    }

    /// The last byte of every entry in the solver's table is its worth.
    fn remember(&self, territory: Territory<W>, Knowledge { capacity, settled }: Knowledge) {
        let worth = if settled { 12 } else { 1 };
        let entry = [capacity.least as u8, capacity.most as u8, settled.into(), 0, 0, 0, 0, worth];
        self.table.put(self.key(territory), u64::from_le_bytes(entry), |old| (old >> 56) as i32);
    }
}
