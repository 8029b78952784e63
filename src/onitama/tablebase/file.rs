//! A table as a file: a head of text, the columns, and where each starts and the last ends, in 64 bits.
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

use super::build::Census;
use super::index::Coverage;
use crate::onitama::cards::{Card, have_same_steps};
use crate::onitama::deal::Deal;
use crate::util::checked::{CheckedFile, CheckedWriter, Flaw};

const KIND: &str = "kyudo Onitama tablebase, format ";
const FORMAT: u64 = 1;
/// The text is padded with zeros. Five cards with every step take two thirds of this.
pub const HEAD_BYTES: usize = 1024;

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

/// What the head says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    pub coverage: Coverage,
    /// In alphabetical order.
    pub cards: [Card; 5],
    pub census: Census,
}

impl Contents {
    /// Invented cards may share their names, so their steps are part of it.
    pub fn file_name(&self) -> PathBuf {
        let names = self.cards.map(|card| match card.deck() {
            Some(_) => card.name.to_string(),
            None => format!("{}_{:x}", card.name, card.steps.code()),
        });
        format!("{}-{}.{}", names.join("-"), self.coverage.men, TableFile::EXTENSION).into()
    }

    /// Whether the two are the same table, but for the names of cards.
    pub fn is_like(&self, other: &Self) -> bool {
        self.coverage == other.coverage && have_same_steps(&self.cards, &other.cards)
    }

    pub fn head(&self) -> Vec<u8> {
        let (men, cards) = (self.coverage.men, self.cards.map(|card| card.to_string()).join(","));
        let Census { wins_at_once, losses, draws, longest } = self.census;
        let text =
            format!("{KIND}{FORMAT}\nmen {men}\ncards {cards}\ncensus {wins_at_once} {losses} {draws} {longest}\n");
        let mut bytes = text.into_bytes();
        bytes.resize(HEAD_BYTES, 0);
        bytes
    }

    /// Opens a file that starts with a head.
    pub fn open(path: &Path) -> Result<(Self, CheckedFile), TableFlaw> {
        // A pipe would keep the reader waiting.
        if !path.metadata().map_err(Flaw::from)?.is_file() {
            return Err(if path.is_dir() { TableFlaw::Folder } else { TableFlaw::Foreign });
        }
        let mut head = Vec::new();
        File::open(path).and_then(|file| file.take(HEAD_BYTES as u64).read_to_end(&mut head)).map_err(Flaw::from)?;
        let text = String::from_utf8_lossy(&head);
        let kind: IResult<_, _> = preceded(tag(KIND), number).parse(&*text);
        match kind {
            Ok((rest, FORMAT)) => {
                let file = CheckedFile::open(path)?;
                let contents = Self::parse(rest).ok().filter(|_| file.read(0..HEAD_BYTES) == Some(&head));
                Ok((contents.ok_or(Flaw::Damaged)?.1, file))
            }
            Ok((_, format)) => Err(TableFlaw::Format(format)),
            Err(_) if KIND.starts_with(&*text) => Err(Flaw::Cut.into()),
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
    /// Where the list of the columns' starts lies.
    directory: usize,
}

impl TableFile {
    pub const EXTENSION: &str = "tablebase";

    /// Checks the head and the length. The rest is checked as it is read.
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

    /// Whether any part that was read has been found so.
    pub fn is_damaged(&self) -> bool {
        self.file.is_damaged()
    }

    /// Reading a mapped file that has been cut ends the process, so this is asked before each search.
    pub fn has_changed(&self) -> bool {
        self.file.is_other_than(&self.path)
    }

    pub fn read(&self, column: usize, words: Range<usize>) -> Option<&[u16]> {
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
        writer.write_all(&contents.head())?;
        Ok(Self { writer, starts: vec![HEAD_BYTES as u64] })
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
