//! Proofs without a search: counting safe moves, and closing moves.
//!
//! A side succeeds if the moves in its own territory outnumber the squares that the opponent can walk to. A *closing
//! move* is one after which that count succeeds, usually by shutting the opponent out. The opponent's zone never grows
//! by its own move. So one closing move answers every move that avoids the few squares that it uses, and only the other
//! moves need a search.

use std::ops::ControlFlow;

use super::territory::{Filler, Territory};
use crate::amazons::board::{Board, Move};
use crate::amazons::geometry::{Geometry, Word};

/// A move in the opponent's zone adds one to a side's count and takes one from the opponent's.
const PLAIN_GAIN: i32 = 2;
/// One turn blocks two squares, so with three liberties a side is sure of another move.
const SURE_LIBERTIES: u32 = 3;

/// One side's count: its safe moves against every square that the opponent can walk to.
#[derive(Clone, Copy)]
pub struct Tally<W> {
    board: Board<W>,
    /// The opponent's amazons, and at least the squares that they can walk to.
    zone: W,
    /// The amazons that the territory can do without.
    free: W,
    /// The moves that can be made in the territory.
    pub safe: i32,
    /// How far the count falls short.
    gap: i32,
    /// Whether the goal is only to survive. Then the side's own moves count double, so a move still gains `PLAIN_GAIN`.
    is_survival: bool,
}

impl<W: Word> Tally<W> {
    /// The count of `board.ours`, which must make `need` more moves than the opponent.
    #[inline(always)]
    pub fn new(filler: &mut Filler<W>, board: Board<W>, zone: W, need: i32) -> Self {
        let (safe, free) = safe_moves(filler, &board, zone);
        Self { board, zone, free, safe, gap: need + (zone & board.empty).count() as i32 - safe, is_survival: false }
    }

    /// Switches to the goal of making this many `moves`, if that goal is nearer.
    #[inline(always)]
    pub fn or_survival(self, moves: i32) -> Self {
        let gap = 2 * (moves - self.safe);
        if gap <= self.gap { Self { gap, is_survival: true, ..self } } else { self }
    }

    /// The squares of the zone to which the side can step at no cost to its territory.
    #[inline(always)]
    fn liberties(&self, geometry: &Geometry<W>) -> W {
        geometry.dilate(self.free) & self.zone & self.board.empty
    }

    /// The count after a move, given the new zone and the result of [`safe_moves`] outside it.
    #[inline(always)]
    fn after(&self, board: Board<W>, zone: W, (safe, free): (i32, W)) -> Self {
        let made = 1 + safe - self.safe;
        let taken = if self.is_survival { made } else { self.zone.count() as i32 - zone.count() as i32 };
        Self { board, zone, free, safe, gap: self.gap - made - taken, ..*self }
    }
}

/// The moves that the squares outside `zone` hold, and the amazons that are not needed for them.
#[inline(always)]
fn safe_moves<W: Word>(filler: &mut Filler<W>, board: &Board<W>, zone: W) -> (i32, W) {
    let (geometry, empty) = (filler.geometry, board.empty & !zone);
    let (mut tied, blockers) = (board.ours & geometry.dilate(empty), geometry.dilate(zone));
    let mut capacity = |amazons| filler.capacity(Territory { amazons, empty, blockers: amazons & blockers }).least;
    let safe = capacity(tied);
    let mut untried = tied & geometry.dilate(zone & board.empty);
    while tied.count() > 1
        && let Some(amazon) = untried.squares().max_by_key(|&amazon| (geometry.neighbours(amazon) & zone).count())
    {
        untried ^= W::bit(amazon);
        let others = tied ^ W::bit(amazon);
        let is_shared = (geometry.flood(geometry.neighbours(amazon) & empty, empty | others) & others).any();
        if is_shared && capacity(others) >= safe {
            tied = others;
        }
    }
    (safe, board.ours & !tied)
}

#[derive(Clone, Copy)]
struct Closing<W> {
    gap: i32,
    /// The squares that it crosses or encloses.
    uses: W,
    liberties: W,
}

impl<W: Word> Closing<W> {
    /// Whether it still closes once the opponent has `blocked` these squares.
    #[inline(always)]
    fn holds(&self, blocked: W) -> bool {
        !(self.uses & blocked).any() && is_sure(self.gap, self.liberties & !blocked)
    }
}

/// Whether a side succeeds with the opponent to move.
#[inline(always)]
fn is_sure<W: Word>(gap: i32, liberties: W) -> bool {
    gap <= 0 || gap <= PLAIN_GAIN && liberties.count() >= SURE_LIBERTIES
}

#[derive(Default)]
pub struct Closer<W> {
    closings: Vec<Closing<W>>,
    /// Positions tried since the caller last took the count.
    pub nodes: u64,
}

impl<W: Word> Closer<W> {
    /// Whether the side of `tally` succeeds if it moves first.
    #[inline(always)]
    pub fn can_close(&mut self, filler: &mut Filler<W>, tally: &Tally<W>) -> bool {
        tally.gap <= 0
            || tally.gap <= PLAIN_GAIN && tally.liberties(filler.geometry).any()
            || for_each_closing(filler, tally, &mut self.nodes, |_| ControlFlow::Break(())).is_break()
    }

    /// Drops the opponent's `moves` after which the side of `tally` can close. Returns the same answer for a pass.
    #[inline(always)]
    pub fn drop_answered(&mut self, filler: &mut Filler<W>, tally: &Tally<W>, moves: &mut Vec<Move>) -> bool {
        let liberties = tally.liberties(filler.geometry);
        if is_sure(tally.gap, liberties) {
            moves.clear();
            return true;
        }
        self.closings.clear();
        let _ = for_each_closing(filler, tally, &mut self.nodes, |closing| {
            self.closings.push(closing);
            ControlFlow::Continue(())
        });
        let is_answered = |blocked: W| {
            tally.gap <= PLAIN_GAIN && (liberties & !blocked).any()
                || self.closings.iter().any(|closing| closing.holds(blocked))
        };
        moves.retain(|action| !is_answered((W::bit(action.to) | W::bit(action.arrow)) & tally.board.empty));
        is_answered(W::NONE)
    }
}

/// Tries each slide into the opponent's zone, with the shot back to its origin and the shots that may cut the zone.
#[inline(always)]
fn for_each_closing<W: Word>(
    filler: &mut Filler<W>,
    tally: &Tally<W>,
    nodes: &mut u64,
    mut take: impl FnMut(Closing<W>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (geometry, Tally { board, zone, .. }) = (filler.geometry, *tally);
    let guards = geometry.dilate(board.empty & !zone);
    let may_be_plain = tally.gap <= 2 * PLAIN_GAIN;
    for from in board.ours.squares() {
        let chokes = geometry.chokes(zone | W::bit(from));
        for to in geometry.queen_reach(from, board.empty & zone).squares() {
            *nodes += 1;
            let slid = board.slide(from, to);
            let may_cut = guards.has(from) || chokes.has(to);
            let open = if may_cut { geometry.flood(slid.theirs, slid.empty) } else { zone ^ W::bit(to) | W::bit(from) };
            let arrows = geometry.queen_reach(to, slid.empty);
            let cutting = arrows & geometry.chokes(open);
            let mut tried = cutting;
            if may_cut || may_be_plain {
                // A shot far away keeps the most liberties.
                let far = arrows & open & !cutting & !geometry.dilate(slid.ours);
                tried |= W::bit(from) | far ^ far.without_lowest();
            }
            for arrow in tried.squares() {
                let board = Board { empty: slid.empty ^ W::bit(arrow), ..slid };
                let left =
                    if cutting.has(arrow) { geometry.flood(board.theirs, board.empty) } else { open & !W::bit(arrow) };
                let at_best = (board.empty & !left).count() as i32;
                if tally.after(board, left, (at_best, W::NONE)).gap <= PLAIN_GAIN {
                    let after = tally.after(board, left, safe_moves(filler, &board, left));
                    let uses = (geometry.path(from, to) | geometry.path(to, arrow) | zone & !left) & !W::bit(from);
                    let closing = Closing { gap: after.gap, uses, liberties: after.liberties(geometry) };
                    if closing.holds(W::NONE) {
                        take(closing)?;
                    }
                }
            }
        }
    }
    ControlFlow::Continue(())
}
