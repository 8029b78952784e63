//! What a review says about one position, and its place in a comment.
//!
//! A note is written twice: in sentences for people, and as a `[%review …]` command that programs hide and kyudo
//! reads back. The sentences follow from the command, so a later review knows just which words are its own.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::judgement::{Evaluation, Fault};
use crate::game::{Players, Side};

const COMMAND: &str = "[%review ";
/// Chess programs draw their graphs from this command.
pub const EVAL_COMMAND: &str = "[%eval ";
pub const BEST_LINE: &str = "Best is ";
pub const TURNING_POINT: &str = "The turning point.";

#[derive(Default, Serialize, Deserialize)]
pub struct Note {
    #[serde(flatten)]
    pub evaluation: Evaluation,
    pub loss: Option<f64>,
    pub fault: Option<Fault>,
    /// The author had already given the same mark, so a later review must not remove it.
    #[serde(default)]
    pub as_marked: bool,
    #[serde(default)]
    pub turning_point: bool,
    /// The best moves in a record that has no moves, with `;` between them.
    pub line: Option<String>,
    /// With `_` between its words.
    pub reason: Option<String>,
    /// With `;` between its moves.
    pub refutation: Option<String>,
}

impl Note {
    pub fn of(evaluation: Evaluation) -> Self {
        Self { evaluation, ..Self::default() }
    }

    /// Whether the move before it is a fault or a slip, and so has a better line.
    pub fn is_marked(&self) -> bool {
        self.fault.is_some() || self.reason.is_some()
    }

    pub fn to_comment(&self, players: &Players) -> String {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else { unreachable!("a note is a plain struct") };
        let fields = fields.iter().filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)));
        let fields = Vec::from_iter(fields.map(|(name, value)| format!("{name}={value}").replace('"', "")));
        format!("{} {COMMAND}{}]", self.sentences(players).join(" "), fields.join(" "))
    }

    /// The last note of a comment, and where its command stands.
    pub fn find(comment: &str) -> Option<(Self, Range<usize>)> {
        let start = comment.rfind(COMMAND)?;
        let (fields, rest) = comment[start + COMMAND.len()..].split_once(']')?;
        let fields = fields.split_whitespace().filter_map(|field| field.split_once('='));
        let fields = fields.map(|(name, value)| (name.into(), value.parse().unwrap_or_else(|_| Value::from(value))));
        let note: Self = serde_json::from_value(Map::from_iter(fields).into()).ok()?;
        (0.0..=1.0).contains(&note.evaluation.chance).then_some((note, start..comment.len() - rest.len()))
    }

    /// Cuts the `command` out of a comment, and the sentences before it that nobody has reworded.
    pub fn erase(&self, comment: &mut String, command: Range<usize>, players: &Players) {
        let mut end = cut(comment, command);
        for sentence in self.sentences(players).iter().rev() {
            if let Some(start) = comment[..end].rfind(sentence) {
                end = cut(comment, start..start + sentence.len());
            }
        }
    }

    pub fn sentences(&self, players: &Players) -> Vec<String> {
        let (score, standing) = describe(&self.evaluation, players);
        let line = self.line.as_ref().map(|line| format!("{BEST_LINE}{}.", line.replace(';', " ")));
        let verdict = self.fault.map(|fault| {
            let percent = (100.0 * self.loss.unwrap_or(0.0)).max(1.0);
            format!("{}{percent:.0}%.", verdict_start(fault, self.as_marked))
        });
        let reason = self.reason.as_ref().map(|reason| {
            // After "misses a win", the refutation would read as the winning line.
            let refutation = self.refutation.as_ref().filter(|_| !reason.starts_with("misses"));
            let moves = refutation.map(|line| format!(": {}", line.replace(';', " ")));
            format!("It {}{}.", reason.replace('_', " "), moves.unwrap_or_default())
        });
        let turning_point = self.turning_point.then(|| TURNING_POINT.into());
        let score = score.map(|score| format!("{EVAL_COMMAND}{score}]"));
        score
            .into_iter()
            .chain([standing + "."])
            .chain(line)
            .chain(verdict)
            .chain(reason)
            .chain(turning_point)
            .collect()
    }
}

pub fn verdict_start(fault: Fault, as_marked: bool) -> String {
    format!("{fault:?}{}: it costs ", if as_marked { ", as marked" } else { "" })
}

/// The score for `[%eval …]`, and the same in words. A win of unknown length has no such score.
fn describe(evaluation: &Evaluation, players: &Players) -> (Option<String>, String) {
    let Evaluation { chance, centipawns, proved, plies, margin } = *evaluation;
    match evaluation.winner() {
        Some(winner) => {
            let moves = plies.unwrap_or(0).div_ceil(2);
            let when = if moves > 0 { format!(" in {moves}") } else { String::new() };
            let by = margin.map(|margin| format!(", by {margin}")).unwrap_or_default();
            let sign = if winner == Side::P1 { "" } else { "-" };
            (plies.map(|_| format!("#{sign}{moves}")), format!("{} wins{when}{by}", players.name(winner)))
        }
        None if proved.is_some() => (Some("0.00".into()), "Drawn".into()),
        None => {
            let percent = (100.0 * chance).clamp(1.0, 99.0);
            (
                Some(format!("{:.2}", f64::from(centipawns.unwrap_or(0)) / 100.0)),
                format!("{} {percent:.0}%", players.p1),
            )
        }
    }
}

/// Removes `span` and returns where it was. The spaces before it go too, since they would otherwise pile up.
fn cut(text: &mut String, span: Range<usize>) -> usize {
    let is_spaced = text[span.end..].starts_with(' ');
    let start = if is_spaced { text[..span.start].trim_end_matches(' ').len() } else { span.start };
    text.drain(start..span.end);
    start
}
