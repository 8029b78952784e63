//! What the root node says: the start, the players and the result.

use nom::character::complete::{char, u8 as number};
use nom::combinator::{all_consuming, opt};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::node::{Letter, Node};
use super::point::{move_text, squares};
use super::properties::{Colours, ENDINGS, MARGIN_TAG, OTHER_TAG, is_margin, is_stated};
use crate::engine::{Game, Variant};
use crate::game::{Coordinates, GameResult, Grid, MAX_SIDE, Side};
use crate::record::draft::Draft;
use crate::record::model::{is_tag_letter, result_named};
use crate::record::start::{
    amazons_fen, amazons_grid, board_of, first_place, mover_at, mover_of, take_back_slide, traditional_board,
};
use crate::util::text::quote;

pub const AMAZONS: &str = "18";

/// How the rest of a game is to be read.
#[derive(Clone, Copy)]
pub struct Frame {
    pub ranks: u8,
    pub colours: Colours,
}

/// Adds the root's tags and result. The colours can only be told from the `first` move.
pub fn read_root(root: &Node, first: Option<(Letter, &str)>, draft: &mut Draft) -> Result<Frame, String> {
    if let Some(game) = root.value("GM").filter(|&game| game != AMAZONS) {
        return Err(format!("the record is of SGF's game {}, and Amazons is {AMAZONS}", quote(game)));
    }
    // Little Golem has its own moves, and calls the first mover `PB` although `W` starts.
    let is_little_golem = root.value("GM").is_none() && first.is_some_and(|(_, text)| text.contains('-'));
    let first = first.map(|(letter, text)| (if is_little_golem { Letter::B } else { letter }, text));
    let (fen, frame) = start(root, first)?;

    draft.ranks = fen.is_none().then_some(frame.ranks);
    fen.into_iter().for_each(|fen| draft.add_tag("FEN", fen));
    for (property, tag) in frame.colours.tags() {
        // Only the game's comment is a text with lines.
        let line_break = if property == "GC" { "\n" } else { " " };
        stated(root, &property).for_each(|value| draft.add_tag(&tag, value.replace('\n', line_break)));
    }
    stated(root, "DT").for_each(|date| draft.add_tag("Date", date.replace('-', ".")));
    for (name, value) in root.values(OTHER_TAG).map(|tag| tag.split_once(':').unwrap_or(("", tag))) {
        let name = name.replace(|letter| !is_tag_letter(letter), "_");
        draft.add_tag(if name.is_empty() { OTHER_TAG } else { &name }, value);
    }
    let (result, how) = root.value("RE").and_then(|text| result(text, frame.colours)).unzip();
    if let Some((tag, value)) = how.flatten().filter(|(tag, _)| draft.tag(tag).is_none()) {
        draft.add_tag(tag, value);
    }
    draft.result = result;
    Ok(frame)
}

fn stated<'a>(root: &'a Node, property: &'a str) -> impl Iterator<Item = &'a str> {
    root.values(property).filter(|value| is_stated(value))
}

fn size(root: &Node) -> Result<(u8, u8), String> {
    let text = root.value("SZ").unwrap_or("10");
    let parsed: IResult<_, _> = all_consuming((number, opt(preceded(char(':'), number)))).parse(text);
    let size = parsed.ok().map(|(_, (files, ranks))| (files, ranks.unwrap_or(files)));
    let fits = |side: u8| (1..=MAX_SIDE).contains(&side.into());
    size.filter(|&(files, ranks)| fits(files) && fits(ranks) && files * ranks <= 128)
        .ok_or_else(|| format!("SZ is {}, and the limits are 12 files, 12 ranks and 128 squares", quote(text)))
}

/// There is no FEN if the record only gives the size of a smaller board.
fn start(root: &Node, first: Option<(Letter, &str)>) -> Result<(Option<String>, Frame), String> {
    let to_play = first.map(|(letter, _)| letter).or(root.value("PL").and_then(Letter::starting));
    let is_playstrategy = root.value("AP").is_some_and(|program| program.starts_with("playstrategy"));
    let usual = if is_playstrategy { Colours { first: Letter::W } } else { Colours::STANDARD };
    let colours_if = |mover| to_play.map_or(usual, |letter| Colours::with(mover, letter));

    if let Some(fen) = root.value("IP").filter(|fen| fen.contains(['Q', 'q'])) {
        let whole = take_back_slide(fen).map_or(fen.into(), |(whole, _)| whole);
        let whole = Game::from_fen(Variant::Amazons, &whole).map_err(|error| error.to_string())?.fen();
        let ranks = amazons_grid(&whole).map_or(0, |board| board.ranks);
        return Ok((Some(fen.into()), Frame { ranks, colours: colours_if(mover_at(first_place(Some(&whole)))) }));
    }
    let (files, ranks) = size(root)?;
    let mover_on = |board: &Grid| first.and_then(|(_, text)| mover_of(board, &move_text(text, ranks)));
    let (board, colours) = if root.has_setup() {
        set_up(root, files, ranks)?
    } else if (files, ranks) == (10, 10) {
        let board = traditional_board();
        let colours = first.map_or(usual, |_| colours_if(mover_on(&board).unwrap_or(Side::P1)));
        (board, colours)
    } else if files == ranks && [6, 8].contains(&files) {
        return Ok((None, Frame { ranks, colours: colours_if(Side::P1) }));
    } else {
        return Err(format!("a board of {files}×{ranks} has no usual start, so the record needs AB and AW"));
    };
    let mover = mover_on(&board).or(to_play.map(|letter| colours.side(letter))).unwrap_or(colours.side(usual.first));
    Ok((Some(amazons_fen(&board, mover)), Frame { ranks, colours }))
}

/// White stays White, unless Black has the first side's place in a variant's start.
fn set_up(root: &Node, files: u8, ranks: u8) -> Result<(Grid, Colours), String> {
    let board_with = |white, black| {
        let mut board = Grid { files, ranks, cells: vec![None; usize::from(files * ranks)] };
        for (name, cell) in [("AW", Some(white)), ("AB", Some(black)), ("AA", Some('*')), ("AE", None)] {
            for value in root.values(name).filter(|value| !value.is_empty()) {
                let indices = rectangle(value, files, ranks);
                let indices =
                    indices.ok_or_else(|| format!("{name} has {}, which is not on the board", quote(value)))?;
                indices.into_iter().for_each(|index| board.cells[index] = cell);
            }
        }
        Ok::<_, String>(board)
    };
    let swapped = board_with('q', 'Q')?;
    let is_start = Variant::ALL.iter().any(|variant| board_of(variant.spec().start) == swapped.to_string());
    Ok(if is_start { (swapped, Colours::STANDARD) } else { (board_with('Q', 'q')?, Colours { first: Letter::W }) })
}

/// The cells of a point, or of all between two corners as in `aa:cc`.
fn rectangle(value: &str, files: u8, ranks: u8) -> Option<Vec<usize>> {
    let (one, other) = value.split_once(':').unwrap_or((value, value));
    let (&[one], &[other]) = (&squares(one, ranks)?[..], &squares(other, ranks)?[..]) else { return None };
    let between = |a: u8, b: u8| a.min(b)..=a.max(b);
    let all = between(one.rank, other.rank)
        .flat_map(|rank| between(one.file, other.file).map(move |file| Coordinates { file, rank }));
    all.map(|square| Some(square.square(files, ranks).ok()?.index())).collect()
}

/// With a tag for how it came about. PlayStrategy writes a result as PGN does.
fn result(text: &str, colours: Colours) -> Option<(GameResult, Option<(&'static str, String)>)> {
    if let Some(result) = result_named(text) {
        return Some((result, None));
    } else if text == "0" || text.eq_ignore_ascii_case("draw") {
        return Some((GameResult::Draw, None));
    }
    let how = text.split_once('+').map(|(_, how)| how.to_ascii_uppercase()).unwrap_or_default();
    let ending = ENDINGS.iter().find(|(letter, _)| how.starts_with(*letter));
    let termination = ending.map(|(_, terminations)| ("Termination", terminations[0].to_owned()));
    let margin = is_margin(&how).then_some((MARGIN_TAG, how));
    Some((GameResult::win_for(colours.side(Letter::starting(text)?)), termination.or(margin)))
}
