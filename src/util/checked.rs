//! Large memory-mapped files, verified by checksums.
//!
//! The data is followed by a CRC-32 for each page of 4,096 bytes, and then by the data's length in 64 bits, all
//! little-endian. A page is verified when it is first read, so opening a file is instant.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use crc32fast::Hasher;
use memmap2::Mmap;
use thiserror::Error;

const PAGE: usize = 4096;

#[derive(Debug, Error)]
pub enum Flaw {
    #[error("it is cut short, or its end is damaged")]
    Cut,
    #[error("it is damaged")]
    Damaged,
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub struct CheckedFile {
    map: Mmap,
    modified: Option<SystemTime>,
    length: usize,
    /// One bit per page, set once its checksum has matched.
    verified: Vec<AtomicU64>,
    is_damaged: AtomicBool,
}

impl CheckedFile {
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self, Flaw> {
        let file = File::open(path)?;
        // SAFETY: the bytes must not change while they are mapped. kyudo writes these files under a temporary name and
        // never modifies them afterwards, and the manual tells users not to.
        let map = unsafe { Mmap::map(&file) }?;
        // Read-ahead would make each page fault many times slower.
        #[cfg(unix)]
        map.advise(memmap2::Advice::Random).ok();
        let length = map.last_chunk().and_then(|&bytes| usize::try_from(u64::from_le_bytes(bytes)).ok());
        let fits = |&length: &usize| length < map.len() && map.len() - length == 4 * length.div_ceil(PAGE) + 8;
        let length = length.filter(fits).ok_or(Flaw::Cut)?;
        let verified = (0..length.div_ceil(64 * PAGE)).map(|_| AtomicU64::new(0)).collect();
        Ok(Self {
            map,
            modified: file.metadata()?.modified().ok(),
            length,
            verified,
            is_damaged: AtomicBool::new(false),
        })
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether the file now at `path` has a different length or modification time. A deleted file does not count,
    /// because its mapping is still readable.
    pub fn is_other_than(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|now| now.len() != self.map.len() as u64 || now.modified().ok() != self.modified)
    }

    /// Whether any read has failed.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    /// Verifies every page.
    pub fn is_whole(&self) -> bool {
        #[cfg(unix)]
        self.map.advise(memmap2::Advice::Sequential).ok();
        self.read(0..self.length).is_some()
    }

    /// Returns `None`, and marks the file as damaged, if the range is out of bounds or fails its checksum.
    pub fn read(&self, bytes: Range<usize>) -> Option<&[u8]> {
        let mut pages = bytes.start / PAGE..bytes.end.div_ceil(PAGE);
        let read = self.map[..self.length].get(bytes).filter(|_| pages.all(|page| self.verify(page)));
        if read.is_none() {
            self.is_damaged.store(true, Relaxed);
        }
        read
    }

    fn verify(&self, page: usize) -> bool {
        let (word, bit) = (&self.verified[page / 64], 1 << (page % 64));
        if word.load(Relaxed) & bit == 0 {
            let (data, checksums) = self.map.split_at(self.length);
            let checksum = crc32fast::hash(&data[page * PAGE..data.len().min((page + 1) * PAGE)]);
            if checksums.as_chunks().0[page] != checksum.to_le_bytes() {
                return false;
            }
            word.fetch_or(bit, Relaxed);
        }
        true
    }
}

/// Writes a file that [`CheckedFile`] can open. `finish` appends the checksums.
pub struct CheckedWriter {
    file: BufWriter<File>,
    length: u64,
    page: Hasher,
    checksums: Vec<[u8; 4]>,
}

impl CheckedWriter {
    pub fn create(path: &Path) -> io::Result<Self> {
        let file = BufWriter::with_capacity(256 * PAGE, File::create(path)?);
        Ok(Self { file, length: 0, page: Hasher::new(), checksums: Vec::new() })
    }

    fn page_left(&self) -> usize {
        PAGE - (self.length % PAGE as u64) as usize
    }

    fn end_page(&mut self) {
        self.checksums.push(std::mem::take(&mut self.page).finalize().to_le_bytes());
    }

    pub fn finish(mut self) -> io::Result<File> {
        if self.page_left() < PAGE {
            self.end_page();
        }
        self.file.write_all(self.checksums.as_flattened())?;
        self.file.write_all(&self.length.to_le_bytes())?;
        Ok(self.file.into_inner()?)
    }
}

impl Write for CheckedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let left = self.page_left();
        let part = &bytes[..bytes.len().min(left)];
        self.file.write_all(part)?;
        self.page.update(part);
        self.length += part.len() as u64;
        if part.len() == left {
            self.end_page();
        }
        Ok(part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
