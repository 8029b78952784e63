//! Proves who wins, by a depth-first search that the evaluation only puts in order.

use super::bounds::{Counter, Endgame, Zones};
use super::filling::Filler;
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::{Evaluator, ScoredStep};
use crate::amazons::geometry::Word;
use crate::search::{Aborted, Table};
use crate::util::simd::{Cpu, compiled_for};
use crate::util::sorting::best_last;

const NODES_BETWEEN_POLLS: u64 = 1024;
/// A guess at the best move scores so many slides, and as many shots after so many of them.
const STEPS_FOR_A_GUESS: usize = 8;
const SLIDES_FOR_A_GUESS: usize = 2;

/// More spare moves never hurt, so two numbers sum up all that is known about some regions.
#[derive(Clone, Copy)]
struct Thresholds {
    loses_with: i8,
    wins_with: i8,
}

/// An ending that neither counting nor the table decides.
struct Open<W> {
    endgame: Endgame<W>,
    key: u64,
    known: Thresholds,
}

pub struct Solver<'a, W: Word, C> {
    cpu: C,
    counter: Counter<'a, W>,
    table: Table<'a>,
    evaluator: Evaluator<W, C>,
    /// Takes the nodes since its last call, and says whether to go on.
    poll: &'a dyn Fn(u64) -> bool,
    nodes: u64,
    polled: u64,
    /// The last two winning moves at each ply.
    killers: [[Move; 2]; 256],
    /// The moves still to try at every ply with their scores, each ply's best last.
    stack: Vec<(i32, Move)>,
    steps: Vec<Move>,
    scores: Vec<i32>,
    slides: Vec<ScoredStep>,
    shots: Vec<ScoredStep>,
}

impl<'a, W: Word, C: Cpu> Solver<'a, W, C> {
    pub fn new(evaluator: Evaluator<W, C>, table: Table<'a>, poll: &'a dyn Fn(u64) -> bool) -> Self {
        let (cpu, geometry) = (evaluator.cpu, evaluator.geometry);
        Self {
            cpu,
            counter: Counter { geometry, filler: Filler::new(geometry, table) },
            table,
            evaluator,
            poll,
            nodes: 0,
            polled: 0,
            killers: [Default::default(); 256],
            stack: Vec::new(),
            steps: Vec::new(),
            scores: Vec::new(),
            slides: Vec::new(),
            shots: Vec::new(),
        }
    }

    /// Whether the side to move wins.
    pub fn solve(&mut self, board: Board<W>) -> Result<bool, Aborted> {
        self.stack.clear();
        self.wins(Endgame { board, spare: 0 }, 0)
    }

    /// Whether the side to move wins, if counting or an earlier proof tells.
    pub fn look_up(&mut self, board: Board<W>) -> Result<Option<bool>, Aborted> {
        self.check_limits()?;
        Ok(compiled_for!(self.cpu, self.assess(Endgame { board, spare: 0 }).ok()))
    }

    /// The mover's safe moves, less all that the opponent could make.
    pub fn margin(&mut self, board: Board<W>) -> Result<i32, Aborted> {
        self.nodes += 4;
        self.check_limits()?;
        Ok(self.counter.margin(&board))
    }

    /// While the two sides still share a region: a move that keeps the win if the mover `wins`,
    /// and otherwise the one that looks best.
    pub fn next_in_fight(&mut self, board: Board<W>, wins: bool) -> Result<Option<Move>, Aborted> {
        let geometry = self.counter.geometry;
        let unburnt = board.empty | board.ours | board.theirs;
        if !(geometry.flood(board.ours, unburnt) & geometry.flood(board.theirs, unburnt) & board.empty).any() {
            return Ok(None);
        }
        self.stack.clear();
        compiled_for!(self.cpu, self.push_all_moves(&board));
        let by_score = self.stack.drain(..).rev().map(|(_, action)| action);
        // A move that ends the game comes first.
        let (others, mut moves): (Vec<Move>, Vec<Move>) =
            by_score.partition(|&action| board.play(action).can_move(geometry));
        moves.extend(others);
        if !wins {
            return Ok(moves.first().copied());
        }
        for &action in &moves {
            if self.look_up(board.play(action))? == Some(false) {
                return Ok(Some(action));
            }
        }
        for &action in &moves {
            if !self.solve(board.play(action))? {
                return Ok(Some(action));
            }
        }
        Ok(None)
    }

    /// The lead that the evaluation expects the mover to have after each of `moves`.
    pub fn leads(&mut self, board: &Board<W>, moves: &[Move]) -> Result<Vec<i32>, Aborted> {
        self.nodes += moves.len() as u64;
        self.check_limits()?;
        let mut leads = vec![0; moves.len()];
        self.evaluator.lead_all(&mut leads, |index| (board.play(moves[index]), Stage::ToSlide));
        Ok(leads.into_iter().map(|theirs| -theirs).collect())
    }

    /// Reports the nodes that have not been yet, and says whether to go on.
    pub fn poll(&mut self) -> bool {
        (self.poll)(self.nodes - std::mem::replace(&mut self.polled, self.nodes))
    }

    #[inline(always)]
    fn check_limits(&mut self) -> Result<(), Aborted> {
        self.nodes += 4 * std::mem::take(&mut self.counter.filler.nodes);
        if self.nodes - self.polled < NODES_BETWEEN_POLLS || self.poll() { Ok(()) } else { Err(Aborted) }
    }

    #[inline(always)]
    fn assess(&mut self, endgame: Endgame<W>) -> Result<bool, Open<W>> {
        self.nodes += 1;
        let geometry = self.counter.geometry;
        let (endgame, zones) = self.counter.simplify(endgame, Zones::of(geometry, &endgame.board));
        if endgame.spare <= 0 && !endgame.board.can_move(geometry) {
            return Ok(false);
        }
        let key = endgame.board.key(geometry.files.into());
        self.table.prefetch(self.cpu, key);
        if let Some(wins) = self.counter.verdict(endgame, zones) {
            return Ok(wins);
        }
        let [loses_with, wins_with, ..] = self.table.get(key).unwrap_or(0x7f80).to_le_bytes().map(u8::cast_signed);
        match endgame.spare {
            spare if spare >= wins_with.into() => Ok(true),
            spare if spare <= loses_with.into() => Ok(false),
            _ => Err(Open { endgame, key, known: Thresholds { loses_with, wins_with } }),
        }
    }

    fn wins(&mut self, endgame: Endgame<W>, ply: u8) -> Result<bool, Aborted> {
        compiled_for!(self.cpu, {
            self.check_limits()?;
            let Open { endgame, key, mut known } = match self.assess(endgame) {
                Ok(wins) => return Ok(wins),
                Err(open) => open,
            };
            let nodes_before = self.nodes;
            let wins = self.has_winning_move(endgame, ply)?;
            *(if wins { &mut known.wins_with } else { &mut known.loses_with }) = endgame.spare as i8;
            debug_assert!(known.loses_with < known.wins_with, "more spare moves never hurt");
            let worth = (self.nodes - nodes_before + 2).ilog2() as u8;
            let entry = [known.loses_with as u8, known.wins_with as u8, 0, 0, 0, 0, 0, worth];
            self.table.put(key, u64::from_le_bytes(entry), |old| (old >> 56) as i32);
            Ok(wins)
        })
    }

    /// One winning move is enough, so the cheap ways to find it come first.
    #[inline(always)]
    fn has_winning_move(&mut self, Endgame { board, spare }: Endgame<W>, ply: u8) -> Result<bool, Aborted> {
        let geometry = self.counter.geometry;
        let after = |action| Endgame { board: board.play(action), spare: -spare };
        for killer in self.killers[usize::from(ply)] {
            if board.allows(geometry, killer) && matches!(self.assess(after(killer)), Ok(false)) {
                return Ok(true);
            }
        }
        let base = self.stack.len();
        for exhaustive in [false, true] {
            if exhaustive {
                self.push_all_moves(&board)
            } else {
                self.push_best_move(&board)
            }
            while self.stack.len() > base
                && let Some((_, action)) = self.stack.pop()
            {
                if !self.wins(after(action), ply.wrapping_add(1))? {
                    let killers = &mut self.killers[usize::from(ply)];
                    *killers = [action, killers[usize::from(killers[0] == action)]];
                    self.stack.truncate(base);
                    return Ok(true);
                }
            }
        }
        // Using a spare move is a pass here.
        Ok(spare > 0 && !self.wins(Endgame { board: board.passed(), spare: 1 - spare }, ply.wrapping_add(1))?)
    }

    /// Guesses the best move from the shots that follow the best-looking slides.
    #[inline(always)]
    fn push_best_move(&mut self, board: &Board<W>) {
        self.evaluator.score_steps(board, Stage::ToSlide, 0..STEPS_FOR_A_GUESS, &mut self.slides);
        self.nodes += self.slides.len() as u64;
        self.slides.sort_by_key(ScoredStep::sort_key);
        let mut best = None;
        for slide in self.slides.iter().take(SLIDES_FOR_A_GUESS) {
            let (slid, stage) = board.after(Stage::ToSlide, slide.step);
            self.evaluator.score_steps(&slid, stage, 0..STEPS_FOR_A_GUESS, &mut self.shots);
            self.nodes += self.shots.len() as u64;
            best = best
                .max(self.shots.iter().map(|shot| (shot.score, Move { arrow: shot.step.arrow, ..slide.step })).max());
        }
        self.stack.extend(best);
    }

    #[inline(always)]
    fn push_all_moves(&mut self, board: &Board<W>) {
        let base = self.stack.len();
        self.steps.clear();
        board.add_moves(self.counter.geometry, &mut self.steps);
        self.scores.resize(self.steps.len(), 0);
        let steps = &self.steps;
        self.evaluator.evaluate_all(&mut self.scores, |index| (board.play(steps[index]), Stage::ToSlide));
        self.nodes += steps.len() as u64;
        self.stack.extend(self.scores.iter().map(|reply| -reply).zip(steps.iter().copied()));
        best_last(&mut self.stack[base..]);
    }
}
