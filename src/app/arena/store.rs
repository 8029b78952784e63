//! The PGN file of a match. Each game is synced to disk when it ends, so that a killed match can be resumed.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::referee::EVENT;
use crate::app::system::is_own_output;
use crate::record::{Record, Records};

/// More than the length of any record, so a truncated record always fits.
const MAX_TAIL: u64 = 4 << 20;

pub struct Store {
    path: PathBuf,
    file: File,
    /// Devices and pipes can be written to, but not synced or resumed.
    is_regular: bool,
    /// The expected length of the file, to detect writes by other programs.
    length: u64,
}

impl Store {
    /// Opens and locks the file. A file that is not empty is refused unless `resume` is set.
    pub fn open(path: &Path, resume: bool) -> Result<Self, String> {
        let name = path.display();
        let failure = |error: io::Error| format!("cannot open {name}: {error}");
        if resume && !path.is_file() {
            return Err(format!("cannot resume {name}: it is no regular file"));
        }
        let file = open_as_only_writer(path, File::options().read(resume).write(true).create(true).truncate(false));
        let file = file.map_err(failure)?.ok_or_else(|| format!("another match is writing to {name}"))?;
        let metadata = file.metadata().map_err(failure)?;
        if metadata.is_file() && metadata.len() > 0 && !resume {
            return Err(format!("{name} already exists: add --resume to go on with it, or name another file"));
        }
        let store = Self { path: path.into(), file, is_regular: metadata.is_file(), length: metadata.len() };
        if is_own_output(store.handle()) {
            return Err(format!("the output goes to {name} too, and would damage its games"));
        }
        Ok(store)
    }

    fn handle(&self) -> io::Result<Handle> {
        self.file.try_clone().and_then(Handle::from_file)
    }

    /// Fails if another program has replaced, removed, shortened or extended the file, as `sed -i` and editors do.
    /// Further games would otherwise go to an unlinked file, or follow unchecked text.
    pub fn check_unchanged(&self) -> Result<(), String> {
        let has_length = || self.path.metadata().is_ok_and(|now| now.is_file() && now.len() == self.length);
        let is_same = || self.handle().is_ok_and(|own| Handle::from_path(&self.path).is_ok_and(|now| now == own));
        if !self.is_regular || has_length() && is_same() {
            return Ok(());
        }
        Err(format!(
            "{} was changed, replaced or removed while the match ran, so the match stops; \
             the same command with --resume plays the games that the file lacks",
            self.path.display()
        ))
    }

    /// Passes each complete record to `accept`, and removes a truncated last record.
    pub fn resume(&mut self, mut accept: impl FnMut(&Record) -> Result<(), String>) -> Result<(), String> {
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
                    self.file.set_len(whole).map_err(io_failure)?;
                    break;
                }
                Err(error) => return Err(failure(error.to_string())),
            }
            whole = records.offset();
        }
        let length = self.file.metadata().map_err(io_failure)?.len();
        // This also leaves the cursor at the end, where the next game is written.
        let end = self.bytes_from(length.saturating_sub(2), 2).map_err(io_failure)?;
        let missing = end.len() - end.iter().rev().take_while(|&&byte| byte == b'\n').count();
        (&self.file).write_all(&b"\n\n"[..missing]).map_err(io_failure)?;
        self.length = length + missing as u64;
        Ok(())
    }

    fn bytes_from(&self, offset: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.file).seek(SeekFrom::Start(offset))?;
        (&self.file).take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn append(&mut self, record: &Record) -> Result<(), String> {
        self.check_unchanged()?;
        let text = record.to_string();
        self.length += text.len() as u64;
        let written = self.file.write_all(text.as_bytes());
        written.and_then(|()| if self.is_regular { self.file.sync_data() } else { Ok(()) }).map_err(|error| {
            let name = self.path.display();
            format!("cannot write to {name}: {error}; the games before this one are kept, and --resume goes on")
        })
    }
}

/// Opens a file that others can still read, or returns `None` if another match has it.
#[cfg(unix)]
fn open_as_only_writer(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    let file = options.open(path)?;
    // Some network file systems have no locks, and a match must run on those too.
    let is_taken = file.metadata()?.is_file() && matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    Ok((!is_taken).then_some(file))
}

/// On Windows a lock would keep readers out too, so this restricts how the file is shared instead.
#[cfg(windows)]
fn open_as_only_writer(path: &Path, options: &mut OpenOptions) -> io::Result<Option<File>> {
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    match std::os::windows::fs::OpenOptionsExt::share_mode(options, FILE_SHARE_READ).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Whether `tail` is the beginning of a single match record, and so is safe to remove.
fn is_cut_short(tail: &[u8]) -> bool {
    let text = String::from_utf8_lossy(tail);
    // After a power cut a file may end in zeros.
    let (text, first_line) = (text.trim_start().trim_end_matches('\0'), format!("[Event \"{EVENT}\"]"));
    let has_result = |line: &str| ["1-0", "0-1", "1/2-1/2"].iter().any(|result| line.ends_with(result));
    let is_whole = text.lines().any(|line| !line.starts_with('[') && has_result(line));
    first_line.starts_with(text) || text.starts_with(&first_line) && !is_whole && !text.contains("\n[Event ")
}
