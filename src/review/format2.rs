//! Reviews of format 2 have sentences and no `[%review …]` command. This reads their notes from the sentences.

use std::ops::Range;
use std::str::FromStr;

use super::judgement::{Evaluation, Fault};
use super::note::{BEST_LINE, EVAL_COMMAND, Note, TURNING_POINT, verdict_start};
use crate::game::{GameResult, Players, Side};

/// Like [`Note::find`], with an empty command after the note's last sentence. `turn` is to move in its position.
pub fn find_note(comment: &str, players: &Players, turn: Side) -> Option<(Note, Range<usize>)> {
    let start = comment.rfind(EVAL_COMMAND)?;
    let (score, words) = comment[start + EVAL_COMMAND.len()..].split_once(']')?;
    let mut note = Note::of(evaluation(score, words, players, turn)?);
    for (fault, as_marked) in Fault::ALL.into_iter().flat_map(|fault| [(fault, false), (fault, true)]) {
        if let Some(percent) = between::<u8>(words, &verdict_start(fault, as_marked), "%.") {
            (note.fault, note.as_marked, note.loss) = (Some(fault), as_marked, Some(f64::from(percent) / 100.0));
            note.turning_point = words.contains(TURNING_POINT);
        }
    }
    let is_moves = |line: &String| line.split(' ').all(|word| word.contains([',', ':']));
    note.line = between(words, BEST_LINE, ".").filter(is_moves).map(|line| line.replace(' ', ";"));

    // A score without its sentence is somebody else's.
    let sentences = note.sentences(players);
    let after = |from: usize, sentence: &String| Some(from + comment[from..].find(sentence)? + sentence.len());
    let end = sentences[2..].iter().fold(after(start, &sentences[1])?, |end, next| after(end, next).unwrap_or(end));
    Some((note, end..end))
}

fn evaluation(score: &str, words: &str, players: &Players, turn: Side) -> Option<Evaluation> {
    if let Some(mate) = score.strip_prefix('#') {
        let winner = if mate.starts_with('-') { Side::P2 } else { Side::P1 };
        let moves = u32::from(mate.trim_start_matches('-').parse::<u16>().ok()?);
        let plies = (2 * moves).saturating_sub(u32::from(winner == turn));
        return Some(Evaluation::proof(GameResult::win_for(winner), Some(plies), between(words, ", by ", ".")));
    }
    let Some(percent @ 1..100) = between::<u8>(words, &format!(" {} ", players.p1), "%.") else {
        return Some(Evaluation::proof(GameResult::Draw, None, None));
    };
    let centipawns = (100.0 * score.parse::<f64>().ok()?).round() as i32;
    Some(Evaluation { chance: f64::from(percent) / 100.0, centipawns: Some(centipawns), ..Evaluation::default() })
}

/// The first value that stands between `before` and `after`.
fn between<T: FromStr>(text: &str, before: &str, after: &str) -> Option<T> {
    text.split(before).skip(1).find_map(|rest| rest.split_once(after)?.0.parse().ok())
}
