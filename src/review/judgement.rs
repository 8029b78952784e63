//! Evaluations of positions, each an estimate or a proof for the first side, and the verdicts that follow from them.
//! A move is judged by the chance that it gave away, and the game by its moves.

use serde::{Deserialize, Serialize};

use crate::engine::Game;
use crate::game::{GameResult, Side};
use crate::search::Score;

/// A move that loses less than this counts as the best move.
const LEAST_LOSS: f64 = 0.005;
/// This many of the loser's moves are marked, however little they lose.
const COSTLIEST_MOVES: usize = 3;
/// A side whose final chance is below this has lost on the board, whatever the recorded result.
const LOSERS_CHANCE: f64 = 0.35;
/// Once either side's chance is below this, moves no longer count towards accuracy.
const HOPELESS: f64 = 0.02;
/// Each loss of this size halves a move's accuracy.
const HALF_ACCURACY: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Evaluation {
    /// The points that the first side can expect, in whole thousandths. Only a proof gives 0 or 1.
    pub chance: f64,
    pub centipawns: Option<i32>,
    pub proved: Option<GameResult>,
    /// An upper bound on the plies to a proved win. A solved start has none.
    pub plies: Option<u32>,
    pub margin: Option<u32>,
}

/// A record keeps three digits, so a review that is read back equals the one that was written.
pub fn to_thousandths(share: f64) -> f64 {
    (share * 1000.0).round() / 1000.0
}

impl Evaluation {
    /// `centipawns` are those of the side to move.
    pub fn estimate(game: &Game, centipawns: i32) -> Self {
        let centipawns = if game.turn() == Side::P1 { centipawns } else { -centipawns };
        let chance = to_thousandths(game.chances(Score::Estimate(centipawns)).points()).clamp(0.001, 0.999);
        Self { chance, centipawns: Some(centipawns), ..Self::default() }
    }

    pub fn proof(result: GameResult, plies: Option<u32>, margin: Option<u32>) -> Self {
        let chance = result.winner().map_or(0.5, |winner| f64::from(winner == Side::P1));
        Self { chance, centipawns: None, proved: Some(result), plies, margin }
    }

    pub fn chance_of(&self, side: Side) -> f64 {
        if side == Side::P1 { self.chance } else { 1.0 - self.chance }
    }

    pub fn winner(&self) -> Option<Side> {
        self.proved?.winner()
    }

    /// The same proof one ply later. Only the best move is known to keep the margin.
    pub fn one_ply_later(self, is_best: bool) -> Self {
        Self { plies: self.plies.map(|plies| plies.saturating_sub(1)), margin: self.margin.filter(|_| is_best), ..self }
    }

    /// The value of a position from those of the move that was `played` and of the best `other` move: the greater
    /// for the `mover`. One move proves a win, but any other result takes a proof of both.
    pub fn minimax(mover: Side, played: Self, other: Self) -> Self {
        let played = Self { plies: played.plies.map(|plies| plies + 1), margin: None, ..played };
        let (best, rest) =
            if played.chance_of(mover) > other.chance_of(mover) { (played, other) } else { (other, played) };
        match (best.proved, rest.proved) {
            (Some(GameResult::Draw), None) => Self { centipawns: Some(0), proved: None, plies: None, ..best },
            (one, another) if one != another => best,
            // The winner takes the shorter way, and the loser the longer.
            _ if best.winner() == Some(mover) => Self { plies: best.plies.min(rest.plies), ..best },
            _ => Self { plies: best.plies.max(rest.plies), ..best },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Inaccuracy,
    Mistake,
    Blunder,
}

impl Fault {
    /// From the worst to the mildest.
    pub const ALL: [Self; 3] = [Self::Blunder, Self::Mistake, Self::Inaccuracy];

    pub fn least_loss(self) -> f64 {
        match self {
            Self::Inaccuracy => 0.05,
            Self::Mistake => 0.1,
            Self::Blunder => 0.2,
        }
    }

    /// PGN's numbers for `?!`, `?` and `??`.
    pub fn glyph(self) -> u8 {
        match self {
            Self::Inaccuracy => 6,
            Self::Mistake => 2,
            Self::Blunder => 4,
        }
    }
}

/// A line of the engine's, and the evaluation after its first move.
#[derive(Serialize)]
pub struct Advice {
    #[serde(flatten)]
    pub evaluation: Evaluation,
    pub line: Vec<String>,
}

#[derive(Serialize)]
pub struct JudgedMove {
    #[serde(rename = "move")]
    pub text: String,
    pub side: Side,
    /// After the move.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The chance that the mover gave away, in whole thousandths.
    pub loss: f64,
    pub fault: Option<Fault>,
    /// `None` if the move was the engine's choice, or as good.
    pub better: Option<Advice>,
    /// What the move costs, such as "loses a pawn". A move with a reason and no fault is a *slip* in a decided game.
    pub reason: Option<String>,
    /// The moves after it that show the reason.
    pub refutation: Vec<String>,
}

/// In percent. `None` for a side that had no move that mattered.
#[derive(Serialize)]
pub struct Accuracy {
    pub p1: Option<u8>,
    pub p2: Option<u8>,
}

#[derive(Serialize)]
pub struct Review {
    pub start: Advice,
    pub moves: Vec<JudgedMove>,
    /// A ply, counted from 1.
    pub turning_point: Option<usize>,
    pub accuracy: Accuracy,
    /// Whether it may have searched more than a review does by default.
    pub deeper: bool,
}

impl JudgedMove {
    /// `other` is the best of the moves that were not played, if that is known.
    pub fn new(text: String, side: Side, evaluation: Evaluation, other: Option<Advice>) -> Self {
        let gain = other.as_ref().map_or(0.0, |other| other.evaluation.chance_of(side) - evaluation.chance_of(side));
        let loss = if gain > 0.0 { to_thousandths(gain) } else { 0.0 };
        let fault = Fault::ALL.into_iter().find(|fault| loss >= fault.least_loss());
        let better = other.filter(|_| loss >= LEAST_LOSS);
        Self { text, side, evaluation, loss, fault, better, reason: None, refutation: Vec::new() }
    }

    /// Whether the review says that the move was wrong.
    pub fn is_marked(&self) -> bool {
        self.fault.is_some() || self.reason.is_some()
    }

    fn chance(&self) -> f64 {
        self.evaluation.chance_of(self.side)
    }
}

impl Review {
    pub fn new(start: Advice, mut moves: Vec<JudgedMove>, deeper: bool) -> Self {
        let last = moves.last().map_or(start.evaluation, |judged| judged.evaluation);
        let loser = Side::BOTH.into_iter().find(|&side| last.chance_of(side) < LOSERS_CHANCE);
        let costliest = loser.map(|loser| by_cost(&moves, loser)).unwrap_or_default();
        // A game that is lost slowly has no mistake, but it was lost somewhere.
        for &index in costliest.iter().take(COSTLIEST_MOVES) {
            moves[index].fault.get_or_insert(Fault::Inaccuracy);
        }
        let turning_point = costliest.into_iter().find(|&index| is_decisive(&moves, index)).map(|index| index + 1);
        let [p1, p2] = Side::BOTH.map(|side| accuracy(&moves, side));
        Self { start, moves, turning_point, accuracy: Accuracy { p1, p2 }, deeper }
    }
}

/// The indices of a side's moves that lost anything, the costliest first.
fn by_cost(moves: &[JudgedMove], side: Side) -> Vec<usize> {
    let mut indices =
        Vec::from_iter((0..moves.len()).filter(|&index| moves[index].side == side && moves[index].better.is_some()));
    indices.sort_by(|&one, &other| moves[other].loss.total_cmp(&moves[one].loss));
    indices
}

/// Whether the mover never recovered: neither to the chance of the best move, nor to 50%.
fn is_decisive(moves: &[JudgedMove], index: usize) -> bool {
    let judged = &moves[index];
    moves[index..]
        .iter()
        .all(|later| later.evaluation.chance_of(judged.side) < (judged.chance() + judged.loss).min(0.5))
}

fn accuracy(moves: &[JudgedMove], side: Side) -> Option<u8> {
    let mattered = |judged: &&JudgedMove| judged.chance() + judged.loss > HOPELESS && judged.chance() < 1.0 - HOPELESS;
    let own = moves.iter().filter(|judged| judged.side == side).filter(mattered);
    let (sum, count) =
        own.fold((0.0, 0.0), |(sum, count), judged| (sum + (-judged.loss / HALF_ACCURACY).exp2(), count + 1.0));
    (count > 0.0).then(|| (100.0 * sum / count).round() as u8)
}
