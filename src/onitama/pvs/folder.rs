//! The tables that `kyudo tablebase` has put into a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::onitama::cards::{Card, have_same_steps};
use crate::onitama::tablebase::{TableFile, Tablebase};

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

    /// Also says in words what was found, and names each table that is left out.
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

    pub fn largest_for(&self, cards: &[Card; 5]) -> Option<Tablebase<'_>> {
        let fitting = self.0.iter().filter(|file| have_same_steps(&file.contents.cards, cards));
        fitting.max_by_key(|file| file.contents.coverage).map(Tablebase::OnDisk)
    }

    /// Closes the files that have been found damaged, and those for `cards` that have changed, and says so.
    pub fn close_unsound(&mut self, cards: &[Card; 5], report: impl Fn(String)) {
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
