//! A proof on disk. Each run appends its reports to a file of its own, so folders are merged by copying files.
//!
//! A line is a checksum, a space and a JSON object. The first object is a [`Header`], and the others are the jobs'
//! reports. Every checksum also covers the header, so a line from another proof does not pass.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::tree::Tree;
use crate::engine::{Game, Variant};
use crate::record::Records;

const EXTENSION: &str = "proof";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize, PartialEq)]
struct Header {
    format: u32,
    variant: String,
    /// The arguments of the protocol's `position`.
    position: String,
}

impl Header {
    fn of(game: &Game) -> Self {
        Self { format: FORMAT, variant: game.variant().to_string(), position: game.position_arguments() }
    }
}

/// Reads a FEN or `startpos`, optionally with moves. Without a `variant`, `startpos` means the default
/// variant, and a FEN's variant is guessed.
pub fn read_position(text: &str, variant: Option<Variant>) -> Result<Game, String> {
    let line = format!("{text}\n");
    let variant = variant.or_else(|| text.starts_with("startpos").then(Variant::default));
    let mut records = Records::new(line.as_bytes()).assuming(variant);
    let record = records.next().ok_or("it is empty")?.map_err(|error| error.to_string())?;
    let game = record.replay().map_err(|error| error.to_string())?;
    game.ending().map_or(Ok(game), |ending| Err(format!("the game is already over: {}", ending.reason)))
}

pub struct Folder {
    path: PathBuf,
    pub tree: Tree,
}

/// The file that one run appends its reports to.
pub struct Writer {
    path: PathBuf,
    file: File,
    header: String,
}

impl Folder {
    /// Reads every proof file in the folder. They must all be about `game`, or about one game if that is `None`.
    pub fn open(path: &Path, game: Option<Game>) -> Result<Self, String> {
        let files = proof_files(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let mut tree = game.map(Tree::new);
        for file in files {
            read_file(&file, &mut tree).map_err(|error| format!("{}: {error}", file.display()))?;
        }
        let tree =
            tree.ok_or_else(|| format!("{} has no .proof files; to start a proof, give a position", path.display()))?;
        Ok(Self { path: path.into(), tree })
    }

    pub fn create_file(&self) -> Result<Writer, String> {
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S");
        let path = self.path.join(format!("{time}-{:08x}.{EXTENSION}", RandomState::new().hash_one(()) as u32));
        let file = fs::create_dir_all(&self.path).and_then(|()| File::create_new(&path));
        let file = file.map_err(|error| format!("cannot write to {}: {error}", self.path.display()))?;
        let header = Header::of(&self.tree.game);
        let mut writer = Writer { path, file, header: to_json(&header) };
        writer.append(&header)?;
        Ok(writer)
    }

    /// The text of a file that has only the positions within `plies` of the root.
    pub fn top(&self, plies: usize) -> String {
        let header = to_json(&Header::of(&self.tree.game));
        let objects =
            std::iter::once(header.clone()).chain(self.tree.top(plies).into_iter().map(|report| to_json(&report)));
        objects.map(|json| line_of(&header, &json)).collect()
    }
}

impl Writer {
    pub fn append(&mut self, object: &impl Serialize) -> Result<(), String> {
        let line = line_of(&self.header, &to_json(object));
        self.file.write_all(line.as_bytes()).map_err(|error| format!("cannot write {}: {error}", self.path.display()))
    }
}

fn to_json(object: &impl Serialize) -> String {
    serde_json::to_string(object).expect("headers and reports are plain data")
}

fn line_of(header: &str, json: &str) -> String {
    format!("{} {json}\n", checksum(header, json))
}

/// In the order of their names, which is that of their creation.
fn proof_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.try_exists()? {
        return Ok(Vec::new());
    }
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension() == Some(EXTENSION.as_ref()));
    files.sort();
    Ok(files)
}

fn checksum(header: &str, json: &str) -> String {
    format!("{:08x}", crc32fast::hash([header, json].concat().as_bytes()))
}

/// Adds a file's reports to the `tree`. If there is no tree yet, the file's header gives its position.
fn read_file(file: &Path, tree: &mut Option<Tree>) -> Result<(), Box<dyn std::error::Error>> {
    let bytes = fs::read(file)?;
    let text = String::from_utf8_lossy(&bytes);
    // A run that was killed may have left its last line unfinished.
    let mut lines = text[..text.rfind('\n').map_or(0, |end| end + 1)].lines().zip(1..).peekable();
    let Some(&(first, _)) = lines.peek() else {
        return if text.is_empty() { Ok(()) } else { Err("it is not a proof file".into()) };
    };
    let header = first.split_once(' ').unwrap_or_default().1;
    let mut objects = lines.map(|(line, number): (&str, u64)| match line.split_once(' ') {
        Some((sum, json)) if sum == checksum(header, json) => Ok((json, number)),
        _ => Err(format!("line {number} is damaged; remove that line or the file, and its work will be done again")),
    });
    objects.next().and_then(Result::ok).ok_or("it is not a proof file, or its first line is damaged")?;

    let header: Header = serde_json::from_str(header)?;
    if header.format != FORMAT {
        return Err(format!("it has format {}, which needs a later release of kyudo", header.format).into());
    }
    let tree = match tree {
        Some(tree) => tree,
        None => tree.insert(Tree::new(read_position(&header.position, Some(header.variant.parse()?))?)),
    };
    let expected = Header::of(&tree.game);
    if header != expected {
        let [found, expected] = [header, expected].map(|header| format!("'{}' in {}", header.position, header.variant));
        return Err(format!("it belongs to another proof: of {found}, not of {expected}").into());
    }
    for object in objects {
        let (json, number) = object?;
        let added = serde_json::from_str(json).map_err(|error| error.to_string()).and_then(|report| tree.add(&report));
        added.map_err(|error| format!("line {number}: {error}"))?;
    }
    Ok(())
}
