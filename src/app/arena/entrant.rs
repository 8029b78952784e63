//! A player of a match as the command line describes it: `cmd=./new name=new option.Threads=2`. Results are kept by
//! name, so an entrant without a name is given a unique one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Component, Path};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::limits::{ClockChoice, EngineLimits, MAX_SECONDS, TimeControl, seconds};
use crate::app::client::{Launch, Program, Shell};
use crate::app::contests::botzone::Form;
use crate::app::contests::{SHARE_OF_TURN, botzone, codingame, gtp};
use crate::engine::{Game, Variant};
use crate::protocol::Dialect;
use crate::util::text::{excerpt, quote};

const MAX_NAME: usize = 80;
const KEYS: &str =
    "cmd, name, arg, args, dir, proto, option.NAME, tc, st, movetime, nodes, depth, timemargin, ponder or restart";
const INTERPRETERS: [&str; 10] = ["python", "pypy", "node", "java", "sh", "bash", "ruby", "perl", "lua", "php"];
const EXTENSIONS: [&str; 9] = [".exe", ".py", ".js", ".jar", ".sh", ".rb", ".pl", ".lua", ".php"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    Random,
    /// Plays the move that leaves the opponent the fewest replies.
    Greedy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineProtocol {
    Lines(Dialect),
    Botzone(Form),
    CodinGame,
    Sau,
    Gtp,
    BuiltIn(BuiltIn),
}

impl Default for EngineProtocol {
    fn default() -> Self {
        Self::Lines(Dialect::Uci)
    }
}

impl EngineProtocol {
    const SPOKEN: [Self; 7] = [
        Self::Lines(Dialect::Uci),
        Self::Lines(Dialect::Ugi),
        Self::Botzone(Form::Simple),
        Self::Botzone(Form::Json),
        Self::CodinGame,
        Self::Sau,
        Self::Gtp,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lines(dialect) => dialect.name(),
            Self::Botzone(Form::Simple) => "botzone",
            Self::Botzone(Form::Json) => "botzone-json",
            Self::CodinGame => "codingame",
            Self::Sau => "sau",
            Self::Gtp => "gtp",
            Self::BuiltIn(BuiltIn::Random) => "random",
            Self::BuiltIn(BuiltIn::Greedy) => "greedy",
        }
    }
}

/// How long a Botzone bot runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    OneTurn,
    Game { reads_data: bool },
}

#[derive(Clone, Debug, Default)]
pub struct Entrant {
    pub name: String,
    /// The name under format 1's naming rules. The match's identity uses it, so that stored matches still resume.
    pub stable_name: String,
    pub program: Program,
    /// Whether `cmd` was left out, so that the program is kyudo itself.
    pub is_kyudo: bool,
    pub protocol: EngineProtocol,
    pub options: Vec<(String, String)>,
    pub limits: EngineLimits,
    /// The limits that the match's identity uses. They leave out Botzone's extra time for slow languages.
    pub stable_limits: EngineLimits,
    /// The first setting that a built-in opponent was given but cannot use.
    pub unused_word: Option<String>,
    /// Whether it is a UCI or UGI engine that has no limits of its own, and so uses the match's.
    pub has_match_limits: bool,
    /// Whether it has `tc=inf`.
    refuses_clock: bool,
    pub margin: Option<Duration>,
    /// Whether it thinks on its opponent's time.
    pub ponders: bool,
    /// Whether it gets a new process for each game.
    pub restarts: bool,
    /// For a Botzone bot, set after its trial turn.
    pub lifetime: Arc<OnceLock<Lifetime>>,
    /// Set when its first process has accepted the options, so that their remarks are printed only once.
    has_started: Arc<OnceLock<()>>,
}

impl Entrant {
    /// Applies the settings for `each` engine and then its `own`; later ones override earlier ones. `limits` apply if
    /// the settings include no limit.
    pub fn parse(
        each: &[String],
        own: &[String],
        variant: Variant,
        limits: EngineLimits,
        margin: Option<Duration>,
    ) -> Result<Self, String> {
        let mut entrant = Self { is_kyudo: true, margin, ..Self::default() };
        let built_ins = [BuiltIn::Random, BuiltIn::Greedy].map(EngineProtocol::BuiltIn);
        for setting in each.iter().chain(own) {
            if let Some(kind) = built_ins.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(setting)) {
                entrant.protocol = kind;
                continue;
            }
            let button = setting.to_ascii_lowercase().starts_with("option.").then_some((setting.as_str(), ""));
            let ponder = setting.eq_ignore_ascii_case("ponder").then_some(("ponder", "true"));
            let Some((key, value)) = setting.split_once('=').or(button).or(ponder) else {
                return Err(format!(
                    "{} is not KEY=VALUE, ponder, random or greedy; a program is cmd=PATH",
                    quote(setting)
                ));
            };
            entrant.set(key, value).map_err(|reason| format!("in {}: {reason}", quote(setting)))?;
        }
        // With `--each ponder`, an engine whose protocol has no pondering simply does not ponder.
        if entrant.protocol != EngineProtocol::Lines(Dialect::Uci)
            && std::mem::take(&mut entrant.ponders)
            && own.iter().any(|word| word.to_ascii_lowercase().starts_with("ponder"))
        {
            return Err(format!("ponder needs proto=uci, not {}", entrant.protocol.name()));
        }
        let has_site_time = entrant.is_botzone() && entrant.limits.movetime.is_none();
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

    /// Drops Botzone's extra time for slow languages if the stored games were played without it.
    pub fn keep_stored_limits(&mut self, stored: Option<&str>) {
        if stored == Some(&self.stable_limits.to_string()) {
            self.limits = self.stable_limits;
        }
    }

    /// Its options, each as `NAME=VALUE`.
    pub fn option_texts(&self) -> Vec<String> {
        self.options.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }

    /// Prints what the engine said while it was set up, for its first process only.
    pub fn report_once(&self, remarks: impl IntoIterator<Item = String>) {
        if self.has_started.set(()).is_ok() {
            remarks.into_iter().for_each(|remark| drop(writeln!(io::stderr(), "{} says: {remark}", self.name)));
        }
    }

    /// The command line that starts it.
    pub fn command_line(&self, launch: &Launch) -> io::Result<Program> {
        let Program { arguments, directory, .. } = self.program.clone();
        let mode = match self.protocol {
            _ if !self.is_kyudo => return Ok(self.program.clone()),
            EngineProtocol::Botzone(_) => vec!["bot".into(), "botzone".into()],
            EngineProtocol::CodinGame | EngineProtocol::Sau | EngineProtocol::Gtp => {
                vec!["bot".into(), self.protocol.name().into()]
            }
            EngineProtocol::Lines(_) | EngineProtocol::BuiltIn(_) => Vec::new(),
        };
        Ok(Program { directory, ..launch.program(&[mode, arguments].concat())? })
    }

    /// Refuses a variant that its protocol does not have. The message reads on from its name.
    pub fn check_variant(&self, variant: Variant) -> Result<(), String> {
        let cause = match self.protocol {
            EngineProtocol::Botzone(_) if variant != Variant::Amazons8x4 => "Botzone bots know only amazons8x4".into(),
            EngineProtocol::Sau | EngineProtocol::Gtp if variant != Variant::Amazons => {
                format!("proto={} is only for --game amazons", self.protocol.name())
            }
            EngineProtocol::CodinGame if ![Variant::Amazons8x4, Variant::Onitama].contains(&variant) => {
                "CodinGame bots know only amazons8x4 and onitama".into()
            }
            _ => return Ok(()),
        };
        Err(format!("does not play {variant}: {cause}"))
    }

    /// Refuses a game whose start position its protocol cannot express.
    pub fn check_start(&self, game: &Game) -> Result<(), &'static str> {
        let is_usual = game.start_fen() == game.variant().spec().start;
        match self.protocol {
            EngineProtocol::Botzone(_) | EngineProtocol::Sau | EngineProtocol::Gtp if !is_usual => {
                Err("its protocol cannot be given a FEN, only moves from the usual start position")
            }
            EngineProtocol::CodinGame if !codingame::knows(game) => {
                Err("CodinGame has only the 8×8 board and the base deck")
            }
            _ => Ok(()),
        }
    }

    /// Whether it speaks the protocol of a contest.
    pub fn is_bot(&self) -> bool {
        !matches!(self.protocol, EngineProtocol::Lines(_) | EngineProtocol::BuiltIn(_))
    }

    pub fn runs_kyudo(&self) -> bool {
        self.is_kyudo && !matches!(self.protocol, EngineProtocol::BuiltIn(_))
    }

    /// Whether it speaks UCI or UGI, and so is told its limits and reports scores.
    pub fn is_engine(&self) -> bool {
        matches!(self.protocol, EngineProtocol::Lines(_))
    }

    pub fn is_botzone(&self) -> bool {
        matches!(self.protocol, EngineProtocol::Botzone(_))
    }

    pub fn is_codingame(&self) -> bool {
        self.protocol == EngineProtocol::CodinGame
    }

    /// Fills in the limits: the match's for an engine, and the site's time for a contest bot.
    fn settle_limits(&mut self, variant: Variant, of_match: EngineLimits) -> Result<(), String> {
        let per_turn = |time| EngineLimits { movetime: Some(Duration::from_millis(time)), ..EngineLimits::default() };
        let of_site = match self.protocol {
            EngineProtocol::Botzone(_) => per_turn(botzone::TURN_MS),
            EngineProtocol::CodinGame => per_turn(codingame::turn_ms(variant)),
            EngineProtocol::Gtp => per_turn(gtp::TURN_MS),
            EngineProtocol::Sau => EngineLimits { clock: Some(TimeControl::SAU), ..EngineLimits::default() },
            EngineProtocol::BuiltIn(_) if !self.is_kyudo => {
                return Err(format!("{} takes no cmd", self.protocol.name()));
            }
            EngineProtocol::BuiltIn(_) => {
                (self.limits, self.options) = Default::default();
                return Ok(());
            }
            EngineProtocol::Lines(_) => {
                self.has_match_limits = self.limits == EngineLimits::default();
                self.limits =
                    self.limits.or(EngineLimits { clock: of_match.clock.filter(|_| !self.refuses_clock), ..of_match });
                if self.limits == EngineLimits::default() {
                    return Err("without a clock, an engine needs nodes, depth or movetime".into());
                }
                return Ok(());
            }
        };
        let (EngineLimits { clock, movetime, nodes, depth }, protocol) = (self.limits, self.protocol.name());
        let has_bad_clock = clock.is_some() && (of_site.clock.is_none() || movetime.is_some());
        if !self.options.is_empty() || nodes.or(depth).is_some() || has_bad_clock {
            let limit = if of_site.clock.is_some() { "either tc or movetime" } else { "movetime" };
            return Err(format!("a bot with proto={protocol} can be given no option, and no limit but {limit}"));
        }
        self.limits = self.limits.or(of_site);

        // If the bot is kyudo, tell it the limit. It knows Botzone's and CodinGame's times by itself.
        let knows_time = movetime.is_none() && (self.is_botzone() || self.is_codingame());
        let is_limit = |word: &String| ["--movetime", "--nodes", "--time"].iter().any(|flag| word.starts_with(flag));
        if self.is_kyudo && !knows_time && !self.program.arguments.iter().any(is_limit) {
            let per_move =
                self.limits.movetime.map(|time| format!("--movetime={}", time.mul_f64(SHARE_OF_TURN).as_millis()));
            let per_game = self.limits.clock.map(|clock| format!("--time={}", clock.time.as_secs_f64()));
            self.program.arguments.extend(per_move.or(per_game));
        }
        Ok(())
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let number = |most: u64| match value.parse() {
            Ok(number) if number <= most => Ok(number),
            _ => Err(format!("the value must be a whole number up to {most}")),
        };
        let milliseconds = || number(MAX_SECONDS as u64 * 1000).map(Duration::from_millis);
        match key.to_ascii_lowercase().as_str() {
            "cmd" => (self.program.command, self.is_kyudo) = (value.into(), false),
            "name" => self.name = excerpt(value.trim(), MAX_NAME),
            "arg" => self.program.arguments.push(value.into()),
            "args" => self.program.arguments.extend(Shell::NATIVE.split(value).ok_or("a quote is not closed")?),
            "dir" => self.program.directory = Some(value.into()),
            "proto" => {
                let all = EngineProtocol::SPOKEN;
                let known = all.into_iter().find(|protocol| protocol.name().eq_ignore_ascii_case(value));
                self.protocol =
                    known.ok_or(format!("the protocols are {}", all.map(EngineProtocol::name).join(", ")))?;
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
            "ponder" => self.ponders = value.to_ascii_lowercase().parse().or(Err("the value must be true or false"))?,
            "restart" => match value.to_ascii_lowercase().as_str() {
                choice @ ("on" | "off" | "auto") => self.restarts = choice == "on",
                _ => return Err("the value must be on, off or auto".into()),
            },
            lower if lower.starts_with("option.") && (lower.to_owned() + value).contains(char::is_control) => {
                return Err("an option cannot hold a line break or another control character".into());
            }
            lower if lower.starts_with("option.") => self.options.push((key["option.".len()..].into(), value.into())),
            _ => return Err(format!("the keys are {KEYS}")),
        }
        Ok(())
    }
}

/// Makes all names unique. Each entrant gets its shortest unique candidate name. Those that still clash get the
/// settings in which they differ, and then a number.
pub fn give_names(entrants: &mut [Entrant]) {
    let stable = numbered(entrants.iter().map(format_1_name).collect());
    let choices: Vec<_> = entrants.iter().map(candidate_names).collect();
    let is_own = |index: usize, detail: usize| {
        choices.iter().enumerate().all(|(other, theirs)| other == index || theirs[detail] != choices[index][detail])
    };
    let shortest = |index| choices[index][(0..3).find(|&detail| is_own(index, detail)).unwrap_or(0)].clone();
    // Never add settings to a name that the user chose.
    let settings: Vec<_> =
        entrants.iter().map(|entrant| if entrant.name.is_empty() { settings(entrant) } else { Vec::new() }).collect();
    let names = numbered(with_differences((0..entrants.len()).map(|index| (shortest(index), &settings[index][..]))));
    for ((entrant, name), stable) in entrants.iter_mut().zip(names).zip(stable) {
        (entrant.name, entrant.stable_name) = (name, stable);
    }
}

/// Restores the `stored` names by index. A new entrant whose name clashes with one of them gets a number.
pub fn keep_names(entrants: &mut [Entrant], stored: &BTreeMap<usize, String>) {
    let others = (0..entrants.len()).filter(|index| !stored.contains_key(index));
    let others = others.map(|index| (index, entrants[index].name.clone()));
    let (indices, names): (Vec<_>, Vec<_>) = stored.clone().into_iter().chain(others).unzip();
    indices.into_iter().zip(numbered(names)).for_each(|(index, name)| entrants[index].name = name);
}

/// Appends to each name the facts that set it apart from other players of that name: `kyudo (Skill Level=5)`.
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
    facts.extend(entrant.ponders.then(|| "ponder".into()));
    facts.extend(entrant.restarts.then(|| "restart=on".into()));
    facts
}

/// The name that the user chose, or that of a built-in opponent or of kyudo itself.
fn plain_name(entrant: &Entrant) -> Option<String> {
    match entrant.protocol {
        _ if !entrant.name.is_empty() => Some(entrant.name.clone()),
        EngineProtocol::BuiltIn(_) => Some(entrant.protocol.name().into()),
        _ => entrant.is_kyudo.then(|| "kyudo".into()),
    }
}

fn format_1_name(entrant: &Entrant) -> String {
    let stem = || entrant.program.command.file_stem().map_or("kyudo".into(), |stem| stem.to_string_lossy());
    plain_name(entrant).unwrap_or_else(|| excerpt(&stem(), MAX_NAME))
}

/// Candidate names from short to long: the program or script, then with its folder, then with its arguments.
fn candidate_names(entrant: &Entrant) -> [String; 3] {
    if let Some(name) = plain_name(entrant) {
        return [(); 3].map(|()| name.clone());
    }
    let (program, command) =
        (&entrant.program, entrant.program.command.file_stem().unwrap_or_default().to_string_lossy());
    let is_interpreted = INTERPRETERS.contains(&command.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'));
    let script = program.arguments.iter().position(|argument| is_interpreted && !argument.starts_with('-'));
    let file = script.map_or(program.command.as_path(), |index| Path::new(&program.arguments[index]));
    let path = program.directory.clone().unwrap_or_default().join(file);
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
    let last = |count: usize| {
        let text = parts[parts.len().saturating_sub(count)..].join("/");
        EXTENSIONS.iter().find_map(|extension| text.strip_suffix(extension)).unwrap_or(&text).to_owned()
    };
    let arguments = program.arguments[script.map_or(0, |index| index + 1)..].join(" ");
    [last(1), last(2), format!("{} {arguments}", last(1))].map(|name| excerpt(name.trim(), MAX_NAME))
}

/// Appends `-2`, `-3` and so on to duplicate names.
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
