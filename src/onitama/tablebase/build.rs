//! Retrograde analysis, ply by ply. A build can be interrupted at any time, and resumes where it stopped.
//!
//! In an odd ply, a position is won if a move ends the game or leads to a loss. In an even ply, an undecided position
//! is lost if none of its moves leads to another undecided position. None of them can lead to a loss, or the previous
//! ply would have found the position won.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::{io, thread};

use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};

use super::index::{
    ALL_ARRANGEMENTS, Block, Coverage, GOAL, LANES, Layout, Row, filled_lanes, lane_of, lanes_of, number_of, opposite,
    remove, square_of,
};
use super::ledger::{Ledger, Loss, Run, runs};
use super::rules::{DealRules, MAX_PAWN_STEPS, MOBILITY_BYTES};
use crate::onitama::cards::Card;
use crate::onitama::position::rotated;
use crate::util::bits::{Bitboard32, Bits, Square, ones};
use crate::util::memory::Pages;
use crate::util::memory::{self, OutOfMemory};
use crate::util::simd::{Cpu, InstructionSet, compiled_for, with_cpu};
use crate::util::threads;

/// The shortest losses that a table stores. A loss in two plies is quicker to compute than to look up.
pub const SHORTEST_LISTED_LOSS: u32 = 4;
/// An upper bound on a run's losses with the same lane for the winner's master. A power of two saves a bounds check.
const MAX_BY_MASTER: usize = (LANES * 32).next_power_of_two();

/// Each phase has one task for each set of pawns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Start,
    FindLosses,
    /// A separate phase, since a loss that was marked during `FindLosses` would be mistaken for a win.
    MarkLosses,
    FindWins,
    Complete,
}

/// How the positions of a table end for the side to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub wins_at_once: u64,
    pub losses: u64,
    pub draws: u64,
    /// The plies of the longest loss.
    pub longest: u64,
}

pub struct Build {
    layout: Layout,
    rules: Box<DealRules>,
    /// The blocks, with a bit for each position that is neither won nor lost so far.
    undecided: Pages,
    /// For each block, the rows that the last odd ply changed.
    won: Vec<u32>,
    /// One for each set of the loser's pawns.
    pub ledgers: Vec<Ledger>,
    /// The losses in two plies are not stored. These ledgers replace theirs, and already hold losses up to this length.
    kept: Option<(Vec<Ledger>, u32)>,
    pub phase: Phase,
    /// The length of the losses that are being found or unmade.
    pub plies: u32,
    next_task: usize,
    /// The number of losses marked in this ply.
    marked: AtomicU64,
    pub census: Census,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no sweep panics")
}

impl Build {
    /// The memory that does not depend on the cards: all but that of the ledgers.
    pub fn bytes(coverage: Coverage) -> u64 {
        let sets = coverage.set_count() as u64;
        coverage.blocks() * (size_of::<Block>() + size_of::<u32>()) as u64 + sets * (2 * sets + MOBILITY_BYTES)
    }

    pub fn new(coverage: Coverage, cards: &[Card; 5]) -> Result<Self, OutOfMemory> {
        let blocks = usize::try_from(coverage.blocks()).unwrap_or(usize::MAX);
        let undecided = memory::reserve(blocks.saturating_mul(size_of::<Block>()))?;
        let layout = Layout::new(coverage);
        let ledgers = || layout.sets.iter().map(|_| Ledger::default()).collect();
        Ok(Self {
            rules: DealRules::new(cards, &layout.sets),
            ledgers: ledgers(),
            kept: Some((ledgers(), 0)),
            layout,
            undecided,
            won: vec![0; blocks],
            phase: Phase::Start,
            plies: 2,
            next_task: 0,
            marked: AtomicU64::new(0),
            census: Census::default(),
        })
    }

    pub fn begins_ply(&self) -> bool {
        (self.phase, self.next_task) == (Phase::FindLosses, 0)
    }

    /// `first` gets the losses in two plies, which are always recomputed. `kept` already holds those in up to `plies`.
    pub fn use_ledgers(&mut self, first: Vec<Ledger>, kept: Vec<Ledger>, plies: u32) {
        (self.ledgers, self.kept) = (first, Some((kept, plies)));
    }

    /// Works until the phase ends or `workers` stop.
    pub fn advance(&mut self, workers: &Workers) -> io::Result<()> {
        self.next_task = match self.phase {
            Phase::Start | Phase::FindWins => self.find_wins(workers),
            Phase::FindLosses => self.find_losses(workers),
            Phase::MarkLosses => self.mark_losses(workers),
            Phase::Complete => return Ok(()),
        }?;
        if self.next_task == self.layout.sets.len() {
            (self.phase, self.next_task) = (self.end_phase()?, 0);
        }
        Ok(())
    }

    fn end_phase(&mut self) -> io::Result<Phase> {
        Ok(match self.phase {
            Phase::Start => {
                self.census.wins_at_once = self.layout.coverage.positions() - self.count_undecided();
                Phase::FindLosses
            }
            Phase::FindLosses => {
                self.ledgers.iter_mut().try_for_each(Ledger::end_ply)?;
                Phase::MarkLosses
            }
            // If no loss takes two plies there are no losses at all, so it does not matter which ledgers are in use.
            Phase::MarkLosses if *self.marked.get_mut() == 0 => {
                self.census.draws = self.count_undecided();
                Phase::Complete
            }
            Phase::MarkLosses => {
                self.census.losses += std::mem::take(self.marked.get_mut());
                self.census.longest = self.plies.into();
                self.won.fill(0);
                Phase::FindWins
            }
            Phase::FindWins => {
                self.ledgers.iter_mut().for_each(Ledger::mark_processed);
                if let Some((kept, plies)) = self.kept.take() {
                    std::mem::replace(&mut self.ledgers, kept).into_iter().try_for_each(Ledger::discard)?;
                    if plies > self.plies {
                        self.plies = plies;
                        return Ok(Phase::MarkLosses);
                    }
                }
                self.plies += 2;
                Phase::FindLosses
            }
            Phase::Complete => Phase::Complete,
        })
    }

    fn count_undecided(&self) -> u64 {
        cast_slice::<_, u64>(&self.undecided).iter().map(|sets| u64::from(sets.count_ones())).sum()
    }

    fn find_losses(&mut self, workers: &Workers) -> io::Result<usize> {
        let (layout, rules, undecided, won) = (&self.layout, &*self.rules, cast_slice(&self.undecided), &self.won);
        let (ledgers, is_first): (Vec<_>, _) = (self.ledgers.iter_mut().map(Mutex::new).collect(), self.plies == 2);
        workers.share(layout.sets.iter(), self.next_task, |winner, _| {
            with_cpu!(workers.instruction_set, |cpu| compiled_for!(cpu, {
                let (sweep, mut losses) = (LossSweep::new(layout, rules, undecided, winner), Vec::new());
                let affected = if is_first { vec![!0; ledgers.len()] } else { sweep.affected(won) };
                for (loser, &lanes) in affected.iter().enumerate().filter(|&(_, &lanes)| lanes != 0) {
                    losses.clear();
                    sweep.find(cpu, loser, lanes, &mut losses);
                    if !losses.is_empty() {
                        lock(&ledgers[loser]).add(Run { winner, losses: &losses })?;
                    }
                }
                Ok(())
            }))
        })
    }

    fn mark_losses(&mut self, workers: &Workers) -> io::Result<usize> {
        let groups: Vec<_> = self.layout.groups::<Block>(cast_slice_mut(&mut self.undecided)).map(Mutex::new).collect();
        workers.share(self.ledgers.iter(), self.next_task, |loser, ledger| {
            let mut marked = 0;
            for (_, run) in runs(&ledger.unprocessed()?) {
                let place = self.layout.place(run.winner, loser).expect("a loss lies within the table");
                let block = &mut lock(&groups[run.winner])[place];
                for loss in run.losses.iter().copied().map(Loss) {
                    block[loss.winner()][loss.loser()] &= !(1 << loss.arrangement());
                }
                marked += run.losses.len() as u64;
            }
            self.marked.fetch_add(marked, Relaxed);
            Ok(())
        })
    }

    fn find_wins(&mut self, workers: &Workers) -> io::Result<usize> {
        let (layout, rules, ledgers, phase) = (&self.layout, &*self.rules, &self.ledgers, self.phase);
        let groups = layout.groups(cast_slice_mut(&mut self.undecided)).zip(layout.groups(&mut self.won));
        workers.share(groups, self.next_task, |loser, (undecided, won)| {
            with_cpu!(workers.instruction_set, |cpu| compiled_for!(cpu, {
                let (mut sweep, pawns) = (WinSweep { layout, rules, loser, undecided, won }, layout.sets[loser]);
                if phase == Phase::Start {
                    sweep.start();
                    return Ok(());
                }
                sweep.unmake_quiet_moves(cpu, &ledgers[loser].unprocessed()?);
                for captured in pawns.squares() {
                    let after_capture = &ledgers[number_of(pawns ^ Bitboard32::bit(captured))];
                    sweep.unmake_captures(cpu, &after_capture.unprocessed()?, captured);
                }
                Ok(())
            }))
        })
    }
}

/// Finds the wins against one set of pawns, by unmaking moves within its group of blocks.
struct WinSweep<'a> {
    layout: &'a Layout,
    rules: &'a DealRules,
    loser: usize,
    undecided: &'a mut [Block],
    /// For each block, the rows in which something was won.
    won: &'a mut [u32],
}

impl WinSweep<'_> {
    /// Marks as undecided every legal position that the mover does not win at once.
    #[inline(always)]
    fn start(&mut self) {
        let enemy_pawns = rotated(self.layout.sets[self.loser]);
        for (winner, &pawns) in self.layout.sets.iter().enumerate() {
            let Some(place) = self.layout.place(self.loser, winner) else { continue };
            let (free, by_master) = (lanes_of(!(pawns | enemy_pawns)), |to: Square| &self.rules.masters_to[to.index()]);
            let mut open: Row = std::array::from_fn(|lane| (free >> lane & 1) * ALL_ARRANGEMENTS);
            if !pawns.has(GOAL) {
                remove(&mut open, |lane| by_master(GOAL)[0][lane] | by_master(GOAL)[1][lane]);
            }
            for lane in ones(lanes_of(!rotated(pawns | enemy_pawns))) {
                let (row, master) = (&mut self.undecided[place][lane], opposite(square_of(lane)));
                let by_pawns = self.rules.attacking(pawns, master);
                *row = open;
                remove(row, |lane| by_pawns | by_master(master)[0][lane] | by_master(master)[1][lane]);
                ones(lanes_of(Bitboard32::bit(master))).for_each(|lane| row[lane] = 0);
            }
        }
    }

    /// Marks as won the positions that lead to the losses in `words` without a capture.
    #[inline(always)]
    fn unmake_quiet_moves(&mut self, cpu: impl Cpu, words: &[u16]) {
        for (_, run) in runs(words) {
            self.unmake(cpu, run, !Bitboard32::NONE, true);
        }
    }

    /// Marks as won the positions that lead to the losses in `words` by capturing the loser's pawn on `captured`.
    #[inline(always)]
    fn unmake_captures(&mut self, cpu: impl Cpu, words: &[u16], captured: Square) {
        let (to, mut by_master) = (opposite(captured), [0; MAX_BY_MASTER]);
        let opposing_sets = self.layout.coverage.opposing_sets(self.layout.sets[self.loser]);
        for (_, run) in runs(words).filter(|(_, run)| run.winner < opposing_sets) {
            if self.layout.sets[run.winner].has(to) {
                self.unmake(cpu, run, Bitboard32::bit(to), false);
            } else if to != GOAL {
                // Few losses have the master there, and a branch on that would be unpredictable.
                let mut count = 0;
                for &loss in run.losses {
                    by_master[count % MAX_BY_MASTER] = loss;
                    count += usize::from(Loss(loss).winner() == lane_of(to));
                }
                self.unmake(cpu, Run { losses: &by_master[..count], ..run }, Bitboard32::NONE, false);
            }
        }
    }

    /// Unmakes each step of the master and of the pawns on `pawns`, and each pass if `passes` is set.
    #[inline(always)]
    fn unmake(&mut self, cpu: impl Cpu, run: Run, pawns: Bitboard32, passes: bool) {
        let (rules, mobility) = (self.rules, &self.rules.mobility[run.winner]);
        let steps = if pawns.any() { &mobility.origins[..] } else { &[] };
        let mut origins = ArrayVec::<_, MAX_PAWN_STEPS>::new();
        for step in steps.iter().filter(|step| pawns.has(step.to)) {
            if let Some(place) = self.layout.place(self.loser, step.other_set.into()) {
                origins.push((place, rules.cards(step.from, step.to).before));
            }
        }
        // `None` if one of the winner's pawns has just captured, since the two sets then share a square.
        let own = self.layout.place(self.loser, run.winner);
        for losses in run.losses.chunk_by(|&a, &b| Loss(a).loser() == Loss(b).loser()) {
            let (row, mut parents, mut lanes) = (Loss(losses[0]).loser(), [[0; LANES]; 2], 0);
            for loss in losses.iter().copied().map(Loss) {
                for (parents, by_card) in parents.iter_mut().zip(rules.parents[loss.arrangement()]) {
                    parents[loss.winner()] |= by_card;
                }
                lanes |= 1 << loss.winner();
            }
            if let Some(own) = own {
                let mut wins = [0; LANES];
                for lane in ones(lanes) {
                    for (origins, parents) in rules.masters_to[square_of(lane).index()].iter().zip(&parents) {
                        cpu.unite(&mut wins, origins, parents[lane]);
                    }
                }
                self.mark_won(own, row, |lane| wins[lane]);
                if let Some(passing) = mobility.passing.as_ref().filter(|_| passes) {
                    self.mark_won(own, row, |lane| (parents[0][lane] | parents[1][lane]) & passing[lane]);
                }
            }
            for &(place, [first, second]) in &origins {
                self.mark_won(place, row, |lane| parents[0][lane] & first | parents[1][lane] & second);
            }
        }
    }

    #[inline(always)]
    fn mark_won(&mut self, place: usize, row: usize, wins: impl Fn(usize) -> u32) {
        self.won[place] |= u32::from(remove(&mut self.undecided[place][row], wins)) << row;
    }
}

/// Finds the losses against one set of pawns. All moves stay within a few groups' worth of blocks, which fit the cache.
struct LossSweep<'a> {
    layout: &'a Layout,
    rules: &'a DealRules,
    undecided: &'a [Block],
    winner: usize,
    /// The winner's pawns, as the loser sees them.
    enemy_pawns: Bitboard32,
    /// The winner's set after the loser has stepped to each square.
    left_after: [usize; 25],
}

impl<'a> LossSweep<'a> {
    #[inline(always)]
    fn new(layout: &'a Layout, rules: &'a DealRules, undecided: &'a [Block], winner: usize) -> Self {
        let pawns = layout.sets[winner];
        let left_after = std::array::from_fn(|to| number_of(pawns & !Bitboard32::bit(opposite(Square(to as u8)))));
        Self { layout, rules, undecided, winner, enemy_pawns: rotated(pawns), left_after }
    }

    /// For each of the loser's sets, the lanes of its master from which a move leads to one of the rows just `won`.
    #[inline(always)]
    fn affected(&self, won: &[u32]) -> Vec<u32> {
        let mut affected = vec![0; self.layout.sets.len()];
        for captured in [None].into_iter().chain(self.enemy_pawns.squares().map(Some)) {
            let left = self.left(captured);
            let fits = |to: Square| captured.is_none_or(|square| square == to);
            for (loser, mobility) in self.rules.mobility.iter().enumerate() {
                let Some(rows @ 1..) = self.layout.index(loser, left).map(|index| won[index]) else { continue };
                for step in mobility.origins.iter().filter(|step| fits(step.to)) {
                    affected[usize::from(step.other_set)] |= rows;
                }
                for to in ones(rows).map(square_of).filter(|&to| fits(to)) {
                    affected[loser] |= self.rules.master_origins(to);
                }
                if mobility.passing.is_some() && captured.is_none() {
                    affected[loser] |= rows;
                }
            }
        }
        affected
    }

    /// Lists the losses of the set `loser` with its master in one of `lanes`.
    #[inline(always)]
    fn find(&self, cpu: impl Cpu, loser: usize, lanes: u32, losses: &mut Vec<u16>) {
        let (Some(own), pawns) = (self.layout.index(self.winner, loser), self.layout.sets[loser]) else { return };
        let (own, mobility) = (&self.undecided[own], &self.rules.mobility[loser]);
        // For each lane of the winner's master, the lanes of the loser's master that have an undecided position.
        let mut open = [0; LANES];
        for winner in ones(lanes_of(!rotated(pawns | self.enemy_pawns))) {
            open[winner] = filled_lanes(&own[winner]);
        }
        let lanes = lanes & open.iter().fold(0, |all, lanes| all | lanes);
        if lanes == 0 {
            return;
        }
        let mut by_pawns = ArrayVec::<_, MAX_PAWN_STEPS>::new();
        for step in &mobility.steps {
            by_pawns
                .push((self.child(step.other_set.into(), Some(step.to)), self.rules.cards(step.from, step.to).after));
        }
        let by_master = self.child(loser, None);
        // No position with two men on one square is undecided, so a blocked step adds nothing.
        for lane in ones(lanes) {
            let (master, mut reached) = (square_of(lane), [0; LANES]);
            for &(child, after) in &by_pawns {
                cpu.unite(&mut reached, &child[lane], after);
            }
            for &(to, after) in &self.rules.master_steps[lane] {
                cpu.unite(&mut reached, &by_master[usize::from(to)], after);
            }
            for to in (self.rules.master_targets(master) & self.enemy_pawns).squares() {
                cpu.unite(&mut reached, &self.child(loser, Some(to))[lane_of(to)], self.rules.cards(master, to).after);
            }
            let passing = mobility.passing.as_ref().map_or(0, |passing| passing[lane]);
            let mut winners = [0; LANES];
            cpu.unite(&mut winners, &open, 1 << lane);
            for winner in ones(filled_lanes(&winners)) {
                let mut lost = own[winner][lane] & !self.rules.earlier(reached[winner]);
                if lost & passing != 0 {
                    lost &= !(self.rules.earlier(by_master[lane][winner]) & passing);
                }
                for arrangement in ones(lost) {
                    losses.push(Loss::new(lane, winner, arrangement).0);
                }
            }
        }
    }

    #[inline(always)]
    fn left(&self, to: Option<Square>) -> usize {
        to.map_or(self.winner, |to| self.left_after[to.index()])
    }

    /// The block in which the loser has the set `loser`, with any pawn on `to` captured.
    #[inline(always)]
    fn child(&self, loser: usize, to: Option<Square>) -> &'a Block {
        &self.undecided[self.layout.index(loser, self.left(to)).expect("a move stays within the table")]
    }
}

/// The threads that share a phase's tasks.
pub struct Workers<'a> {
    pub threads: usize,
    pub instruction_set: InstructionSet,
    /// Checked before each task.
    pub stopped: &'a (dyn Fn() -> bool + Sync),
    /// Called when a task begins.
    pub progress: &'a (dyn Fn() + Sync),
}

impl Workers<'_> {
    /// Runs the tasks from number `first` on, until all are done or `stopped`. Returns the next task's number.
    pub fn share<T>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        first: usize,
        work: impl Fn(usize, T) -> io::Result<()> + Sync,
    ) -> io::Result<usize> {
        let queue = Mutex::new((tasks.skip(first), Ok(first)));
        let lock = || queue.lock().expect("no task panics");
        let take = || {
            let (tasks, Ok(taken)) = &mut *lock() else { return None };
            tasks.next().map(|task| (std::mem::replace(taken, *taken + 1), task))
        };
        let take_turns = || {
            while !(self.stopped)()
                && let Some((number, task)) = take()
            {
                (self.progress)();
                if let Err(error) = work(number, task) {
                    lock().1 = Err(error);
                }
            }
        };
        thread::scope(|scope| {
            // Threads that cannot start leave their tasks to the others.
            (1..self.threads).take_while(|_| threads::spawn(scope, take_turns)).for_each(drop);
            take_turns();
        });
        queue.into_inner().expect("no task panics").1
    }
}
