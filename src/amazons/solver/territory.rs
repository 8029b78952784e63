//! How many moves one side can make in squares that it has to itself. A *defective* territory holds fewer moves than
//! squares, because no order of moves uses them all.

use std::collections::HashSet;

use super::table::{ProofTable, WORTH, shape_key};
use crate::amazons::geometry::{Geometry, Word};
use crate::search::Table;
use crate::util::bits::Square;
use crate::util::random::mix;

/// How many positions may be tried for one target number of moves.
const EFFORT: u64 = 400;
/// The same limit for all targets together, in a search that cannot be interrupted.
const BRIEF_EFFORT: u64 = 3 * EFFORT;
const SMALLEST_ROOM: u32 = 6;
const MAX_STATES: usize = 1 << 13;
/// This many moves in [`least_waste`] take as long as one of the filler's nodes.
const MOVES_PER_NODE: u64 = 16;

/// Amazons of one side and the empty squares that they may use.
#[derive(Clone, Copy)]
pub struct Territory<W> {
    pub amazons: W,
    pub empty: W,
    /// The amazons that keep the opponent out. One that leaves must burn its square behind it.
    pub blockers: W,
}

impl<W: Word> Territory<W> {
    /// With no opponent to keep out.
    #[inline(always)]
    pub fn open(amazons: W, empty: W) -> Self {
        Self { amazons, empty, blockers: W::NONE }
    }

    #[inline(always)]
    pub fn within(self, squares: W) -> Self {
        Self { amazons: self.amazons & squares, empty: self.empty & squares, blockers: self.blockers & squares }
    }

    /// The connected parts in which a move can be made.
    #[inline(always)]
    pub fn parts(self, geometry: &Geometry<W>) -> impl Iterator<Item = Self> {
        let parts = geometry.parts(self.amazons | self.empty).map(move |part| self.within(part));
        parts.filter(|part| part.amazons.any() && part.empty.any())
    }
}

/// Bounds on a number of moves. They differ only for a large region that may be defective.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, derive_more::AddAssign)]
pub struct Capacity {
    pub least: i32,
    pub most: i32,
}

impl Capacity {
    #[inline(always)]
    pub fn exact(self) -> Option<i32> {
        (self.least == self.most).then_some(self.least)
    }
}

/// Called with the nodes of each step of a territory's search. It returns whether to continue.
pub type Permit<'a> = &'a mut dyn FnMut(u64) -> bool;

/// What the table holds about a territory.
#[derive(Clone, Copy)]
struct Knowledge {
    capacity: Capacity,
    effort: Effort,
}

/// The most that has been tried on a territory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effort {
    None,
    Quick,
    Long,
}

/// Searches for the longest way to fill a territory.
pub struct Filler<'a, W: Word> {
    pub geometry: &'static Geometry<W>,
    table: ProofTable<'a>,
    /// The moves still to try at every level of the search, each level's most promising last.
    stack: Vec<[u8; 4]>,
    attempts: u64,
    /// Disturbs the order of the moves in a repeated attempt.
    noise: u64,
    /// Positions tried since the caller last took the count.
    pub nodes: u64,
}

impl<'a, W: Word> Filler<'a, W> {
    pub fn new(geometry: &'static Geometry<W>, table: Table<'a>) -> Self {
        Self { geometry, table: ProofTable(table), stack: Vec::new(), attempts: 0, noise: 0, nodes: 0 }
    }

    /// Whether a short search finds this many `moves` in the territory.
    #[inline(always)]
    pub fn holds(&mut self, territory: Territory<W>, moves: i32) -> bool {
        moves <= territory.empty.count() as i32
            && (self.plod(territory, moves) >= moves || self.capacity(territory).least >= moves)
    }

    /// Bounds on the territory's moves, from a short search.
    #[inline(always)]
    pub fn capacity(&mut self, territory: Territory<W>) -> Capacity {
        let mut total = Capacity::default();
        for part in territory.parts(self.geometry) {
            let squares = part.empty.count() as i32;
            let is_plain = self.plod(part, squares) == squares;
            total += if is_plain { Capacity { least: squares, most: squares } } else { self.search_briefly(part) };
        }
        total
    }

    /// Narrows the bounds until they meet or `permit` refuses. The nodes go to `permit`, and not to `self.nodes`.
    pub fn settle(&mut self, territory: Territory<W>, permit: Permit) -> Capacity {
        let mut total = Capacity::default();
        for part in territory.parts(self.geometry) {
            let before = std::mem::take(&mut self.nodes);
            let capacity = self.capacity(part);
            let is_open = permit(std::mem::replace(&mut self.nodes, before)) && capacity.exact().is_none();
            total += if is_open { self.search_long(part, capacity, permit) } else { capacity };
        }
        total
    }

    fn search_long(&mut self, part: Territory<W>, mut capacity: Capacity, permit: Permit) -> Capacity {
        if self.recall(part, self.key(part)).effort < Effort::Long {
            let squares = part.empty.count() as i32;
            let Some(waste) = least_waste(self.geometry, part, squares - capacity.least, permit) else {
                return capacity;
            };
            capacity.most = capacity.most.min(squares - waste);
        }
        // A search that starts badly takes long to recover, so it is restarted repeatedly with a random move order.
        while capacity.exact().is_none() && permit(0) {
            self.attempts += 1;
            self.noise = mix(self.attempts);
            let mut left = EFFORT << (self.attempts.trailing_zeros() / 2);
            let mut permit = |nodes| {
                left = left.saturating_sub(nodes);
                permit(nodes) && left > 0
            };
            match self.can_make(part, capacity.most, &mut permit) {
                Some(true) => capacity.least = capacity.most,
                Some(false) => capacity.most -= 1,
                None => {}
            }
        }
        self.noise = 0;
        self.remember_shape(part, Knowledge { capacity, effort: Effort::Long });
        capacity
    }

    /// A greedy lower bound by plodding: step to the neighbour with the fewest exits, and shoot back. It stops
    /// at `enough` moves.
    #[inline(always)]
    fn plod(&self, Territory { amazons, mut empty, .. }: Territory<W>, enough: i32) -> i32 {
        let mut moves = 0;
        for mut square in amazons.squares() {
            while moves < enough {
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

    fn search_briefly(&mut self, part: Territory<W>) -> Capacity {
        let here = self.recall(part, self.key(part));
        if here.effort > Effort::None || here.capacity.exact().is_some() {
            return here.capacity;
        }
        let mut known = self.recall(part, self.shape_key(part));
        if known.effort == Effort::None {
            let Capacity { mut least, mut most } = here.capacity;
            let last_node = self.nodes + BRIEF_EFFORT;
            for target in (least + 1..=most).rev() {
                let mut spent = 0;
                let outcome = self.can_make(part, target, &mut |nodes| {
                    spent += nodes;
                    spent <= EFFORT
                });
                self.nodes += spent;
                match outcome {
                    Some(true) => {
                        least = target;
                        break;
                    }
                    Some(false) => most = target - 1,
                    None if self.nodes >= last_node => break,
                    None => {}
                }
            }
            known = Knowledge { capacity: Capacity { least, most }, effort: Effort::Quick };
        }
        self.remember_shape(part, known);
        known.capacity
    }

    /// Whether `target` moves can be made; `None` when `permit` refuses.
    fn can_make(&mut self, mut territory: Territory<W>, mut target: i32, permit: Permit) -> Option<bool> {
        territory.empty &= self.geometry.flood(territory.amazons, territory.empty);
        if (territory.empty.count() as i32) < target || target <= 0 {
            return Some(target <= 0);
        }
        // Parts do not affect each other, so all but the largest are counted first.
        let largest = territory.parts(self.geometry).max_by_key(|part| part.empty.count())?;
        if largest.empty != territory.empty {
            target -= self.settle(territory.within(!(largest.amazons | largest.empty)), permit).exact()?;
        }
        let (territory, key) = (largest, self.key(largest));
        let mut known = self.recall(territory, key);
        if target <= known.capacity.least || target > known.capacity.most {
            return Some(target <= known.capacity.least);
        }
        permit(1).then_some(())?;

        let base = self.stack.len();
        self.push_moves(territory);
        let mut outcome = Some(false);
        while outcome == Some(false) && self.stack.len() > base {
            let [_, from, to, arrow] = self.stack.pop()?.map(Square);
            let slide = W::bit(from) | W::bit(to);
            let (amazons, empty) = (territory.amazons ^ slide, territory.empty ^ slide ^ W::bit(arrow));
            let blockers = territory.blockers & amazons;
            outcome = self.can_make(Territory { amazons, empty, blockers }, target - 1, permit);
        }
        self.stack.truncate(base);
        if outcome? {
            known.capacity.least = target;
        } else {
            known.capacity.most = target - 1;
        }
        self.remember(key, known);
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
                    let noise = (self.noise >> (arrow.0 % 59)) as u8 & 31;
                    self.stack.push([16 * (8 - neighbours(arrow)) + neighbours(to) + noise, from.0, to.0, arrow.0]);
                }
            }
        }
        self.stack[base..].sort_unstable_by_key(|&entry| u32::from_be_bytes(entry));
    }

    fn key(&self, Territory { amazons, empty, blockers }: Territory<W>) -> u64 {
        blockers.hash_into(empty.hash_into(amazons.hash_into(mix(!u64::from(self.geometry.files)))))
    }

    fn shape_key(&self, Territory { amazons, empty, blockers }: Territory<W>) -> u64 {
        shape_key(self.geometry, [amazons, empty, blockers], u64::MAX)
    }

    fn recall(&self, territory: Territory<W>, key: u64) -> Knowledge {
        let [least, most, effort, ..] = match self.table.get(key) {
            Some(entry) => entry,
            None => [self.plod(territory, i32::MAX) as u8, territory.empty.count() as u8, 0, 0, 0, 0, 0, 0],
        };
        let effort = [Effort::None, Effort::Quick, Effort::Long][usize::from(effort) % 3];
        Knowledge { capacity: Capacity { least: least.into(), most: most.into() }, effort }
    }

    /// A shape's key is slow to compute, so the result is also stored under the key of its current squares.
    fn remember_shape(&self, territory: Territory<W>, knowledge: Knowledge) {
        self.remember(self.key(territory), knowledge);
        self.remember(self.shape_key(territory), knowledge);
    }

    fn remember(&self, key: u64, Knowledge { capacity, effort }: Knowledge) {
        let mut entry = [capacity.least as u8, capacity.most as u8, effort as u8, 0, 0, 0, 0, 0];
        entry[WORTH] = [1, 8, 24][effort as usize];
        self.table.put(key, entry);
    }
}

#[derive(Clone, Copy)]
struct State<W> {
    /// By convention, the amazons in a room stand on its lowest squares.
    amazons: W,
    unused: W,
}

/// A lower bound on the squares that a large territory must waste. `known` is an upper bound.
///
/// Defects arise in narrow places, while an open *room* can be filled in countless ways. So this solves a relaxed game:
/// a room's squares never burn out, and all count as used once an amazon has been in it.
pub fn least_waste<W: Word>(
    geometry: &Geometry<W>,
    territory: Territory<W>,
    known: i32,
    permit: Permit,
) -> Option<i32> {
    let rooms = Rooms { geometry, squares: rooms(geometry, territory.amazons | territory.empty) };
    if !rooms.squares.any() {
        return Some(0);
    }
    let start = State { amazons: W::NONE, unused: territory.empty };
    let mut open = vec![territory.amazons.squares().fold(start, |state, amazon| rooms.land(state, amazon))];
    let (mut seen, mut least) = (HashSet::new(), known.cast_unsigned());
    while let Some(state) = open.pop() {
        least = least.min(state.unused.count());
        if least == 0 || seen.len() > MAX_STATES {
            return Some(0);
        }
        let (base, mut moves) = (open.len(), 0u64);
        rooms.for_each_move(state, |next| {
            moves += 1;
            let lost = next.unused & !geometry.flood(next.amazons, next.unused | rooms.squares);
            if lost.count() < least && seen.insert(next.unused.hash_into(next.amazons.hash_into(0))) {
                open.push(next);
            }
        });
        permit(moves.div_ceil(MOVES_PER_NODE)).then_some(())?;
        open[base..].sort_by_key(|next| std::cmp::Reverse(next.unused.count()));
    }
    Some(least.cast_signed())
}

/// The large patches of two-by-two blocks in `squares`.
fn rooms<W: Word>(geometry: &Geometry<W>, squares: W) -> W {
    let rank = u32::from(geometry.files);
    let pairs = squares & (squares >> 1) & geometry.not_east_edge;
    let corners = pairs & (pairs >> rank);
    let sides = corners | corners << rank;
    geometry
        .parts(sides | sides << 1)
        .filter(|room| room.count() >= SMALLEST_ROOM)
        .fold(W::NONE, |all, room| all | room)
}

struct Rooms<'a, W> {
    geometry: &'a Geometry<W>,
    squares: W,
}

impl<W: Word> Rooms<'_, W> {
    /// The square's room, or the square alone.
    fn around(&self, square: Square) -> W {
        if self.squares.has(square) { self.geometry.flood(W::bit(square), self.squares) } else { W::bit(square) }
    }

    fn land(&self, State { amazons, unused }: State<W>, square: Square) -> State<W> {
        let place = self.around(square);
        // The relaxed game lets an amazon enter a room that is full of amazons, which real play never does.
        let seat = (place & !amazons).squares().next().map_or(W::NONE, W::bit);
        State { amazons: amazons | seat, unused: unused & !place }
    }

    fn for_each_move(&self, state: State<W>, mut take: impl FnMut(State<W>)) {
        for from in state.amazons.squares() {
            let left =
                State { amazons: state.amazons ^ W::bit(from), unused: state.unused | W::bit(from) & !self.squares };
            let reach = |origins: W| {
                let from_one = |origin| self.geometry.queen_reach(origin, left.unused | self.squares);
                origins.squares().map(from_one).fold(W::NONE, |all, reach| all | reach)
            };
            let mut targets = reach(self.around(from));
            while let Some(to) = targets.squares().next() {
                targets &= !self.around(to);
                let (landed, arrows) = (self.land(left, to), reach(self.around(to)));
                if (arrows & !landed.unused).any() {
                    take(landed);
                }
                for arrow in (arrows & landed.unused).squares() {
                    take(State { unused: landed.unused ^ W::bit(arrow), ..landed });
                }
            }
        }
    }
}
