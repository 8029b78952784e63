//! From a typed reply to its lines.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process;
use std::time::Duration;

use super::command::Dialect;
use super::diagram::{Colours, diagram};
use super::options;
use crate::engine::{Conclusion, Event, Variant};
use crate::game::State;
use crate::search::{Info, Progress, Proof, Score};
use crate::util::simd;
use crate::util::text::for_log;

/// Prints a reply at once. Without a reader there is nothing left to do.
pub fn say(reply: Reply) {
    let text = reply.to_string();
    text.lines().for_each(|line| log::debug!(">> {}", for_log(line)));
    let mut stdout = io::stdout().lock();
    if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
        process::exit(0);
    }
}

pub enum Reply<'a> {
    Handshake(Dialect, Variant),
    ReadyOk,
    Response(&'a dyn Display),
    Error(&'a dyn Display),
    CutShortByQuit,
    TablebaseMemory { mebibytes: usize },
    Board(&'a State),
    Evaluation { mover: &'a str, centipawns: i32 },
    Help,
    Event(Event),
    Conclusion(Conclusion),
}

impl Display for Reply<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Handshake(dialect, variant) => {
                writeln!(f, "id name kyudo {}", env!("CARGO_PKG_VERSION"))?;
                writeln!(f, "id author the kyudo developers")?;
                options::announcements(*variant).try_for_each(|option| writeln!(f, "{option}"))?;
                writeln!(f, "{}ok", dialect.name())
            }
            Self::ReadyOk => writeln!(f, "readyok"),
            Self::Response(answer) => writeln!(f, "{}", format!("response {answer}").trim_end()),
            Self::Error(error) => writeln!(f, "info string ERROR: {error}"),
            Self::CutShortByQuit => {
                writeln!(f, "info string quit cut the search short; a script should leave quit out, and ends by itself")
            }
            Self::TablebaseMemory { mebibytes } => {
                writeln!(
                    f,
                    "info string tablebase: needs {mebibytes} MiB beside Hash, and is built during long searches"
                )
            }
            Self::Board(state) => writeln!(f, "{}\nFen: {}", diagram(state, Colours::Plain), state.fen),
            Self::Evaluation { mover, centipawns } => {
                writeln!(f, "Evaluation: {centipawns:+} cp for {mover} ({})", simd::name())
            }
            Self::Help => f.write_str(include_str!("help.txt")),
            Self::Event(event) => write_event(f, event),
            Self::Conclusion(conclusion) => write_conclusion(f, conclusion),
        }
    }
}

fn per_second(nodes: u64, time: Duration) -> u128 {
    u128::from(nodes) * 1_000_000 / time.as_micros().max(1)
}

fn write_event(f: &mut fmt::Formatter, event: &Event) -> fmt::Result {
    match event {
        Event::Search(Progress::Info(Info { depth, seldepth, multipv, nodes, time, line })) => {
            let (score, nps, time) = (line.score, per_second(*nodes, *time), time.as_millis());
            write!(f, "info depth {depth} seldepth {seldepth} multipv {multipv} score {score}")?;
            writeln!(f, " nodes {nodes} nps {nps} time {time} pv {}", line.moves.join(" "))
        }
        Event::Search(Progress::Tablebase(progress)) => {
            let (men, percent) = (progress.men, progress.percent_decided);
            let state = if progress.complete { "complete".into() } else { format!("at ply {}", progress.plies) };
            writeln!(f, "info string tablebase: {men} men {state}, {percent}% of positions decided")
        }
        Event::GameOver => writeln!(f, "info depth 0 score mate 0"),
        Event::Perft { action, count } => writeln!(f, "{action}: {count}"),
        Event::Bench { variant, nodes, time } => {
            writeln!(f, "info string {variant}: nodes {nodes} nps {} ({})", per_second(*nodes, *time), simd::name())
        }
    }
}

fn write_conclusion(f: &mut fmt::Formatter, conclusion: &Conclusion) -> fmt::Result {
    match conclusion {
        Conclusion::Move { best, ponder, verdict } => {
            match verdict {
                Some(Proof::Win(_)) => writeln!(f, "info string solved win")?,
                Some(Proof::Loss(_)) => writeln!(f, "info string solved loss")?,
                Some(Proof::Draw) => writeln!(f, "info string solved draw")?,
                None => {}
            }
            match ponder {
                Some(ponder) => writeln!(f, "bestmove {best} ponder {ponder}"),
                None => writeln!(f, "bestmove {best}"),
            }
        }
        Conclusion::NoMove => writeln!(f, "bestmove (none)"),
        Conclusion::Perft(total) => writeln!(f, "\nNodes searched: {total}"),
        Conclusion::Bench { nodes, time } => writeln!(f, "{nodes} nodes {} nps", per_second(*nodes, *time)),
        Conclusion::Unfinished => Ok(()),
    }
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.mate() {
            Some(moves) => write!(f, "mate {moves}"),
            None => write!(f, "cp {}", self.rank()),
        }
    }
}
