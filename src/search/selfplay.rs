//! Training data: games that kyudo plays against itself, with each position labelled by the
//! mover's chance of winning, and those labelled positions as a network's inputs.

use std::error::Error;
use std::io::{self, BufRead, Write};

use super::findings::RootLine;
use super::limits::Limits;
use super::memory::Memory;
use super::request::{Options, Request};
use super::score::Score;
use super::searchable::Searchable;
use super::signals::Signals;
use crate::game::{DEFAULT_REPETITIONS, History, Move, Rules};
use crate::util::random::Random;
use crate::util::text::quote;

/// How much of a label comes from the next position's label rather than from its own search.
const HINDSIGHT: f64 = 0.75;
const MAX_PLIES: usize = 160;
/// One move in so many is random, which leads to positions that good play avoids.
const BLUNDER_INTERVAL: usize = 25;

/// Labels are written in ten-thousandths.
const LABEL_SCALE: f32 = 10_000.0;

/// A game whose network learns from self-play.
pub trait Trainable: Searchable {
    /// What to learn from a position whose search gave `line`.
    fn samples(&self, line: &RootLine<Self::Move>, self_play: &mut SelfPlay, random: &mut Random) -> Vec<Sample>;

    /// Adds to `row` the present evaluation, by which the trainer checks its twin of the network,
    /// and then the inputs. `half_made` is that of the [`Sample`].
    fn add_inputs(
        &self,
        half_made: Option<Self::Move>,
        state: &mut Self::SearchState,
        options: &Options,
        row: &mut Vec<i32>,
    );
}

pub struct SelfPlay {
    pub memory: Memory,
    pub options: Options,
    pub nodes: u64,
}

pub struct Sample {
    fen: String,
    /// For a turn that is half made: the whole move, of which only the first half counts.
    half_made: Option<Move>,
    /// The chance of the side that moves in the game, which need not be the one to move in `fen`.
    chance: f64,
    is_opponents_turn: bool,
}

impl Sample {
    pub fn of<G: Rules>(position: &G, score: Score, is_opponents_turn: bool) -> Self {
        Self { fen: position.to_string(), half_made: None, chance: score.chance(), is_opponents_turn }
    }

    pub fn halfway<G: Rules>(position: &G, action: G::Move, score: Score) -> Self {
        Self { half_made: Some(Move::of(position, action)), ..Self::of(position, score, false) }
    }
}

struct SampledPly {
    chance: f64,
    /// Whether the game went on with the move that `chance` is for.
    followed: bool,
    samples: Vec<Sample>,
}

impl SelfPlay {
    /// Plays a game from `fen` and a few random moves, and writes its samples.
    pub fn write_game<G: Trainable>(
        &mut self,
        fen: &str,
        random: &mut Random,
        output: &mut dyn Write,
    ) -> io::Result<()> {
        let mut history = History::new(G::from_fen(fen).map_err(io::Error::other)?);
        for _ in 0..random.below(7) {
            random.pick(&history.current().legal_moves()).into_iter().for_each(|&action| history.push(action));
        }
        self.memory.forget();
        let plies = self.play(history, random);
        let mut later_label = None;
        for ply in plies.iter().rev() {
            let hindsight =
                later_label.filter(|_| ply.followed).map_or(0.0, |later| HINDSIGHT * (1.0 - later - ply.chance));
            later_label = Some(ply.chance + hindsight);
            for sample in &ply.samples {
                // What hindsight says of a position holds for its neighbours too, as far as they are as open.
                let openness = |chance: f64| chance * (1.0 - chance) + 1e-6;
                let share = (openness(sample.chance) / openness(ply.chance)).min(1.0);
                let label = (sample.chance + hindsight * share).clamp(0.0, 1.0);
                let label = if sample.is_opponents_turn { 1.0 - label } else { label };
                let half_made = sample.half_made.map_or("-".into(), |action| action.to_string());
                writeln!(output, "{label:.4}\t{}\t{half_made}", sample.fen)?;
            }
        }
        Ok(())
    }

    fn play<G: Trainable>(&mut self, mut history: History<G>, random: &mut Random) -> Vec<SampledPly> {
        let mut plies = Vec::new();
        let mut proved_plies = 0;
        while history.ending(DEFAULT_REPETITIONS).is_none() && plies.len() < MAX_PLIES && proved_plies < 4 {
            let position = *history.current();
            let moves = position.legal_moves();
            let line = self.search(&position, moves.clone(), self.nodes);
            proved_plies += usize::from(line.score.mate().is_some());
            let followed = random.below(BLUNDER_INTERVAL) > 0;
            history.push(if followed { line.moves[0] } else { moves[random.below(moves.len())] });
            plies.push(SampledPly {
                chance: line.score.chance(),
                followed,
                samples: position.samples(&line, self, random),
            });
        }
        plies
    }

    pub fn search<G: Searchable>(&mut self, position: &G, moves: Vec<G::Move>, nodes: u64) -> RootLine<G::Move> {
        let request = Request { moves, options: self.options.clone(), ..Request::new(*position, Limits::nodes(nodes)) };
        self.memory.search(&request, &Signals::default(), &|_| ()).best().clone()
    }
}

/// Writes a row of little-endian 32-bit integers for each labelled line, so that the trainer needs no rule.
pub fn write_inputs<G: Trainable>(
    options: &Options,
    lines: &mut dyn BufRead,
    output: &mut dyn Write,
) -> Result<(), Box<dyn Error>> {
    let mut state = G::SearchState::default();
    for line in lines.lines() {
        let line = line?;
        let [label, fen, half_made] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{} is not a label, a FEN and a move with tabs between", quote(&line)).into());
        };
        let mut row = vec![(label.parse::<f32>()? * LABEL_SCALE).round() as i32];
        let position = G::from_fen(fen)?;
        let half_made = (half_made != "-").then(|| position.parse_move(half_made)).transpose()?;
        position.add_inputs(half_made, &mut state, options, &mut row);
        row.iter().try_for_each(|number| output.write_all(&number.to_le_bytes()))?;
    }
    Ok(())
}
