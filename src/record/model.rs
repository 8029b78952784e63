//! A record, whatever format it came from. Its tags have PGN's names.

use super::tree::Variation;
use crate::engine::Game;
use crate::game::{GameResult, State};

pub const RESULTS: [(GameResult, &str); 4] = [
    (GameResult::P1Win, "1-0"),
    (GameResult::P2Win, "0-1"),
    (GameResult::Draw, "1/2-1/2"),
    (GameResult::Unfinished, "*"),
];

/// In the order in which they are written. A record has each only once.
pub const STANDARD_TAGS: [&str; 10] =
    ["Event", "Site", "Date", "Round", "White", "Black", "Result", "Variant", "SetUp", "FEN"];

pub fn is_standard_tag(name: &str) -> bool {
    STANDARD_TAGS.iter().any(|known| known.eq_ignore_ascii_case(name))
}

pub fn find_tag<'a>(tags: &'a [(String, String)], name: &str) -> Option<&'a str> {
    tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

pub fn is_tag_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '+' | '#' | '=')
}

pub fn is_tag_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(is_tag_letter)
}

/// Also with the signs that typesetters use.
pub fn result_named(text: &str) -> Option<GameResult> {
    let spelt = text.trim().replace('–', "-").replace('½', "1/2");
    RESULTS.iter().find(|(_, known)| *known == spelt).map(|&(result, _)| result)
}

/// As PGN writes it.
pub fn result_text(result: GameResult) -> &'static str {
    RESULTS.iter().find(|(known, _)| *known == result).map_or("*", |(_, text)| text)
}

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

/// The tags that every record of ours starts with.
pub struct Roster<'a> {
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

    pub(crate) fn new(roster: Roster, main: Variation, result: GameResult) -> Self {
        let tags = [
            ("Event", roster.event),
            ("Site", "?"),
            ("Date", "????.??.??"),
            ("Round", roster.round),
            ("White", roster.players[0]),
            ("Black", roster.players[1]),
            ("Result", result_text(result)),
            ("Variant", roster.variant),
            ("SetUp", "1"),
            ("FEN", roster.fen),
            ("Termination", roster.termination),
        ];
        let tags = tags.into_iter().chain(roster.reason.map(|reason| ("Reason", reason)));
        Self { tags: tags.map(|(name, value)| (name.into(), value.into())).collect(), main, result }
    }

    /// The record of a game on one of the boards for people.
    pub(crate) fn casual(state: &State, players: [&str; 2]) -> Self {
        let termination = if state.result == GameResult::Unfinished { "unterminated" } else { "normal" };
        let (variant, fen, reason) = (&state.variant, &state.start, state.reason.as_deref());
        let roster = Roster { event: "Casual game", round: "-", players, variant, fen, termination, reason };
        Self::new(roster, Variation::of(&state.history), state.result)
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

    /// Replaces a tag's value, or adds the tag. In a new name, all but letters and digits become `_`.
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

    /// The value of the tag with this name, in any letter case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        find_tag(&self.tags, name)
    }
}
