//! A ledger lists the losses of one set of pawns in the order in which they were found. The ledgers are all that a
//! build must keep, since the wins follow from them.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::util::memory;

/// A ledger with a file flushes its buffer when it reaches this many words.
const BUFFER_WORDS: usize = 1 << 15;
/// A run is stored as the winner's set, a count and the losses. This word separates the runs of two plies.
const END_OF_PLY: u16 = u16::MAX;

/// The lanes of the loser's master and the winner's, and the arrangement, in five bits each.
#[derive(Clone, Copy)]
pub struct Loss(pub u16);

impl Loss {
    #[inline(always)]
    pub fn new(loser: usize, winner: usize, arrangement: usize) -> Self {
        Self((loser << 10 | winner << 5 | arrangement) as u16)
    }

    #[inline(always)]
    pub fn loser(self) -> usize {
        usize::from(self.0 >> 10)
    }

    #[inline(always)]
    pub fn winner(self) -> usize {
        usize::from(self.0 >> 5 & 31)
    }

    #[inline(always)]
    pub fn arrangement(self) -> usize {
        usize::from(self.0 & 31)
    }
}

/// One ply's losses against one set of pawns, in order.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub winner: usize,
    pub losses: &'a [u16],
}

/// The runs of a ledger's words, each with the number of plies that ended before it.
pub fn runs(mut words: &[u16]) -> impl Iterator<Item = (u32, Run<'_>)> {
    let mut ended = 0;
    std::iter::from_fn(move || {
        while let [END_OF_PLY, rest @ ..] = words {
            (words, ended) = (rest, ended + 1);
        }
        let &[winner, count] = words.split_off(..2)? else { return None };
        Some((ended, Run { winner: winner.into(), losses: words.split_off(..count.into())? }))
    })
}

/// How much of a ledger is in its file.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Written {
    words: u32,
    checksum: u32,
}

#[derive(Default)]
pub struct Ledger {
    file: Option<PathBuf>,
    pub written: Written,
    /// The words that are not in the file.
    words: Vec<u16>,
    /// How many words hold losses whose moves have already been unmade to find wins.
    processed: usize,
}

impl Ledger {
    pub const MAX_BUFFER_BYTES: u64 = 2 * BUFFER_WORDS as u64;

    /// Resumes a ledger from what was `written` to `path`, and drops anything after that.
    pub fn in_file(path: PathBuf, written: Written) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(&path)?;
        file.set_len(2 * u64::from(written.words))?;
        Ok(Self { file: Some(path), written, ..Self::default() })
    }

    pub fn add(&mut self, run: Run) -> io::Result<()> {
        if self.file.is_some() && self.words.len() + run.losses.len() + 3 > BUFFER_WORDS {
            self.flush()?;
        }
        memory::grow(&mut self.words, run.losses.len() + 3).map_err(io::Error::other)?;
        self.words.extend([run.winner as u16, run.losses.len() as u16]);
        self.words.extend(run.losses);
        Ok(())
    }

    pub fn end_ply(&mut self) -> io::Result<()> {
        self.words.push(END_OF_PLY);
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some(path) = &self.file else { return Ok(()) };
        File::options().append(true).open(path)?.write_all(cast_slice(&self.words))?;
        let mut hasher = crc32fast::Hasher::new_with_initial(self.written.checksum);
        hasher.update(cast_slice(&self.words));
        self.written = Written { words: self.written.words + self.words.len() as u32, checksum: hasher.finalize() };
        self.words.clear();
        Ok(())
    }

    /// The words of the finished plies that have not been processed yet.
    pub fn unprocessed(&self) -> io::Result<Cow<'_, [u16]>> {
        self.read(self.processed)
    }

    pub fn mark_processed(&mut self) {
        self.processed = self.written.words as usize + self.words.len();
    }

    /// The words of all finished plies, checked against the checksum if they come from a file.
    pub fn all(&self) -> io::Result<Cow<'_, [u16]>> {
        let words = self.read(0)?;
        match &self.file {
            Some(path) if crc32fast::hash(cast_slice(&words)) != self.written.checksum => {
                Err(io::Error::new(io::ErrorKind::InvalidData, format!("{} is damaged", path.display())))
            }
            _ => Ok(words),
        }
    }

    fn read(&self, start: usize) -> io::Result<Cow<'_, [u16]>> {
        let Some(path) = &self.file else { return Ok(self.words[start..].into()) };
        let (mut file, mut words) = (File::open(path)?, vec![0; self.written.words as usize - start]);
        file.seek(SeekFrom::Start(2 * start as u64))?;
        file.read_exact(cast_slice_mut(&mut words))?;
        Ok(words.into())
    }

    /// Frees its memory and deletes its file.
    pub fn discard(self) -> io::Result<()> {
        self.file.map_or(Ok(()), fs::remove_file)
    }
}
