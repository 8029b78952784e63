//! Writes a review into its record in place of any earlier one, and reads it back. Text that people wrote is kept.

use std::ops::Range;

use super::effort::Effort;
use super::format2;
use super::judgement::{Accuracy, Advice, Fault, JudgedMove, Review};
use super::note::Note;
use crate::engine::Game;
use crate::game::{Players, Side};
use crate::record::{Checked, Ply, Record, Variation, append};

/// Marks a record as reviewed, and gives the version and the limit.
const ANALYSIS_TAG: &str = "AnalysisEngine";
const ACCURACY_TAGS: [&str; 2] = ["WhiteAccuracy", "BlackAccuracy"];
const TURNING_POINT_TAG: &str = "TurningPoint";
/// Ends a better line with its length, which shows later whether somebody has added moves.
const LENGTH_COMMAND: &str = "[%plies ";

pub fn annotate(Checked { mut record, game, .. }: Checked, review: &Review, effort: Effort) -> Record {
    let notes = Notes::of(&game);
    if record.tag(ANALYSIS_TAG).and_then(Effort::from_tag).is_some() {
        notes.erase_all(&mut record);
    }
    let line = Some(review.start.line.join(";")).filter(|line| review.moves.is_empty() && !line.is_empty());
    append(&mut record.main.intro, &Note { line, ..Note::of(review.start.evaluation) }.to_comment(&notes.players));
    for (number, (ply, judged)) in (1..).zip(record.main.plies.iter_mut().zip(&review.moves)) {
        let note = Note {
            evaluation: judged.evaluation,
            loss: Some(judged.loss).filter(|&loss| loss > 0.0),
            fault: judged.fault,
            as_marked: judged.fault.is_some_and(|fault| ply.marks.contains(&fault.glyph())),
            turning_point: review.turning_point == Some(number),
            line: None,
            reason: judged.reason.as_ref().map(|reason| reason.replace(' ', "_")),
            refutation: Some(judged.refutation.join(";")).filter(|line| !line.is_empty()),
        };
        append(&mut ply.comment, &note.to_comment(&notes.players));
        if let Some(better) = judged.better.as_ref().filter(|_| judged.is_marked()) {
            ply.marks.extend(judged.fault.filter(|_| !note.as_marked).map(Fault::glyph));
            notes.add_better_line(ply, better, number);
        }
    }

    record.tags.retain(|(name, _)| !ACCURACY_TAGS.contains(&name.as_str()) && name != TURNING_POINT_TAG);
    record.set_tag(ANALYSIS_TAG, &effort.to_tag(game.variant()));
    for (name, accuracy) in ACCURACY_TAGS.into_iter().zip([review.accuracy.p1, review.accuracy.p2]) {
        accuracy.into_iter().for_each(|accuracy| record.set_tag(name, &accuracy.to_string()));
    }
    if let Some(ply) = review.turning_point {
        record.set_tag(TURNING_POINT_TAG, &record.numbered_move(ply - 1));
    }
    record
}

/// The review that a record holds. It ends with the last move that was reviewed, and only marked moves have a
/// better line.
pub fn stored_review(Checked { record, game, .. }: &Checked) -> Option<Review> {
    let (effort, notes) = (Effort::from_tag(record.tag(ANALYSIS_TAG)?)?, Notes::of(game));
    let first = notes.read(&record.main.intro, 0);
    let mut later = Vec::from_iter((1..).zip(&record.main.plies).map(|(ply, own)| notes.read(&own.comment, ply)));
    later.truncate(later.iter().rposition(Option::is_some).map_or(0, |last| last + 1));

    // A position whose note has been deleted takes the evaluation of its neighbour.
    let mut evaluation = first.iter().chain(later.iter().flatten()).next()?.evaluation;
    let moves_of = |line: Option<&String>| line.iter().flat_map(|line| line.split(';')).map(String::from).collect();
    let line = moves_of(first.as_ref().and_then(|note| note.line.as_ref()));
    let (start, mut moves, mut turning_point) = (Advice { evaluation, line }, Vec::new(), None);
    for (number, (ply, note)) in (1..).zip(record.main.plies.iter().zip(later)) {
        let note = note.unwrap_or_else(|| Note::of(evaluation));
        evaluation = note.evaluation;
        turning_point = turning_point.or(note.turning_point.then_some(number));
        let better = || ply.variations.iter().rev().find_map(|line| notes.advice(line, number));
        moves.push(JudgedMove {
            text: ply.text.clone(),
            side: notes.turn(number - 1),
            evaluation,
            loss: note.loss.unwrap_or(0.0),
            fault: note.fault,
            better: note.is_marked().then(better).flatten(),
            reason: note.reason.map(|reason| reason.replace('_', " ")),
            refutation: moves_of(note.refutation.as_ref()),
        });
    }
    let [p1, p2] = ACCURACY_TAGS.map(|name| record.tag(name)?.parse().ok());
    let deeper = effort.is_deeper(game.variant());
    Some(Review { start, moves, turning_point, accuracy: Accuracy { p1, p2 }, deeper })
}

/// Finds the notes of one game. `ply` always counts the moves that lead to a note's position.
struct Notes {
    players: Players,
    first_mover: Side,
}

impl Notes {
    fn of(game: &Game) -> Self {
        Self { players: game.state_without_moves().players, first_mover: game.turn().after(game.plies()) }
    }

    fn turn(&self, ply: usize) -> Side {
        self.first_mover.after(ply)
    }

    fn find(&self, comment: &str, ply: usize) -> Option<(Note, Range<usize>)> {
        Note::find(comment).or_else(|| format2::find_note(comment, &self.players, self.turn(ply)))
    }

    fn read(&self, comment: &Option<String>, ply: usize) -> Option<Note> {
        self.find(comment.as_ref()?, ply).map(|(note, _)| note)
    }

    fn take(&self, comment: &mut Option<String>, ply: usize) -> Option<Note> {
        let text = comment.as_mut()?;
        let (note, command) = self.find(text, ply)?;
        note.erase(text, command, &self.players);
        *comment = Some(text.trim().to_owned()).filter(|rest| !rest.is_empty());
        Some(note)
    }

    fn erase_all(&self, record: &mut Record) {
        self.take(&mut record.main.intro, 0);
        for (number, Ply { comment, marks, variations, .. }) in (1..).zip(&mut record.main.plies) {
            if let Some(Note { fault, as_marked, .. }) = self.take(comment, number).filter(Note::is_marked) {
                marks.retain(|&mark| as_marked || Some(mark) != fault.map(Fault::glyph));
                if let Some(better) = variations.iter().rposition(|line| self.is_untouched(line, number)) {
                    variations.remove(better);
                }
            }
        }
    }

    /// If the record already has this line, because somebody added to it after an earlier review, only its evaluation
    /// is replaced.
    fn add_better_line(&self, played: &mut Ply, better: &Advice, ply: usize) {
        let is_same = |kept: &Variation| self.advice(kept, ply).is_some_and(|kept| kept.line == better.line);
        let index = played.variations.iter().position(is_same).unwrap_or_else(|| {
            played.variations.push(bare_line(&better.line));
            played.variations.len() - 1
        });
        let comment = &mut played.variations[index].plies[better.line.len() - 1].comment;
        self.take(comment, ply);
        append(comment, &Note::of(better.evaluation).to_comment(&self.players));
    }

    /// The better line that a review wrote, without any moves that were added to it.
    fn advice(&self, variation: &Variation, ply: usize) -> Option<Advice> {
        let is_last = |own: &Ply| own.comment.as_ref().is_some_and(|comment| comment.contains(LENGTH_COMMAND));
        let plies = &variation.plies[..=variation.plies.iter().position(is_last)?];
        let evaluation = self.read(&plies.last()?.comment, ply)?.evaluation;
        Some(Advice { evaluation, line: plies.iter().map(|own| own.text.clone()).collect() })
    }

    /// Whether it is a review's better line, to which nobody has added anything.
    fn is_untouched(&self, variation: &Variation, ply: usize) -> bool {
        let (mut rest, moves) = (variation.clone(), Vec::from_iter(variation.plies.iter().map(|own| own.text.clone())));
        rest.plies.last_mut().and_then(|last| self.take(&mut last.comment, ply)).is_some() && rest == bare_line(&moves)
    }
}

fn bare_line(moves: &[String]) -> Variation {
    let mut variation = Variation::of(moves);
    variation.comment(&format!("{LENGTH_COMMAND}{}]", moves.len()));
    variation
}
