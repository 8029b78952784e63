//! What the Amazons network learns from.

use super::board::{MAX_AMAZONS, Move, Stage};
use super::eval::{AMAZON_PAIRS, Evaluator, Inputs};
use super::mcts::MctsState;
use super::position::{Position, with_word};
use crate::game::{Grid, Rules};
use crate::search::{Options, RootLine, Sample, SelfPlay, Trainable};
use crate::util::random::Random;
use crate::util::simd::with_cpu;

/// Mostly a small rectangle with amazons anywhere, so that the network also knows crowded boards.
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
    /// The evaluation has to rank bad slides and shots as well as good ones, so besides the move
    /// played this labels another slide and another shot.
    fn samples(&self, line: &RootLine<Move>, self_play: &mut SelfPlay, random: &mut Random) -> Vec<Sample> {
        let (moves, nodes) = (self.legal_moves(), self_play.nodes / 4);
        let sharing_slide = |with: Move| {
            moves.iter().copied().filter(|other| (other.from, other.to) == (with.from, with.to)).collect::<Vec<_>>()
        };
        let shots = sharing_slide(line.moves[0]);
        let other_shot = self_play.search(self, vec![shots[random.below(shots.len())]], nodes);
        let other_slide = self_play.search(self, sharing_slide(moves[random.below(moves.len())]), nodes);

        let after = |line: &RootLine<Move>| Sample::of(&self.play(line.moves[0]), line.score, true);
        let halfway = |line: &RootLine<Move>| Sample::halfway(self, line.moves[0], line.score);
        vec![halfway(line), halfway(&other_slide), after(line), after(&other_slide), after(&other_shot)]
    }

    /// The counts, then the rows that the amazons pick, padded with -1.
    fn add_inputs(&self, half_made: Option<Move>, _: &mut MctsState, options: &Options, row: &mut Vec<i32>) {
        with_word!(self, |geometry, board| with_cpu!(options.instruction_set, |cpu| {
            let (board, stage) = match half_made {
                Some(action) => (board.slide(action.from, action.to), Stage::ToShoot(action.to)),
                None => (board, Stage::ToSlide),
            };
            let mut evaluator = Evaluator::new(cpu, geometry, options.networks.get());
            row.push(evaluator.evaluate(board, stage));
            let inputs = Inputs { features: evaluator.features(), lane: 0, board: &board, stage };
            row.extend(inputs.counts().iter().copied().map(i32::from));
            let length = row.len() + 2 * MAX_AMAZONS * AMAZON_PAIRS;
            inputs.for_each_amazon_row(|index| row.push(index as i32));
            row.resize(length, -1);
        }));
    }
}
