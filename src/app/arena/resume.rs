//! Takes up a stored match: which games it has, and whether the command line still describes it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Write};

use super::names::keep_names;
use super::plan::{Fixture, Plan};
use super::replay::replay;
use super::settings::{FileChange, Stamp};
use super::standings::{GameId, Standings};
use super::store::Store;
use crate::util::text::quote;

/// What a match's file holds already.
#[derive(Default)]
pub struct Stored {
    games: HashSet<(u64, [usize; 2])>,
    /// The numbers of engines that the match has had. A league grows by further engines at its end.
    pub league_sizes: BTreeSet<usize>,
}

impl Stored {
    /// Adds the stored games to `standings`. Engines take their stored names and limits, because the defaults may have
    /// changed since. For the same reason the match takes its stored count of repetitions.
    pub fn recall(
        store: &mut Store,
        plan: &mut Plan,
        stamp: &mut Stamp,
        standings: &mut Standings,
        accepts_changes: bool,
    ) -> Result<Self, String> {
        let mut stored = Self::default();
        // Only an engine's latest game counts here, so that a change is accepted once.
        let (mut changes, mut names) = (BTreeMap::new(), BTreeMap::new());
        store.resume(|record| {
            let id = GameId::of(record).ok_or("this game is from another match: it has no Match and Round tags")?;
            stamp.keep_stored_repetitions(plan, record);
            let fixture = plan.fixture(stamp.league_size(record), id.number);
            for (side, index) in ["White", "Black"].into_iter().zip(fixture.players) {
                plan.entrants[index].keep_stored_limits(record.tag(&format!("{side}Limits")));
                changes.insert(index, stamp.file_change(plan, record, side, index));
                names.insert(index, record.tag(side).unwrap_or_default().to_owned());
            }
            stamp.check(plan, record, fixture)?;
            let game = replay(record).map_err(|error| error.to_string())?;
            stored.league_sizes.insert(fixture.league_size);
            if stored.games.insert((fixture.round, fixture.players)) {
                standings.add(&game, fixture.players);
            }
            Ok(())
        })?;
        keep_names(&mut plan.entrants, &names);

        if plan.shard.is_part() && stored.league_sizes.iter().any(|&size| size < plan.entrants.len()) {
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
