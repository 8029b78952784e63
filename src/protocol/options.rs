//! The table of options, from which they are both announced and parsed.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::command::{CommandError, Dialect, Setting};
use super::grammar::number_in;
use crate::engine::{DEFAULT_HASH, HASH_RANGE, MULTIPV_RANGE, THREADS_RANGE, Variant};
use crate::game::DEFAULT_REPETITIONS;
use crate::onitama::{DEFAULT_TABLEBASE_MEN, Deal, MAX_TABLEBASE_MEN};
use crate::search::{DEFAULT_OVERHEAD, Options, Skill, Tunable};

enum OptionKind {
    Spin { default: u64, min: u64, max: u64, setting: fn(u64) -> Setting },
    Variant,
    ClearHash,
    Check(fn(bool) -> Setting),
    Cards,
    TablebasePath,
    Tunable(&'static Tunable),
}

fn spin<T: TryInto<u64>>(default: T, range: RangeInclusive<T>, setting: fn(u64) -> Setting) -> OptionKind {
    let (min, max) = range.into_inner();
    let [default, min, max] = [default, min, max].map(|number| number.try_into().unwrap_or(u64::MAX));
    OptionKind::Spin { default, min, max, setting }
}

fn table() -> Vec<(&'static str, OptionKind)> {
    let Options { threads, multipv, skill, .. } = Options::default();
    let overhead = |n| Setting::MoveOverhead(Duration::from_millis(n));
    let mut options = vec![
        ("UCI_Variant", OptionKind::Variant),
        ("Threads", spin(threads, THREADS_RANGE, |n| Setting::Threads(n as usize))),
        ("Hash", spin(DEFAULT_HASH, HASH_RANGE, |n| Setting::Hash(n as usize))),
        ("Clear Hash", OptionKind::ClearHash),
        ("MultiPV", spin(multipv, MULTIPV_RANGE, |n| Setting::MultiPv(n as usize))),
        ("Ponder", OptionKind::Check(Setting::Ponder)),
        ("UCI_ShowWDL", OptionKind::Check(Setting::ShowWdl)),
        ("Move Overhead", spin(DEFAULT_OVERHEAD.as_millis(), 0..=5000, overhead)),
        ("Skill Level", spin(skill.level, 0..=Skill::FULL.level, |n| Setting::SkillLevel(n as u32))),
        ("Seed", spin(skill.seed, 0..=i32::MAX as u64, Setting::Seed)),
        ("Cards", OptionKind::Cards),
        ("Repetitions", spin(DEFAULT_REPETITIONS, 0..=100, |n| Setting::Repetitions(n as u32))),
        ("Tablebase Men", spin(DEFAULT_TABLEBASE_MEN, 0..=MAX_TABLEBASE_MEN, |n| Setting::TablebaseMen(n as usize))),
        ("Tablebase Path", OptionKind::TablebasePath),
    ];
    for tunable in Variant::ALL.iter().flat_map(|variant| (variant.spec().tunables)()) {
        // Variants of the same game share their tunables.
        if options.iter().all(|&(name, _)| name != tunable.name) {
            options.push((tunable.name, OptionKind::Tunable(tunable)));
        }
    }
    options
}

/// The `option` lines of the handshake. The current variant is announced as the default, because hosts assume that the
/// default is in force.
pub fn announcements(dialect: Dialect, variant: Variant) -> impl Iterator<Item = String> {
    let options = table().into_iter().filter(move |&(name, _)| name != "Ponder" || dialect == Dialect::Uci);
    options.map(move |(name, kind)| {
        let description = match kind {
            OptionKind::Spin { default, min, max, .. } | OptionKind::Tunable(&Tunable { default, min, max, .. }) => {
                format!("spin default {default} min {min} max {max}")
            }
            OptionKind::Variant => format!("combo default {variant} var {}", Variant::names().join(" var ")),
            OptionKind::ClearHash => "button".into(),
            OptionKind::Check(_) => "check default false".into(),
            OptionKind::Cards => format!("string default {}", Deal::DEFAULT),
            OptionKind::TablebasePath => "string default <empty>".into(),
        };
        format!("option name {name} type {description}")
    })
}

pub fn read_setting(name: &str, value: Option<&str>) -> Result<Setting, CommandError> {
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
        (OptionKind::Tunable(tunable), _) => {
            Ok(Setting::Tunable(tunable, number_in(tunable.min..=tunable.max, name, value)?))
        }
        (OptionKind::ClearHash, _) => Ok(Setting::ClearHash),
        (OptionKind::Check(setting), _) => match value.unwrap_or_default().to_ascii_lowercase().parse() {
            Ok(is_on) => Ok(setting(is_on)),
            Err(_) => wrong("true or false"),
        },
        (OptionKind::Cards, Some("" | "<empty>")) => Ok(Setting::Cards(Deal::default())),
        (OptionKind::Cards, Some(cards)) => Ok(Setting::Cards(Deal::parse(cards)?)),
        // File managers add quotes when they copy a path.
        (OptionKind::TablebasePath, _) => match value.unwrap_or_default().trim_matches('"') {
            "" | "<empty>" => Ok(Setting::TablebasePath(None)),
            folder => Ok(Setting::TablebasePath(Some(folder.into()))),
        },
        (OptionKind::Variant, Some(variant)) => Ok(Setting::Variant(variant.parse()?)),
        (OptionKind::Cards | OptionKind::Variant, None) => wrong("a value"),
    }
}
