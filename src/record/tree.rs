//! The moves of a record, with all that is said about them.

use serde::{Deserialize, Serialize};

/// Moves one after the other: a game's main line, or an alternative to one of its moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variation {
    /// The comment before the first move.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intro: Option<String>,
    pub plies: Vec<Ply>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ply {
    /// As it was written, legal or not.
    #[serde(rename = "move")]
    pub text: String,
    /// PGN's numeric annotation glyphs: 2 is `?`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Each starts with another move in place of this one.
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

    /// Its plies, with those of its variations.
    pub fn size(&self) -> usize {
        self.plies.len() + self.plies.iter().flat_map(|ply| &ply.variations).map(Self::size).sum::<usize>()
    }

    /// Keeps moves that might have followed. A variation replaces a move, so it repeats the last if there is one.
    pub fn go_on_with(&mut self, mut later: Self) {
        match self.plies.last_mut() {
            Some(last) => {
                later.plies.insert(0, Ply { comment: later.intro.take(), ..Ply::new(&last.text) });
                last.variations.push(later);
            }
            None => self.comment(&format!("({})", Vec::from_iter(later.words()).join(" "))),
        }
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        let plies = self.plies.iter().flat_map(|ply| [Some(ply.text.as_str()), ply.comment.as_deref()]);
        self.intro.as_deref().into_iter().chain(plies.flatten())
    }

    /// Adds to what is said after the last move.
    pub fn comment(&mut self, text: &str) {
        self.comment_after(" ", text);
    }

    pub fn comment_after(&mut self, gap: &str, text: &str) {
        join(self.plies.last_mut().map_or(&mut self.intro, |ply| &mut ply.comment), gap, text);
    }
}

pub fn append(comment: &mut Option<String>, text: &str) {
    join(comment, " ", text);
}

fn join(comment: &mut Option<String>, gap: &str, text: &str) {
    match (comment, text.trim()) {
        (_, "") => {}
        (Some(comment), text) => comment.extend([gap, text]),
        (comment, text) => *comment = Some(text.into()),
    }
}
