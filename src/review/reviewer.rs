//! The review of one game: which positions are searched, for how long, and what follows from the results.
//!
//! Every position first gets a quick search. Later rounds spend a budget where a longer search could change a
//! verdict, and search only the moves that were not played: what the played move is worth comes back from the next
//! position, by minimax. So results from late in the game reach its start, and no move can raise its own side's chance.
//!
//! A round is planned only from finished rounds, and every search starts with an empty table. That makes the review
//! the same in whatever order, and on however many threads, the searches are made.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;

use super::effort::{Effort, budget_per_position};
use super::explanation::Comparison;
use super::judgement::{Advice, Evaluation, Fault, JudgedMove, Review};
use crate::engine::{Engine, Game, Variant};
use crate::game::{GameResult, Move, Side};
use crate::search::{Findings, Limits, Progress, Proof, Signals};

/// Each search copies the game, so a game with more plies than this would be slow to review.
const MAX_PLIES: usize = 5000;
const LINE_PLIES: usize = 8;

// A search's length is a multiple of `--nodes` or `--movetime`.
const QUICK: f64 = 1.0 / 16.0;
const LONGEST: f64 = 32.0;
const SOLVER: f64 = 16.0;
/// The share of the budget that has been spent after each round. The quick round is not charged to the budget, so the
/// first entry only scales the progress.
const ROUND_SHARES: [f64; 4] = [0.03, 0.1875, 0.5, 1.0];
/// A repeated search starts with an empty table, so it is made only if it can be this many times as long as the last.
const LEAST_GROWTH: f64 = 2.5;
/// A longer search is expected to move a score by at most this many standard deviations.
const DEVIATIONS: f64 = 2.0;
/// A position beside a mistake counts this many times, since the mark depends on it.
const MISTAKE_WEIGHT: f64 = 3.0;
/// A score that swings by this many centipawns from depth to depth has not settled.
const UNSETTLED_SWING: f64 = 100.0;
/// The budget is per position, so a short game has too little for a hard position. Each unsettled position whose doubt
/// exceeds `SERIOUS_DOUBT` therefore counts as this many positions, up to `WHOLE_GAME_POSITIONS` in all.
const UNSETTLED_POSITIONS: usize = 10;
const WHOLE_GAME_POSITIONS: usize = 20;
const SERIOUS_DOUBT: f64 = 0.3;

pub struct Reviewer {
    game: Game,
    moves: Vec<Move>,
    effort: Effort,
    /// A shorter line is extended to this length by further searches.
    line_plies: usize,
    /// The latest finding for each position, by ply. After the first round, every position has one.
    findings: BTreeMap<usize, Finding>,
    round: usize,
    /// The searches of this round that have not been handed out, the longest last.
    queue: Vec<Plan>,
    planned: usize,
    answered: usize,
    spent: f64,
    open_positions: usize,
    /// The positions that the solver has tried.
    attempted: HashSet<usize>,
}

#[derive(Clone, Copy)]
struct Plan {
    ply: usize,
    length: f64,
    /// The move that was played, if it is left out.
    without: Option<Move>,
    /// Only a proof is wanted.
    solve: bool,
}

/// One search, which any engine can make.
pub struct Task {
    plan: Plan,
    game: Game,
    effort: Effort,
    line_plies: usize,
}

/// The best of the moves that a task searched.
pub struct Finding {
    plan: Plan,
    evaluation: Evaluation,
    line: Vec<Move>,
    /// The standard deviation of the last depths' scores, in centipawns.
    swing: f64,
    /// See [`Curve::uncertainty`](crate::search::Curve::uncertainty).
    uncertainty: f64,
}

impl Reviewer {
    pub fn check(game: &Game) -> Result<(), String> {
        let refusal = || format!("the game has {} plies, and at most {MAX_PLIES} are analysed", game.plies());
        (game.plies() <= MAX_PLIES).then_some(()).ok_or_else(refusal)
    }

    pub fn new(mut game: Game, effort: Effort) -> Self {
        let (moves, mut earlier) = (game.moves(), game.clone());
        // Players who went on after a draw by repetition were not playing by that rule.
        if std::iter::from_fn(|| earlier.undo().map(|_| earlier.result())).any(|result| result == GameResult::Draw) {
            game.repetitions = 0;
        }
        let length = if moves.is_empty() { 1.0 } else { QUICK };
        let queue = Vec::from_iter((0..=moves.len()).map(|ply| Plan { ply, length, without: None, solve: false }));
        let (findings, planned) = (BTreeMap::new(), queue.len());
        Self {
            game,
            moves,
            effort,
            line_plies: LINE_PLIES,
            findings,
            round: 0,
            queue,
            planned,
            answered: 0,
            spent: 0.0,
            open_positions: 0,
            attempted: HashSet::new(),
        }
    }

    /// A much shorter review, for the browser's first marks. It skips the slow searches that extend short lines.
    pub fn preview(game: &Game) -> Self {
        Self { line_plies: 1, ..Self::new(game.clone(), Effort::preview(game.variant())) }
    }

    /// `None` while the round waits for answers, and at the end.
    pub fn next_task(&mut self) -> Option<Task> {
        let (plan, mut game) = (self.queue.pop()?, self.game.clone());
        game.history.truncate(plan.ply);
        Some(Task { plan, game, effort: self.effort, line_plies: self.line_plies })
    }

    pub fn answer(&mut self, finding: Finding) {
        if !finding.plan.solve || finding.evaluation.proved.is_some() {
            self.findings.insert(finding.plan.ply, finding);
        }
        self.answered += 1;
        // A round with nothing to do is skipped. The last kind of round is repeated until it has nothing to do.
        while self.is_done() && !self.moves.is_empty() && (self.planned > 0 || self.round < ROUND_SHARES.len()) {
            self.round += 1;
            self.queue = if self.round < ROUND_SHARES.len() { self.plan_round() } else { self.plan_checks() };
            self.queue.sort_by(|one, other| one.length.total_cmp(&other.length));
            self.spent += self.queue.iter().map(|plan| plan.length).sum::<f64>();
            (self.planned, self.answered) = (self.queue.len(), 0);
        }
    }

    /// The share of the work that is done.
    pub fn progress(&self) -> f64 {
        let share = |round: usize| ROUND_SHARES.get(round).copied().unwrap_or(1.0);
        let (before, after) = (self.round.checked_sub(1).map_or(0.0, share), share(self.round));
        if self.is_done() { 1.0 } else { before + (after - before) * self.answered as f64 / self.planned as f64 }
    }

    pub fn is_done(&self) -> bool {
        self.answered == self.planned
    }

    /// Whether a round has just ended, so that there is a new [`review`](Self::review), though not the last.
    pub fn has_interim_review(&self) -> bool {
        self.round > 0 && self.answered == 0 && !self.is_done()
    }

    /// The first round must have ended.
    pub fn review(&self) -> Review {
        let values = self.values();
        let judge = |ply: usize| {
            JudgedMove::new(
                self.moves[ply].to_string(),
                self.mover(ply),
                values[ply + 1],
                self.other_move(ply, &values),
            )
        };
        let (start, moves) =
            (advice(values[0], &self.best_line(0, &values)), (0..self.moves.len()).map(judge).collect());
        let mut review = Review::new(start, moves, self.effort.is_deeper(self.game.variant()));
        review.moves.iter_mut().enumerate().for_each(|(ply, judged)| self.explain(ply, &values, judged));
        review
    }

    /// The best line follows the game for as long as the game's moves beat the others.
    fn best_line(&self, start: usize, values: &[Evaluation]) -> Vec<Move> {
        let beats_others = |ply: &usize| {
            let (mover, Finding { evaluation, plan, .. }) = (self.mover(*ply), &self.findings[ply]);
            let played = values[ply + 1].chance_of(mover);
            played > evaluation.chance_of(mover) || plan.without.is_some() && played == evaluation.chance_of(mover)
        };
        let end = start + (start..self.moves.len()).take(LINE_PLIES).take_while(beats_others).count();
        self.moves[start..end].iter().chain(&self.findings[&end].line).take(LINE_PLIES).copied().collect()
    }

    /// Gives a fault its reason and its refutation. A slip gets them too, and its better move.
    fn explain(&self, ply: usize, values: &[Evaluation], judged: &mut JudgedMove) {
        let Some(better) = self.other_move(ply, values) else { return };
        let comparison = Comparison { mover: judged.side, played: judged.evaluation, better: better.evaluation };
        let refutation = self.best_line(ply + 1, values);
        let shown = || {
            let better_line = &self.findings[&ply].line;
            let played_line = [&self.moves[ply..=ply], &refutation].concat();
            self.game.history.reason(ply, &played_line, &better_line[..better_line.len().min(LINE_PLIES)])
        };
        judged.reason = if judged.fault.is_some() { Some(comparison.fault(shown())) } else { comparison.slip(shown) };
        if judged.reason.is_some() {
            (judged.better, judged.refutation) = (Some(better), refutation.iter().map(Move::to_string).collect());
        }
    }

    fn mover(&self, ply: usize) -> Side {
        self.game.turn().after(self.moves.len() - ply)
    }

    /// What is proved about each position by its own search, or by that of an earlier position.
    fn proofs(&self) -> Vec<Option<Evaluation>> {
        let mut inherited: Option<Evaluation> = None;
        let proof_at = |(&ply, finding): (&usize, &Finding)| {
            let own = Some(finding.evaluation).filter(|own| own.proved.is_some() && finding.plan.without.is_none());
            let (proof, is_best) = (own.or(inherited), own.is_some() && self.chose_played(ply));
            let still_holds = |proof: &Evaluation| is_best || proof.winner() == Some(self.mover(ply).other());
            inherited = proof.filter(still_holds).map(|proof| proof.one_ply_later(is_best));
            proof
        };
        self.findings.iter().map(proof_at).collect()
    }

    /// The value of each position, backed up from the end of the game.
    fn values(&self) -> Vec<Evaluation> {
        let (proofs, mut values) = (self.proofs(), Vec::<Evaluation>::new());
        for (&ply, Finding { evaluation, .. }) in self.findings.iter().rev() {
            let backed_up = values.last().map(|&played| Evaluation::minimax(self.mover(ply), played, *evaluation));
            values.push(proofs[ply].or(backed_up).unwrap_or(*evaluation));
        }
        values.reverse();
        values
    }

    /// The best move that was not played, if the position's search found one.
    fn other_move(&self, ply: usize, values: &[Evaluation]) -> Option<Advice> {
        let (played, Finding { evaluation, line, .. }) = (self.moves[ply], &self.findings[&ply]);
        // An earlier position's proof may show that the mover wins, but not that this line does.
        let best = if values[ply].winner() == Some(self.mover(ply)) { evaluation } else { &values[ply] };
        line.first().filter(|&&first| first != played).map(|_| advice(best.one_ply_later(true), line))
    }

    /// Shares out the round's budget in proportion to each position's doubt.
    fn plan_round(&mut self) -> Vec<Plan> {
        let (values, proofs) = (self.values(), self.proofs());
        if self.round == 1 {
            self.open_positions = values.iter().filter(|value| value.proved.is_none()).count();
        }
        let mut doubts = Vec::from_iter((0..values.len()).map(|ply| (ply, self.doubt(ply, &values))));
        doubts.retain(|&(_, doubt)| doubt > 0.0);
        let unsettled = doubts.iter().filter(|&&(ply, doubt)| doubt > SERIOUS_DOUBT && self.is_unsettled(ply, &values));
        let for_unsettled = (UNSETTLED_POSITIONS * unsettled.count()).min(WHOLE_GAME_POSITIONS);
        let whole_budget = budget_per_position(self.game.variant()) * self.open_positions.max(for_unsettled) as f64;
        let budget = ROUND_SHARES[self.round] * whole_budget - self.spent;

        // A position whose share is too small to be worth a new search leaves it to the others.
        let last_length = |ply: usize| self.findings[&ply].plan.length;
        doubts.sort_by(|one, other| (other.1 / last_length(other.0)).total_cmp(&(one.1 / last_length(one.0))));
        doubts.retain(|&(ply, _)| LEAST_GROWTH * last_length(ply) <= LONGEST);
        let mut total: f64 = doubts.iter().map(|&(_, doubt)| doubt).sum();
        while let Some((_, doubt)) =
            doubts.pop_if(|(ply, doubt)| budget * *doubt / total < LEAST_GROWTH * last_length(*ply))
        {
            total -= doubt;
        }
        let plan = |(ply, doubt): (usize, f64)| Plan {
            ply,
            length: (budget * doubt / total).min(LONGEST),
            // Where an earlier position proves a win, the winning move is still to be found, and may be the played one.
            without: self.moves.get(ply).copied().filter(|_| proofs[ply].is_none()),
            solve: false,
        };
        doubts.into_iter().map(plan).collect()
    }

    /// How much a longer search could change the position's chance, weighted more beside a mistake.
    fn doubt(&self, ply: usize, values: &[Evaluation]) -> f64 {
        let (mover, found) = (self.mover(ply), self.findings[&ply].evaluation);
        let played = values.get(ply + 1).map_or(0.0, |value| value.chance_of(mover));
        if found.proved.is_some() || values[ply].proved.is_some_and(|result| result.winner() != Some(mover)) {
            return 0.0;
        }
        let odds = found.chance_of(mover) / (1.0 - found.chance_of(mover));
        let shift = DEVIATIONS * self.findings[&ply].uncertainty;
        let [low, high] = [-shift, shift].map(|shift| 1.0 - 1.0 / (1.0 + odds * shift.exp()));
        let is_mistake = |ply: usize| self.drop_at(ply, values) >= Fault::Mistake.least_loss();
        let weight = if (ply.saturating_sub(1)..=ply).any(is_mistake) { MISTAKE_WEIGHT } else { 1.0 };
        // If the search chose the played move, its score is only an upper bound for the other moves.
        let low = if self.chose_played(ply) { 0.0 } else { low };
        weight * (high.max(played) - low.max(played))
    }

    /// Whether the position's score still swings, or the next position is proved, so that this one may be provable.
    fn is_unsettled(&self, ply: usize, values: &[Evaluation]) -> bool {
        self.findings[&ply].swing > UNSETTLED_SWING || values.get(ply + 1).is_some_and(|next| next.proved.is_some())
    }

    /// How far the mover's chance falls with the move at `ply`.
    fn drop_at(&self, ply: usize, values: &[Evaluation]) -> f64 {
        let chance = |value: &Evaluation| value.chance_of(self.mover(ply));
        values.get(ply + 1).map_or(0.0, |after| chance(&values[ply]) - chance(after))
    }

    fn chose_played(&self, ply: usize) -> bool {
        self.moves.get(ply).is_some_and(|played| self.findings[&ply].line.first() == Some(played))
    }

    /// Plans searches outside the budget for each drop in chance that has no better move or no proof to explain it.
    fn plan_checks(&mut self) -> Vec<Plan> {
        let (values, mut plans) = (self.values(), Vec::new());
        let falls = Vec::from_iter(
            (0..self.moves.len()).filter(|&ply| self.drop_at(ply, &values) >= Fault::Inaccuracy.least_loss()),
        );
        for ply in falls {
            if values[ply].proved.is_some() {
                // Before a proved win counts as thrown away, the solver looks for the winning move, and for a proof of
                // the next position.
                let open = [(ply, self.findings[&ply].evaluation), (ply + 1, values[ply + 1])];
                for (ply, _) in
                    open.into_iter().filter(|&(ply, known)| known.proved.is_none() && self.attempted.insert(ply))
                {
                    plans.push(Plan { ply, length: SOLVER, without: None, solve: true });
                }
            } else if self.chose_played(ply) {
                plans.push(Plan { ply, length: 1.0, without: Some(self.moves[ply]), solve: false });
            }
        }
        plans
    }
}

fn advice(evaluation: Evaluation, line: &[Move]) -> Advice {
    Advice { evaluation, line: line.iter().take(LINE_PLIES).map(Move::to_string).collect() }
}

impl Task {
    pub fn run(self, engine: &mut Engine) -> Finding {
        let Self { plan, mut game, effort, line_plies } = self;
        let (mover, result, uncertainty) = (game.turn(), game.result(), game.history.curve().uncertainty);
        let solution = (plan.ply == 0).then(|| game.state_without_moves().solution).flatten();
        // A solved start has its proof from the first round on, so no later plan leaves a move out.
        let moves = match solution.as_ref().and_then(|solution| game.parse_move(solution.r#move.as_ref()?).ok()) {
            Some(winning) => HashSet::from([winning]),
            None => game.legal_moves().into_iter().filter(|&action| Some(action) != plan.without).collect(),
        };
        if result != GameResult::Unfinished || moves.is_empty() {
            // If the played move was forced, the missing alternative counts as a loss, so that minimax ignores it.
            let result = if plan.without.is_some() { GameResult::win_for(mover.other()) } else { result };
            let evaluation = Evaluation::proof(result, Some(0), None);
            return Finding { plan, evaluation, line: Vec::new(), swing: 0.0, uncertainty };
        }

        engine.clear();
        let limits = Limits { solve: plan.solve, ..effort.limits(game.variant(), plan.length) };
        let (findings, scores) = search(engine, &game, limits, &moves);
        let (centipawns, swing) = smooth(&scores, game.variant());
        let won_by = |winner, plies| Evaluation::proof(GameResult::win_for(winner), Some(plies), findings.margin());
        let evaluation = match findings.best().score.proof() {
            Some(Proof::Win(plies)) => won_by(mover, plies),
            Some(Proof::Loss(plies)) => won_by(mover.other(), plies),
            _ if findings.verdict() == Some(Proof::Draw) => Evaluation::proof(GameResult::Draw, None, None),
            _ => match solution {
                Some(solution) => Evaluation::proof(solution.result, None, None),
                None => Evaluation::estimate(&game, centipawns),
            },
        };

        // A search that is cut off in the middle of a depth may have only the start of its line.
        let mut line = findings.best().moves.clone();
        line.iter().for_each(|&action| game.play(action));
        while evaluation.proved.is_none() && line.len() < line_plies && game.result() == GameResult::Unfinished {
            let limits = effort.limits(game.variant(), plan.length / 64.0);
            let sequel = search(engine, &game, limits, &HashSet::new()).0.best().moves.clone();
            sequel.iter().for_each(|&action| game.play(action));
            line.extend(sequel);
        }
        Finding { plan, evaluation, line, swing, uncertainty }
    }
}

/// Also returns the score of each depth, the deepest first.
fn search(engine: &Engine, game: &Game, limits: Limits, moves: &HashSet<Move>) -> (Findings<Move>, Vec<f64>) {
    let scores = Mutex::new(BTreeMap::new());
    let keep_score = |progress| {
        if let (Progress::Findings(findings), Ok(mut scores)) = (progress, scores.lock()) {
            scores.insert(findings.depth, f64::from(Findings::best(&findings).score.rank()));
        }
    };
    let findings = engine.run(game, limits, moves, &Signals::default(), &keep_score).expect("the game is not over");
    (findings, scores.into_inner().unwrap_or_default().into_values().rev().collect())
}

/// A weighted mean of the scores, and their standard deviation. Onitama's scores swing from one depth to the next, so
/// their mean predicts a longer search better than the last score does. MCTS in Amazons averages already.
fn smooth(scores: &[f64], variant: Variant) -> (i32, f64) {
    let decay: f64 = if variant == Variant::Onitama { 0.7 } else { 0.0 };
    let mean_of = |value: &dyn Fn(f64) -> f64| {
        let weighted = scores.iter().zip(0..).map(|(&score, age)| (value(score), decay.powi(age)));
        weighted.clone().map(|(value, weight)| value * weight).sum::<f64>()
            / weighted.map(|(_, weight)| weight).sum::<f64>()
    };
    let mean = mean_of(&|score| score);
    (mean.round() as i32, mean_of(&|score| (score - mean).powi(2)).sqrt())
}
