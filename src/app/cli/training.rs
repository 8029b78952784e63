//! `kyudo training`: the engine's half of `scripts/train.py`.

use std::io::{self, Write};

use clap::Subcommand;
use serde::de::DeserializeOwned;

use super::common::{CliResult, GlobalFlags};
use crate::engine::Variant;
use crate::search::{Memory, Options, Pool, Sample};
use crate::util::lines::decoded_lines;
use crate::util::random::{Random, hash_text};

const EFFORT_MEBIBYTES: usize = 16;

#[derive(Subcommand)]
pub enum Training {
    /// Turn games or labelled positions on standard input into rows for the evaluation to learn
    Inputs,
    /// Turn games on standard input into rows for the policy to learn
    Policy,
    /// Solve endings from the Amazons games on standard input, as rows for the solver's network to learn
    Effort,
}

impl Training {
    pub fn run(self, variant: Variant, flags: GlobalFlags, options: Options) -> CliResult {
        if matches!(self, Self::Policy) {
            flags.refuse_search_flags("the policy's rows come from the games alone")?;
        }
        let trainer = variant.spec().training.ok_or("this game has no network to train")?;
        match self {
            Self::Inputs => {
                let mut memory = Memory::new(1)?;
                convert_lines(|line, random, rows| {
                    let samples =
                        if is_game(line) { (trainer.samples)(&game_of(line)?, random)? } else { vec![line.parse()?] };
                    samples.iter().try_for_each(|sample| (trainer.value_row)(sample, &options, &mut memory, rows))
                })
            }
            Self::Policy => convert_lines(|line, random, rows| {
                if is_game(line) {
                    (trainer.policy_rows)(&game_of(line)?, random, rows)
                } else {
                    Ok(line.parse::<Sample>().map(drop)?)
                }
            }),
            Self::Effort => {
                let mut pool = Pool::new(EFFORT_MEBIBYTES)?;
                convert_lines(|line, random, rows| {
                    (trainer.effort_rows)(&game_of(line)?, &options, &mut pool, random, rows)
                })
            }
        }
    }
}

/// A batch holds games as `kyudo selfplay` prints them, or labelled positions.
fn is_game(line: &str) -> bool {
    line.starts_with('{')
}

fn game_of<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    serde_json::from_str(line).map_err(|error| match error.is_eof() {
        true => "the game is cut short; delete the batch to have it played again".into(),
        false => error.to_string().replace(" at line 1 ", " at "),
    })
}

/// Writes the rows that `convert` makes of each line of standard input.
fn convert_lines(mut convert: impl FnMut(&str, &mut Random, &mut Vec<u8>) -> CliResult) -> CliResult {
    let (mut output, mut rows) = (io::BufWriter::new(io::stdout().lock()), Vec::new());
    for (number, line) in (1..).zip(decoded_lines(io::stdin().lock())) {
        let line = line?.map_err(|error| format!("line {number}: {error}"))?;
        if !line.is_empty() {
            let mut random = Random::new(hash_text([&line]));
            convert(&line, &mut random, &mut rows).map_err(|error| format!("line {number}: {error}"))?;
            output.write_all(&std::mem::take(&mut rows))?;
        }
    }
    Ok(output.flush()?)
}
