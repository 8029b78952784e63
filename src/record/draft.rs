//! A record while it is being read, from whichever format. After a fault it takes nothing more, so that its reader can
//! follow it to its end in bounded memory.

use super::flaw::{Flaw, MAX_BYTES, MAX_NESTING, MAX_PLIES, MAX_TAGS, warn};
use super::model::{Record, find_tag, is_standard_tag, result_named};
use super::start::{first_place, mover_at, take_back_slide};
use super::tree::{Ply, Variation, append};
use crate::game::GameResult;
use crate::util::text::quote;

#[derive(Default)]
struct OpenLine {
    line: Variation,
    /// The ply of the line before it on the stack that it is an alternative to.
    replaces: usize,
    /// Variations that came before the move that they replace.
    early: Vec<Variation>,
}

#[derive(Default)]
pub struct Draft {
    /// The line on which it starts, once it has.
    pub start: Option<usize>,
    /// False for a position, and for what stands between games.
    pub is_game: bool,
    /// The line that is being read, and that of each move of the main line.
    pub line: usize,
    pub move_lines: Vec<usize>,
    pub result: Option<GameResult>,
    /// What is well formed, but hardly meant.
    pub warnings: Vec<String>,
    /// The ranks of its board, if that is all that it says about its start.
    pub ranks: Option<u8>,
    tags: Vec<(String, String)>,
    main: OpenLine,
    variations: Vec<OpenLine>,
    has_resigned: bool,
    bytes: usize,
    plies: usize,
    tag_count: usize,
    fault: Option<(Flaw, usize)>,
}

impl Draft {
    pub fn begin_game(&mut self) {
        self.start.get_or_insert(self.line);
        self.is_game = true;
    }

    /// Only the first fault is told, since the others may follow from it.
    pub fn fail_at(&mut self, flaw: Flaw, line: usize) {
        self.start.get_or_insert(line);
        self.fault.get_or_insert((flaw, line));
    }

    pub fn fail(&mut self, flaw: Flaw) {
        self.fail_at(flaw, self.line);
    }

    /// Gives the true cause of whatever fault has been found.
    pub fn blame(&mut self, flaw: Flaw, line: usize) {
        self.fault = None;
        self.fail_at(flaw, line);
    }

    pub fn warn(&mut self, warning: String) {
        warn(&mut self.warnings, warning);
    }

    pub fn is_sound(&self) -> bool {
        self.fault.is_none()
    }

    /// Says whether there is room for so many more `bytes`.
    pub fn takes(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes + 1);
        if self.bytes > MAX_BYTES || self.plies > MAX_PLIES || self.tag_count > MAX_TAGS {
            self.fail_at(Flaw::TooLong, self.start.unwrap_or(self.line));
        }
        self.is_sound()
    }

    /// A tag is noted after a fault too, since a second of its name shows where the next record starts.
    pub fn add_tag(&mut self, name: &str, value: impl Into<String>) {
        let value = value.into();
        self.tag_count += 1;
        if let Some(first) = is_standard_tag(name).then(|| self.tag(name)).flatten() {
            if first != value {
                self.warn(format!("the tag {name} stands twice, and its second value {} is dropped", quote(&value)));
            }
            return;
        }
        let value = if self.takes(name.len() + value.len()) { value } else { String::new() };
        self.tags.extend((self.tags.len() <= MAX_TAGS && self.bytes <= MAX_BYTES).then(|| (name.into(), value)));
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        find_tag(&self.tags, name)
    }

    pub fn tags_mut(&mut self) -> &mut [(String, String)] {
        &mut self.tags
    }

    fn open_line(&mut self) -> &mut OpenLine {
        self.variations.last_mut().unwrap_or(&mut self.main)
    }

    pub fn main(&mut self) -> &mut Variation {
        &mut self.main.line
    }

    pub fn is_in_main_line(&self) -> bool {
        self.variations.is_empty()
    }

    /// The moves of the line that is being read.
    pub fn plies(&mut self) -> &mut [Ply] {
        &mut self.open_line().line.plies
    }

    pub fn play(&mut self, text: &str) {
        self.plies += 1;
        if !self.takes(text.len()) {
            return;
        }
        if ["resign", "resigns", "resigned"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
            self.has_resigned |= self.is_in_main_line();
        } else if let Some(slide) = self.plies().last_mut().filter(|_| is_lone_arrow(text)) {
            slide.text.extend([",", text]);
        } else {
            self.move_lines.extend(self.is_in_main_line().then_some(self.line));
            let OpenLine { line, early, .. } = self.open_line();
            line.plies.push(Ply { variations: std::mem::take(early), ..Ply::new(text) });
        }
    }

    pub fn has_resigned(&self) -> bool {
        self.has_resigned
    }

    pub fn mark(&mut self, glyph: u8) {
        if self.takes(1) {
            self.plies().last_mut().into_iter().for_each(|ply| ply.marks.push(glyph));
        }
    }

    pub fn comment(&mut self, text: &str) {
        self.comment_after(" ", text);
    }

    pub fn comment_after(&mut self, gap: &str, text: &str) {
        if self.takes(text.len()) {
            self.open_line().line.comment_after(gap, text);
        }
    }

    /// Starts an alternative to the ply at this index of the line that is being read.
    pub fn open_variation(&mut self, replaces: usize) {
        self.plies += 1;
        if self.variations.len() >= MAX_NESTING {
            self.fail(Flaw::TooDeep);
        } else if self.takes(1) {
            self.variations.push(OpenLine { replaces, ..OpenLine::default() });
        }
    }

    pub fn close_variation(&mut self) {
        let Some(OpenLine { line, replaces, early }) = self.variations.pop() else { return };
        let outer = self.open_line();
        let siblings = outer.line.plies.get_mut(replaces).map_or(&mut outer.early, |ply| &mut ply.variations);
        siblings.extend(early.into_iter().chain(Some(line).filter(|line| *line != Variation::default())));
    }

    pub fn finish(self) -> Result<Record, (Flaw, usize)> {
        let result = self.result.unwrap_or(GameResult::Unfinished);
        let mut record = self.fault.map_or(Ok(Record { tags: self.tags, main: self.main.line, result }), Err)?;
        if let Some((fen, slide)) = record.tag("FEN").and_then(take_back_slide) {
            record.set_tag("FEN", &fen);
            match record.main.plies.first_mut().filter(|first| is_lone_arrow(&first.text)) {
                Some(arrow) => arrow.text = format!("{slide},{}", arrow.text),
                None => append(&mut record.main.intro, &unfinished_turn(&slide)),
            }
        }
        if self.has_resigned {
            let place = first_place(record.tag("FEN")) + record.main.plies.len() as u64;
            if result == GameResult::Unfinished {
                // A player may also resign out of turn, which only the tag can tell.
                let tagged = record.tag("Result").and_then(result_named).and_then(GameResult::winner);
                record.set_result(GameResult::win_for(tagged.unwrap_or(mover_at(place).other())));
            }
            record.set_tag("Termination", "resignation");
        }
        Ok(record)
    }
}

/// PlayStrategy splits a turn of Amazons in two, as in `d1d6 P@g9`.
fn is_lone_arrow(text: &str) -> bool {
    text.starts_with("P@") || text.starts_with("p@")
}

pub fn unfinished_turn(slide: &str) -> String {
    format!("The next turn stopped after {slide}, before its arrow.")
}
