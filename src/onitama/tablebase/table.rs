//! A finished table: probing, its columns, and its file. Only losses are listed, so a win is found by trying the moves.
//!
//! The losses of one set of pawns form a *column*, which is made of little-endian 16-bit words. It has a sorted list
//! for each set of the winner's pawns and each lane of the loser's master. An index comes first, with two words for the
//! start of each list and for the end of the last. An entry holds the lane of the winner's master, the arrangement, and
//! the number of moves that the loser has left. A number above 63 is split over several entries.
//!
//! A file holds a text header, the columns, and then the 64-bit offsets of each column's start and the last one's end.
//! Checksums follow, as in any [`CheckedFile`].

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytemuck::{cast_slice, try_cast_slice};
use nom::bytes::complete::{tag, take_till};
use nom::character::complete::{u64 as number, usize as count};
use nom::combinator::{map_res, verify};
use nom::multi::fill;
use nom::sequence::preceded;
use nom::{IResult, Parser};
use thiserror::Error;

use super::build::{Census, SHORTEST_LISTED_LOSS};
use super::index::{Coverage, LANES, lane_of, number_of, opposite};
use super::ledger::{Ledger, Loss, runs};
use crate::game::Side;
use crate::onitama::cards::{Card, have_same_steps};
use crate::onitama::deal::Deal;
use crate::onitama::moves::Move;
use crate::onitama::position::{Position, THEM, US, rotated};
use crate::util::bits::Bits;
use crate::util::checked::{CheckedFile, CheckedWriter, Flaw};
use crate::util::memory;

const MAGIC: &str = "kyudo Onitama tablebase, format ";
const FORMAT: u64 = 1;
/// The header's text is padded with zeros to this size. Five cards with every possible step fill two thirds of it.
pub const HEADER_BYTES: usize = 1024;
const MOVE_BITS: u32 = 6;
const MAX_ENTRY_MOVES: u16 = (1 << MOVE_BITS) - 1;

/// The result of a position under the printed rules and best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// In this many plies: the mover wins when it is odd, and loses when it is even.
    EndsIn(u16),
    Endless,
}

/// A complete table for the cards of a game.
#[derive(Clone, Copy)]
pub enum Tablebase<'a> {
    InMemory(Coverage, &'a [Vec<u16>]),
    OnDisk(&'a TableFile),
}

impl Tablebase<'_> {
    #[inline(always)]
    pub fn coverage(&self) -> Coverage {
        match self {
            Self::InMemory(coverage, _) => *coverage,
            Self::OnDisk(file) => file.contents.coverage,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self, Self::OnDisk(_))
    }

    /// A quick test on the number of men, which rules out most positions.
    #[inline(always)]
    pub fn may_have(&self, position: &Position) -> bool {
        position.man_count() as usize <= self.coverage().men
    }

    pub fn covers(&self, position: &Position) -> bool {
        self.coverage().includes([US, THEM].map(|who| position.pawns(who).count() as usize))
    }

    /// The outcome of an unfinished position. `None` if the table does not cover it, or is damaged.
    #[inline(always)]
    pub fn probe(&self, position: &Position) -> Option<Distance> {
        if self.may_have(position) { self.distance(position) } else { None }
    }

    fn distance(&self, position: &Position) -> Option<Distance> {
        let is_damaged = matches!(self, Self::OnDisk(file) if file.is_damaged());
        if is_damaged || !self.covers(position) {
            return None;
        } else if position.wins_at_once() {
            return Some(Distance::EndsIn(1));
        } else if let plies @ 1.. = self.plies_to_lose(position)? {
            return Some(Distance::EndsIn(plies));
        }
        Some(self.quickest_win(position)?.map_or(Distance::Endless, |(_, plies)| Distance::EndsIn(plies)))
    }

    /// The move and the plies of the quickest win, if there is one. The outer `None` means that the table is damaged.
    /// The table must cover the position, and the mover must have no win at once.
    pub fn quickest_win(&self, position: &Position) -> Option<Option<(Move, u16)>> {
        let mut quickest = None;
        for &action in position.surviving_moves(position.threats()).iter() {
            let child = position.after(action);
            if !child.wins_at_once()
                && let plies @ 1.. = self.plies_to_lose(&child)?
                && quickest.is_none_or(|(_, least)| plies < least)
            {
                quickest = Some((action, plies));
            }
        }
        Some(quickest.map(|(action, plies)| (action, plies.saturating_add(1))))
    }

    /// 0 if the position is not lost. The mover must have no win at once.
    fn plies_to_lose(&self, position: &Position) -> Option<u16> {
        if position.loses_on_reply() {
            return Some(2);
        }
        let [(loser, losing_master), (winner, winning_master)] = [US, THEM].map(|who| {
            let (pawns, master) = (position.pawns(who), position.masters[who]);
            let (pawns, master) =
                if position.colour(who) == Side::P1 { (pawns, master) } else { (rotated(pawns), opposite(master)) };
            (number_of(pawns), lane_of(master))
        });
        let loss = Loss::new(losing_master, winning_master, position.arrangement.index());
        match self {
            Self::InMemory(_, columns) => look_up_in_column(|words| columns[loser].get(words), winner, loss),
            Self::OnDisk(file) => look_up_in_column(|words| file.read(loser, words), winner, loss),
        }
    }
}

/// An upper bound on the size of all columns, for printed cards. Larger tables list a smaller share of their positions.
pub fn max_column_bytes(coverage: Coverage) -> u64 {
    let percent = match coverage.men {
        ..=4 => 25,
        5..=6 => 22,
        _ => 16,
    };
    2 * coverage.positions() * percent / 100 + coverage.pairs() * LANES as u64 * 4
}

fn key_of(loss: Loss) -> u16 {
    loss.0 << MOVE_BITS
}

/// Sorts a ledger into a column. `opposing_sets` is the number of sets of pawns that the winner can have.
pub fn sort_into_column(ledger: &Ledger, opposing_sets: usize) -> io::Result<Vec<u16>> {
    let words = ledger.all()?;
    let for_each_entry = |take: &mut dyn FnMut(usize, &[u16], u16)| {
        for (ended, run) in runs(&words) {
            let moves = (SHORTEST_LISTED_LOSS / 2 + ended) as u16;
            for left in (1..=moves).rev().step_by(MAX_ENTRY_MOVES.into()) {
                take(run.winner * LANES, run.losses, left.min(MAX_ENTRY_MOVES));
            }
        }
    };
    // A counting sort. Each of `places` starts at the end of its list, and moves to the start as the list is filled.
    let mut places = vec![0; opposing_sets * LANES + 1];
    for_each_entry(&mut |first, losses, _| losses.iter().for_each(|&loss| places[first + Loss(loss).loser()] += 1));
    let mut length = 2 * places.len();
    for place in &mut places {
        length += *place;
        *place = length;
    }
    let mut column = Vec::new();
    memory::grow(&mut column, length).map_err(io::Error::other)?;
    column.resize(length, 0);
    for_each_entry(&mut |first, losses, moves| {
        for loss in losses.iter().copied().map(Loss) {
            let place = &mut places[first + loss.loser()];
            *place -= 1;
            column[*place] = key_of(loss) | moves;
        }
    });
    places.windows(2).for_each(|list| column[list[0]..list[1]].sort_unstable());
    for (words, &place) in column.as_chunks_mut().0.iter_mut().zip(&places) {
        *words = [place as u16, (place >> 16) as u16];
    }
    column.iter_mut().for_each(|word| *word = word.to_le());
    Ok(column)
}

/// The plies of `loss` against the set `winner`, or 0 if it is not listed. None if `read` fails.
pub fn look_up_in_column<'a>(
    read: impl Fn(Range<usize>) -> Option<&'a [u16]>,
    winner: usize,
    loss: Loss,
) -> Option<u16> {
    let (list, key) = (winner * LANES + loss.loser(), key_of(loss));
    let &[start, end] = read(2 * list..2 * list + 4)?.as_chunks::<2>().0 else { return None };
    let [start, end] =
        [start, end].map(|words| words.map(u16::from_le).map(usize::from)).map(|[low, high]| high << 16 | low);
    let entries = read(start..end)?;
    let from_first = entries[entries.partition_point(|&entry| u16::from_le(entry) < key)..].iter();
    let moves = from_first.map(|&entry| u16::from_le(entry) ^ key).take_while(|&moves| moves <= MAX_ENTRY_MOVES);
    Some(moves.fold(0, |plies, moves| plies.saturating_add(2 * moves)))
}

#[derive(Debug, Error)]
pub enum TableFlaw {
    #[error("it is no table of kyudo's")]
    Foreign,
    #[error("it is a folder, not a table")]
    Folder,
    #[error("it has format {0}, and this kyudo reads format {FORMAT}")]
    Format(u64),
    #[error(transparent)]
    File(#[from] Flaw),
}

/// What a file's header says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    pub coverage: Coverage,
    /// In alphabetical order.
    pub cards: [Card; 5],
    pub census: Census,
}

impl Contents {
    /// Different invented cards can have the same name, so the file name includes their steps.
    pub fn file_name(&self) -> PathBuf {
        let names = self.cards.map(|card| match card.deck() {
            Some(_) => card.name.to_string(),
            None => format!("{}_{:x}", card.name, card.steps.code()),
        });
        format!("{}-{}.{}", names.join("-"), self.coverage.men, TableFile::EXTENSION).into()
    }

    /// Whether the two describe the same table, apart from the names of the cards.
    pub fn is_like(&self, other: &Self) -> bool {
        self.coverage == other.coverage && have_same_steps(&self.cards, &other.cards)
    }

    pub fn header(&self) -> Vec<u8> {
        let (men, cards) = (self.coverage.men, self.cards.map(|card| card.to_string()).join(","));
        let Census { wins_at_once, losses, draws, longest } = self.census;
        let text =
            format!("{MAGIC}{FORMAT}\nmen {men}\ncards {cards}\ncensus {wins_at_once} {losses} {draws} {longest}\n");
        let mut bytes = text.into_bytes();
        bytes.resize(HEADER_BYTES, 0);
        bytes
    }

    /// Opens a file that starts with a header.
    pub fn open(path: &Path) -> Result<(Self, CheckedFile), TableFlaw> {
        // Opening a named pipe would block.
        if !path.metadata().map_err(Flaw::from)?.is_file() {
            return Err(if path.is_dir() { TableFlaw::Folder } else { TableFlaw::Foreign });
        }
        let mut header = Vec::new();
        File::open(path)
            .and_then(|file| file.take(HEADER_BYTES as u64).read_to_end(&mut header))
            .map_err(Flaw::from)?;
        let text = String::from_utf8_lossy(&header);
        let kind: IResult<_, _> = preceded(tag(MAGIC), number).parse(&*text);
        match kind {
            Ok((rest, FORMAT)) => {
                let file = CheckedFile::open(path)?;
                let contents = Self::parse(rest).ok().filter(|_| file.read(0..HEADER_BYTES) == Some(&header));
                Ok((contents.ok_or(Flaw::Damaged)?.1, file))
            }
            Ok((_, format)) => Err(TableFlaw::Format(format)),
            Err(_) if MAGIC.starts_with(&*text) => Err(Flaw::Cut.into()),
            Err(_) => Err(TableFlaw::Foreign),
        }
    }

    fn parse(text: &str) -> IResult<&str, Self> {
        let mut counts = [0; 4];
        let men = preceded(tag("\nmen "), verify(count, |men| Coverage::MEN.contains(men)));
        let deal = preceded(tag("\ncards "), map_res(take_till(|sign| sign == '\n'), Deal::parse));
        let census = preceded(tag("\ncensus"), fill(|text| preceded(tag(" "), number).parse(text), &mut counts));
        let (rest, (men, deal, ())) = (men, deal, census).parse(text)?;
        let [wins_at_once, losses, draws, longest] = counts;
        let census = Census { wins_at_once, losses, draws, longest };
        Ok((rest, Self { coverage: Coverage { men }, cards: deal.sorted(), census }))
    }
}

pub struct TableFile {
    pub path: PathBuf,
    pub contents: Contents,
    file: CheckedFile,
    /// The offset of the list of column offsets.
    directory: usize,
}

impl TableFile {
    pub const EXTENSION: &str = "tablebase";

    /// Checks the header and the length. The rest is checked as it is read.
    pub fn open(path: &Path) -> Result<Self, TableFlaw> {
        let (contents, file) = Contents::open(path)?;
        let directory = file.len().checked_sub(8 * (contents.coverage.set_count() + 1)).ok_or(Flaw::Cut)?;
        Ok(Self { path: path.into(), contents, file, directory })
    }

    /// Checks all of the file at once.
    pub fn open_whole(path: &Path) -> Result<Self, TableFlaw> {
        let table = Self::open(path)?;
        if table.file.is_whole() { Ok(table) } else { Err(Flaw::Damaged.into()) }
    }

    /// Whether any read so far has found damage.
    pub fn is_damaged(&self) -> bool {
        self.file.is_damaged()
    }

    /// Reading a mapped file that has been truncated kills the process, so this is checked before each search.
    pub fn has_changed(&self) -> bool {
        self.file.is_other_than(&self.path)
    }

    fn read(&self, column: usize, words: Range<usize>) -> Option<&[u16]> {
        let entry = self.file.read(self.directory + 8 * column..self.directory + 8 * column + 8)?;
        let start = usize::try_from(u64::from_le_bytes(entry.try_into().ok()?)).ok()?;
        let bytes = self.file.read(start.checked_add(2 * words.start)?..start.checked_add(2 * words.end)?)?;
        try_cast_slice(bytes).ok()
    }
}

pub struct TableWriter {
    writer: CheckedWriter,
    starts: Vec<u64>,
}

impl TableWriter {
    pub fn create(path: &Path, contents: &Contents) -> io::Result<Self> {
        let mut writer = CheckedWriter::create(path)?;
        writer.write_all(&contents.header())?;
        Ok(Self { writer, starts: vec![HEADER_BYTES as u64] })
    }

    pub fn add(&mut self, column: &[u16]) -> io::Result<()> {
        self.starts.push(self.starts[self.starts.len() - 1] + 2 * column.len() as u64);
        self.writer.write_all(cast_slice(column))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.starts.iter().try_for_each(|start| self.writer.write_all(&start.to_le_bytes()))?;
        self.writer.finish()?.sync_all()
    }
}
