//! Botzone's limits, and its notation for `amazons8x4`: a move is six coordinates, as words or as a JSON object.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};

use crate::app::client::Program;
use crate::engine::Game;
use crate::util::words::{Words, integer};

pub const KEEP_RUNNING: &str = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<";
const FIELDS: [&str; 6] = ["x0", "y0", "x1", "y1", "x2", "y2"];

pub const TURN_MS: u64 = 1000;
pub const MEMORY_MB: u64 = 512;
/// The languages that get extra time: the factor, the interpreters' names, and the file extensions.
const SLOW_LANGUAGES: [(u32, &[&str], &[&str]); 4] = [
    (6, &["python", "pypy", "py"], &["py", "pyz"]),
    (6, &["mono", "dotnet"], &["cs"]),
    (3, &["java"], &["jar", "java"]),
    (2, &["node", "nodejs"], &["js", "mjs", "cjs"]),
];

/// The factor by which the site multiplies a bot's time. The language is inferred from the command, or else from the
/// script's `#!` line.
pub fn time_factor(program: &Program) -> u32 {
    let mut start = Vec::new();
    if let Some(path) = program.path().ok().and_then(|path| which::which(path).ok()) {
        File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).ok();
    }
    let start = String::from_utf8_lossy(&start);
    let shebang = start.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    let factor = |path: &Path| {
        let (stem, extension) = (path.file_stem()?.to_str()?, path.extension().unwrap_or_default().to_str()?);
        let name = stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let is_it =
            |(_, names, extensions): &(u32, &[&str], &[&str])| names.contains(&name) || extensions.contains(&extension);
        SLOW_LANGUAGES.into_iter().find(is_it).map(|(factor, ..)| factor)
    };
    [program.command.as_path()].into_iter().chain(Words(shebang).map(Path::new)).find_map(factor).unwrap_or(1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Simple,
    Json,
}

/// A move: the zero-based file and rank of the origin, the destination and the arrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn([i8; 6]);

impl Turn {
    /// The first mover's first request, and the answer of a bot that cannot move.
    pub const NONE: Self = Self([-1; 6]);

    /// Converts from kyudo's notation, such as `c1c6,c6d6`.
    pub fn of(action: &str) -> Self {
        Self([0, 1, 2, 3, 7, 8].map(|index| (action.as_bytes()[index] & 0x0f).cast_signed() - 1))
    }

    fn of_numbers(numbers: impl Iterator<Item = Option<i128>>) -> Option<Self> {
        let numbers: Option<Vec<i8>> = numbers.map(|number| number?.try_into().ok()).collect();
        let turn = Self(numbers?.try_into().ok()?);
        (turn == Self::NONE || turn.0.iter().all(|number| (0..8).contains(number))).then_some(turn)
    }

    /// Words after the sixth are ignored.
    pub fn from_words(line: &str) -> Option<Self> {
        Self::of_numbers(Words(line).take(6).map(integer))
    }

    pub fn from_json(object: &Value) -> Option<Self> {
        Self::of_numbers(FIELDS.iter().map(|&field| object[field].as_i64().map(i128::from)))
    }

    pub fn words(self) -> String {
        self.0.map(|number| number.to_string()).join(" ")
    }

    pub fn json(self) -> Value {
        FIELDS.into_iter().zip(self.0).map(|(field, number)| (field, json!(number))).collect()
    }

    /// The move in kyudo's notation, or `None` for [`Self::NONE`].
    pub fn move_text(self) -> Option<String> {
        let square =
            |index: usize| format!("{}{}", char::from(b'a' + self.0[index].cast_unsigned()), self.0[index + 1] + 1);
        (self != Self::NONE).then(|| format!("{0}{1},{1}{2}", square(0), square(2), square(4)))
    }
}

/// The game as the side to move sees it: requests alternating with its own responses, ending with a request.
pub fn turns(game: &Game) -> Vec<Turn> {
    let first = game.plies().is_multiple_of(2).then_some(Turn::NONE);
    first.into_iter().chain(game.move_texts().iter().map(|action| Turn::of(action))).collect()
}
