//! The PGN file of a match: each game is on disk when it ends, and a killed match can go on.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::referee::EVENT;
use crate::record::{Record, Records};

/// No record is longer, so a longer tail is not one that was cut short.
const MAX_TAIL: u64 = 4 << 20;

pub struct Store {
    path: PathBuf,
    file: File,
    /// Devices and pipes can be written to, but not synced or resumed.
    is_regular: bool,
}

impl Store {
    /// Refuses a file that has anything in it, unless the match is to `resume`.
    pub fn open(path: &Path, resume: bool) -> Result<Self, String> {
        let failure = |error: io::Error| format!("cannot open {}: {error}", path.display());
        let file = File::options().read(resume).append(true).create(true).open(path).map_err(failure)?;
        let metadata = file.metadata().map_err(failure)?;
        if metadata.is_file() && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(format!("another match is writing to {}", path.display()));
        } else if metadata.is_file() && metadata.len() > 0 && !resume {
            return Err(format!(
                "{} already exists: add --resume to go on with it, or name another file",
                path.display()
            ));
        }
        Ok(Self { path: path.into(), file, is_regular: metadata.is_file() })
    }

    /// Offers each whole record to `accept`, then removes a last one that was cut short.
    pub fn resume(&mut self, mut accept: impl FnMut(&Record) -> Result<(), String>) -> Result<(), String> {
        if !self.is_regular {
            return Ok(());
        }
        let failure = |reason: String| format!("cannot resume {}: {reason}", self.path.display());
        let io_failure = |error: io::Error| failure(error.to_string());
        if matches!(self.bytes_from(0, 1).map_err(io_failure)?[..], [0xfe | 0xff]) {
            return Err(failure("it has been saved as UTF-16; save it as UTF-8".into()));
        }
        (&self.file).rewind().map_err(io_failure)?;
        let (mut records, mut whole) = (Records::with_encoding(&self.file, Some(encoding_rs::UTF_8)), 0);
        while let Some(record) = records.next() {
            match record {
                Ok(record) => accept(&record).map_err(|reason| failure(format!("{}: {reason}", records.place())))?,
                Err(_) if is_cut_short(&self.bytes_from(whole, MAX_TAIL).map_err(io_failure)?) => {
                    // Windows cannot shorten a file through a handle that appends.
                    File::options()
                        .write(true)
                        .open(&self.path)
                        .and_then(|file| file.set_len(whole))
                        .map_err(io_failure)?;
                    break;
                }
                Err(error) => return Err(failure(error.to_string())),
            }
            whole = records.offset();
        }
        let length = self.file.metadata().map_err(io_failure)?.len();
        let end = self.bytes_from(length.saturating_sub(2), 2).map_err(io_failure)?;
        let missing = end.len() - end.iter().rev().take_while(|&&byte| byte == b'\n').count();
        (&self.file).write_all(&b"\n\n"[..missing]).map_err(io_failure)
    }

    fn bytes_from(&self, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn append(&mut self, record: &Record) -> Result<(), String> {
        let written = self.file.write_all(record.to_string().as_bytes());
        written.and_then(|()| if self.is_regular { self.file.sync_data() } else { Ok(()) }).map_err(|error| {
            format!(
                "cannot write to {}: {error}; the games before this one are kept, and --resume goes on",
                self.path.display()
            )
        })
    }
}

/// Whether `tail` is the beginning of one record of ours, and so is safe to remove.
fn is_cut_short(tail: &[u8]) -> bool {
    let text = String::from_utf8_lossy(tail);
    // After a power cut a file may end in zeros.
    let (text, first_line) = (text.trim_start().trim_end_matches('\0'), format!("[Event \"{EVENT}\"]"));
    let is_whole = ["1-0", "0-1", "1/2-1/2"]
        .iter()
        .any(|result| text.lines().any(|line| !line.starts_with('[') && line.ends_with(result)));
    first_line.starts_with(text) || text.starts_with(&first_line) && !is_whole && !text.contains("\n[Event ")
}
