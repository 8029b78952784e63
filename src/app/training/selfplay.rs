//! Plays games and labels their positions with the mover's chance of winning.

use std::io::{self, Write};

use crate::engine::{AnyGame, DEFAULT_REPETITIONS, Variant};
use crate::game::{Grid, History, Rules};
use crate::onitama::Deal;
use crate::search::{Limits, Line, Memory, Request, Score, Searchable, Signals};
use crate::util::random::{Random, combine};
use crate::{amazons, onitama};

/// How much of a label comes from the next position's label rather than from its own search.
const HINDSIGHT: f64 = 0.75;
const MAX_PLIES: usize = 160;
/// One move in so many is random, which leads to positions that good play avoids.
const BLUNDER_INTERVAL: usize = 25;

pub struct SelfPlay {
    pub memory: Memory,
    pub nodes: u64,
}

struct Sample {
    fen: String,
    /// For an Amazons turn that is half made: the whole move, of which only the slide counts.
    slide_of: Option<String>,
    /// The chance of the side that moves in the game, which need not be the one to move in `fen`.
    chance: f64,
    is_opponents_turn: bool,
}

impl Sample {
    fn of<G: Rules>(position: &G, chance: f64, is_opponents_turn: bool) -> Self {
        Self { fen: position.to_string(), slide_of: None, chance, is_opponents_turn }
    }
}

struct SampledPly {
    chance: f64,
    /// Whether the game went on with the move that `chance` is for.
    followed: bool,
    samples: Vec<Sample>,
}

fn chance(score: Score) -> f64 {
    1.0 / (1.0 + (-f64::from(score.rank()) / 200.0).exp())
}

/// A small rectangle with amazons anywhere, so that the network also knows crowded boards.
fn small_board(random: &mut Random) -> String {
    let (files, ranks, amazons) = (4 + random.below(3), 4 + random.below(4), 1 + random.below(4).max(random.below(4)));
    let mut cells =
        [vec![Some('Q'); amazons], vec![Some('q'); amazons], vec![None; files * ranks - 2 * amazons]].concat();
    random.shuffle(&mut cells);
    Grid { files: files as u8, ranks: ranks as u8, cells }.to_string()
}

type Sampler<G> = fn(&mut SelfPlay, &G, &Line<<G as Rules>::Move>, &mut Random) -> Vec<Sample>;

impl SelfPlay {
    /// Plays the game that `seed` stands for and writes its samples.
    pub fn write_game(&mut self, variant: Variant, seed: u64, output: &mut impl Write) -> io::Result<()> {
        let mut random = Random::new(combine(seed, variant as u64));
        let mut game = variant.start(Deal::shuffled(random.word(), None));
        if variant == Variant::Amazons6 && random.below(4) > 0 {
            game = variant.game_from(&small_board(&mut random)).expect("the board is valid");
        }
        (0..random.below(7)).for_each(|_| game.play_random(&mut random));
        self.memory.forget();
        let plies = match game {
            AnyGame::Amazons(history) => self.play(history, &mut random, Self::sample_amazons),
            AnyGame::Onitama(history) => self.play(history, &mut random, Self::sample_onitama),
        };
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
                writeln!(output, "{label:.4}\t{}\t{}", sample.fen, sample.slide_of.as_deref().unwrap_or("-"))?;
            }
        }
        Ok(())
    }

    fn play<G: Searchable>(
        &mut self,
        mut history: History<G>,
        random: &mut Random,
        sample: Sampler<G>,
    ) -> Vec<SampledPly> {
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
                chance: chance(line.score),
                followed,
                samples: sample(self, &position, &line, random),
            });
        }
        plies
    }

    fn search<G: Searchable>(&mut self, position: &G, moves: Vec<G::Move>, nodes: u64) -> Line<G::Move> {
        let request = Request { moves, ..Request::new(*position, Limits { nodes: Some(nodes), ..Limits::default() }) };
        self.memory.search(&request, &Signals::default(), &|_| ()).best().clone()
    }

    /// The search asks the evaluation only about quiet positions.
    fn sample_onitama(
        &mut self,
        position: &onitama::Position,
        line: &Line<onitama::Move>,
        _: &mut Random,
    ) -> Vec<Sample> {
        let quiet =
            !position.is_threatened() && !position.is_capture(line.moves[0]) && line.score.rank().abs() < 29_996;
        quiet.then(|| Sample::of(position, chance(line.score), false)).into_iter().collect()
    }

    /// The evaluation has to rank bad slides and shots as well as good ones, so besides the move
    /// played this labels another slide and another shot.
    fn sample_amazons(
        &mut self,
        position: &amazons::Position,
        line: &Line<amazons::Move>,
        random: &mut Random,
    ) -> Vec<Sample> {
        let moves = position.legal_moves();
        let sharing_slide = |with: amazons::Move| {
            moves.iter().copied().filter(|other| (other.from, other.to) == (with.from, with.to)).collect::<Vec<_>>()
        };
        let shots = sharing_slide(line.moves[0]);
        let other_shot = self.search(position, vec![shots[random.below(shots.len())]], self.nodes / 4);
        let other_slide = self.search(position, sharing_slide(moves[random.below(moves.len())]), self.nodes / 4);

        let after = |line: &Line<amazons::Move>| Sample::of(&position.play(line.moves[0]), chance(line.score), true);
        let halfway = |line: &Line<amazons::Move>| Sample {
            slide_of: Some(position.move_text(line.moves[0])),
            ..Sample::of(position, chance(line.score), false)
        };
        vec![halfway(line), halfway(&other_slide), after(line), after(&other_slide), after(&other_shot)]
    }
}
