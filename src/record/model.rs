//! `Record`, which is the same for all formats: PGN tags, a tree of moves, and a result.

use serde::{Deserialize, Serialize};

use super::draft::MAX_NESTING;
use crate::engine::Game;
use crate::game::{GameResult, State};

/// The tags in the order in which they are written. Each may occur only once in a record.
pub const STANDARD_TAGS: [&str; 10] =
    ["Event", "Site", "Date", "Round", "White", "Black", "Result", "Variant", "SetUp", "FEN"];

/// One game: its tags, its moves with their comments, marks and variations, and its result. It displays as PGN.
///
/// ```
/// use kyudo::{Game, GameResult, Record, Variant};
///
/// let mut game = Game::new(Variant::Onitama);
/// game.play(game.parse_move("ox:c1c2")?);
/// let mut record = Record::from_game(&game);
/// record.set_tag("White", "Ann");
/// let pgn = record.to_string();
/// assert!(pgn.contains("[White \"Ann\"]") && pgn.ends_with("1. ox:c1c2 *\n\n"));
///
/// record.set_result(GameResult::P1Win);
/// assert!(record.replay().is_ok() && record.to_string().ends_with(" 1-0\n\n"));
/// # Ok::<(), kyudo::MoveError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub(crate) tags: Vec<(String, String)>,
    pub(crate) main: Variation,
    pub(crate) result: GameResult,
}

impl Record {
    /// Creates a record of the game so far. The players and the date are `?`.
    pub fn from_game(game: &Game) -> Self {
        Self::casual(&game.state(), ["?"; 2])
    }

    /// The record of a game played in the terminal or the browser. A match sets some of its tags anew.
    pub(crate) fn casual(state: &State, [white, black]: [&str; 2]) -> Self {
        let State { variant, start, history, result, reason, .. } = state;
        let values = ["Casual game", "?", "????.??.??", "-", white, black, result.to_pgn(), variant, "1", start];
        let termination = if *result == GameResult::Unfinished { "unterminated" } else { "normal" };
        let ending = [("Termination", termination)].into_iter().chain(reason.as_deref().map(|text| ("Reason", text)));
        let tags = STANDARD_TAGS.into_iter().zip(values).chain(ending).map(|(name, value)| (name.into(), value.into()));
        Self { tags: tags.collect(), main: Variation::of(history), result: *result }
    }

    /// The recorded result. Unlike [`Game::result`], it may come from a resignation or a loss on time.
    pub fn result(&self) -> GameResult {
        self.result
    }

    /// Sets the result, for example after a resignation. This updates the `Result` tag. If the result changes, it also
    /// updates `Termination`, unless that already names a specific cause.
    pub fn set_result(&mut self, result: GameResult) {
        let has_cause = self.tag("Termination").is_some_and(|cause| !["normal", "unterminated"].contains(&cause));
        if std::mem::replace(&mut self.result, result) != result && !has_cause {
            self.set_tag("Termination", if result == GameResult::Unfinished { "unterminated" } else { "adjudication" });
        }
        self.set_tag("Result", result.to_pgn());
    }

    /// Ends the game by the rules.
    pub(super) fn conclude(&mut self, result: GameResult, reason: &str) {
        self.set_result(result);
        self.set_tag("Termination", "normal");
        self.set_tag("Reason", reason);
    }

    /// The moves of the main line as they are written, legal or not.
    pub fn moves(&self) -> impl Iterator<Item = &str> {
        self.main.plies.iter().map(|ply| ply.text.as_str())
    }

    /// Every tag's name and value, in order.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Sets a tag, adding it if necessary. In a new tag's name, any character but an ASCII letter or digit becomes `_`.
    pub fn set_tag(&mut self, name: &str, value: &str) {
        let is_new = self.tag(name).is_none();
        let mut name = name.replace(|c: char| is_new && !c.is_ascii_alphanumeric(), "_");
        if name.is_empty() {
            name.push('_');
        }
        match self.tags.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
            Some((_, old)) => *old = value.into(),
            None => self.tags.push((name, value.into())),
        }
    }

    /// The value of a tag. The name is not case-sensitive.
    pub fn tag(&self, name: &str) -> Option<&str> {
        find_tag(&self.tags, name)
    }

    /// Extends the record to `state`, and adds `lines` from the same start as variations. Returns `None` if `state`
    /// does not continue the record's moves, or continues a finished game.
    pub(crate) fn amended(mut self, state: &State, lines: &[Vec<String>]) -> Option<Self> {
        let mut game = Game::from_fen(state.variant.parse().ok()?, &state.start).ok()?;
        game.play_texts(self.moves()).ok()?;
        let new = state.history.strip_prefix(&game.move_texts()[..])?;
        if !new.is_empty() {
            (self.result == GameResult::Unfinished).then_some(())?;
            self.main.plies.extend(new.iter().map(Ply::new));
            if state.result != GameResult::Unfinished {
                self.conclude(state.result, state.reason.as_deref().unwrap_or_default());
            }
        }
        lines.iter().for_each(|moves| add_line(&mut self.main, moves, 0));
        Some(self)
    }
}

/// A sequence of moves: a game's main line, or an alternative to one of its moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variation {
    /// The comment before the first move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intro: Option<String>,
    pub plies: Vec<Ply>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ply {
    /// The move as it was written, which may be illegal.
    #[serde(rename = "move")]
    pub text: String,
    /// PGN's numeric annotation glyphs: 2 is `?`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// The alternatives to this move.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variations: Vec<Variation>,
}

impl Ply {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Variation {
    pub fn of(moves: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { intro: None, plies: moves.into_iter().map(Ply::new).collect() }
    }

    /// The number of plies, including those in nested variations.
    pub fn size(&self) -> usize {
        self.plies.len() + self.plies.iter().flat_map(|ply| &ply.variations).map(Self::size).sum::<usize>()
    }

    /// Adds moves that could follow the last one. A variation must replace a move, so it starts by repeating the last.
    /// If there is no move to repeat, the moves become a comment.
    pub fn add_continuation(&mut self, mut later: Self) {
        let Some(last) = self.plies.last_mut() else {
            let words = later.plies.into_iter().flat_map(|ply| [Some(ply.text), ply.comment]).flatten();
            return self.comment(&format!("({})", Vec::from_iter(later.intro.into_iter().chain(words)).join(" ")));
        };
        later.plies.insert(0, Ply { comment: later.intro.take(), ..Ply::new(&last.text) });
        last.variations.push(later);
    }

    /// Appends to the last move's comment, or to `intro` if there are no moves.
    pub fn comment(&mut self, text: &str) {
        append(self.plies.last_mut().map_or(&mut self.intro, |ply| &mut ply.comment), text);
    }
}

pub fn append(comment: &mut Option<String>, text: &str) {
    match (comment, text.trim()) {
        (_, "") => {}
        (Some(comment), text) => comment.extend([" ", text]),
        (comment, text) => *comment = Some(text.into()),
    }
}

/// Merges a sequence of moves into the tree, adding a variation where it diverges.
fn add_line(line: &mut Variation, moves: &[String], nesting: usize) {
    let shared = line.plies.iter().zip(moves).take_while(|(ply, text)| ply.text == **text).count();
    if shared == moves.len() {
        return;
    } else if shared == line.plies.len() && (nesting > 0 || shared == 0) {
        return line.plies.extend(moves[shared..].iter().map(Ply::new));
    }
    // A variation must replace a move, so one that continues past the game's end repeats the last move.
    let fork = shared.min(line.plies.len() - 1);
    let (variations, moves) = (&mut line.plies[fork].variations, &moves[fork..]);
    match variations.iter_mut().find(|known| known.plies.first().is_some_and(|first| first.text == moves[0])) {
        Some(known) if nesting + 1 < MAX_NESTING => add_line(known, moves, nesting + 1),
        _ => variations.push(Variation::of(moves)),
    }
}

/// Whether `known` contains `word`, ignoring case.
pub fn is_among(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn find_tag<'a>(tags: &'a [(String, String)], name: &str) -> Option<&'a str> {
    tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

pub fn is_tag_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '+' | '#' | '=')
}
