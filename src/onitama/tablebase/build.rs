//! A tablebase: building it level by level, and looking a position up.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::{fmt, thread};

use bytemuck::{cast_slice, cast_slice_mut};
use memmap2::MmapMut;

use super::layout::{Block, Distances, MemoryLayout, STRIPS};
use super::placing::{MOST_PAWNS, Placing};
use super::steps::Steps;
use super::sweep::{Level, Strip};
use crate::game::Side;
use crate::onitama::cards::Card;
use crate::onitama::position::{Position, THEM, US};
use crate::util::memory::{MEBIBYTE, OutOfMemory};
use crate::util::simd::{InstructionSet, compiled_for, with_cpu};
use crate::util::{memory, threads};

/// The result of a position under the printed rules and best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// In this many plies: the mover wins when it is odd, and loses when it is even.
    EndsIn(u8),
    Endless,
}

/// How far a build has got.
#[derive(Clone, Copy, Debug)]
pub struct BuildProgress {
    pub men: usize,
    /// Every position that ends in fewer plies has been found.
    pub plies: u8,
    pub percent_decided: u64,
    pub complete: bool,
}

impl fmt::Display for BuildProgress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let state = if self.complete { "complete".into() } else { format!("at ply {}", self.plies) };
        write!(f, "{} men {state}, {}% of positions decided", self.men, self.percent_decided)
    }
}

pub struct Tablebase {
    layout: MemoryLayout,
    memory: MmapMut,
    build: Option<Build>,
}

struct Build {
    cards: [Card; 5],
    steps: Box<Steps>,
    plies: u8,
    next_strip: usize,
    /// For the wins and for the losses, the rows of each block that their last level changed.
    changed: [Vec<u16>; 2],
    decided: u64,
    complete: bool,
}

impl Tablebase {
    /// Reserves the memory for `men`, from 2 to 6, of which a side has at most two pawns.
    pub fn new(men: usize) -> Result<Self, OutOfMemory> {
        let layout = MemoryLayout::new(men - 2);
        Ok(Self { memory: memory::reserve(layout.bytes())?, layout, build: None })
    }

    /// All the memory that a table of `men` takes.
    pub fn bytes(men: usize) -> usize {
        static BYTES: [OnceLock<usize>; 7] = [const { OnceLock::new() }; _];
        *BYTES[men].get_or_init(|| (MemoryLayout::new(men - 2).bytes() + Steps::MOST_BYTES).next_multiple_of(MEBIBYTE))
    }

    pub fn is_complete_for(&self, cards: [Card; 5]) -> bool {
        self.build.as_ref().is_some_and(|build| build.cards == cards && build.complete)
    }

    /// Builds until the table is complete or `stopped` says so, and reports after each level.
    pub fn build(
        &mut self,
        cards: [Card; 5],
        threads: usize,
        instruction_set: InstructionSet,
        stopped: &(dyn Fn() -> bool + Sync),
        report: &dyn Fn(BuildProgress),
    ) {
        if stopped() {
            return;
        }
        self.build.take_if(|build| build.cards != cards);
        let build = self.build.get_or_insert_with(|| {
            let changed = [(); 2].map(|()| vec![0; self.layout.matrix_bytes() / size_of::<Block>()]);
            Build { cards, steps: Steps::new(cards), plies: 1, next_strip: 0, changed, decided: 0, complete: false }
        });
        while !build.complete && !stopped() {
            build.continue_level(&self.layout, &mut self.memory, threads, instruction_set, stopped);
            if build.next_strip == STRIPS {
                let found_none = build.changed[usize::from(build.plies % 2)].iter().all(|&rows| rows == 0);
                build.complete = found_none || build.plies == u8::MAX;
                (build.plies, build.next_strip) = (build.plies + u8::from(!build.complete), 0);
                let percent_decided = 100 * build.decided / self.layout.positions() as u64;
                let (men, plies, complete) = (self.layout.pawns + 2, build.plies, build.complete);
                report(BuildProgress { men, plies, percent_decided, complete });
            }
        }
    }

    /// The outcome of a game in progress, if the table has its men. It must be complete for the deal.
    #[inline(always)]
    pub fn probe(&self, position: &Position) -> Option<Distance> {
        let placing = |who: usize| Placing { master: position.masters[who], men: position.men[who] };
        let (mover, waiting) = (placing(US), placing(THEM));
        if mover.pawns() + waiting.pawns() > self.layout.pawns || mover.pawns().max(waiting.pawns()) > MOST_PAWNS {
            return None;
        }
        if position.wins_at_once() {
            return Some(Distance::EndsIn(1));
        }
        let (mover, waiting) =
            if position.turn == Side::P1 { (mover, waiting) } else { (mover.rotated(), waiting.rotated()) };
        let distances: &[Distances] = cast_slice(&self.memory[3 * self.layout.matrix_bytes()..]);
        let index = self.layout.distances_index(mover, waiting.rotated().number(), waiting.men);
        match distances[index][position.arrangement.index()] {
            // A build that ran out of levels has not told the longest games from endless ones.
            0 => self.build.as_ref().filter(|build| build.plies < u8::MAX).map(|_| Distance::Endless),
            plies => Some(Distance::EndsIn(plies)),
        }
    }
}

impl Build {
    fn continue_level(
        &mut self,
        layout: &MemoryLayout,
        memory: &mut [u8],
        threads: usize,
        instruction_set: InstructionSet,
        stopped: &(dyn Fn() -> bool + Sync),
    ) {
        let (matrices, distances) = memory.split_at_mut(3 * layout.matrix_bytes());
        let (undecided, results) = matrices.split_at_mut(layout.matrix_bytes());
        let ((losses, wins), [changed_losses, changed_wins]) =
            (results.split_at_mut(layout.matrix_bytes()), &mut self.changed);
        let ((known, fresh), (found, changed)) = if self.plies % 2 == 1 {
            ((losses, changed_losses), (wins, changed_wins))
        } else {
            ((wins, changed_wins), (losses, changed_losses))
        };
        let level = Level { layout, steps: &self.steps, plies: self.plies, known: cast_slice(known), fresh };

        let (mut undecided, mut found) = (cast_slice_mut(undecided), cast_slice_mut(found));
        let (mut changed, mut distances) = (&mut changed[..], cast_slice_mut(distances));
        let strips = (0..STRIPS).map_while(|index| {
            let blocks = ..layout.blocks_of(index).len();
            Some(Strip {
                index,
                undecided: undecided.split_off_mut(blocks)?,
                found: found.split_off_mut(blocks)?,
                changed: changed.split_off_mut(blocks)?,
                distances: distances.split_off_mut(..layout.distances_of(index).len())?,
            })
        });
        let (queue, decided) = (Mutex::new(strips.skip(self.next_strip)), AtomicU64::new(0));
        let take = || queue.lock().expect("no sweep panics").next();
        let work = || {
            while !stopped()
                && let Some(strip) = take()
            {
                decided.fetch_add(with_cpu!(instruction_set, |cpu| compiled_for!(cpu, level.sweep(strip))), Relaxed);
            }
        };
        thread::scope(|scope| {
            // Threads that cannot start leave their strips to the others.
            (1..threads).take_while(|_| threads::spawn(scope, work)).for_each(drop);
            work();
        });
        self.next_strip = take().map_or(STRIPS, |strip| strip.index);
        self.decided += decided.into_inner();
    }
}
