//! The Amazons board as bitboards, and its move generation. Everything is relative to the side to move.

use super::geometry::{Geometry, Word};
use crate::util::bits::{Bitboard128, Square};
use crate::util::random::mix;
use crate::util::simd::{Cpu, compiled_for};

pub const MAX_AMAZONS: usize = 8;

/// A whole turn: the slide, then the shot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    pub from: Square,
    pub to: Square,
    pub arrow: Square,
}

impl Move {
    /// The move without its arrow.
    #[inline(always)]
    pub fn slide(self) -> Self {
        Self { arrow: Square::default(), ..self }
    }

    #[inline(always)]
    pub fn to_bytes(self) -> [u8; 3] {
        [self.from.0, self.to.0, self.arrow.0]
    }

    #[inline(always)]
    pub const fn from_bytes([from, to, arrow]: [u8; 3]) -> Self {
        Self { from: Square(from), to: Square(to), arrow: Square(arrow) }
    }
}

/// A slide, with the index of its first move in the list of all moves.
pub struct Slide {
    pub from: Square,
    pub to: Square,
    pub first: u16,
}

/// Which half of its turn the side to move plays next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    ToSlide,
    /// The amazon on this square has slid and is about to shoot.
    ToShoot(Square),
}

impl Stage {
    /// The amazons that may make the next step.
    #[inline(always)]
    pub fn origins<W: Word>(self, board: &Board<W>) -> W {
        match self {
            Self::ToSlide => board.ours,
            Self::ToShoot(archer) => W::bit(archer),
        }
    }

    /// A half move, stored as a `Move`: a slide has no arrow, and a shot has `from == to`.
    #[inline(always)]
    pub fn step(self, origin: Square, target: Square) -> Move {
        match self {
            Self::ToSlide => Move { from: origin, to: target, arrow: Square::default() },
            Self::ToShoot(_) => Move { from: origin, to: origin, arrow: target },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Board<W> {
    pub ours: W,
    pub theirs: W,
    pub empty: W,
}

impl<W: Word> Board<W> {
    pub fn widen(&self) -> Board<Bitboard128> {
        Board { ours: self.ours.widen(), theirs: self.theirs.widen(), empty: self.empty.widen() }
    }

    /// The first half of a turn, after which the same side is still to shoot.
    #[inline(always)]
    pub fn slide(&self, from: Square, to: Square) -> Self {
        debug_assert!(self.ours.has(from) && self.empty.has(to));
        let both = W::bit(from) | W::bit(to);
        Self { ours: self.ours ^ both, theirs: self.theirs, empty: self.empty ^ both }
    }

    /// The second half of a turn, after which the other side is to move.
    #[inline(always)]
    pub fn shoot(&self, arrow: Square) -> Self {
        debug_assert!(self.empty.has(arrow));
        Self { ours: self.theirs, theirs: self.ours, empty: self.empty ^ W::bit(arrow) }
    }

    /// Plays the half of `action` that `stage` calls for.
    #[inline(always)]
    pub fn after(&self, stage: Stage, action: Move) -> (Self, Stage) {
        match stage {
            Stage::ToSlide => (self.slide(action.from, action.to), Stage::ToShoot(action.to)),
            Stage::ToShoot(_) => (self.shoot(action.arrow), Stage::ToSlide),
        }
    }

    #[inline(always)]
    pub fn play(&self, action: Move) -> Self {
        self.slide(action.from, action.to).shoot(action.arrow)
    }

    /// An amazon that can step can always shoot back, so one free neighbour is enough.
    #[inline(always)]
    pub fn can_move(&self, geometry: &Geometry<W>) -> bool {
        (geometry.dilate(self.ours) & self.empty).any()
    }

    /// The empty squares that both sides can walk to.
    #[inline(always)]
    pub fn contested(&self, geometry: &Geometry<W>) -> W {
        geometry.flood(self.ours, self.empty) & geometry.flood(self.theirs, self.empty)
    }

    /// The salt is mixed first, so that a difference in it cannot cancel a difference in the amazons.
    #[inline(always)]
    pub fn key(&self, salt: u64) -> u64 {
        self.empty.hash_into(self.theirs.hash_into(self.ours.hash_into(mix(salt))))
    }

    #[inline(always)]
    pub fn unburnt(&self) -> W {
        self.ours | self.theirs | self.empty
    }

    /// The board with everything outside `squares` burnt.
    #[inline(always)]
    pub fn within(&self, squares: W) -> Self {
        Self { ours: self.ours & squares, theirs: self.theirs & squares, empty: self.empty & squares }
    }

    /// The same board with the other side to move.
    #[inline(always)]
    pub fn passed(&self) -> Self {
        Self { ours: self.theirs, theirs: self.ours, empty: self.empty }
    }

    /// The squares that can be shot at after a slide.
    #[inline(always)]
    pub fn arrows(&self, geometry: &Geometry<W>, from: Square, to: Square) -> W {
        geometry.queen_reach(to, self.empty | W::bit(from))
    }

    #[inline(always)]
    pub fn allows(&self, geometry: &Geometry<W>, Move { from, to, arrow }: Move) -> bool {
        self.ours.has(from)
            && geometry.queen_reach(from, self.empty).has(to)
            && self.arrows(geometry, from, to).has(arrow)
    }

    #[inline(always)]
    pub fn add_moves(&self, geometry: &Geometry<W>, moves: &mut Vec<Move>) {
        for from in self.ours.squares() {
            for to in geometry.queen_reach(from, self.empty).squares() {
                let arrows = self.arrows(geometry, from, to);
                moves.extend(arrows.squares().map(|arrow| Move { from, to, arrow }));
            }
        }
    }

    /// The number of moves, and their slides in the order of `add_moves`.
    pub fn slides(&self, cpu: impl Cpu, geometry: &Geometry<W>) -> (usize, Vec<Slide>) {
        compiled_for!(cpu, {
            let (mut count, mut slides) = (0, Vec::with_capacity(self.empty.count() as usize));
            for from in self.ours.squares() {
                for to in geometry.queen_reach(from, self.empty).squares() {
                    slides.push(Slide { from, to, first: count as u16 });
                    count += self.arrows(geometry, from, to).count() as usize;
                }
            }
            (count, slides)
        })
    }

    pub fn perft<C: Cpu>(&self, cpu: C, geometry: &Geometry<W>, depth: u32, stopped: &dyn Fn() -> bool) -> Option<u64> {
        compiled_for!(cpu, {
            if depth == 0 {
                return Some(1);
            }
            if depth > 1 && stopped() {
                return None;
            }
            let mut total = 0;
            for from in self.ours.squares() {
                for to in geometry.queen_reach(from, self.empty).squares() {
                    let arrows = self.arrows(geometry, from, to);
                    if depth == 1 {
                        total += u64::from(arrows.count());
                        continue;
                    }
                    let slid = self.slide(from, to);
                    for arrow in arrows.squares() {
                        total += slid.shoot(arrow).perft(cpu, geometry, depth - 1, stopped)?;
                    }
                }
            }
            Some(total)
        })
    }
}

impl Board<Bitboard128> {
    pub fn narrow<W: Word>(&self) -> Board<W> {
        Board { ours: W::narrow(self.ours), theirs: W::narrow(self.theirs), empty: W::narrow(self.empty) }
    }
}
