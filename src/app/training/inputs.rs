//! Turns labelled positions into rows of numbers, so that the trainer needs no rule of either game.

use std::error::Error;
use std::io::{BufRead, Write};

use crate::amazons::{AMAZON_PAIRS, MAX_AMAZONS, Stage, with_word};
use crate::engine::Variant;
use crate::game::Rules;
use crate::util::simd::with_cpu;
use crate::util::text::quote;
use crate::{amazons, onitama};

/// Labels are written in ten-thousandths.
const LABEL_SCALE: f32 = 10_000.0;

/// Writes a row of little-endian 32-bit integers for each line: the label, the engine's present
/// evaluation, by which the trainer checks its twin of the network, and the inputs.
pub fn write_inputs(variant: Variant, lines: impl BufRead, output: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut evaluator = None;
    for line in lines.lines() {
        let line = line?;
        let [label, fen, slide] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("{} is not a label, a FEN and a move with tabs between", quote(&line)).into());
        };
        let mut row = vec![(label.parse::<f32>()? * LABEL_SCALE).round() as i32];
        match variant {
            Variant::Onitama => add_onitama(&mut row, &onitama::Position::from_fen(fen)?, &mut evaluator),
            _ => add_amazons(&mut row, &amazons::Position::from_fen(fen)?, slide)?,
        }
        row.iter().try_for_each(|number| output.write_all(&number.to_le_bytes()))?;
    }
    Ok(())
}

/// The counts, then the rows that the amazons pick, padded with -1.
fn add_amazons(row: &mut Vec<i32>, position: &amazons::Position, slide: &str) -> Result<(), Box<dyn Error>> {
    let slide = (slide != "-").then(|| position.parse_move(slide)).transpose()?;
    with_word!(position, |geometry, board| with_cpu!(|cpu| {
        let (board, stage) = match slide {
            Some(action) => (board.slide(action.from, action.to), Stage::ToShoot(action.to)),
            None => (board, Stage::ToSlide),
        };
        let mut evaluator = amazons::Evaluator::new(cpu, geometry);
        row.push(evaluator.evaluate(board, stage));
        let inputs = amazons::Inputs { features: evaluator.features(), lane: 0, board: &board, stage };
        row.extend(inputs.counts().iter().copied().map(i32::from));
        let length = row.len() + 2 * MAX_AMAZONS * AMAZON_PAIRS;
        inputs.for_each_amazon_row(|index| row.push(index as i32));
        row.resize(length, -1);
    }));
    Ok(())
}

/// Nine sets of squares: each side's men, master and attacks, and the three sets of steps.
fn add_onitama(row: &mut Vec<i32>, position: &onitama::Position, known: &mut Option<onitama::Evaluator>) {
    known.take_if(|evaluator| evaluator.cards != position.cards());
    let evaluator = known.get_or_insert_with(|| onitama::Evaluator::new(position.cards()));
    row.push(with_cpu!(|cpu| evaluator.evaluate(cpu, position, position.threats())));
    let onitama::Inputs { men, masters, attacks } = onitama::Inputs::new(position, position.threats());
    let steps = onitama::step_sets(position.arrangement.lay_out(position.cards()));
    row.extend([men, masters, attacks].as_flattened().iter().chain(&steps).map(|&set| set as i32));
}
