//! Parses the lines that an engine prints, including the options that it announces. Unknown words are skipped.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

use crate::search::Chances;
use crate::util::text::{excerpt, quote};
use crate::util::words::{Words, integer};

/// How many characters of a principal variation are kept.
const MAX_PV: usize = 300;
/// Larger scores and depths are clamped to this.
const MAX_NUMBER: i32 = 999_999;

/// A score as an engine reports it, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReportedScore {
    Centipawns(i32),
    Mate(i32),
}

impl ReportedScore {
    /// A mate counts as more centipawns than any engine reports.
    pub fn centipawns(self) -> i32 {
        match self {
            Self::Centipawns(centipawns) => centipawns,
            Self::Mate(1..) => MAX_NUMBER + 1,
            Self::Mate(_) => -MAX_NUMBER - 1,
        }
    }
}

/// Formats the score as in match records: `+0.35` or `-M4`.
impl fmt::Display for ReportedScore {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Centipawns(centipawns) => write!(f, "{:+.2}", f64::from(centipawns) / 100.0),
            Self::Mate(moves) => write!(f, "{}M{}", if moves > 0 { '+' } else { '-' }, moves.unsigned_abs()),
        }
    }
}

/// An `info` line that has a score.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Info {
    /// 1 for the best line.
    pub multipv: i32,
    /// A mate that is only a bound proves nothing, and is `None`.
    pub score: Option<ReportedScore>,
    pub depth: Option<i32>,
    pub nodes: Option<u64>,
    /// As JSON, the expected score from 0 to 1.
    #[serde(rename = "chance", serialize_with = "as_points")]
    pub chances: Option<Chances>,
    pub pv: String,
}

fn as_points<S: Serializer>(chances: &Option<Chances>, serializer: S) -> Result<S::Ok, S::Error> {
    chances.map(Chances::points).serialize(serializer)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EngineLine<'a> {
    /// `uciok`, `ugiok` or `readyok`, in lower case.
    Acknowledgement(String),
    Option(EngineOption),
    Info(Info),
    /// The move, and the reply that the engine expects.
    BestMove(&'a str, Option<&'a str>),
    Response(&'a str),
    Error(&'a str),
    /// Any other `info string`.
    Remark(&'a str),
    Other,
}

pub fn parse(line: &str) -> EngineLine<'_> {
    let mut words = Words(line);
    let first = words.next().unwrap_or_default().to_ascii_lowercase();
    match first.as_str() {
        "uciok" | "ugiok" | "readyok" => EngineLine::Acknowledgement(first),
        "bestmove" => {
            EngineLine::BestMove(words.next().unwrap_or_default(), words.skip_while(|&word| word != "ponder").nth(1))
        }
        "response" => EngineLine::Response(words.rest()),
        "option" if words.next() == Some("name") => EngineLine::Option(EngineOption::parse(words.rest())),
        "info" => info(words),
        _ => EngineLine::Other,
    }
}

fn info(mut words: Words<'_>) -> EngineLine<'_> {
    let (mut info, mut is_bound) = (Info { multipv: 1, ..Info::default() }, false);
    while let Some(word) = words.next() {
        let mut number = || {
            words.next().and_then(integer).map(|number| number.clamp((-MAX_NUMBER).into(), MAX_NUMBER.into()) as i32)
        };
        match word.to_ascii_lowercase().as_str() {
            "depth" => info.depth = number(),
            "nodes" => info.nodes = words.next().and_then(|number| number.parse().ok()),
            "cp" => info.score = number().map(ReportedScore::Centipawns),
            "mate" => info.score = number().map(ReportedScore::Mate),
            "wdl" => {
                let [win, draw, loss] = [(); 3].map(|()| number().and_then(|share| u32::try_from(share).ok()));
                info.chances = win.zip(draw).zip(loss).map(|((win, draw), loss)| Chances { win, draw, loss });
            }
            "lowerbound" | "upperbound" => is_bound = true,
            "multipv" => info.multipv = number().unwrap_or(0),
            "string" => {
                let text = words.rest();
                match text.strip_prefix("ERROR:") {
                    Some(error) => return EngineLine::Error(error.trim_start()),
                    None if info.score.is_none() => return EngineLine::Remark(text),
                    None => break,
                }
            }
            "pv" => info.pv = excerpt(words.rest(), MAX_PV),
            _ => {}
        }
    }
    match info.score {
        Some(ReportedScore::Mate(_)) if is_bound => EngineLine::Info(Info { score: None, ..info }),
        Some(_) => EngineLine::Info(info),
        None => EngineLine::Other,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase", tag = "type", content = "values")]
pub enum OptionType {
    Spin(RangeInclusive<i128>),
    Combo(Vec<String>),
    Check,
    Button,
    Text,
}

/// An option as an engine announces it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct EngineOption {
    pub name: String,
    pub kind: OptionType,
    /// The announced default, until the option is set.
    pub value: String,
}

impl EngineOption {
    /// Parses what follows `option name`. The name itself may contain the word `type`.
    fn parse(text: &str) -> Self {
        let words: Vec<&str> = Words(text).take(2000).collect();
        let is_kind = |word: &str| ["spin", "combo", "check", "button", "string"].contains(&word);
        let end = words.windows(2).position(|pair| pair[0] == "type" && is_kind(pair[1]));
        let (name, description) =
            words.split_at(end.or(words.iter().rposition(|&word| word == "type")).unwrap_or(words.len()));
        let after = |key| description.iter().skip_while(|&&word| word != key).nth(1).copied().and_then(integer);
        let choice = |words: &[&str]| {
            words[..words.iter().rposition(|&word| word == "default").filter(|&at| at > 0).unwrap_or(words.len())]
                .join(" ")
        };
        let kind = match description.get(1).copied() {
            Some("spin") => OptionType::Spin(after("min").unwrap_or(i128::MIN)..=after("max").unwrap_or(i128::MAX)),
            Some("combo") => OptionType::Combo(description.split(|&word| word == "var").skip(1).map(choice).collect()),
            Some("check") => OptionType::Check,
            Some("button") => OptionType::Button,
            _ => OptionType::Text,
        };
        let is_keyword = |word: &str| kind != OptionType::Text && ["var", "min", "max"].contains(&word);
        let default = description.iter().copied().skip_while(|&word| word != "default").skip(1);
        let value = Vec::from_iter(default.take_while(|word| !is_keyword(word))).join(" ");
        Self { name: name.join(" "), kind, value }
    }

    /// The `setoption` command for `value`, or an error that says which values are valid.
    pub fn command(&self, value: &str) -> Result<String, String> {
        let is_among = |choices: &[String]| choices.iter().any(|choice| choice.eq_ignore_ascii_case(value));
        let expected = match &self.kind {
            OptionType::Button => return Ok(format!("setoption name {}", self.name)),
            OptionType::Spin(range) if integer(value).is_none_or(|number| !range.contains(&number)) => {
                format!("a number from {} to {}", range.start(), range.end())
            }
            OptionType::Combo(choices) if !choices.is_empty() && !is_among(choices) => {
                format!("one of {}", choices.join(", "))
            }
            OptionType::Check if !is_among(&["true".into(), "false".into()]) => "true or false".into(),
            _ => return Ok(format!("setoption name {} value {value}", self.name)),
        };
        Err(format!("{} needs {expected}, not {}", quote(&self.name), quote(value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_scores_moves_and_options() {
        let score = Some(ReportedScore::Centipawns(-7));
        let second = Info { multipv: 2, score, depth: Some(3), pv: "mate 2".into(), ..Info::default() };
        assert_eq!(parse("info  depth 3 multipv 2 score cp -7 lowerbound pv mate 2"), EngineLine::Info(second));
        assert_eq!(parse("info string score cp 9"), EngineLine::Remark("score cp 9"));
        assert_eq!(parse("bestmove a1a2,a2a3 ponder b1b2,b2b3"), EngineLine::BestMove("a1a2,a2a3", Some("b1b2,b2b3")));
        let kind = OptionType::Combo(vec!["a".into(), "b c".into()]);
        let option = EngineOption { name: "Play Type".into(), kind, value: "b c".into() };
        assert_eq!(parse("option name Play Type type combo default b c var a var b c"), EngineLine::Option(option));
    }
}
