//! A record, and how it is written as PGN.

use std::fmt;

use crate::engine::Game;
use crate::game::{GameResult, State};
use crate::util::text::excerpt;

const LINE_WIDTH: usize = 79;
const MAX_TAG_VALUE: usize = 400;
pub const RESULTS: [(GameResult, &str); 4] = [
    (GameResult::P1Win, "1-0"),
    (GameResult::P2Win, "0-1"),
    (GameResult::Draw, "1/2-1/2"),
    (GameResult::Unfinished, "*"),
];

pub fn result_text(result: GameResult) -> &'static str {
    RESULTS.iter().find(|(known, _)| *known == result).map_or("*", |(_, text)| text)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ply {
    pub text: String,
    pub comment: Option<String>,
}

/// One game as PGN: its tags, its main line and its result. It displays as the whole record, in which
/// a tag's value is cut at 400 characters and a comment at 200. Variations that were read are not kept.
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
    pub(crate) plies: Vec<Ply>,
    pub(crate) result: GameResult,
}

/// The tags that every record of ours starts with.
pub struct Heading<'a> {
    pub event: &'a str,
    pub round: &'a str,
    pub players: [&'a str; 2],
    pub variant: &'a str,
    pub fen: &'a str,
    pub termination: &'a str,
    pub reason: Option<&'a str>,
}

impl Record {
    /// The game so far, with `?` for its players and its date.
    pub fn from_game(game: &Game) -> Self {
        Self::casual(&game.state(), ["?"; 2])
    }

    pub(crate) fn new(heading: Heading, plies: Vec<Ply>, result: GameResult) -> Self {
        let tags = [
            ("Event", heading.event),
            ("Site", "?"),
            ("Date", "????.??.??"),
            ("Round", heading.round),
            ("White", heading.players[0]),
            ("Black", heading.players[1]),
            ("Result", result_text(result)),
            ("Variant", heading.variant),
            ("SetUp", "1"),
            ("FEN", heading.fen),
            ("Termination", heading.termination),
        ];
        let tags = tags.into_iter().chain(heading.reason.map(|reason| ("Reason", reason)));
        Self { tags: tags.map(|(name, value)| (name.into(), value.into())).collect(), plies, result }
    }

    /// The record of a game on one of the boards for people.
    pub(crate) fn casual(state: &State, players: [&str; 2]) -> Self {
        let termination = if state.result == GameResult::Unfinished { "unterminated" } else { "normal" };
        let (variant, fen, reason) = (&state.variant, &state.start, state.reason.as_deref());
        let heading = Heading { event: "Casual game", round: "-", players, variant, fen, termination, reason };
        let plies = state.history.iter().map(|text| Ply { text: text.clone(), comment: None });
        Self::new(heading, plies.collect(), state.result)
    }

    /// The result that ends the moves. It may be that of a resignation or a loss on time.
    pub fn result(&self) -> GameResult {
        self.result
    }

    /// Ends the game otherwise than by the rules, as a resignation does. It sets the tag `Result`, and
    /// `Termination` unless that has been given a cause of its own.
    pub fn set_result(&mut self, result: GameResult) {
        let has_cause = self.tag("Termination").is_some_and(|cause| !["normal", "unterminated"].contains(&cause));
        if std::mem::replace(&mut self.result, result) != result && !has_cause {
            self.set_tag("Termination", if result == GameResult::Unfinished { "unterminated" } else { "adjudication" });
        }
        self.set_tag("Result", result_text(result));
    }

    /// The moves of the main line as they are written, legal or not.
    pub fn moves(&self) -> impl Iterator<Item = &str> {
        self.plies.iter().map(|ply| ply.text.as_str())
    }

    /// Every tag's name and value, in order.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tags.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Replaces a tag's value, or adds the tag. In a name, all but letters and digits become `_`.
    pub fn set_tag(&mut self, name: &str, value: &str) {
        let mut name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if name.is_empty() {
            name.push('_');
        }
        match self.tags.iter_mut().find(|(known, _)| known.eq_ignore_ascii_case(&name)) {
            Some((_, old)) => *old = value.into(),
            None => self.tags.push((name, value.into())),
        }
    }

    /// The value of the tag with this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn movetext(&self) -> impl Iterator<Item = String> {
        let fen = self.tag("FEN").unwrap_or_default();
        let plies = self.plies.iter().enumerate().flat_map(move |(index, ply)| {
            let comment =
                ply.comment.as_ref().map(|comment| format!("{{{}}}", excerpt(comment, 200).replace('}', ")")));
            [numbered(fen, index, &ply.text, index == 0)].into_iter().chain(comment)
        });
        plies.chain([result_text(self.result).into()])
    }
}

/// The move at `ply` of a game from `fen`. The second side's has a number only if it `is_first` in its line.
pub fn numbered(fen: &str, ply: usize, text: &str, is_first: bool) -> String {
    // Both games' FENs give the side to move second.
    let place = ply + usize::from(fen.split_whitespace().nth(1) == Some("b"));
    // No text may end the record, and one that is no move must not become one.
    let is_result = RESULTS.iter().any(|(_, result)| *result == text);
    let text = text.replace(|c: char| is_result || !(c.is_ascii_alphanumeric() || ",:-/".contains(c)), "_");
    match (place / 2 + 1, place % 2) {
        (number, 0) => format!("{number}. {text}"),
        (number, _) if is_first => format!("{number}... {text}"),
        _ => text,
    }
}

pub fn tag_line(name: &str, value: &str) -> String {
    format!("[{name} \"{}\"]", excerpt(value, MAX_TAG_VALUE).replace('\\', "\\\\").replace('"', "\\\""))
}

/// The whole record with the empty line after it. No value can end its tag or its comment.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, value) in &self.tags {
            writeln!(f, "{}", tag_line(name, value))?;
        }
        let mut column = LINE_WIDTH;
        for piece in self.movetext() {
            let fits = column + 1 + piece.len() <= LINE_WIDTH;
            column = piece.len() + if fits { column + 1 } else { 0 };
            write!(f, "{}{piece}", if fits { ' ' } else { '\n' })?;
        }
        f.write_str("\n\n")
    }
}
