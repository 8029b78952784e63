//! An option as an engine announces it, and the values that it takes.

use std::ops::RangeInclusive;

use crate::util::text::quote;
use crate::util::words::{Words, integer};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OptionType {
    Spin(RangeInclusive<i128>),
    Combo(Vec<String>),
    Check,
    Button,
    Text,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineOption {
    pub name: String,
    pub kind: OptionType,
}

impl EngineOption {
    /// Reads what follows `option name`. The name may hold the word `type` too.
    pub fn parse(text: &str) -> Self {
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

    /// The command that sets it, or what it needs in place of `value`.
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
