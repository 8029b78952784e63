//! Resuming a stored match: which games it has, and whether the command line still describes it.
//!
//! Each record keeps the settings that its game was played under, so that a refusal can say what differs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::entrant::{EngineProtocol, Entrant, keep_names};
use super::limits::TimeControl;
use super::plan::{Fixture, Plan};
use super::referee::replay;
use super::standings::{GameId, Standings};
use super::store::Store;
use crate::game::DEFAULT_REPETITIONS;
use crate::record::Record;
use crate::util::random::{combine, hash_text};
use crate::util::text::quote;

/// A value that is longer than this, or has special characters, is stored as a hash.
const MAX_PLAIN: usize = 24;
/// The key for the hash of the program, if `cmd` is a path, and of any arguments that are files, such as a script.
const FILES: &str = "files";
/// The key for the hash of the remaining files: kyudo itself, a program in `PATH`, and files named after an `=`.
/// Records of format 2 lack this key, and hash kyudo itself under `FILES`.
const PROGRAM: &str = "program";
const WEIGHTS: &str = "weights";
/// Separates the options in the human-readable tags `WhiteOptions` and `BlackOptions`.
pub const OPTION_SEPARATOR: &str = ", ";

/// The games that a match's file already holds.
#[derive(Default)]
pub struct Stored {
    games: HashSet<(u64, [usize; 2])>,
    /// Each number of engines that the match has had. A league grows when engines are appended.
    pub league_sizes: BTreeSet<usize>,
}

impl Stored {
    /// Reads the stored games into `standings`. The engines' names and limits and the repetition rule are restored from
    /// the records, because the defaults may have changed since they were written.
    pub fn recall(
        store: &mut Store,
        plan: &mut Plan,
        tagger: &mut Tagger,
        standings: &mut Standings,
        accepts_changes: bool,
    ) -> Result<Self, String> {
        let mut stored = Self::default();
        // Compare with each engine's latest game only, so that a change has to be accepted just once.
        let (mut changes, mut names) = (BTreeMap::new(), BTreeMap::new());
        store.resume(|record| {
            let id = GameId::of(record).ok_or("this game is from another match: it has no Match and Round tags")?;
            tagger.keep_stored_repetitions(plan, record);
            let fixture = plan.fixture(tagger.league_size(record)?, id.number);
            for (side, index) in ["White", "Black"].into_iter().zip(fixture.players) {
                plan.entrants[index].keep_stored_limits(record.tag(&format!("{side}Limits")));
                changes.insert(index, tagger.file_change(plan, record, side, index));
                names.insert(index, record.tag(side).unwrap_or_default().to_owned());
            }
            tagger.check(plan, record, fixture)?;
            let game = replay(record).map_err(|error| error.to_string())?;
            stored.league_sizes.insert(fixture.league_size);
            if stored.games.insert((fixture.round, fixture.players)) {
                standings.add(&game, fixture.players);
            }
            Ok(())
        })?;
        keep_names(&mut plan.entrants, &names);

        if plan.shard.count > 1 && stored.league_sizes.iter().any(|&size| size < plan.entrants.len()) {
            return Err(
                "a shard cannot take further engines: join the shards' files, and resume that without --shard".into()
            );
        }
        let with = |kind| {
            let changed = changes.iter().filter(|&(_, &change)| change == Some(kind));
            Vec::from_iter(changed.map(|(&index, _)| quote(&plan.entrants[index].name))).join(", ")
        };
        let (changed, upgraded) = (with(FileChange::Changed), with(FileChange::Upgraded));
        if !changed.is_empty() && !accepts_changes {
            return Err(format!(
                "the program of {changed}, or a file that it is given, has changed since its last game: \
                 start a new match, or add --accept-changes to count both versions as one player"
            ));
        }
        if !upgraded.is_empty() {
            writeln!(io::stderr(), "note: the stored games of {upgraded} were played by an earlier release").ok();
        }
        Ok(stored)
    }

    pub fn has(&self, fixture: &Fixture) -> bool {
        self.games.contains(&(fixture.round, fixture.players))
    }

    /// How many of the first engines belong to the stored match.
    pub fn engines(&self) -> usize {
        self.league_sizes.last().copied().unwrap_or(0)
    }
}

/// Writes and checks the tags that tie a record to its match.
pub struct Tagger {
    /// One for each size, from 2 upwards.
    leagues: Vec<League>,
    of_engines: Vec<SettingList>,
    /// How many engines the match began with.
    pub first_size: usize,
}

impl Tagger {
    pub fn new(plan: &Plan) -> Self {
        let of_engines = plan.entrants.iter().map(|entrant| SettingList::of_engine(plan, entrant)).collect();
        Self { leagues: League::all(plan), of_engines, first_size: plan.entrants.len() }
    }

    /// Adopts the repetition rule of a stored `record`, unless `plan` has one already. The default for CodinGame bots
    /// differs between releases, and a match must keep its rules.
    fn keep_stored_repetitions(&mut self, plan: &mut Plan, record: &Record) {
        if plan.repetitions.is_none() {
            plan.repetitions = Some(repetitions_of(record));
            self.leagues = League::all(plan);
        }
    }

    fn league(&self, fixture: Fixture) -> &League {
        &self.leagues[fixture.league_size - 2]
    }

    pub fn apply(&self, plan: &Plan, record: &mut Record, fixture: Fixture) {
        let [white, black] = fixture.players;
        let limits = |entrant: usize| plan.entrants[entrant].limits.to_string();
        let tags = [
            ("WhiteLimits", limits(white)),
            ("BlackLimits", limits(black)),
            ("WhiteSettings", self.of_engines[white].text()),
            ("BlackSettings", self.of_engines[black].text()),
            ("MatchSettings", self.league(fixture).settings.text()),
            ("Match", self.league(fixture).identity.clone()),
        ];
        if let Some(count) = plan.unusual_repetitions() {
            record.set_tag("Repetitions", &count.to_string());
        }
        for (tag, index) in [("WhiteOptions", white), ("BlackOptions", black)] {
            let options = plan.entrants[index].option_texts().join(OPTION_SEPARATOR);
            record.tags.extend((!options.is_empty()).then(|| (tag.into(), options)));
        }
        let clocks = fixture.players.map(|entrant| plan.entrants[entrant].limits.clock);
        match clocks.map(|clock| clock.map_or("-".into(), TimeControl::tag_value)) {
            [white, black] if white == black => record.set_tag("TimeControl", &white),
            [white, black] => {
                record.tags.extend([("WhiteTimeControl".into(), white), ("BlackTimeControl".into(), black)])
            }
        }
        record.tags.extend(tags.map(|(name, value)| (name.into(), value)));
        if fixture.league_size > self.first_size {
            record.set_tag("MatchOrigin", &self.leagues[self.first_size - 2].identity);
        }
    }

    /// The number of engines in the record's match. For a record of another match, the size to check it against.
    fn league_size(&self, record: &Record) -> Result<usize, String> {
        let stated = record.tag("MatchSettings").and_then(|settings| value_of(settings, "engines")?.parse().ok());
        let given = self.of_engines.len();
        if let Some(stated) = stated.filter(|&stated| stated > given) {
            return Err(format!(
                "the number of engines was '{stated}' and is now '{given}': to resume this match, \
                 name all of its engines in their stored order, including any that were added later"
            ));
        }
        let league = self.leagues.iter().find(|league| league.has(record) || Some(league.size) == stated);
        Ok(league.map_or(given, |league| league.size))
    }

    /// Refuses a record of another match. Changes to the engines' files are left to [`Self::file_change`]. Records of
    /// format 1 have no settings, and are identified by their `Match` tag alone.
    fn check(&self, plan: &Plan, record: &Record, fixture: Fixture) -> Result<(), String> {
        let (league, mut changes) = (self.league(fixture), Vec::new());
        let change = |what: &str, tag: &str, present: &str| {
            let old = record.tag(tag).filter(|old| *old != present)?;
            Some(format!("{what} was {} and is now {}", quote(old), quote(present)))
        };
        let is_own = league.has(record);
        if !is_own {
            changes.extend(change("the variant", "Variant", plan.variant.name()));
        }
        let (old, new) = (repetitions_of(record), plan.repetitions());
        changes.extend((old != new).then(|| format!("repetitions was '{old}' and is now '{new}'")));
        changes.extend(league.settings.changes_since(record.tag("MatchSettings")).into_iter().map(|(_, how)| how));
        for (side, index) in ["White", "Black"].into_iter().zip(fixture.players) {
            let Entrant { name, stable_name, limits, .. } = &plan.entrants[index];
            if !is_own && record.tag(side) != Some(stable_name) {
                changes.extend(change("an engine", side, name));
            }
            changes.extend(change(&format!("{name}'s limit"), &format!("{side}Limits"), &limits.to_string()));
            let settings = self.of_engines[index].changes_since(record.tag(&format!("{side}Settings"))).into_iter();
            changes.extend(settings.filter(|(key, _)| !is_about_files(key)).map(|(_, how)| format!("{name}'s {how}")));
        }
        if changes.is_empty() && !is_own {
            changes.push("the variant, engines, limits, seed and openings must be the same".into());
        }
        if changes.is_empty() {
            return Ok(());
        }
        let hint = if league.size < plan.entrants.len() { "; further engines go after the stored ones" } else { "" };
        Err(format!("this game is from another match: {}{hint}", changes.join("; ")))
    }

    /// How the files of entrant `index` have changed since it played `side` in `record`.
    fn file_change(&self, plan: &Plan, record: &Record, side: &str, index: usize) -> Option<FileChange> {
        let (entrant, recorded) = (&plan.entrants[index], record.tag(&format!("{side}Settings")));
        let changes = self.of_engines[index].changes_since(recorded);
        let has_changed = |key| changes.iter().any(|&(changed, _)| changed == key);
        let has_program = recorded.is_some_and(|settings| value_of(settings, PROGRAM).is_some());
        match entrant.protocol {
            EngineProtocol::BuiltIn(_) => None,
            _ if has_changed(WEIGHTS) || has_program && has_changed(PROGRAM) => Some(FileChange::Changed),
            _ if entrant.is_kyudo && !has_program => Some(FileChange::Upgraded),
            _ => has_changed(FILES).then_some(FileChange::Changed),
        }
    }
}

/// The match restricted to its first `size` entrants.
struct League {
    size: usize,
    identity: String,
    settings: SettingList,
}

impl League {
    fn all(plan: &Plan) -> Vec<Self> {
        let league = |size| Self { size, identity: plan.identity(size), settings: SettingList::of_match(plan, size) };
        (2..=plan.entrants.len()).map(league).collect()
    }

    fn has(&self, record: &Record) -> bool {
        record.tag("Match").is_some_and(|identity| identity.eq_ignore_ascii_case(&self.identity))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FileChange {
    Changed,
    /// The engine is kyudo itself, and an earlier release wrote the record. Such matches resume after an upgrade.
    Upgraded,
}

/// The settings of a match or an engine, stored in a tag as `key=value` words.
struct SettingList(Vec<(&'static str, String)>);

impl SettingList {
    fn of_match(plan: &Plan, league_size: usize) -> Self {
        let mut settings = vec![
            ("engines", league_size.to_string()),
            ("gauntlet", if plan.is_gauntlet(league_size) { "true".into() } else { String::new() }),
            ("maxmoves", (plan.adjudication.max_plies / 2).to_string()),
            ("trust-mate", plan.adjudication.trust_text().into()),
            ("openings", digest(hash_text(plan.opening_facts()))),
        ];
        settings.extend(plan.adjudication.score_rules().map(|(name, rule)| (name, rule.unwrap_or_default())));
        Self(settings)
    }

    fn of_engine(plan: &Plan, entrant: &Entrant) -> Self {
        let program = &entrant.program;
        let directory = program.directory.iter().flat_map(|path| path.components());
        let directory: PathBuf = directory.filter(|&part| part != Component::CurDir).collect();
        let [own_files, other_files] = files_of(plan, entrant);
        let weights = plan.launch.weights.as_deref().filter(|_| entrant.runs_kyudo());
        Self(vec![
            ("cmd", if entrant.is_kyudo { String::new() } else { program.command.display().to_string() }),
            ("args", program.arguments.join("\0")),
            ("dir", directory.display().to_string()),
            ("proto", entrant.protocol.name().into()),
            ("options", entrant.option_texts().join("\0")),
            ("timemargin", entrant.margin.map(|margin| margin.as_millis().to_string()).unwrap_or_default()),
            ("ponder", if entrant.ponders { "true".into() } else { String::new() }),
            ("restart", if entrant.restarts { "on".into() } else { String::new() }),
            (WEIGHTS, weights.map(|file| digest(hash_file(0, file).unwrap_or(0))).unwrap_or_default()),
            (FILES, if own_files.is_empty() { String::new() } else { digest(hash_files(own_files)) }),
            (PROGRAM, if other_files.is_empty() { String::new() } else { digest(hash_files(other_files)) }),
        ])
    }

    fn text(&self) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "#+,-./:=_".contains(c);
        let word = |(key, value): &(&str, String)| match value {
            _ if value.len() <= MAX_PLAIN && value.chars().all(is_plain) => format!("{key}={value}"),
            _ => format!("{key}={}", digest(hash_text([value]))),
        };
        self.0.iter().filter(|(_, value)| !value.is_empty()).map(word).collect::<Vec<_>>().join(" ")
    }

    /// The keys whose values differ from the `recorded` tag, each with a description of the change.
    fn changes_since(&self, recorded: Option<&str>) -> Vec<(&'static str, String)> {
        let Some(recorded) = recorded else { return Vec::new() };
        let present = self.text();
        let change = |key: &'static str| {
            let [old, new] = [recorded, &present].map(|text| value_of(text, key));
            let show = |value: Option<&str>| value.map_or("not set".into(), quote);
            let is_hashed = [old, new].into_iter().flatten().any(|value| value.starts_with('#'));
            let how = if is_hashed { "changed".into() } else { format!("was {} and is now {}", show(old), show(new)) };
            (old != new).then(|| (key, format!("{key} {how}")))
        };
        self.0.iter().filter_map(|&(key, _)| change(key)).collect()
    }
}

/// Whether a key, or a `key=value`, stands for the content of files.
pub fn is_about_files(word: &str) -> bool {
    word.split('=').next().is_some_and(|key| [FILES, PROGRAM, WEIGHTS].contains(&key))
}

fn value_of<'a>(settings: &'a str, key: &str) -> Option<&'a str> {
    settings.split_whitespace().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
}

fn repetitions_of(record: &Record) -> u32 {
    record.tag("Repetitions").and_then(|count| count.trim().parse().ok()).unwrap_or(DEFAULT_REPETITIONS)
}

fn digest(hash: u64) -> String {
    format!("#{:08x}", hash as u32)
}

/// The paths for `FILES`, and the files for `PROGRAM`.
fn files_of(plan: &Plan, entrant: &Entrant) -> [Vec<PathBuf>; 2] {
    let program = entrant.command_line(&plan.launch).unwrap_or_default();
    let (arguments, directory) = (&entrant.program.arguments, program.directory.clone().unwrap_or_default());
    let written = program.path().unwrap_or_default();
    let found = which::which(&written).ok().filter(|_| entrant.runs_kyudo() || written.components().count() == 1);
    let own =
        (!entrant.is_kyudo).then_some(written).into_iter().chain(arguments.iter().map(|word| directory.join(word)));
    let values = arguments.iter().filter_map(|word| Some(word.split_once('=')?.1));
    let values = values.chain(entrant.options.iter().map(|(_, value)| value.as_str()));
    [
        own.collect(),
        found.into_iter().chain(values.map(|value| directory.join(value))).filter(|path| path.is_file()).collect(),
    ]
}

fn hash_files(paths: Vec<PathBuf>) -> u64 {
    paths.iter().fold(0, |hash, path| hash_file(hash, path).unwrap_or(hash))
}

fn hash_file(mut hash: u64, path: &Path) -> io::Result<u64> {
    // A device or a pipe may never end.
    let metadata = path.metadata()?;
    if metadata.is_file() {
        let (mut file, mut word) = (BufReader::new(File::open(path)?.take(1 << 28)), [0; 8]);
        while file.read(&mut word)? > 0 {
            hash = combine(hash, u64::from_le_bytes(word));
        }
    }
    Ok(hash)
}
