//! An engine as the command line describes it: `cmd=./new name=new option.Threads=2`. Results are kept by name, so an
//! entrant that was given none gets a name of its own.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path};
use std::sync::OnceLock;
use std::time::Duration;

use super::limits::{Allotment, ClockChoice, MAX_SECONDS, seconds};
use crate::app::client::Program;
use crate::app::contests::botzone::Form;
use crate::app::contests::{SHARE_OF_TURN, botzone, codingame};
use crate::engine::Variant;
use crate::protocol::Dialect;
use crate::util::text::{excerpt, quote};

pub const MAX_NAME: usize = 80;
const KEYS: &str = "cmd, name, arg, args, dir, proto, option.NAME, tc, st, movetime, nodes, depth or timemargin";
const INTERPRETERS: [&str; 10] = ["python", "pypy", "node", "java", "sh", "bash", "ruby", "perl", "lua", "php"];
const EXTENSIONS: [&str; 9] = [".exe", ".py", ".js", ".jar", ".sh", ".rb", ".pl", ".lua", ".php"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    Random,
    /// Leaves the fewest replies.
    Greedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineProtocol {
    Lines(Dialect),
    Botzone(Form),
    CodinGame,
    BuiltIn(BuiltIn),
}

impl EngineProtocol {
    const SPOKEN: [Self; 5] = [
        Self::Lines(Dialect::Uci),
        Self::Lines(Dialect::Ugi),
        Self::Botzone(Form::Simple),
        Self::Botzone(Form::Json),
        Self::CodinGame,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lines(dialect) => dialect.name(),
            Self::Botzone(Form::Simple) => "botzone",
            Self::Botzone(Form::Json) => "botzone-json",
            Self::CodinGame => "codingame",
            Self::BuiltIn(BuiltIn::Random) => "random",
            Self::BuiltIn(BuiltIn::Greedy) => "greedy",
        }
    }

    pub fn is_botzone(self) -> bool {
        matches!(self, Self::Botzone(_))
    }
}

/// How long a Botzone bot runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    OneTurn,
    Game { reads_data: bool },
}

#[derive(Clone, Debug)]
pub struct Entrant {
    pub name: String,
    /// The name that the first release gave it, on which the match's identity rests.
    pub stable_name: String,
    pub program: Program,
    /// Whether no command was given, so that the program is this one.
    pub is_kyudo: bool,
    pub protocol: EngineProtocol,
    pub options: Vec<(String, String)>,
    pub limits: Allotment,
    /// The limits on which the match's identity rests. They lack Botzone's extra time for slow languages.
    pub stable_limits: Allotment,
    /// A word that was given to a built-in opponent, which has no use for it.
    pub unused_word: Option<String>,
    /// Whether it is an engine with no limit of its own, which plays with those of the match.
    pub has_match_limits: bool,
    /// Whether it has `tc=inf`.
    refuses_clock: bool,
    pub margin: Option<Duration>,
    /// A Botzone bot's, once it is known.
    pub lifetime: OnceLock<Lifetime>,
    /// Set once one of its processes has taken the options.
    pub has_started: OnceLock<()>,
}

impl Entrant {
    /// Later settings override earlier ones, and its `own` those for `each` engine. An engine with no limit of its
    /// own gets `limits`.
    pub fn parse(
        each: &[String],
        own: &[String],
        variant: Variant,
        limits: Allotment,
        margin: Option<Duration>,
    ) -> Result<Self, String> {
        let mut entrant = Self {
            name: String::new(),
            stable_name: String::new(),
            program: Program::default(),
            is_kyudo: true,
            protocol: EngineProtocol::Lines(Dialect::Uci),
            options: Vec::new(),
            limits: Allotment::default(),
            stable_limits: Allotment::default(),
            unused_word: None,
            has_match_limits: false,
            refuses_clock: false,
            margin,
            lifetime: OnceLock::new(),
            has_started: OnceLock::new(),
        };
        for setting in each.iter().chain(own) {
            let built_ins = [BuiltIn::Random, BuiltIn::Greedy].map(EngineProtocol::BuiltIn);
            match (
                built_ins.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(setting)),
                setting.split_once('='),
            ) {
                (Some(kind), _) => {
                    entrant.protocol = kind;
                    Ok(())
                }
                (None, Some((key, value))) => entrant.set(key, value),
                (None, None) if setting.to_ascii_lowercase().starts_with("option.") => entrant.set(setting, ""),
                (None, None) => {
                    return Err(format!(
                        "{} is not KEY=VALUE, random or greedy; a program is cmd=PATH",
                        quote(setting)
                    ));
                }
            }
            .map_err(|reason| format!("in {}: {reason}", quote(setting)))?;
        }
        let has_site_time = entrant.protocol.is_botzone() && entrant.limits.movetime.is_none();
        entrant.settle_limits(variant, limits)?;
        entrant.stable_limits = entrant.limits;
        if has_site_time && !entrant.is_kyudo {
            entrant.limits.movetime = entrant.limits.movetime.map(|time| time * botzone::time_factor(&entrant.program));
        }
        if let EngineProtocol::BuiltIn(_) = entrant.protocol {
            let is_used = |word: &str| word.starts_with("name=") || word == entrant.protocol.name();
            entrant.unused_word = own.iter().find(|word| !is_used(&word.to_ascii_lowercase())).cloned();
        }
        Ok(entrant)
    }

    /// Goes on without the extra time for its language, if its stored games were played without it.
    pub fn keep_stored_limits(&mut self, stored: Option<&str>) {
        if stored == Some(&self.stable_limits.to_string()) {
            self.limits = self.stable_limits;
        }
    }

    /// Its options, each as `NAME=VALUE`.
    pub fn option_texts(&self) -> Vec<String> {
        self.options.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }

    pub fn runs_kyudo(&self) -> bool {
        self.is_kyudo && !matches!(self.protocol, EngineProtocol::BuiltIn(_))
    }

    /// Whether it speaks UCI or UGI, and so is told its limits and reports scores.
    pub fn is_engine(&self) -> bool {
        matches!(self.protocol, EngineProtocol::Lines(_))
    }

    fn settle_limits(&mut self, variant: Variant, of_match: Allotment) -> Result<(), String> {
        let site_ms = match self.protocol {
            EngineProtocol::Botzone(_) => botzone::TURN_MS,
            EngineProtocol::CodinGame => codingame::turn_ms(variant),
            EngineProtocol::BuiltIn(_) if !self.is_kyudo => {
                return Err(format!("{} takes no cmd", self.protocol.name()));
            }
            EngineProtocol::BuiltIn(_) => {
                (self.limits, self.options) = Default::default();
                return Ok(());
            }
            EngineProtocol::Lines(_) => {
                self.has_match_limits = self.limits == Allotment::default();
                self.limits =
                    self.limits.or(Allotment { clock: of_match.clock.filter(|_| !self.refuses_clock), ..of_match });
                let is_limited = self.limits != Allotment::default();
                return is_limited
                    .then_some(())
                    .ok_or("without a clock, an engine needs nodes, depth or movetime".into());
            }
        };
        if !self.options.is_empty() || (Allotment { movetime: None, ..self.limits }) != Allotment::default() {
            return Err(format!(
                "a bot with proto={} can be given no option, and no limit but movetime",
                self.protocol.name()
            ));
        }
        let is_limit = |word: &String| word.starts_with("--movetime") || word.starts_with("--nodes");
        if let Some(time) =
            self.limits.movetime.filter(|_| self.is_kyudo && !self.program.arguments.iter().any(is_limit))
        {
            self.program.arguments.push(format!("--movetime={}", time.mul_f64(SHARE_OF_TURN).as_millis()));
        }
        self.limits.movetime.get_or_insert(Duration::from_millis(site_ms));
        Ok(())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let number = |most: u64| {
            value
                .parse()
                .ok()
                .filter(|&number| number <= most)
                .ok_or(format!("the value must be a whole number up to {most}"))
        };
        let milliseconds = || number(MAX_SECONDS as u64 * 1000).map(Duration::from_millis);
        match key.to_ascii_lowercase().as_str() {
            "cmd" => (self.program.command, self.is_kyudo) = (value.into(), false),
            "name" => self.name = excerpt(value.trim(), MAX_NAME),
            "arg" => self.program.arguments.push(value.into()),
            "args" => self.program.arguments.extend(shlex::split(value).ok_or("a quote is not closed")?),
            "dir" => self.program.directory = Some(value.into()),
            "proto" => {
                let known =
                    EngineProtocol::SPOKEN.into_iter().find(|protocol| protocol.name().eq_ignore_ascii_case(value));
                self.protocol = known.ok_or(format!(
                    "the protocols are {}",
                    EngineProtocol::SPOKEN.map(EngineProtocol::name).join(", ")
                ))?;
            }
            "tc" => {
                self.limits.clock = value.parse::<ClockChoice>()?.0;
                self.refuses_clock = self.limits.clock.is_none();
            }
            "st" => self.limits.movetime = Some(seconds(value)?),
            "movetime" => self.limits.movetime = Some(milliseconds()?),
            "nodes" => self.limits.nodes = Some(number(u64::MAX)?),
            "depth" => self.limits.depth = Some(number(u32::MAX.into())?),
            "timemargin" => self.margin = Some(milliseconds()?),
            lower if lower.starts_with("option.") && (lower.to_owned() + value).contains(char::is_control) => {
                return Err("an option cannot hold a line break or another control character".into());
            }
            lower if lower.starts_with("option.") => self.options.push((key["option.".len()..].into(), value.into())),
            _ => return Err(format!("the keys are {KEYS}")),
        }
        Ok(())
    }
}

// Names for the entrants that were given none. Results are kept by name, so each needs its own.

pub fn give_names(entrants: &mut [Entrant]) {
    let stable = numbered(entrants.iter().map(first_release_name).collect());
    let choices: Vec<_> = entrants.iter().map(choices).collect();
    let is_own = |index: usize, detail: usize| {
        choices.iter().enumerate().all(|(other, theirs)| other == index || theirs[detail] != choices[index][detail])
    };
    let shortest = |index| choices[index][(0..3).find(|&detail| is_own(index, detail)).unwrap_or(0)].clone();
    // A name that was given stays as it is.
    let settings: Vec<_> =
        entrants.iter().map(|entrant| if entrant.name.is_empty() { settings(entrant) } else { Vec::new() }).collect();
    let names = numbered(with_differences((0..entrants.len()).map(|index| (shortest(index), &settings[index][..]))));
    for ((entrant, name), stable) in entrants.iter_mut().zip(names).zip(stable) {
        (entrant.name, entrant.stable_name) = (name, stable);
    }
}

/// Gives entrants their `stored` names, by index, and numbers any other that has one of those.
pub fn keep_names(entrants: &mut [Entrant], stored: &BTreeMap<usize, String>) {
    let others = (0..entrants.len()).filter(|index| !stored.contains_key(index));
    let others = others.map(|index| (index, entrants[index].name.clone()));
    let (indices, names): (Vec<_>, Vec<_>) = stored.clone().into_iter().chain(others).unzip();
    indices.into_iter().zip(numbered(names)).for_each(|(index, name)| entrants[index].name = name);
}

/// Adds to each name those of its facts that not all players of that name share: `kyudo (Skill Level=5)`.
pub fn with_differences<'a>(players: impl Iterator<Item = (String, &'a [String])>) -> Vec<String> {
    let players: Vec<_> = players.collect();
    let mut shared = HashMap::new();
    for (name, facts) in &players {
        shared.entry(name).or_insert_with(|| HashSet::<&String>::from_iter(*facts)).retain(|fact| facts.contains(fact));
    }
    let told_apart = |(name, facts): &(String, &[String])| {
        let own: Vec<_> = facts.iter().filter(|fact| !shared[name].contains(fact)).map(String::as_str).collect();
        if own.is_empty() { name.clone() } else { format!("{name} ({})", excerpt(&own.join(", "), MAX_NAME)) }
    };
    players.iter().map(told_apart).collect()
}

/// What can differ between two entrants of one program.
fn settings(entrant: &Entrant) -> Vec<String> {
    let mut facts = entrant.option_texts();
    facts.extend([entrant.limits.to_string(), entrant.protocol.name().into()]);
    facts.extend(entrant.program.arguments.iter().cloned());
    facts.extend(entrant.margin.map(|margin| format!("timemargin={}", margin.as_millis())));
    facts
}

/// The name that was given, or that needs no file.
fn plain_name(entrant: &Entrant) -> Option<String> {
    match entrant.protocol {
        _ if !entrant.name.is_empty() => Some(entrant.name.clone()),
        EngineProtocol::BuiltIn(_) => Some(entrant.protocol.name().into()),
        _ => entrant.is_kyudo.then(|| "kyudo".into()),
    }
}

fn first_release_name(entrant: &Entrant) -> String {
    let stem = || entrant.program.command.file_stem().map_or("kyudo".into(), |stem| stem.to_string_lossy());
    plain_name(entrant).unwrap_or_else(|| excerpt(&stem(), MAX_NAME))
}

/// The program or its script, then with its folder, and then with its arguments too.
fn choices(entrant: &Entrant) -> [String; 3] {
    if let Some(name) = plain_name(entrant) {
        return [(); 3].map(|()| name.clone());
    }
    let (program, command) =
        (&entrant.program, entrant.program.command.file_stem().unwrap_or_default().to_string_lossy());
    let is_interpreted = INTERPRETERS.contains(&command.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    let script = program.arguments.iter().position(|argument| is_interpreted && !argument.starts_with('-'));
    let file = script.map_or(program.command.as_path(), |index| Path::new(&program.arguments[index]));
    let path = program.directory.clone().unwrap_or_default().join(file);
    let parts: Vec<_> = path
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    let last = |count: usize| {
        let text = parts[parts.len().saturating_sub(count)..].join("/");
        EXTENSIONS.iter().find_map(|extension| text.strip_suffix(extension)).unwrap_or(&text).to_owned()
    };
    let arguments = program.arguments[script.map_or(0, |index| index + 1)..].join(" ");
    [last(1), last(2), format!("{} {arguments}", last(1))].map(|name| excerpt(name.trim(), MAX_NAME))
}

/// Numbers those that are still alike.
pub fn numbered(names: Vec<String>) -> Vec<String> {
    let (mut taken, mut counts) = (HashSet::new(), HashMap::new());
    let unique = |base: String| {
        let mut name = base.clone();
        while !taken.insert(name.clone()) {
            name = format!("{base}-{}", counts.entry(base.clone()).and_modify(|count| *count += 1).or_insert(2));
        }
        name
    };
    names.into_iter().map(unique).collect()
}
