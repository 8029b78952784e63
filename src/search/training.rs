//! Training data: self-play games, the labelled positions derived from them, and their encoding as rows of network
//! inputs. The trainer reads only these rows, so it needs no knowledge of the rules.

use std::cmp::Reverse;
use std::error::Error;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::control::Signals;
use super::findings::Candidate;
use super::limits::Limits;
use super::request::{Options, Request};
use super::score::Score;
use super::searchable::{Memory, Searchable};
use super::table::{Pool, Table};
use crate::game::{DEFAULT_REPETITIONS, FenFlaw, GameResult, History, Move, Rules};
use crate::util::random::Random;
use crate::util::text::quote;

const MAX_OPENING_PLIES: usize = 4;
const MAX_PLIES: usize = 300;
/// On average, one move in `DETOUR_INTERVAL` is drawn from those that the search visited, and one in `BLUNDER_INTERVAL`
/// from all legal moves. This produces positions that good play avoids but a search must evaluate.
const DETOUR_INTERVAL: usize = 12;
const BLUNDER_INTERVAL: usize = 100;
/// At most this many moves are stored for a position: those with the most visits.
const MAX_CANDIDATES: usize = 32;
/// How much of a label comes from the next position's label rather than from its own search.
const TD_LAMBDA: f64 = 0.8;
/// A row stores its label in ten-thousandths and its margin in half moves. A margin of 0 means that there is none.
const LABEL_SCALE: f64 = 10_000.0;
const MARGIN_SCALE: f32 = 2.0;

/// A game whose networks learn from self-play.
pub trait Trainable: Searchable {
    /// The moves that the last search visited, if it counts visits.
    fn visited(_: &Self::SearchState) -> Vec<Candidate<Self::Move>> {
        Vec::new()
    }

    /// If the game has ended and has margins, the number of moves that the winner has left.
    fn margin(&self) -> Option<u32> {
        None
    }

    /// The samples to learn from a search of this position. The first of the `candidates` is the search's choice.
    fn samples(&self, candidates: &[Candidate<Self::Move>], hindsight: Hindsight, random: &mut Random) -> Vec<Sample>;

    /// Appends the evaluation's inputs to `row`, and returns the evaluation. Returns `None` if the position does not
    /// fit the trainer's rows. See [`Sample`] for `half_made`.
    fn add_inputs(
        &self,
        half_made: Option<Self::Move>,
        state: &mut Self::SearchState,
        options: &Options,
        row: &mut Vec<u8>,
    ) -> Option<i32>;

    /// Appends the policy's training rows for a search of this position, if the game has a policy.
    fn add_policy_rows(&self, _: &[Candidate<Self::Move>], _: &mut Random, _rows: &mut Vec<u8>) {}

    /// Appends the effort network's training rows for positions reached from here, if the game has such a network.
    fn add_effort_rows(&self, _: &Options, _: Table, _: &mut Random, _rows: &mut Vec<u8>) {}
}

/// What the rest of a game says about one of its positions, for the side to move there.
#[derive(Clone, Copy)]
pub struct Hindsight {
    /// The search's winning chance. Later searches add `correction` to it.
    pub chance: f64,
    pub correction: f64,
    /// The final margin, negative for a loss, if the game followed the search's move here.
    pub margin: Option<f32>,
}

impl Hindsight {
    /// The label of a move with `score`. The best move's correction applies to the other moves too, scaled down for
    /// those whose result is more certain.
    pub fn label(self, score: Score) -> f64 {
        let openness = |chance: f64| chance * (1.0 - chance) + 1e-6;
        let share = (openness(score.chance()) / openness(self.chance)).min(1.0);
        (score.chance() + self.correction * share).clamp(0.0, 1.0)
    }
}

pub struct SelfPlay {
    pub memory: Memory,
    pub options: Options,
    pub nodes: u64,
}

impl SelfPlay {
    /// Plays one game from `fen`, starting with a few random moves.
    pub fn play<G: Trainable>(&mut self, fen: &str, random: &mut Random) -> Result<PlayedGame, FenFlaw> {
        let mut history = History::new(G::from_fen(fen)?);
        for _ in 0..random.below(MAX_OPENING_PLIES + 1) {
            random.pick(&history.current().legal_moves()).into_iter().for_each(|&action| history.push(action));
        }
        self.memory.forget();
        let mut plies = Vec::new();
        while history.ending(DEFAULT_REPETITIONS).is_none() && plies.len() < MAX_PLIES {
            let request = Request {
                drawing: history.drawing_positions(DEFAULT_REPETITIONS),
                completes_pv: false,
                options: self.options.clone(),
                ..Request::new(*history.current(), Limits::nodes(self.nodes))
            };
            let candidates = self.search(&request);
            let played = choose(&candidates, &request.moves, random);
            plies.push(PlayedPly::new(&request.position, played, &candidates));
            history.push(played);
        }
        let result = history.ending(DEFAULT_REPETITIONS).map_or(GameResult::Unfinished, |ending| ending.result);
        Ok(PlayedGame { result, margin: history.current().margin(), plies })
    }

    fn search<G: Trainable>(&mut self, request: &Request<G>) -> Vec<Candidate<G::Move>> {
        let findings = self.memory.search(request, &Signals::default(), &|_| ());
        let (action, score) = (findings.best().moves[0], findings.best().score);
        let mut candidates = G::visited(self.memory.state());
        let visits = candidates.iter().find(|other| other.action == action).map_or(0, |chosen| chosen.visits);
        candidates.retain(|other| other.action != action);
        candidates.sort_by_key(|other| Reverse(other.visits));
        candidates.insert(0, Candidate { action, score, visits });
        candidates.truncate(MAX_CANDIDATES);
        candidates
    }
}

/// Chooses the move to play. Once the result is proved, it always picks the best, so that the margin is meaningful.
fn choose<M: Copy>(candidates: &[Candidate<M>], legal: &[M], random: &mut Random) -> M {
    match candidates[0] {
        best if best.score.mate().is_some() => best.action,
        _ if random.below(BLUNDER_INTERVAL) == 0 => legal[random.below(legal.len())],
        best if random.below(DETOUR_INTERVAL) > 0 => best.action,
        _ if candidates.len() == 1 => legal[random.below(legal.len())],
        _ => candidates[random.weighted(candidates.iter().map(|other| f64::from(other.visits).sqrt()))].action,
    }
}

/// A game of self-play as it is stored. `docs/training.md` describes the fields.
#[derive(Serialize, Deserialize)]
pub struct PlayedGame {
    pub result: GameResult,
    pub margin: Option<u32>,
    pub plies: Vec<PlayedPly>,
}

/// One search. Its choice is the first of the moves, and the others follow by their visits.
#[derive(Serialize, Deserialize)]
pub struct PlayedPly {
    pub fen: String,
    pub played: String,
    moves: Vec<String>,
    scores: Vec<i32>,
    visits: Vec<u32>,
}

impl PlayedPly {
    fn new<G: Rules>(position: &G, played: G::Move, candidates: &[Candidate<G::Move>]) -> Self {
        let text = |action| Move::of(position, action).to_string();
        Self {
            fen: position.to_string(),
            played: text(played),
            moves: candidates.iter().map(|candidate| text(candidate.action)).collect(),
            scores: candidates.iter().map(|candidate| candidate.score.rank()).collect(),
            visits: candidates.iter().map(|candidate| candidate.visits).collect(),
        }
    }

    /// Whether the move played was the search's choice.
    fn was_followed(&self) -> bool {
        self.moves.first() == Some(&self.played)
    }

    /// Never empty.
    fn candidates<G: Rules>(&self, position: &G) -> Result<Vec<Candidate<G::Move>>, TrainingError> {
        if self.moves.is_empty() || self.scores.len() != self.moves.len() || self.visits.len() != self.moves.len() {
            return Err("a ply needs moves, and a score and a number of visits for each".into());
        }
        let candidate = |((text, &rank), &visits): ((&String, _), _)| {
            Ok(Candidate { action: position.parse_move(text)?, score: Score::of_rank(rank), visits })
        };
        self.moves.iter().zip(&self.scores).zip(&self.visits).map(candidate).collect()
    }
}

pub type TrainingError = Box<dyn Error>;

/// A position with the mover's chance of winning. It is parsed from a line of a `.tsv` batch.
pub struct Sample {
    fen: String,
    /// If the position is halfway through a turn, the whole move. Only its first half is used.
    half_made: Option<String>,
    chance: f64,
    margin: Option<f32>,
}

impl Sample {
    /// `chance` and `margin` are for the side to move.
    pub fn of<G: Rules>(position: &G, chance: f64, margin: Option<f32>) -> Self {
        Self { fen: position.to_string(), half_made: None, chance, margin }
    }

    pub fn halfway<G: Rules>(position: &G, action: G::Move, chance: f64, margin: Option<f32>) -> Self {
        Self { half_made: Some(Move::of(position, action).to_string()), ..Self::of(position, chance, margin) }
    }
}

impl FromStr for Sample {
    type Err = TrainingError;

    fn from_str(line: &str) -> Result<Self, TrainingError> {
        let [label, fen, half_made] = line.split('\t').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(format!("{} is not a label, a FEN and a move with tabs between", quote(line)).into());
        };
        let chance = label.parse().ok().filter(|chance| (0.0..=1.0).contains(chance));
        let chance = chance.ok_or_else(|| format!("the label {} is not a number from 0 to 1", quote(label)))?;
        Ok(Self { fen: fen.into(), half_made: (half_made != "-").then(|| half_made.into()), chance, margin: None })
    }
}

/// Labels the positions of a game with TD(λ), working backwards from the end.
pub fn samples_of<G: Trainable>(game: &PlayedGame, random: &mut Random) -> Result<Vec<Sample>, TrainingError> {
    let (mut samples, mut later_label) = (Vec::new(), None);
    for ply in game.plies.iter().rev() {
        let position = G::from_fen(&ply.fen)?;
        let candidates = ply.candidates(&position)?;
        let chance = candidates[0].score.chance();
        // A proved score needs no correction.
        let later = later_label.filter(|_| ply.was_followed() && candidates[0].score.proof().is_none());
        let correction = later.map_or(0.0, |later| TD_LAMBDA * (1.0 - later - chance));
        later_label = Some(chance + correction);
        // Adding a half gives a margin of 0 a sign.
        let margin = game.margin.zip(game.result.winner()).filter(|_| ply.was_followed());
        let margin =
            margin.map(|(moves, winner)| (moves as f32 + 0.5) * if winner == position.turn() { 1.0 } else { -1.0 });
        samples.extend(position.samples(&candidates, Hindsight { chance, correction, margin }, random));
    }
    Ok(samples)
}

/// Appends the label, the margin and the current evaluation as little-endian 16-bit integers, followed by the inputs.
/// The trainer uses the evaluation to verify its own implementation of the network.
pub fn write_value_row<G: Trainable>(
    sample: &Sample,
    options: &Options,
    memory: &mut Memory,
    rows: &mut Vec<u8>,
) -> Result<(), TrainingError> {
    let position = G::from_fen(&sample.fen)?;
    let half_made = sample.half_made.as_ref().map(|text| position.parse_move(text)).transpose()?;
    let mut inputs = Vec::new();
    if let Some(evaluation) = position.add_inputs(half_made, memory.state(), options, &mut inputs) {
        let margin = sample.margin.unwrap_or(0.0) * MARGIN_SCALE;
        let head = [(sample.chance * LABEL_SCALE).round() as i16, margin as i16, evaluation as i16];
        rows.extend(head.into_iter().flat_map(i16::to_le_bytes).chain(inputs));
    }
    Ok(())
}

pub fn write_policy_rows<G: Trainable>(
    game: &PlayedGame,
    random: &mut Random,
    rows: &mut Vec<u8>,
) -> Result<(), TrainingError> {
    for ply in &game.plies {
        let position = G::from_fen(&ply.fen)?;
        position.add_policy_rows(&ply.candidates(&position)?, random, rows);
    }
    Ok(())
}

pub fn write_effort_rows<G: Trainable>(
    game: &PlayedGame,
    options: &Options,
    pool: &mut Pool,
    random: &mut Random,
    rows: &mut Vec<u8>,
) -> Result<(), TrainingError> {
    for ply in &game.plies {
        pool.clear();
        G::from_fen(&ply.fen)?.add_effort_rows(options, pool.split(pool.bytes()).0, random, rows);
    }
    Ok(())
}
