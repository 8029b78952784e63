//! Turns Amazons self-play into training samples for the value, the policy and the effort network.

use super::board::{Board, Move, Stage};
use super::eval::Evaluator;
use super::mcts::MctsState;
use super::position::{Position, with_word};
use super::solver::add_effort_rows;
use crate::game::{Coordinates, Grid, Rules};
use crate::search::{Candidate, Hindsight, Options, Sample, Table, Trainable};
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::with_cpu;

/// A training row has a board on a square grid, padded to a multiple of eight cells, with at most four amazons a side.
const GRID_SIDE: u8 = 10;
const CELLS: usize = 104;
const AMAZONS: usize = 4;

/// Positions with a proved result are plentiful and easy, so only one in three is kept.
fn is_skipped(best: Candidate<Move>, random: &mut Random) -> bool {
    best.score.mate().is_some() && random.below(3) > 0
}

/// A random small board as a start position, three times in four, so that the network also learns crowded boards.
pub fn crowded_board(random: &mut Random) -> Option<String> {
    if random.below(4) == 0 {
        return None;
    }
    let (files, ranks, amazons) = (4 + random.below(3), 4 + random.below(4), 1 + random.below(4).max(random.below(4)));
    let mut cells =
        [vec![Some('Q'); amazons], vec![Some('q'); amazons], vec![None; files * ranks - 2 * amazons]].concat();
    random.shuffle(&mut cells);
    Some(Grid { files: files as u8, ranks: ranks as u8, cells }.to_string())
}

impl Trainable for Position {
    fn visited(state: &MctsState) -> Vec<Candidate<Move>> {
        state.visited()
    }

    /// The squares that the winner can still walk to.
    fn margin(&self) -> Option<u32> {
        Some((self.geometry.flood(self.board.theirs, self.board.empty) & self.board.empty).count())
    }

    /// The evaluation has to rank bad slides and shots as well as good ones, so besides the best
    /// move this labels another that the search visited.
    fn samples(&self, candidates: &[Candidate<Move>], hindsight: Hindsight, random: &mut Random) -> Vec<Sample> {
        let (best, others) = (candidates[0], &candidates[1..]);
        if is_skipped(best, random) {
            return Vec::new();
        }
        let (chance, margin) = (hindsight.label(best.score), hindsight.margin);
        let mut samples = vec![Sample::of(self, chance, margin), Sample::halfway(self, best.action, chance, margin)];
        // Once the best move is proved, the estimates of the other moves are stale.
        let mut draw = |among: Vec<&Candidate<Move>>| {
            let drawn = among.get(random.weighted(among.iter().map(|other| f64::from(other.visits).sqrt())));
            drawn.filter(|_| best.score.mate().is_none()).map(|other| (other.action, hindsight.label(other.score)))
        };
        if let Some((action, chance)) = draw(others.iter().collect()) {
            samples.push(Sample::of(&self.play(action), 1.0 - chance, None));
        }
        // A slide gets the score of its most visited shot.
        let is_first_of_slide = |&(index, other): &(usize, &Candidate<Move>)| {
            candidates[..index].iter().all(|earlier| earlier.action.slide() != other.action.slide())
        };
        let slides = candidates.iter().enumerate().skip(1).filter(is_first_of_slide).map(|(_, other)| other);
        if let Some((action, chance)) = draw(slides.collect()) {
            samples.push(Sample::halfway(self, action, chance, None));
        }
        samples
    }

    fn add_inputs(
        &self,
        half_made: Option<Move>,
        _: &mut MctsState,
        options: &Options,
        row: &mut Vec<u8>,
    ) -> Option<i32> {
        let (board, stage) =
            half_made.map_or((self.board, Stage::ToSlide), |action| self.board.after(Stage::ToSlide, action));
        row.extend(self.cells(board, stage)?);
        with_cpu!(options.instruction_set, |cpu| {
            Some(Evaluator::new(cpu, self.geometry, &options.networks.get()).evaluate(board, stage).centipawns)
        })
    }

    fn add_effort_rows(&self, options: &Options, table: Table, random: &mut Random, rows: &mut Vec<u8>) {
        with_word!(self, |geometry, board| with_cpu!(options.instruction_set, |cpu| {
            add_effort_rows(Evaluator::new(cpu, geometry, &options.networks.get()), board, table, random, rows);
        }));
    }

    /// A row for the slides, and one for the shots after the best slide.
    fn add_policy_rows(&self, candidates: &[Candidate<Move>], random: &mut Random, rows: &mut Vec<u8>) {
        let best = candidates[0];
        if is_skipped(best, random) {
            return;
        }
        // A proved move is a better target than the visit counts.
        let proved = [Candidate { visits: 1, ..best }];
        let candidates = if best.score.mate().is_some() || best.visits == 0 { &proved } else { candidates };
        let slides = candidates.iter().map(|other| (other.action.from, other.action.to, other.visits));
        rows.extend(self.policy_row(self.board, Stage::ToSlide, slides).unwrap_or_default());
        let (board, stage) = self.board.after(Stage::ToSlide, best.action);
        let shots = candidates.iter().filter(|other| other.action.slide() == best.action.slide());
        let shots = shots.map(|other| (other.action.to, other.action.arrow, other.visits));
        rows.extend(self.policy_row(board, stage, shots).unwrap_or_default());
    }
}

impl Position {
    fn cell(&self, square: Square) -> usize {
        let Coordinates { file, rank } = Coordinates::at(square, self.geometry.files);
        usize::from(rank * GRID_SIDE + file)
    }

    /// A board as `scripts/training/amazons_board.py` has it. `None` if it is too large or has too many amazons.
    fn cells(&self, board: Board<Bitboard128>, stage: Stage) -> Option<[u8; CELLS]> {
        let amazons = board.ours.count().max(board.theirs.count()) as usize;
        if self.geometry.files.max(self.geometry.ranks) > GRID_SIDE || amazons > AMAZONS {
            return None;
        }
        let archer = if stage == Stage::ToSlide { Bitboard128::NONE } else { stage.origins(&board) };
        let mut cells = [0; CELLS];
        for (content, set) in (1..).zip([board.empty, board.ours, board.theirs, archer]) {
            set.squares().for_each(|square| cells[self.cell(square)] = content);
        }
        Some(cells)
    }

    /// The cells, and then the visits for each origin and target, in 255ths of the most.
    fn policy_row(
        &self,
        board: Board<Bitboard128>,
        stage: Stage,
        steps: impl Iterator<Item = (Square, Square, u32)>,
    ) -> Option<Vec<u8>> {
        let (cells, mut visits) = (self.cells(board, stage)?, [0.0; AMAZONS * CELLS]);
        for (origin, target, count) in steps {
            let amazon = stage.origins(&board).squares().position(|square| square == origin)?;
            visits[amazon * CELLS + self.cell(target)] += f64::from(count);
        }
        let most = visits.into_iter().fold(0.0, f64::max);
        Some(cells.into_iter().chain(visits.map(|visits| (255.0 * visits / most).ceil() as u8)).collect())
    }
}
