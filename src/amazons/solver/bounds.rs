//! What can be told about an ending by counting, without trying a move.

use super::filling::{Filler, Territory};
use crate::amazons::board::Board;
use crate::amazons::geometry::{Geometry, Word};

/// With no more contested squares than this, a defect on the weaker side may decide the count.
const FEW_CONTESTED: u32 = 2;

/// The regions still in play, and the moves that the mover has elsewhere beyond the opponent's.
#[derive(Clone, Copy)]
pub struct Endgame<W> {
    pub board: Board<W>,
    pub spare: i32,
}

/// Each side's amazons with the empty squares that they can walk to.
#[derive(Clone, Copy)]
pub struct Zones<W> {
    pub ours: W,
    pub theirs: W,
}

impl<W: Word> Zones<W> {
    #[inline(always)]
    pub fn of(geometry: &Geometry<W>, board: &Board<W>) -> Self {
        Self { ours: geometry.flood(board.ours, board.empty), theirs: geometry.flood(board.theirs, board.empty) }
    }

    #[inline(always)]
    pub fn contested(self) -> W {
        self.ours & self.theirs
    }

    #[inline(always)]
    fn swapped(self) -> Self {
        Self { ours: self.theirs, theirs: self.ours }
    }
}

pub struct Counter<'a, W: Word> {
    pub geometry: &'static Geometry<W>,
    pub filler: Filler<'a, W>,
}

impl<W: Word> Counter<'_, W> {
    /// Replaces the regions that one side holds by their numbers of moves, where those are certain.
    #[inline(always)]
    pub fn simplify(&mut self, Endgame { board, mut spare }: Endgame<W>, zones: Zones<W>) -> (Endgame<W>, Zones<W>) {
        let unburnt = board.empty | board.ours | board.theirs;
        let (ours, theirs) = (self.geometry.flood(zones.ours, unburnt), self.geometry.flood(zones.theirs, unburnt));
        let mut live = ours & theirs;
        for (held, amazons, sign) in [(ours & !theirs, board.ours, 1), (theirs & !ours, board.theirs, -1)] {
            if (held & board.empty).any() {
                let territory = Territory { amazons: amazons & held, empty: board.empty & held, blockers: W::NONE };
                let capacity = self.filler.capacity(territory);
                if capacity.least == capacity.most {
                    spare += sign * capacity.least;
                } else {
                    live |= held;
                }
            }
        }
        let board = Board { ours: board.ours & live, theirs: board.theirs & live, empty: board.empty & live };
        (Endgame { board, spare }, Zones { ours: zones.ours & live, theirs: zones.theirs & live })
    }

    /// Whether the mover wins, if one side's safe moves outlast all that the other could make.
    #[inline(always)]
    pub fn verdict(&mut self, Endgame { board, spare }: Endgame<W>, zones: Zones<W>) -> Option<bool> {
        if self.leads_by(&board, zones, 1 - spare, 1) {
            Some(true)
        } else if self.leads_by(&board.passed(), zones.swapped(), spare, 3) {
            Some(false)
        } else {
            None
        }
    }

    /// Whether `board.ours` is sure to make `lead` more moves than the opponent can.
    ///
    /// An amazon that guards nothing gains one move, and denies the opponent one, if it has
    /// `exits` free neighbours: one for the mover, and otherwise more than one turn can block.
    #[inline(always)]
    fn leads_by(&mut self, board: &Board<W>, zones: Zones<W>, lead: i32, exits: u32) -> bool {
        let safe = self.safe_territory(board, zones);
        let mut step = 0;
        for amazon in (board.ours & !safe.amazons).squares() {
            step |= i32::from((self.geometry.neighbours(amazon) & board.empty).count() >= exits);
        }
        let mut theirs = (zones.theirs & board.empty).count() as i32 - step;
        let hope = safe.empty.count() as i32 + step - lead;
        if hope < theirs && 2 * hope + 2 >= theirs && zones.contested().count() <= FEW_CONTESTED {
            theirs = theirs.min(self.most_for_opponent(board, zones));
        }
        hope >= theirs && self.filler.capacity(safe).least + step - lead >= theirs
    }

    /// The mover's safe moves, less all that the opponent could make.
    pub fn margin(&mut self, board: &Board<W>) -> i32 {
        let zones = Zones::of(self.geometry, board);
        self.filler.capacity(self.safe_territory(board, zones)).least - self.most_for_opponent(board, zones)
    }

    #[inline(always)]
    fn safe_territory(&self, board: &Board<W>, zones: Zones<W>) -> Territory<W> {
        let empty = zones.ours & !zones.theirs & board.empty;
        let amazons = board.ours & self.geometry.widen(empty);
        Territory { amazons, empty, blockers: amazons & self.geometry.widen(zones.theirs) }
    }

    #[inline(always)]
    fn most_for_opponent(&mut self, board: &Board<W>, zones: Zones<W>) -> i32 {
        let empty = zones.theirs & board.empty;
        self.filler.capacity(Territory { amazons: board.theirs, empty, blockers: W::NONE }).most
    }
}
