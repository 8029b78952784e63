//! Proofs without a search: counting safe moves, and closing moves.
//!
//! A side succeeds if the moves in its own territory outnumber the squares that the opponent can walk to. A *closing
//! move* is one after which that count succeeds, usually by shutting the opponent out. The opponent's zone never grows
//! by its own move. So one closing move answers every move that avoids the few squares that it uses, and only the other
//! moves need a search.

use std::ops::ControlFlow;

use super::territory::{Filler, Territory};
use crate::amazons::board::{Board, Move};
use crate::amazons::geometry::Word;
use crate::util::bits::Square;

/// One turn blocks two squares, so with three liberties a side is sure of another move.
const SURE_LIBERTIES: u32 = 3;
const KILLERS: usize = 4;
/// The steps of a flood fill that are made before the zone's size is first tested.
const NEAR_STEPS: usize = 5;

/// One side's count: the moves in its territory against every square that the opponent can walk to.
#[derive(Clone, Copy)]
pub struct Tally<W> {
    pub board: Board<W>,
    /// The opponent's amazons, and the squares that they can walk to.
    pub zone: W,
    /// How many more moves than the opponent `board.ours` must make.
    pub need: i32,
    /// The side also succeeds by making this many moves, however many the opponent makes.
    pub survival: i32,
}

impl<W: Word> Tally<W> {
    /// The moves that the territory must hold, if the side also makes this many `steps` in the zone. Each of those
    /// takes a square from the opponent too.
    #[inline(always)]
    fn wanted(&self, steps: i32) -> i32 {
        (self.need + (self.zone & self.board.empty).count() as i32 - 2 * steps).min(self.survival - steps)
    }

    /// Whether the territory has as many squares as the moves that are `wanted`.
    #[inline(always)]
    fn has_room(&self, steps: i32) -> bool {
        (self.board.empty & !self.zone).count() as i32 >= self.wanted(steps)
    }

    /// Whether `amazons` can make this many `moves` outside the zone, without letting the opponent in.
    #[inline(always)]
    pub fn holds(&self, filler: &mut Filler<W>, amazons: W, moves: i32) -> bool {
        let (geometry, empty) = (filler.geometry, self.board.empty & !self.zone);
        let amazons = amazons & geometry.dilate(empty);
        filler.holds(Territory { amazons, empty, blockers: amazons & geometry.dilate(self.zone) }, moves)
    }

    /// The squares of the zone to which one step makes the count succeed, or all squares if it succeeds already.
    #[inline(always)]
    fn liberties(&self, filler: &mut Filler<W>) -> W {
        let (geometry, Self { board, zone, .. }) = (filler.geometry, *self);
        if !self.has_room(1) {
            return W::NONE;
        } else if self.holds(filler, board.ours, self.wanted(0)) {
            return !W::NONE;
        } else if !self.holds(filler, board.ours, self.wanted(1)) {
            return W::NONE;
        }
        let mut liberties = W::NONE;
        for amazon in (board.ours & geometry.dilate(zone & board.empty)).squares() {
            let has_territory = (geometry.neighbours(amazon) & board.empty & !zone).any();
            if !has_territory || self.holds(filler, board.ours ^ W::bit(amazon), self.wanted(1)) {
                liberties |= geometry.neighbours(amazon);
            }
        }
        liberties & zone & board.empty
    }

    /// The count after one of the side's own moves, which leaves this `board` and `zone`.
    #[inline(always)]
    fn after(&self, board: Board<W>, zone: W) -> Self {
        Self { board, zone, need: self.need - 1, survival: self.survival - 1 }
    }

    /// The count after one of the opponent's moves. It keeps the old `zone`, which may now be too large.
    #[inline(always)]
    fn after_reply(&self, reply: Move) -> Self {
        Self { board: self.board.passed().play(reply), need: self.need + 1, ..*self }
    }
}

#[derive(Clone, Copy)]
struct Closing<W> {
    action: Move,
    /// The squares that it crosses or encloses.
    uses: W,
    liberties: W,
}

/// One of the opponent's slides, with the shots after it that have no answer yet.
#[derive(Clone, Copy)]
struct Reply<W> {
    from: Square,
    to: Square,
    arrows: W,
}

impl<W: Word> Reply<W> {
    /// Drops the shots that an answer refutes. It works if all squares of `uses` stay empty, and at least `least`
    /// squares of `liberties`.
    #[inline(always)]
    fn answer(&mut self, uses: W, liberties: W, least: u32) {
        let left = liberties & !W::bit(self.to);
        if !uses.has(self.to) && left.count() >= least {
            self.arrows &= if left.count() > least { uses } else { uses | left };
        }
    }
}

#[derive(Default)]
pub struct Closer<W> {
    replies: Vec<Reply<W>>,
    /// The latest closing moves, which often close in similar positions too.
    killers: [Option<Move>; KILLERS],
    /// Positions tried since the caller last took the count.
    pub nodes: u64,
}

impl<W: Word> Closer<W> {
    /// Whether the side of `tally` succeeds if it moves first.
    #[inline(always)]
    pub fn can_close(&mut self, filler: &mut Filler<W>, tally: &Tally<W>) -> bool {
        self.killer_closes(filler, tally) || tally.liberties(filler).any() || {
            let found = for_each_closing(filler, tally, &mut self.nodes, ControlFlow::Break).break_value();
            found.inspect(|closing| self.remember(closing.action)).is_some()
        }
    }

    /// Lists the opponent's `moves`, except those that leave a closing move of the side of `tally` intact. Returns
    /// whether it has an answer to a pass.
    #[inline(always)]
    pub fn list_unanswered(&mut self, filler: &mut Filler<W>, tally: &Tally<W>, moves: &mut Vec<Move>) -> bool {
        let (geometry, board, liberties) = (filler.geometry, tally.board.passed(), tally.liberties(filler));
        moves.clear();
        if liberties.count() >= SURE_LIBERTIES {
            return true;
        }
        self.replies.clear();
        for from in board.ours.squares() {
            for to in geometry.queen_reach(from, board.empty).squares() {
                let mut reply = Reply { from, to, arrows: board.arrows(geometry, from, to) };
                reply.answer(W::NONE, liberties, 1);
                self.replies.push(reply);
            }
        }
        let mut last = None;
        let _ = for_each_closing(
            filler,
            tally,
            &mut self.nodes,
            #[inline(always)]
            |Closing { action, uses, liberties }| {
                last = Some(action);
                let mut open = W::NONE;
                for reply in &mut self.replies {
                    reply.answer(uses, liberties, SURE_LIBERTIES);
                    open |= reply.arrows;
                }
                if open.any() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        for &Reply { from, to, arrows } in &self.replies {
            moves.extend(arrows.squares().map(|arrow| Move { from, to, arrow }));
        }
        last.inspect(|&action| self.remember(action)).is_some() || liberties.any()
    }

    /// Drops the opponent's `moves` after which one of the killer moves is a closing move.
    #[inline(always)]
    pub fn drop_killed(&mut self, filler: &mut Filler<W>, tally: &Tally<W>, moves: &mut Vec<Move>) {
        // `retain` would not be compiled for the instruction set.
        let mut kept = 0;
        for index in 0..moves.len() {
            moves[kept] = moves[index];
            kept += usize::from(!self.killer_closes(filler, &tally.after_reply(moves[index])));
        }
        moves.truncate(kept);
    }

    #[inline(always)]
    fn killer_closes(&mut self, filler: &mut Filler<W>, tally: &Tally<W>) -> bool {
        let geometry = filler.geometry;
        for index in 0..KILLERS {
            let Some(killer) = self.killers[index] else { break };
            if tally.board.allows(geometry, killer) {
                self.nodes += 1;
                let board = tally.board.play(killer).passed();
                let after = tally.after(board, geometry.flood(board.theirs, board.empty));
                if after.liberties(filler).count() >= SURE_LIBERTIES {
                    self.killers[..=index].rotate_right(1);
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn remember(&mut self, action: Move) {
        if !self.killers.contains(&Some(action)) {
            self.killers.rotate_right(1);
            self.killers[0] = Some(action);
        }
    }
}

/// Tries each slide into the opponent's zone, with the shot back to its origin and the shots that may cut the zone.
#[inline(always)]
fn for_each_closing<W: Word, B>(
    filler: &mut Filler<W>,
    tally: &Tally<W>,
    nodes: &mut u64,
    mut take: impl FnMut(Closing<W>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (geometry, Tally { board, zone, .. }) = (filler.geometry, *tally);
    let guards = geometry.dilate(board.empty & !zone);
    let may_need_no_cut = tally.has_room(2);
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
            if may_cut || may_need_no_cut {
                // A shot far away keeps the most liberties.
                let far = arrows & open & !cutting & !geometry.dilate(slid.ours);
                tried |= W::bit(from) | far ^ far.without_lowest();
            }
            for arrow in tried.squares() {
                let board = Board { empty: slid.empty ^ W::bit(arrow), ..slid };
                // Most shots leave too large a zone. A fixed number of steps shows that without a mispredicted branch.
                let near = (0..NEAR_STEPS).fold(board.theirs, |near, _| near | geometry.dilate(near) & board.empty);
                if !tally.after(board, near).has_room(1) {
                    continue;
                }
                let left = geometry.flood(near, board.empty);
                let liberties = tally.after(board, left).liberties(filler);
                if liberties.count() >= SURE_LIBERTIES {
                    let uses = (geometry.path(from, to) | geometry.path(to, arrow) | zone & !left) & !W::bit(from);
                    take(Closing { action: Move { from, to, arrow }, uses, liberties })?;
                }
            }
        }
    }
    ControlFlow::Continue(())
}
