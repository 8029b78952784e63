//! `kyudo convert`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::common::CliResult;
use super::inputs::{EncodingArgument, Problems};
use crate::engine::Variant;
use crate::record::Sgf;

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// For both games
    Pgn,
    /// For Amazons
    Sgf,
}

#[derive(Args)]
pub struct ConvertArguments {
    /// PGN, SGF, championship records, Botzone logs, Litama states or FENs; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The format to write
    #[arg(long, value_name = "FORMAT", default_value = "pgn", ignore_case = true)]
    to: Target,
    #[command(flatten)]
    encoding: EncodingArgument,
}

impl ConvertArguments {
    pub fn run(self, variant: Option<Variant>) -> CliResult {
        let (mut output, mut problems) = (BufWriter::new(io::stdout().lock()), Problems::new(self.encoding));
        problems.for_each_game(&self.files, variant, |checked| match self.to {
            Target::Pgn => write!(output, "{}", checked.record).map(Ok),
            Target::Sgf => Sgf::of(&checked).map_or_else(|cause| Ok(Err(cause)), |sgf| write!(output, "{sgf}").map(Ok)),
        })?;
        output.flush()?;
        problems.conclude("the valid records are written")
    }
}
