//! Writes a game of Amazons as SGF. No text can end its value.

use std::fmt;

use super::point::point;
use super::properties::{Colours, ENDINGS, MARGIN_TAG, OTHER_GLYPH, OTHER_TAG, is_margin, is_stated};
use super::root::AMAZONS;
use crate::engine::Variant;
use crate::game::{Coordinates, GameResult, Grid, Side};
use crate::record::standard::Checked;
use crate::record::start::{amazons_grid, first_place, mover_at, variant_of_fen};
use crate::record::tree::{Ply, Variation};
use crate::util::bits::Square;
use crate::util::text::printable;

const COLOURS: Colours = Colours::STANDARD;

/// It displays as the whole game, with a line for each node.
pub struct Sgf<'a> {
    checked: &'a Checked,
    fen: String,
    board: Grid,
}

impl<'a> Sgf<'a> {
    pub fn of(checked: &'a Checked) -> Result<Self, String> {
        let (fen, variant) = (checked.game.start_fen(), checked.game.variant());
        let board = amazons_grid(&fen).filter(|_| !variant.has_cards());
        Ok(Self { checked, board: board.ok_or_else(|| format!("SGF has no form for {variant}: use PGN"))?, fen })
    }

    fn write_start(&self, f: &mut fmt::Formatter, mover: Side) -> fmt::Result {
        let Grid { files, ranks, cells } = &self.board;
        property(f, "SZ", [if files == ranks { files.to_string() } else { format!("{files}:{ranks}") }])?;
        if self.fen == Variant::Amazons.spec().start {
            return Ok(());
        }
        for (name, man) in [("AB", 'Q'), ("AW", 'q'), ("AA", '*')] {
            let squares = (0..).zip(cells).filter(|(_, cell)| **cell == Some(man));
            property(f, name, squares.filter_map(|(index, _)| point(Coordinates::at(Square(index), *files), *ranks)))?;
        }
        property(f, "PL", [COLOURS.letter(mover).name()])?;
        // Only a FEN says which side is the first, and how many moves have been made.
        property(f, "IP", [&self.fen])
    }

    fn write_tags(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (record, mut others) = (&self.checked.record, Vec::new());
        let mut properties = Vec::from_iter(COLOURS.tags());
        for (name, value) in record.tags() {
            let own = properties.iter().position(|(_, tag)| tag.eq_ignore_ascii_case(name));
            match name {
                "Result" | "SetUp" | "FEN" => {}
                "Variant" if value == variant_of_fen(&self.fen, None).name() => {}
                "Event" | "Site" | "Round" | "White" | "Black" | "Date" if value.chars().all(|c| "?.".contains(c)) => {}
                "Date" if !value.contains(['?', '-']) => property(f, "DT", [value.replace('.', "-")])?,
                _ => match own.filter(|_| is_stated(value)) {
                    Some(index) => property(f, &properties.swap_remove(index).0, [value])?,
                    None => others.push(format!("{name}:{value}")),
                },
            }
        }
        property(f, "RE", self.result())?;
        property(f, OTHER_TAG, others)
    }

    fn result(&self) -> Option<String> {
        let Checked { record, game, .. } = self.checked;
        let Some(winner) = record.result.winner() else {
            return (record.result == GameResult::Draw).then(|| "0".into());
        };
        let termination = record.tag("Termination").unwrap_or_default().to_ascii_lowercase();
        let ending = ENDINGS.iter().find(|(_, terminations)| terminations.contains(&termination.as_str()));
        let how = ending.filter(|_| game.ending().is_none()).map(|(letter, _)| letter.to_string());
        let margin = record.tag(MARGIN_TAG).filter(|margin| is_margin(margin));
        Some(format!("{}+{}", COLOURS.letter(winner).name(), margin.or(how.as_deref()).unwrap_or_default()))
    }

    /// A move with variations opens a tree, which holds all the rest of its line and comes before them.
    fn write_line(&self, f: &mut fmt::Formatter, plies: &[Ply], mover: Side) -> fmt::Result {
        let plies = || plies.iter().enumerate().map(|(index, ply)| (ply, [mover, mover.other()][index % 2]));
        for (ply, mover) in plies() {
            f.write_str(if ply.variations.is_empty() { "\n" } else { "\n(" })?;
            self.write_ply(f, ply, mover)?;
        }
        for (ply, mover) in plies().rev().filter(|(ply, _)| !ply.variations.is_empty()) {
            f.write_str(")")?;
            for Variation { intro, plies } in &ply.variations {
                // A tree must start with a node.
                let needs_node = intro.is_some() || plies.first().is_none_or(|first| !first.variations.is_empty());
                f.write_str(if needs_node { "\n(;" } else { "\n(" })?;
                property(f, "C", intro)?;
                self.write_line(f, plies, mover)?;
                f.write_str(")")?;
            }
        }
        Ok(())
    }

    fn write_ply(&self, f: &mut fmt::Formatter, ply: &Ply, mover: Side) -> fmt::Result {
        f.write_str(";")?;
        property(f, COLOURS.letter(mover).name(), [self.points(&ply.text).as_ref().unwrap_or(&ply.text)])?;
        // A node may have one mark for its move and one for its position.
        let (mut is_marked, mut others) = ([false; 2], Vec::new());
        for &mark in &ply.marks {
            match COLOURS.glyphs().find(|&(.., glyph)| glyph == mark) {
                Some((name, degree, _)) if !std::mem::replace(&mut is_marked[usize::from(mark >= 10)], true) => {
                    property(f, name, [degree])?;
                }
                _ => others.push(mark.to_string()),
            }
        }
        property(f, OTHER_GLYPH, others)?;
        property(f, "C", &ply.comment)
    }

    /// From `d1d7,d7g7`.
    fn points(&self, text: &str) -> Option<String> {
        let squares = |text| {
            let (rest, start) = Coordinates::parse(text).ok()?;
            Coordinates::parse(rest).ok().filter(|(rest, _)| rest.is_empty()).map(|(_, end)| (start, end))
        };
        let (slide, shot) = text.split_once(',')?;
        let ((from, to), (_, arrow)) =
            (squares(slide)?, squares(shot).filter(|(archer, _)| slide.ends_with(&archer.to_string()))?);
        [from, to, arrow].into_iter().map(|square| point(square, self.board.ranks)).collect()
    }
}

impl fmt::Display for Sgf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (main, mover) = (&self.checked.record.main, mover_at(first_place(Some(&self.fen))));
        write!(f, "(;FF[4]GM[{AMAZONS}]CA[UTF-8]AP[kyudo:{}]", env!("CARGO_PKG_VERSION"))?;
        self.write_start(f, mover)?;
        self.write_tags(f)?;
        property(f, "C", &main.intro)?;
        self.write_line(f, &main.plies, mover)?;
        f.write_str(")\n")
    }
}

/// Nothing is written if there are no values.
fn property(f: &mut fmt::Formatter, name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> fmt::Result {
    for (index, value) in values.into_iter().enumerate() {
        write!(f, "{}[{}]", if index == 0 { name } else { "" }, escape(value.as_ref()))?;
    }
    Ok(())
}

fn escape(text: &str) -> String {
    // A bracket that is left open must not seem to be a later node's or record's, as after a cut.
    let signs = if text.rmatches(['[', ']']).next() == Some("[") { "\\][;\"" } else { "\\]" };
    let safe = text.chars().map(|sign| if sign == '\n' { sign } else { printable(sign) });
    safe.flat_map(|sign| signs.contains(sign).then_some('\\').into_iter().chain([sign])).collect()
}
