//! `kyudo solve`: its arguments and its result.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, value_parser};
use indicatif::HumanCount;
use serde_json::json;

use super::common::CliResult;
use crate::app::arena::Shard;
use crate::app::solve::{Checked, Folder, Outcome, Resources, Tree, check, prove, read_position};
use crate::engine::{Game, Variant};
use crate::game::Rules;
use crate::onitama::{Position, SharedTable, TableFolder};
use crate::search::Options;
use crate::util::memory::{self, MEBIBYTE};
use crate::util::threads::cores;

const DEFAULT_MEBIBYTES_PER_THREAD: usize = 256;
/// Enough for a table of six men.
const LEAST_DEFAULT_ONITAMA_MEBIBYTES: usize = 1536;
/// In a close Amazons position, a rating chooses the move better than a long job does.
const AMAZONS_JOB_NODES: u64 = 6_000_000;
const ONITAMA_JOB_NODES: u64 = 30_000_000;

pub const EXAMPLES: &str = "\
Examples:
  kyudo solve '1q1q1/q3q/5/5/Q3Q/1Q1Q1 w' --game amazons --dir 5x6
  kyudo solve startpos moves c1e3,e3e4 --game amazons6 --dir 6x6 --shard 3/64
  kyudo solve --check --dir 5x6";

#[derive(Args)]
pub struct SolveArguments {
    /// A FEN or startpos, optionally followed by `moves M...` [default: the folder's position]
    position: Vec<String>,
    /// The folder that keeps the proof. A proof that is already there is resumed
    #[arg(long)]
    dir: PathBuf,
    /// Check the folder's proof with the independent checker. Exits with 1 if it is unfinished or invalid
    #[arg(long)]
    check: bool,
    /// Print a small .proof file, with only the positions within so many plies, and do no work
    #[arg(long, value_name = "PLIES", conflicts_with_all = ["check", "json", "shard"])]
    top: Option<usize>,
    /// Do only part I of N. To merge the parts, copy their files into one folder
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// The number of threads [default: one for each core]
    #[arg(long, value_parser = value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// The memory for all threads' tables together [default: 256 for each thread, and at least 1536 in Onitama]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u32).range(2..=1 << 20))]
    hash: Option<u32>,
    /// The solver's nodes for one job. A position that needs more is split into further jobs [default: 6 million
    /// in Amazons, 30 million in Onitama]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), conflicts_with = "check")]
    job_nodes: Option<u64>,
    /// A folder of Onitama tablebases, as `kyudo tablebase` writes them
    #[arg(long, value_name = "FOLDER")]
    tablebases: Option<PathBuf>,
    /// Let the Onitama check believe the wins in tablebases, instead of playing them out
    #[arg(long, requires = "check")]
    trust_tablebases: bool,
    /// Print the result as a JSON object
    #[arg(long)]
    json: bool,
}

impl SolveArguments {
    pub fn run(&self, variant: Option<Variant>, options: Options) -> CliResult {
        let read = || read_position(&self.position.join(" "), variant);
        let game = (!self.position.is_empty()).then(read).transpose();
        let game = game.map_err(|error| format!("cannot use the position (FEN|startpos [moves M...]): {error}"))?;
        let mut folder = Folder::open(&self.dir, game)?;
        let stored = folder.tree.game.variant();
        if let Some(variant) = variant.filter(|&variant| variant != stored) {
            return Err(format!("the proof's position is in {stored}, not in {variant}").into());
        }
        if let Some(plies) = self.top {
            return Ok(write!(io::stdout(), "{}", folder.top(plies))?);
        }
        let resources = self.resources(&folder.tree.game, options)?;
        if !self.check {
            prove(&mut folder, &resources)?;
            return Ok(self.print(&folder.tree, None)?);
        }
        let checked = check(&folder.tree, &resources, self.trust_tablebases)?;
        self.print(&folder.tree, Some(checked))?;
        folder.tree.root.result.map(drop).ok_or_else(|| "the proof is unfinished".into())
    }

    fn resources(&self, game: &Game, options: Options) -> Result<Resources, String> {
        let most_threads = self.hash.map_or(usize::MAX, |hash| hash as usize / 2);
        let threads = self.threads.map_or_else(|| cores().min(most_threads), usize::from);
        if threads > most_threads {
            return Err(format!("{threads} threads need a --hash of at least {}", 2 * threads));
        }
        let cards = Position::from_fen(&game.fen()).ok().map(|onitama| onitama.cards);
        let (least, usual_nodes) = match cards {
            Some(_) => (LEAST_DEFAULT_ONITAMA_MEBIBYTES, ONITAMA_JOB_NODES),
            None => (0, AMAZONS_JOB_NODES),
        };
        let hash = self.hash.map_or((threads * DEFAULT_MEBIBYTES_PER_THREAD).max(least), |hash| hash as usize);
        let bytes = hash.saturating_mul(MEBIBYTE);
        memory::reserve(bytes).map_err(|error| format!("{error}; lower --hash"))?;
        // The table takes at most half, and each thread needs 2 MiB of the rest.
        let has_room = self.tablebases.is_none() && hash >= 4 * threads;
        let shared_table = cards.filter(|_| has_room).and_then(|cards| SharedTable::within(bytes, cards)).map(Arc::new);
        let mebibytes = (bytes - shared_table.as_ref().map_or(0, |table| table.bytes())) / MEBIBYTE / threads;
        if let Some(folder) = &self.tablebases {
            let opened = TableFolder::open(folder);
            let (_, notes) = opened.map_err(|error| format!("cannot read the folder {}: {error}", folder.display()))?;
            notes.iter().for_each(|note| _ = writeln!(io::stderr(), "tablebases: {note}"));
        }
        let (shard, job_nodes, tablebases) =
            (self.shard, self.job_nodes.unwrap_or(usual_nodes), self.tablebases.clone());
        Ok(Resources { threads, mebibytes, shard, job_nodes, tablebases, shared_table, options })
    }

    fn print(&self, tree: &Tree, checked: Option<Checked>) -> io::Result<()> {
        let (root, mut out) = (&tree.root, io::stdout());
        let best = root.best.map(|action| action.to_string());
        if self.json {
            let (variant, fen, checked) =
                (tree.game.variant().name(), tree.game.fen(), checked.map(|checked| checked.positions));
            let object = json!({
                "variant": variant, "fen": fen, "result": root.result, "move": best, "nodes": root.spent, "checked": checked
            });
            return writeln!(out, "{object}");
        }
        let (players, best) = (tree.game.state_without_moves().players, best.unwrap_or_default());
        let mover = &[players.p1, players.p2][tree.game.turn().index()];
        match root.result {
            Some(Outcome::Win) => writeln!(out, "{mover} wins with {best}")?,
            Some(Outcome::Draw) => writeln!(out, "{mover} draws with {best}")?,
            Some(Outcome::Loss) => writeln!(out, "{mover} loses")?,
            None => writeln!(out, "Not proved yet: {}", tree.progress())?,
        }
        let Shard { index, count } = self.shard;
        let part = if count > 1 { format!("Part {index} of {count}: ") } else { String::new() };
        match checked {
            Some(Checked { proofs: 0, .. }) => Ok(()),
            Some(Checked { positions, .. }) => {
                let positions = HumanCount(positions as u64);
                let or_table = if self.trust_tablebases { " or a tablebase's win" } else { "" };
                writeln!(
                    out,
                    "{part}Checked {positions} positions to the end of the game{or_table}, and found no error"
                )
            }
            None if root.result.is_none() => {
                writeln!(
                    out,
                    "Part {index} of {count} is done. Put the .proof files of all parts in one folder, and omit --shard"
                )
            }
            None => Ok(()),
        }
    }
}
