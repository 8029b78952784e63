//! `kyudo report`: adds up the valid records in files. Copies of a game count once, and variants are kept apart.
//!
//! A player is a name together with the limits and settings that its records give.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use super::entrant::{numbered, with_differences};
use super::referee::{Replayed, replay};
use super::resume::{OPTION_SEPARATOR, is_about_files};
use super::standings::{GameId, MoveCost, Standings};
use crate::game::GameResult;
use crate::record::{Record, Records};
use crate::util::random::{combine, hash_text};
use crate::util::text::excerpt;

const MAX_NAME: usize = 200;
/// How much of an engine's options is considered when naming it.
const MAX_OPTIONS: usize = 2000;
/// Together with the moves and their times, these tags tell a copy of a record from a game that was played again.
const TAGS_OF_A_RUN: [&str; 8] =
    ["Match", "Date", "WhiteNodes", "BlackNodes", "WhiteLimits", "BlackLimits", "WhiteSettings", "BlackSettings"];

#[derive(Default)]
pub struct Report {
    /// Whether players that differ only in their files count as one.
    accepts_changes: bool,
    /// One for each variant, in order of first appearance.
    tables: Vec<Table>,
    seen: HashSet<u64>,
    pub duplicates: u64,
}

impl Report {
    pub fn new(accepts_changes: bool) -> Self {
        Self { accepts_changes, ..Self::default() }
    }

    /// Adds the valid records of a file, and tells `complain` about the others.
    pub fn read(&mut self, mut records: Records<impl Read>, mut complain: impl FnMut(String)) {
        let mut file = FileState::default();
        while let Some(record) = records.next() {
            let add = |record| {
                replay(&record).map(|game| self.add(&game, &mut file)).map_err(|error| records.explain(&error))
            };
            if let Err(error) = record.and_then(add) {
                complain(error.to_string());
            }
        }
    }

    /// The standings of each variant.
    pub fn into_standings(self) -> Vec<Standings> {
        self.tables.into_iter().map(Table::into_standings).collect()
    }

    fn add(&mut self, game: &Replayed, file: &mut FileState) {
        let (record, id) = (game.record, GameId::of(game.record));
        let mut players = file.players_of(record, id.as_ref());
        if !self.seen.insert(combine(fingerprint(game, id.as_ref(), file), game.variant as u64)) {
            self.duplicates += 1;
            return;
        }
        if self.accepts_changes {
            players.iter_mut().for_each(|player| player.files.clear());
        }
        let index = self.tables.iter().position(|table| table.standings.variant == game.variant).unwrap_or_else(|| {
            self.tables.push(Table { standings: Standings::new(game.variant), ..Table::default() });
            self.tables.len() - 1
        });
        let table = &mut self.tables[index];
        if game.result == GameResult::Unfinished {
            table.standings.unfinished += 1;
            return;
        }
        table.learn_options(record);
        // The engine that a match names first comes first here too.
        if id.is_some_and(|id| id.is_second_of_pair()) {
            table.index_of(players[1].clone());
        }
        let players = players.map(|player| table.index_of(player));
        table.standings.add(game, players);
    }
}

/// A hash that is equal for a record and its copies.
fn fingerprint(game: &Replayed, id: Option<&GameId>, file: &mut FileState) -> u64 {
    let (record, plies) = (game.record, &game.record.main.plies);
    let Some(id) = id else {
        let comments = plies.iter().map(|ply| ply.comment.as_deref().unwrap_or_default());
        let look = combine(game.fingerprint, hash_text(record.tags().map(|(_, value)| value).chain(comments)));
        return combine(look, *file.alike.entry(look).and_modify(|count| *count += 1).or_default());
    };
    // Hash only selected tags and the move times, so that an annotated record still counts as a copy.
    let tags = hash_text(TAGS_OF_A_RUN.map(|name| record.tag(name).unwrap_or_default().to_ascii_lowercase()));
    let times = plies.iter().filter_map(MoveCost::of).map(|cost| cost.milliseconds);
    [tags, id.number].into_iter().chain(times).fold(game.fingerprint, combine)
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Player {
    name: String,
    /// Its limits and settings.
    setup: Vec<String>,
    /// The hashes of its program and other files.
    files: Vec<String>,
}

impl Player {
    fn of(record: &Record, side: &str) -> Self {
        let tag = |kind: &str| record.tag(&format!("{side}{kind}")).unwrap_or_default();
        let (mut files, mut setup): (Vec<_>, Vec<_>) =
            tag("Settings").split_whitespace().map(String::from).partition(|word| is_about_files(word));
        // Records of format 2 give the built-in opponents the hash of kyudo, on which their moves do not depend.
        if setup.iter().any(|word| ["proto=random", "proto=greedy"].contains(&word.as_str())) {
            files.clear();
        }
        setup.splice(..0, Some(tag("Limits").to_owned()).filter(|limits| !limits.is_empty()));
        Self { name: excerpt(record.tag(side).unwrap_or("?"), MAX_NAME), setup, files }
    }

    /// Whether this can be the `earlier` player after a resume. Records of format 1 have limits but no settings.
    fn continues(&self, earlier: &Self) -> bool {
        self.setup.starts_with(&earlier.setup) && (self.setup == earlier.setup || earlier.files.is_empty())
    }
}

/// The games of one variant.
#[derive(Default)]
struct Table {
    standings: Standings,
    players: Vec<Player>,
    indices: HashMap<Player, usize>,
    /// Maps an `options=` setting, which is often a hash, to the readable options. Records of format 2 have only the
    /// setting, so that is what identifies a player.
    options: HashMap<String, String>,
}

impl Table {
    fn index_of(&mut self, player: Player) -> usize {
        *self.indices.entry(player).or_insert_with_key(|player| {
            self.players.push(player.clone());
            self.players.len() - 1
        })
    }

    fn learn_options(&mut self, record: &Record) {
        for side in ["White", "Black"] {
            let tag = |kind: &str| record.tag(&format!("{side}{kind}"));
            let word = tag("Settings").and_then(|text| text.split(' ').find(|word| word.starts_with("options=")));
            if let Some((word, options)) = word.zip(tag("Options")) {
                self.options.entry(word.into()).or_insert_with(|| excerpt(options, MAX_OPTIONS));
            }
        }
    }

    fn readable_setup(&self, player: &Player) -> Vec<String> {
        let texts = player.setup.iter().map(|word| self.options.get(word).unwrap_or(word));
        texts.flat_map(|text| text.split(OPTION_SEPARATOR)).map(String::from).collect()
    }

    /// Players who share a name are told apart by their setups, and failing that by their files.
    fn into_standings(mut self) -> Standings {
        let players = &self.players;
        let setups = Vec::from_iter(players.iter().map(|player| self.readable_setup(player)));
        let names = players.iter().map(|player| player.name.clone());
        let by_setup = with_differences(names.zip(setups.iter().map(Vec::as_slice)));
        let by_files = with_differences(by_setup.into_iter().zip(players.iter().map(|player| &player.files[..])));
        self.standings.names = numbered(by_files);
        self.standings
    }
}

/// What is known of the file that is being read.
#[derive(Default)]
struct FileState {
    /// Counts identical games that belong to no match, by hash. They are separate games within one file, but copies if
    /// they are in different files.
    alike: HashMap<u64, u64>,
    /// The match games seen in the current run. A repeated id means that another run of the match has begun.
    run: HashSet<GameId>,
    /// The run's players, by the match's original identity and their name. An engine whose files changed before a
    /// resume stays one player.
    players: HashMap<(String, String), Player>,
}

impl FileState {
    fn players_of(&mut self, record: &Record, id: Option<&GameId>) -> [Player; 2] {
        let players = ["White", "Black"].map(|side| Player::of(record, side));
        let Some(id) = id else { return players };
        if !self.run.insert(id.clone()) {
            (self.run, self.players) = (HashSet::from([id.clone()]), HashMap::new());
        }
        let origin = record.tag("MatchOrigin").map_or(id.identity.clone(), str::to_ascii_lowercase);
        players.map(|player| {
            let earlier = self.players.entry((origin.clone(), player.name.clone())).or_insert_with(|| player.clone());
            if player.continues(earlier) { earlier.clone() } else { player }
        })
    }
}
