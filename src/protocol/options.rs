//! The options by name: how each is announced and how its value is read.

use std::time::Duration;

use super::command::{CommandError, number_in};
use crate::engine::{DEFAULT_HASH, Options, Setting, Variant};
use crate::onitama::{DEFAULT_TABLEBASE_MEN, Deal};

enum OptionKind {
    Spin { default: u64, min: u64, max: u64, setting: fn(u64) -> Setting },
    Variant,
    ClearHash,
    Ponder,
    Cards,
}

fn spin(default: impl TryInto<u64>, min: u64, max: u64, setting: fn(u64) -> Setting) -> OptionKind {
    OptionKind::Spin { default: default.try_into().unwrap_or(max), min, max, setting }
}

fn table() -> Vec<(&'static str, OptionKind)> {
    let defaults = Options::new(Variant::default());
    vec![
        ("UCI_Variant", OptionKind::Variant),
        ("Threads", spin(defaults.threads, 1, 256, |n| Setting::Threads(n as usize))),
        ("Hash", spin(DEFAULT_HASH, 1, 1 << 20, |n| Setting::Hash(n as usize))),
        ("Clear Hash", OptionKind::ClearHash),
        ("MultiPV", spin(defaults.multipv, 1, 500, |n| Setting::MultiPv(n as usize))),
        ("Ponder", OptionKind::Ponder),
        (
            "Move Overhead",
            spin(defaults.move_overhead.as_millis(), 0, 5000, |n| Setting::MoveOverhead(Duration::from_millis(n))),
        ),
        ("Skill Level", spin(defaults.skill.level, 0, 20, |n| Setting::SkillLevel(n as u32))),
        ("Seed", spin(defaults.skill.seed, 0, i32::MAX as u64, Setting::Seed)),
        ("Cards", OptionKind::Cards),
        ("Repetitions", spin(defaults.repetitions, 0, 100, |n| Setting::Repetitions(n as u32))),
        ("Tablebase Men", spin(DEFAULT_TABLEBASE_MEN, 0, 6, |n| Setting::TablebaseMen(n as usize))),
    ]
}

/// The `option` lines of the handshake. Hosts take the variant's default for the one in force.
pub fn announcements(variant: Variant) -> impl Iterator<Item = String> {
    table().into_iter().map(move |(name, kind)| {
        let description = match kind {
            OptionKind::Spin { default, min, max, .. } => format!("spin default {default} min {min} max {max}"),
            OptionKind::Variant => {
                format!("combo default {variant} var {}", Variant::ALL.map(Variant::name).join(" var "))
            }
            OptionKind::ClearHash => "button".into(),
            OptionKind::Ponder => "check default false".into(),
            OptionKind::Cards => format!("string default {}", Deal::DEFAULT),
        };
        format!("option name {name} type {description}")
    })
}

pub fn parse(name: &str, value: Option<&str>) -> Result<Setting, CommandError> {
    let spaced = name.split_whitespace().take(4).collect::<Vec<_>>().join(" ");
    let known = table().into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&spaced));
    let (name, kind) = known.ok_or_else(|| CommandError::UnknownOption(name.into()))?;
    let wrong = |expected| Err(CommandError::expected(name, expected, value));
    match (kind, value) {
        (OptionKind::Spin { min, max, setting, .. }, _) => match setting(number_in(min..=max, name, value)?) {
            // Every position has occurred once.
            Setting::Repetitions(1) => wrong("0, or 2 and more"),
            setting => Ok(setting),
        },
        (OptionKind::ClearHash, _) => Ok(Setting::ClearHash),
        (OptionKind::Ponder, _) => match value.unwrap_or_default().to_ascii_lowercase().parse() {
            Ok(ponder) => Ok(Setting::Ponder(ponder)),
            Err(_) => wrong("true or false"),
        },
        (OptionKind::Cards, Some("" | "<empty>")) => Ok(Setting::Cards(Deal::default())),
        (OptionKind::Cards, Some(cards)) => Ok(Setting::Cards(Deal::parse(cards)?)),
        (OptionKind::Variant, Some(variant)) => Ok(Setting::Variant(variant.parse()?)),
        (OptionKind::Cards | OptionKind::Variant, None) => wrong("a value"),
    }
}
