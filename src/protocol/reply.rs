//! The protocol's replies, their text, and the sink that they are written to.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::time::Duration;

use super::command::Dialect;
use super::diagram::{Colours, Diagram};
use super::options;
use crate::engine::Variant;
use crate::game::{Move, Side, State};
use crate::search::{Chances, Curve, Findings, Progress, Proof, Score};
use crate::util::simd::InstructionSet;
use crate::util::text::for_log;

/// One or more lines of output. `Progress` with a `Curve` adds `wdl` to each score.
pub enum Reply<'a> {
    Handshake(Dialect, Variant),
    ReadyOk,
    Response(&'a dyn Display),
    Error(&'a dyn Display),
    Info(&'a str),
    Board(&'a State),
    Evaluation { mover: &'a str, centipawns: i32, instruction_set: InstructionSet },
    Help,
    Progress(Progress<Move>, Option<Curve>),
    GameOver { shows_wdl: bool },
    Perft { action: Move, count: u64 },
    Bench { variant: Variant, nodes: u64, time: Duration, instruction_set: InstructionSet },
    Conclusion(Conclusion),
}

impl Display for Reply<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Handshake(dialect, variant) => {
                writeln!(f, "id name kyudo {}", env!("CARGO_PKG_VERSION"))?;
                writeln!(f, "id author the kyudo developers")?;
                options::announcements(*dialect, *variant).try_for_each(|option| writeln!(f, "{option}"))?;
                writeln!(f, "{}ok", dialect.name())
            }
            Self::ReadyOk => writeln!(f, "readyok"),
            Self::Response(answer) => writeln!(f, "{}", format!("response {answer}").trim_end()),
            Self::Error(error) => writeln!(f, "info string ERROR: {error}"),
            Self::Info(text) => writeln!(f, "info string {text}"),
            Self::Board(state) => {
                writeln!(f, "{}\nFen: {}", Diagram { state, colours: Colours::Plain, seat: Side::P1 }.tall(), state.fen)
            }
            Self::Evaluation { mover, centipawns, instruction_set } => {
                writeln!(f, "Evaluation: {centipawns:+} cp for {mover} ({})", instruction_set.name())
            }
            Self::Help => f.write_str(include_str!("help.txt")),
            Self::Progress(Progress::Findings(findings), curve) => write_findings(f, findings, *curve),
            Self::Progress(Progress::Note(text), _) => writeln!(f, "info string {text}"),
            Self::GameOver { shows_wdl } => {
                writeln!(f, "info depth 0 score mate 0{}", if *shows_wdl { " wdl 0 0 1000" } else { "" })
            }
            Self::Perft { action, count } => writeln!(f, "{action}: {count}"),
            Self::Bench { variant, nodes, time, instruction_set } => {
                let nps = per_second(*nodes, *time);
                writeln!(f, "info string {variant}: nodes {nodes} nps {nps} ({})", instruction_set.name())
            }
            Self::Conclusion(conclusion) => write_conclusion(f, conclusion),
        }
    }
}

fn per_second(nodes: u64, time: Duration) -> u128 {
    u128::from(nodes) * 1_000_000 / time.as_micros().max(1)
}

fn write_findings(f: &mut fmt::Formatter, findings: &Findings<Move>, curve: Option<Curve>) -> fmt::Result {
    let (depth, seldepth, nodes) = (findings.depth, findings.seldepth, findings.nodes);
    let (nps, time) = (per_second(nodes, findings.time), findings.time.as_millis());
    for (place, line) in (1..).zip(findings.lines()) {
        // Some hosts take a zero score with a one-move line for the end of a drawn game.
        let looks_drawn = place == 1 && line.score == Score::Estimate(0) && line.moves.len() == 1;
        let score = if looks_drawn { Score::Estimate(1) } else { line.score };
        write!(f, "info depth {depth} seldepth {seldepth} multipv {place} score {score}")?;
        if let Some(Chances { win, draw, loss }) = curve.map(|curve| curve.chances(line.score)) {
            write!(f, " wdl {win} {draw} {loss}")?;
        }
        write!(f, " nodes {nodes} nps {nps} time {time} pv")?;
        line.moves.iter().try_for_each(|action| write!(f, " {action}"))?;
        writeln!(f)?;
    }
    Ok(())
}

/// A job's final output. A perft or benchmark that was stopped is `Unfinished`, and prints no total.
pub enum Conclusion {
    Move { best: Move, ponder: Option<Move>, verdict: Option<Proof>, margin: Option<u32> },
    NoMove,
    Perft(u64),
    Bench { nodes: u64, time: Duration },
    Unfinished,
}

fn write_conclusion(f: &mut fmt::Formatter, conclusion: &Conclusion) -> fmt::Result {
    match conclusion {
        Conclusion::Move { best, ponder, verdict, margin } => {
            if let Some(margin) = margin {
                writeln!(f, "info string margin {margin}")?;
            }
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

/// Where the protocol's lines go.
#[derive(Clone)]
pub struct Sink(Arc<dyn Fn(&str) + Send + Sync>);

impl Sink {
    /// `write` receives one complete reply at a time, including its final line feed. Any thread may call it.
    pub fn new(write: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(write))
    }

    pub fn say(&self, reply: Reply) {
        let text = reply.to_string();
        text.lines().for_each(|line| log::debug!(">> {}", for_log(line)));
        self.0(&text);
    }
}
