//! How a search uses tablebases: which are built in memory and when, which are found on disk, and how far a probe can
//! be trusted in a game with repetitions.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fs, io};

use super::repetitions::Repetitions;
use super::tt::{DRAW, plies_of, win_at};
use crate::onitama::cards::{Card, have_same_steps};
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::onitama::tablebase::{Coverage, Distance, MemoryTable, TableFile, Tablebase, Workers};
use crate::search::{Candidate, Control, Findings, Limits, Proof, Request, Score};
use crate::util::memory::{MEBIBYTE, OutOfMemory};

pub const MAX_TABLEBASE_MEN: usize = 6;
/// The largest table that counts as part of `Hash`.
pub const DEFAULT_TABLEBASE_MEN: usize = 4;
/// What a table must leave of `Hash` for the search.
const MIN_SEARCH_BYTES: usize = 4 * MEBIBYTE;
/// With more men on the board than this, a short search seldom reaches the small table.
const NEAR_SMALL: u32 = 6;
/// The smallest limits at which building the small table pays. The time depends on whether the root is within the
/// table, or only near it.
const TIME_WITHIN: Duration = Duration::from_millis(20);
const TIME_NEAR: Duration = Duration::from_millis(100);
const MIN_DEPTH: u32 = 10;
const MIN_NODES: u64 = 500_000;
/// A search this long builds every table, however many men are left.
const AMPLE_TIME: Duration = Duration::from_secs(4);
/// Building a table takes about as long as searching one node for this many of its positions.
const POSITIONS_PER_NODE: u64 = 48;
/// The plies shown of a drawn line.
const DRAWN_LINE: usize = 6;
/// Longer than any win that is known.
const LONGEST_LINE: usize = 1000;

pub struct Tablebases {
    /// The most men of a table in memory. With 0, those on disk are not used either.
    men: usize,
    small: Option<MemoryTable>,
    large: Option<MemoryTable>,
    pub folder: TableFolder,
    pub shared: Option<Arc<SharedTable>>,
}

impl Tablebases {
    /// Returns the bytes that the tables take in addition to `Hash`.
    pub fn set_men(&mut self, men: usize) -> Result<usize, OutOfMemory> {
        self.large = (men > DEFAULT_TABLEBASE_MEN).then(|| MemoryTable::new(Coverage { men })).transpose()?;
        (self.men, self.small) = (men, None);
        Ok(self.large.as_ref().map_or(0, |table| MemoryTable::bytes(table.coverage)))
    }

    /// The largest table that fits into `Hash`.
    fn within(&self, hash_bytes: usize) -> Option<Coverage> {
        let mut sizes = (2..=self.men.min(DEFAULT_TABLEBASE_MEN)).map(|men| Coverage { men });
        sizes.rfind(|&coverage| MemoryTable::bytes(coverage) + MIN_SEARCH_BYTES <= hash_bytes)
    }

    /// Whether `go solve` has chosen the large table, which then counts as part of `Hash`.
    fn is_large_within_hash(&self) -> bool {
        self.men == DEFAULT_TABLEBASE_MEN && self.large.is_some()
    }

    pub fn bytes_within(&self, hash_bytes: usize) -> usize {
        let large = self.large.as_ref().filter(|_| self.is_large_within_hash()).map(|table| table.coverage);
        self.within(hash_bytes).into_iter().chain(large).map(MemoryTable::bytes).sum()
    }

    pub fn release_hash(&mut self) {
        self.small = None;
        self.release_large();
    }

    /// Frees the large table if `go solve` chose it.
    pub fn release_large(&mut self) {
        if self.is_large_within_hash() {
            self.large = None;
        }
    }

    /// For `go solve`, reserves the largest table that fits into half of `Hash`, unless the user has chosen a size.
    /// Returns whether it did, and so has changed `bytes_within`.
    pub fn reserve_for_solving(&mut self, hash_bytes: usize, request: &Request<Position>) -> bool {
        let may_build = request.limits.solve && !request.limits.repeatable() && request.options.skill.is_full();
        if !may_build || self.men != DEFAULT_TABLEBASE_MEN || self.large.is_some() {
            return false;
        }
        let on_disk = self.folder.largest_for(&request.position.cards).map(|table| table.coverage());
        let fitting = largest_for_solving(hash_bytes).filter(|&coverage| Some(coverage) > on_disk);
        self.large = fitting.and_then(|coverage| MemoryTable::new(coverage).ok());
        self.large.is_some()
    }

    /// The node count at which `go solve` should pause to build its large table.
    pub fn build_due_at(&self, cards: &[Card; 5], limits: &Limits) -> Option<u64> {
        let large =
            self.large.as_ref().filter(|_| self.is_large_within_hash() && limits.solve && !limits.repeatable())?;
        large.complete_for(cards).is_none().then(|| nodes_before_building(large.coverage))
    }

    /// Builds for at most half of the move's time, and returns the largest complete tables in memory and on disk. Under
    /// a depth or node limit the choice must not depend on what earlier searches built, unless a prior win came from
    /// such a table (`is_relied_on`).
    pub fn prepare(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        is_relied_on: bool,
        publish_depth_one: impl FnOnce(),
    ) -> [Option<Tablebase<'_>>; 2] {
        if self.men == 0 || !request.options.skill.is_full() {
            return [None; 2];
        }
        let (limits, cards) = (control.limits, &request.position.cards);
        let is_worth_building = !limits.repeatable()
            || (request.position.man_count() <= NEAR_SMALL || limits.solve)
                && limits.depth.is_none_or(|depth| depth >= MIN_DEPTH)
                && limits.nodes.is_none_or(|nodes| nodes >= MIN_NODES);
        if is_worth_building {
            self.build(hash_bytes, request, control, publish_depth_one);
        }
        let small = self.small.iter().filter(|_| is_worth_building || is_relied_on);
        let large = self.large.iter().filter(|_| !limits.repeatable() || is_relied_on);
        let shared = self.shared.iter().filter_map(|shared| shared.table.get());
        let in_memory = small.chain(large).chain(shared).filter_map(|table| table.complete_for(cards));
        [in_memory.max_by_key(Tablebase::coverage), self.folder.largest_for(cards)]
    }

    fn build(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        publish_depth_one: impl FnOnce(),
    ) {
        let (position, time) = (&request.position, control.expected_time());
        let cards = &position.cards;
        let on_disk = self.folder.largest_for(cards);
        if on_disk.is_some_and(|table| table.covers(position)) {
            return;
        }
        let is_missing = |table: &MemoryTable| table.complete_for(cards).is_none();
        let least_time = match position.man_count() {
            men if men as usize <= DEFAULT_TABLEBASE_MEN => TIME_WITHIN,
            ..=NEAR_SMALL => TIME_NEAR,
            _ if control.limits.solve => TIME_NEAR,
            _ => AMPLE_TIME,
        };
        if self.small.is_none() && time >= least_time {
            self.small = self.within(hash_bytes).and_then(|coverage| MemoryTable::new(coverage).ok());
        }
        let wants_small = time >= least_time && self.small.as_ref().is_some_and(is_missing);
        let wants_large = if self.is_large_within_hash() {
            let is_due = self.build_due_at(cards, &control.limits).is_some_and(|due| control.nodes() >= due);
            is_due && control.charged() <= time / 4
        } else {
            time >= AMPLE_TIME && !control.limits.repeatable() && self.large.as_ref().is_some_and(is_missing)
        };
        if time >= TIME_NEAR && (wants_small || wants_large) {
            publish_depth_one();
        }
        let stopped = || control.must_stop() || control.charged() > time / 2;
        let instruction_set = request.options.instruction_set;
        let alone = Workers { threads: 1, instruction_set, stopped: &stopped, progress: &|| () };
        if let Some(small) = self.small.as_mut().filter(|_| wants_small) {
            small.build(cards, &alone, &|_| ());
        }
        let small = self.small.as_ref().and_then(|table| table.complete_for(cards));
        if let Some(large) = self.large.as_mut().filter(|_| wants_large)
            && small.is_none_or(|table| !table.covers(position))
            && on_disk.is_none_or(|table| table.coverage() < large.coverage)
        {
            let everyone = Workers { threads: request.options.threads, ..alone };
            large.build(cards, &everyone, &|progress| control.note(format!("tablebase: {progress}")));
        }
    }
}

impl Default for Tablebases {
    fn default() -> Self {
        Self { men: DEFAULT_TABLEBASE_MEN, small: None, large: None, folder: TableFolder::default(), shared: None }
    }
}

/// The largest table beyond the default that fits into half of `hash_bytes`.
fn largest_for_solving(hash_bytes: usize) -> Option<Coverage> {
    let mut sizes = (DEFAULT_TABLEBASE_MEN + 1..=MAX_TABLEBASE_MEN).map(|men| Coverage { men });
    sizes.rfind(|&coverage| 2 * MemoryTable::bytes(coverage) <= hash_bytes)
}

/// Most proofs take less time than the build of a large table, so they first run for as long as the build would.
fn nodes_before_building(coverage: Coverage) -> u64 {
    coverage.positions() / POSITIONS_PER_NODE
}

/// A large table that all threads of `kyudo solve` share. Their searches use it from the moment that it is built.
pub struct SharedTable {
    coverage: Coverage,
    cards: [Card; 5],
    table: OnceLock<MemoryTable>,
}

impl SharedTable {
    /// `None` if `hash_bytes` are too few for a large table.
    pub fn within(hash_bytes: usize, cards: [Card; 5]) -> Option<Self> {
        largest_for_solving(hash_bytes).map(|coverage| Self { coverage, cards, table: OnceLock::new() })
    }

    pub fn bytes(&self) -> usize {
        MemoryTable::bytes(self.coverage)
    }

    /// Builds the table once the proof has taken enough `nodes`.
    pub fn build_if_due(&self, nodes: u64, workers: &Workers) -> Result<(), OutOfMemory> {
        if self.table.get().is_none() && nodes >= nodes_before_building(self.coverage) {
            let mut table = MemoryTable::new(self.coverage)?;
            table.build(&self.cards, workers, &|progress| log::debug!("tablebase: {progress}"));
            self.table.get_or_init(|| table);
        }
        Ok(())
    }
}

/// The tables that `kyudo tablebase` has written to a folder.
#[derive(Default)]
pub struct TableFolder(Vec<TableFile>);

/// File names are users' text, and must not break a line.
fn name_of(path: &Path) -> String {
    path.display().to_string().replace(char::is_control, "?")
}

impl TableFolder {
    pub fn of(file: TableFile) -> Self {
        Self(vec![file])
    }

    /// Also returns notes for the user on what was found, and on each table that was left out.
    pub fn open(folder: &Path) -> io::Result<(Self, Vec<String>)> {
        if folder.is_file() {
            return Err(io::Error::other("it is a file; name the folder that holds it"));
        }
        let mut paths: Vec<PathBuf> =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
        paths.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(TableFile::EXTENSION)));
        paths.sort();
        let (mut files, mut notes) = (Vec::new(), Vec::new());
        for path in paths {
            match TableFile::open(&path) {
                Ok(file) => {
                    let own_name = file.contents.file_name();
                    if path.file_name() != Some(OsStr::new(&own_name)) {
                        notes.push(format!("{} is used as what it holds: {}", name_of(&path), own_name.display()));
                    }
                    files.push(file);
                }
                Err(flaw) => notes.push(format!("{} is not used: {flaw}", name_of(&path))),
            }
        }
        notes.push(format!("found {} in {}", files.len(), name_of(folder)));
        Ok((Self(files), notes))
    }

    fn largest_for(&self, cards: &[Card; 5]) -> Option<Tablebase<'_>> {
        let fitting = self.0.iter().filter(|file| have_same_steps(&file.contents.cards, cards));
        fitting.max_by_key(|file| file.contents.coverage).map(Tablebase::OnDisk)
    }

    /// Closes the files that have been found damaged, and those for `cards` that have changed, and says so.
    pub fn close_invalid(&mut self, cards: &[Card; 5], report: impl Fn(String)) {
        self.0.retain(|file| {
            let flaw = match have_same_steps(&file.contents.cards, cards) && file.has_changed() {
                true => "it has changed; set Tablebase Path again",
                false if file.is_damaged() => "it is damaged",
                false => return true,
            };
            report(format!("{} is no longer used: {flaw}", name_of(&file.path)));
            false
        });
    }
}

/// A tablebase as it applies to one game. The table ignores repetitions, so its winning line may pass through a
/// position that would draw. Every move of that line shortens the win. A win is therefore safe if it is no longer than
/// the win from any such position.
pub struct Prober<'a> {
    pub table: Tablebase<'a>,
    repetitions: &'a Repetitions,
    control: &'a Control<'a, Move>,
    root_men: u32,
    /// The longest safe win for the first and for the second player.
    safe_plies: [u16; 2],
}

impl<'a> Prober<'a> {
    pub fn new(
        table: Tablebase<'a>,
        request: &Request<Position>,
        repetitions: &'a Repetitions,
        control: &'a Control<'a, Move>,
    ) -> Self {
        let (mut safe_plies, root_men) = ([u16::MAX; 2], request.position.man_count());
        for position in request.drawing.iter().filter(|position| position.man_count() == root_men) {
            if let Some(Distance::EndsIn(plies)) = table.probe(position) {
                let safe = &mut safe_plies[winner(position, plies)];
                *safe = plies.min(*safe);
            }
        }
        Self { table, repetitions, control, root_men, safe_plies }
    }

    /// The value of a position at `ply` that does not itself draw by repetition. It is `None` when waiting for the
    /// disk would risk a loss on time.
    #[inline(always)]
    pub fn value(&self, position: &Position, ply: usize) -> Option<i32> {
        if self.table.is_on_disk() && self.control.is_out_of_clock() {
            return None;
        }
        let Distance::EndsIn(plies) = self.table.probe(position)? else { return Some(DRAW) };
        let safe = position.man_count() < self.root_men || plies <= self.safe_plies[winner(position, plies)];
        safe.then_some(if plies % 2 == 1 { 1 } else { -1 } * win_at(ply + usize::from(plies)))
    }

    /// The whole answer, if the table has the value of every root move.
    pub fn findings(&self, request: &Request<Position>) -> Option<Findings<Move>> {
        // The scores are needed, but tie-breaks and lines read the disk only while there is time.
        let has_time = || !(self.table.is_on_disk() && (self.control.must_stop() || self.control.has_spent(0.5)));
        let child = |index: usize| request.position.after(request.moves[index]);
        let score = |index| {
            let value = self.value_of_move(&child(index))?;
            Some(Score::Proved(if value == DRAW { Proof::Draw } else { Proof::ending_in(plies_of(value)) }))
        };
        let scores: Vec<Score> = (0..request.moves.len()).map(score).collect::<Option<_>>()?;
        let preference =
            |index: usize| (scores[index].rank(), has_time().then(|| self.share_of_blunders(&child(index))));
        let line = |index| self.line(child(index), request.moves[index], has_time);
        let findings = Findings::new(request, &scores, preference, line);
        let depth = findings.best().moves.len() as u32;
        let candidate = |(&action, score)| Candidate { action, score, visits: 0 };
        Some(findings.at_depth(depth, depth).with_candidates(request.moves.iter().zip(scores).map(candidate)))
    }

    /// The value of the move that leads to `child`, for the side that makes it.
    fn value_of_move(&self, child: &Position) -> Option<i32> {
        match child {
            _ if child.is_over() => Some(win_at(1)),
            _ if self.repetitions.draws(child) => Some(DRAW),
            _ => self.value(child, 1).map(|value| -value),
        }
    }

    /// A tie-break among equal moves: prefer one that leaves the most losing replies, and does not repeat.
    fn share_of_blunders(&self, child: &Position) -> usize {
        let replies = child.moves();
        let loses = |reply: &&Move| {
            let next = child.after(**reply);
            !next.wins_at_once() && self.value_of_move(&next).is_some_and(|value| value < DRAW)
        };
        if self.repetitions.draws(child) {
            0
        } else {
            1 + 1000 * replies.iter().filter(loses).count() / replies.len().max(1)
        }
    }

    fn line(&self, mut position: Position, first: Move, has_time: impl Fn() -> bool) -> Vec<Move> {
        let mut line = vec![first];
        let value = |position: &Position, action: Move| self.value_of_move(&position.after(action));
        while has_time()
            && let Some(best) = position.moves().iter().copied().max_by_key(|&action| value(&position, action))
            && !self.repetitions.draws(&position)
            && let Some(value) = value(&position, best)
            && line.len() < if value == DRAW { DRAWN_LINE } else { LONGEST_LINE }
        {
            position = position.after(best);
            line.push(best);
        }
        line
    }
}

#[inline(always)]
fn winner(position: &Position, plies: u16) -> usize {
    position.turn.index() ^ usize::from(plies.is_multiple_of(2))
}
