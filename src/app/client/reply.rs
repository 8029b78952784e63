//! Parses the lines that an engine prints, including the options that it announces. Unknown words are skipped.

use std::fmt;
use std::ops::RangeInclusive;

use crate::search::Chances;
use crate::util::text::quote;
use crate::util::words::{Words, integer};

/// A score as an engine reports it, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportedScore {
    Centipawns(i32),
    Mate(i32),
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EngineLine<'a> {
    /// `uciok`, `ugiok` or `readyok`, in lower case.
    Acknowledgement(String),
    Option(EngineOption),
    /// The best line's score. A mate that is only a bound proves nothing, and is `None`.
    Score {
        score: Option<ReportedScore>,
        depth: Option<i32>,
        nodes: Option<u64>,
        chances: Option<Chances>,
    },
    BestMove(&'a str),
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
        "bestmove" => EngineLine::BestMove(words.next().unwrap_or_default()),
        "response" => EngineLine::Response(words.rest()),
        "option" if words.next() == Some("name") => EngineLine::Option(EngineOption::parse(words.rest())),
        "info" => info(words),
        _ => EngineLine::Other,
    }
}

fn info(mut words: Words<'_>) -> EngineLine<'_> {
    let (mut score, mut depth, mut nodes, mut chances, mut is_bound) = (None, None, None, None, false);
    while let Some(word) = words.next() {
        let mut number = || words.next().and_then(integer).map(|number| number.clamp(-999_999, 999_999) as i32);
        match word.to_ascii_lowercase().as_str() {
            "depth" => depth = number(),
            "nodes" => nodes = words.next().and_then(|number| number.parse().ok()),
            "cp" => score = number().map(ReportedScore::Centipawns),
            "mate" => score = number().map(ReportedScore::Mate),
            "wdl" => {
                let [win, draw, loss] = [(); 3].map(|()| number().and_then(|share| u32::try_from(share).ok()));
                chances = win.zip(draw).zip(loss).map(|((win, draw), loss)| Chances { win, draw, loss });
            }
            "lowerbound" | "upperbound" => is_bound = true,
            "multipv" if number() != Some(1) => return EngineLine::Other,
            "string" => {
                let text = words.rest();
                match text.strip_prefix("ERROR:") {
                    Some(error) => return EngineLine::Error(error.trim_start()),
                    None if score.is_none() => return EngineLine::Remark(text),
                    None => break,
                }
            }
            "pv" => break,
            _ => {}
        }
    }
    match score {
        Some(ReportedScore::Mate(_)) if is_bound => EngineLine::Score { score: None, depth, nodes, chances },
        Some(_) => EngineLine::Score { score, depth, nodes, chances },
        None => EngineLine::Other,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionType {
    Spin(RangeInclusive<i128>),
    Combo(Vec<String>),
    Check,
    Button,
    Text,
}

/// An option as an engine announces it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOption {
    pub name: String,
    pub kind: OptionType,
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
        Self { name: name.join(" "), kind }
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
    fn reads_the_best_line_and_nothing_else() {
        let score = Some(ReportedScore::Centipawns(-7));
        let best = EngineLine::Score { score, depth: Some(3), nodes: None, chances: None };
        assert_eq!(parse("info  depth 3 multipv 1 score cp -7 lowerbound pv mate 2"), best);
        assert_eq!(parse("info depth 3 multipv 2 score cp 9"), EngineLine::Other);
        assert_eq!(parse("info string score cp 9"), EngineLine::Remark("score cp 9"));
        assert_eq!(parse("bestmove a1a2,a2a3 ponder b1b2,b2b3"), EngineLine::BestMove("a1a2,a2a3"));
        let option = EngineOption { name: "Play Type".into(), kind: OptionType::Combo(vec!["a".into(), "b c".into()]) };
        assert_eq!(parse("option name Play Type type combo default a var a var b c"), EngineLine::Option(option));
    }
}
