//! The record that a sitting has loaded, and the one that it saves.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::game::{GameResult, State};
use crate::record::{Checked, ReadError, Record, Records, Sgf};
use crate::util::text::{for_log, quote};

#[derive(Default)]
pub struct Files {
    loaded: Option<Checked>,
    /// What was last saved of this game, by canonical path. Only a file that still holds it may be replaced.
    saved: HashMap<PathBuf, String>,
}

impl Files {
    /// `argument` is a file's name, and perhaps the number of a game in it.
    pub fn load(&mut self, argument: &str, encoding: Option<&'static Encoding>) -> Result<&Checked, String> {
        let numbered = argument.rsplit_once(' ').and_then(|(name, number)| Some((name.trim(), number.parse().ok()?)));
        let (name, number): (_, usize) = numbered.filter(|_| File::open(argument).is_err()).unwrap_or((argument, 1));
        let name = name.trim_matches(['"', '\'']);
        let failure = |cause: String| format!("Cannot load {}: {cause}", quote(name));
        let file = File::open(name).map_err(|error| failure(error.to_string()))?;
        let mut records = Records::with_encoding(file, encoding);
        let found = numbered_record(&mut records, number).ok_or_else(|| failure(format!("it has no game {number}")))?;
        let checked = found.map_err(|error| failure(error.to_string()))?;
        self.saved.clear();
        Ok(self.loaded.insert(checked))
    }

    /// Whether the loaded record has a result, which nothing that is played here may change.
    pub fn is_decided(&self) -> bool {
        self.loaded.as_ref().is_some_and(|loaded| loaded.record.result() != GameResult::Unfinished)
    }

    /// The game that has reached `state`: the loaded record played on, or with the game as a variation if it has left
    /// that, or else `fresh`.
    pub fn record(&self, state: &State, fresh: Record) -> Record {
        let Some(Checked { record, game, .. }) = &self.loaded else { return fresh };
        let is_played_on = state.history.starts_with(&game.move_texts()) && record.result() == GameResult::Unfinished;
        let main = if is_played_on { state } else { &game.state() };
        record.clone().amended(main, std::slice::from_ref(&state.history)).unwrap_or(fresh)
    }

    /// Says what became of it.
    pub fn save(&mut self, name: &str, record: Record) -> String {
        let as_sgf = |record| Ok(Sgf::of(&Checked::of(record).map_err(|error| error.to_string())?)?.to_string());
        let text = match if name.to_lowercase().ends_with(".sgf") { as_sgf(record) } else { Ok(record.to_string()) } {
            Ok(text) => text,
            Err::<_, String>(cause) => return format!("Cannot save to {}: {cause}", quote(name)),
        };
        match self.write(Path::new(name), text) {
            Ok(()) => format!("Saved to {}", for_log(name)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                format!("{} already exists: name another file.", quote(name))
            }
            Err(error) => format!("Cannot save to {}: {error}", quote(name)),
        }
    }

    /// Writes a temporary file and renames it, so that a failure leaves the earlier file as it was.
    fn write(&mut self, name: &Path, text: String) -> io::Result<()> {
        // A symbolic link stays one.
        let path = fs::canonicalize(name).or_else(|_| std::path::absolute(name))?;
        let folder = path.parent().unwrap_or(&path);
        // `File` gives it the usual permissions, where `tempfile` would make it private.
        let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        new.as_file_mut().write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        if let Some(saved) = self.saved.get(&path).filter(|_| path.exists()) {
            let permissions = fs::metadata(&path)?.permissions();
            if permissions.readonly() {
                return Err(io::Error::other("it is read-only"));
            } else if fs::read(&path)? != saved.as_bytes() {
                return Err(io::Error::other("it has changed since it was saved; name another file"));
            }
            new.as_file().set_permissions(permissions)?;
            new.persist(&path)?;
        } else {
            new.persist_noclobber(&path)?;
        }
        self.saved.insert(fs::canonicalize(&path)?, text);
        Ok(())
    }
}

/// Games have the numbers that error messages give them. Positions count only in a file that has no games.
fn numbered_record(records: &mut Records<File>, number: usize) -> Option<Result<Checked, ReadError>> {
    let (mut has_games, mut positions, mut position) = (false, 0, None);
    while let Some(checked) = records.next_checked() {
        match records.place().game {
            Some(game) if game == number => return Some(checked),
            Some(_) => has_games = true,
            None => {
                positions += 1;
                position = if positions == number { Some(checked) } else { position };
            }
        }
    }
    position.filter(|_| !has_games)
}
