//! The Smart Game Format for Amazons: the standard, and the dialects of PlayStrategy and Little Golem.

use std::fmt;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use nom::bytes::complete::{is_a, is_not};
use nom::character::complete::{alpha1, char, u8 as number};
use nom::combinator::{all_consuming, opt, recognize};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::draft::{Draft, Flaw, MAX_PLIES, unfinished_turn};
use super::model::{Ply, Variation, is_tag_letter};
use super::replay::Checked;
use super::source::{Format, Source, begins};
use super::start::{
    amazons_fen, amazons_grid, board_of, mover_at, mover_of, start_ply, take_back_slide, traditional_board,
    variant_of_fen,
};
use crate::engine::{Game, Variant};
use crate::game::{Coordinates, GameResult, Grid, MAX_SIDE, Side};
use crate::util::bits::Square;
use crate::util::text::{printable, quote};

const AMAZONS: &str = "18";

/// kyudo's private properties, for tags (as `Name:value`) and glyphs (by number) that SGF has no property for.
const OTHER_TAG: &str = "XT";
const OTHER_GLYPH: &str = "XG";

/// The tag for the number in a result such as `B+3`.
const MARGIN_TAG: &str = "Margin";

const TAGS: [(&str, &str); 12] = [
    ("EV", "Event"),
    ("PC", "Site"),
    ("RO", "Round"),
    ("AN", "Annotator"),
    ("GN", "GameName"),
    ("GC", "GameComment"),
    ("ON", "Opening"),
    ("SO", "Source"),
    ("US", "User"),
    ("CP", "Copyright"),
    ("TM", "TimeLimit"),
    ("OT", "Overtime"),
];
const GLYPHS: [(&str, &str, u8); 8] = [
    ("TE", "1", 1),
    ("BM", "1", 2),
    ("TE", "2", 3),
    ("BM", "2", 4),
    ("IT", "", 5),
    ("DO", "", 6),
    ("DM", "1", 10),
    ("UC", "1", 13),
];
/// The letter after a result's `+`, and the `Termination` values that are written as it. Reading gives the first value.
const ENDINGS: [(char, &[&str]); 3] = [
    ('R', &["resignation", "normal"]),
    ('T', &["time forfeit"]),
    ('F', &["rules infraction", "illegal move", "abandoned", "stalled connection"]),
];

fn is_margin(text: &str) -> bool {
    text.splitn(2, '.').all(|digits| digits.parse::<u32>().is_ok())
}

/// Little Golem writes `null` for what it does not know.
fn is_stated(value: &str) -> bool {
    !["", "null"].contains(&value.trim())
}

/// The letter, `B` or `W`, that a text starts with.
fn letter_in(text: &str) -> Option<&'static str> {
    ["B", "W"].into_iter().find(|letter| text.to_ascii_uppercase().starts_with(letter))
}

/// The letter of each side, which depends on the file.
#[derive(Clone, Copy)]
struct Colours([&'static str; 2]);

impl Colours {
    /// By the standard, Black starts from the bottom.
    const STANDARD: Self = Self(["B", "W"]);
    const WHITE_FIRST: Self = Self(["W", "B"]);

    fn with(side: Side, letter: &str) -> Self {
        if Self::STANDARD.letter(side) == letter { Self::STANDARD } else { Self::WHITE_FIRST }
    }

    fn letter(self, side: Side) -> &'static str {
        self.0[side.index()]
    }

    fn side(self, letter: &str) -> Side {
        if letter == self.0[0] { Side::P1 } else { Side::P2 }
    }

    /// Pairs of an SGF property and its PGN tag.
    fn tags(self) -> impl Iterator<Item = (String, String)> {
        let of_side = move |(side, tag): (Side, &'static str)| {
            let forms = [("P?", ""), ("?R", "Elo"), ("?T", "Team")];
            forms.map(|(property, suffix)| (property.replace('?', self.letter(side)), format!("{tag}{suffix}")))
        };
        let players = Side::BOTH.into_iter().zip(["White", "Black"]).flat_map(of_side);
        TAGS.into_iter().map(|(property, tag)| (property.into(), tag.into())).chain(players)
    }

    /// The glyph of a property. If PGN has none for this degree of emphasis, it gives the plain one.
    fn glyph_of(self, property: &str, value: &str) -> Option<u8> {
        let forms = || self.glyphs().filter(|&(known, ..)| known == property);
        forms().find(|&(_, degree, _)| degree == value).or_else(|| forms().next()).map(|(.., glyph)| glyph)
    }

    /// Triples of an SGF property, its value and its PGN glyph.
    fn glyphs(self) -> impl Iterator<Item = (&'static str, &'static str, u8)> {
        let [first, second] = Side::BOTH.map(|side| if self.letter(side) == "B" { "GB" } else { "GW" });
        GLYPHS.into_iter().chain([(first, "1", 16), (second, "1", 17), (first, "2", 18), (second, "2", 19)])
    }
}

/// The year, and perhaps the month and the day, of a date with this `separator`.
fn date_parts(date: &str, separator: char) -> Option<Vec<&str>> {
    let parts = Vec::from_iter(date.split(separator));
    let is_number = |(part, digits): (&&str, usize)| part.len() == digits && part.bytes().all(|c| c.is_ascii_digit());
    (parts.len() <= 3 && parts.iter().zip([4, 2, 2]).all(is_number)).then_some(parts)
}

/// An SGF point: a letter for the column and one for the row, counted from the top left.
fn point(square: Coordinates, ranks: u8) -> Option<String> {
    let row = ranks.checked_sub(square.rank + 1)?;
    Some(String::from_iter([square.file, row].map(|index| char::from(b'a' + index))))
}

/// Parses a concatenation of points.
fn squares(text: &str, ranks: u8) -> Option<Vec<Coordinates>> {
    let index = |letter: u8| letter.is_ascii_alphabetic().then(|| letter.to_ascii_lowercase() - b'a');
    let square = |point: &[u8]| {
        let &[column, row] = point else { return None };
        Some(Coordinates { file: index(column)?, rank: ranks.checked_sub(index(row)? + 1)? })
    };
    text.as_bytes().chunks(2).map(square).collect()
}

/// Converts a move from points to a notation that the rules parse. Other forms, such as Little Golem's, are unchanged.
fn move_text(value: &str, ranks: u8) -> String {
    match squares(value, ranks).as_deref() {
        _ if value.eq_ignore_ascii_case("resign") => value.into(),
        Some([from, to, arrow]) => format!("{from}{to},{to}{arrow}"),
        Some([from, to]) => format!("{from}{to}"),
        Some([arrow]) => format!("P@{arrow}"),
        _ => value.into(),
    }
}

// Reading. A tree's first branch continues its line, and the other branches become variations.

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
    let (mut reader, start) = (Reader::default(), draft.line);
    while source.skip_space() {
        let line = source.at.line;
        draft.line = line;
        let c = source.rest().as_bytes()[0];
        match c {
            b'(' if reader.trees.len() > MAX_PLIES => return Err(Flaw::TooLong),
            b'(' => {
                source.skip(1);
                reader.open_tree(draft);
            }
            b')' if draft.is_game => {
                source.skip(1);
                if reader.trees.pop().is_some_and(|tree| tree.is_variation) {
                    draft.close_variation();
                } else if reader.trees.is_empty() {
                    reader.end(draft);
                    return Ok(());
                }
            }
            b';' => {
                source.skip(1);
                (draft.start, draft.is_game) = (Some(start), true);
                let mut node = Node::default();
                node.read(source, draft)?;
                // The standard allows these only in a game's first node, so another game has begun.
                if reader.trees.len() > 1 && node.value("GM").or(node.value("FF")).is_some() {
                    break;
                }
                draft.line = line;
                reader.add(node, draft);
            }
            _ if source.is_at_line_start() && Format::at(source).is_some() => break,
            _ => return Err(Flaw::Syntax(source.rest().into(), "SGF")),
        }
    }
    // The unclosed game has swallowed later text, which may have caused any earlier fault.
    (draft.line, draft.fault) = (start, None);
    Err(Flaw::Unclosed('('))
}

/// The properties of a node, with one entry for each value.
#[derive(Default)]
struct Node(Vec<(String, String)>);

impl Node {
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, value)| own == name && is_stated(value)).map(|(_, value)| value.trim())
    }

    fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    /// The node's moves, each with its colour's letter. An empty move, which is a loser's pass, is skipped.
    fn actions(&self) -> impl Iterator<Item = (&str, &str)> {
        let of = |letter| self.values(letter).map(move |text| (letter, text));
        of("B").chain(of("W"))
    }

    /// Reads the properties that follow a `;`.
    fn read(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
        while source.skip_space()
            && let Ok((_, letters)) = alpha1::<_, ()>(source.rest())
        {
            // Old files spell `GM` as `GaMe`, and people type `gm`.
            let is_spelt_out = letters.len() > 2 && letters.contains(char::is_uppercase);
            let name = if is_spelt_out { letters.replace(char::is_lowercase, "") } else { letters.to_uppercase() };
            source.skip(letters.len());
            if source.skip_space() && !source.rest().starts_with('[') {
                return Err(Flaw::Meaning(format!("the property {} has no value", quote(&name))));
            }
            while source.skip_space() && source.rest().starts_with('[') {
                let value = read_value(&name, source, draft)?;
                // No property that kyudo reads has a longer name.
                self.0.extend((name.len() <= 2).then(|| (name.clone(), value)));
            }
        }
        Ok(())
    }

    fn has_setup(&self) -> bool {
        ["AB", "AW", "AE", "AA"].iter().any(|name| self.value(name).is_some())
    }
}

fn read_value(name: &str, source: &mut Source<impl Read>, draft: &mut Draft) -> Result<String, Flaw> {
    // PlayStrategy does not escape the bracket of a FEN's pocket.
    let pocket = (char('['), opt(is_a("Pp")), char(']'));
    let fen = delimited(char::<_, ()>('['), recognize((is_not("[]"), pocket, is_not("[]"))), char(']'));
    let fen = fen.map(str::to_owned).parse(if name == "IP" { source.rest() } else { "" });
    if let Ok((_, fen)) = fen {
        source.skip(fen.len() + 2);
        return Ok(fen);
    }
    draft.line = source.at.line;
    let text = source.enclosed(b']', Some(b'\\')).ok_or(Flaw::Unclosed('['))?;
    if text.contains('\n') && text.rfind('[') > text.rfind(']') {
        draft.suspect.get_or_insert((Flaw::Unclosed('['), draft.line));
    }
    // A backslash escapes the next character. An escaped line break is removed.
    Ok(Vec::from_iter(text.split(r"\\").map(|part| part.replace("\\\n", "").replace('\\', ""))).join(r"\"))
}

/// The encoding that `CA` declares, if `text` starts with an SGF game.
pub fn declared_encoding(text: &str) -> Option<&'static Encoding> {
    let properties = text.trim_start().strip_prefix('(')?.trim_start().strip_prefix(';')?;
    let mut root = Node::default();
    root.read(&mut Source::new(properties.as_bytes(), Some(UTF_8)), &mut Draft::default()).ok();
    Encoding::for_label(root.value("CA")?.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

/// After a game, a node or a `)` shows that an earlier `)` has ended it too soon.
pub fn is_left_over(text: &str) -> bool {
    text.starts_with(')') || begins((char(';'), alpha1, char('[')), text)
}

struct Tree {
    is_variation: bool,
    /// The length of the line at the point where the tree's first branch opened.
    fork: Option<usize>,
}

#[derive(Default)]
struct Reader {
    /// The open trees, outermost first.
    trees: Vec<Tree>,
    /// The properties of the main line. A game's information may stand in any of its nodes.
    root: Node,
    /// Set at the first move.
    layout: Option<Layout>,
    /// Whether the last move of the main line lacks its arrow.
    is_half_turn: bool,
}

impl Reader {
    fn open_tree(&mut self, draft: &mut Draft) {
        let plies = draft.current().plies.len();
        let fork = self.trees.last_mut().map_or(plies, |outer| *outer.fork.get_or_insert(plies));
        if fork < plies {
            draft.open_variation(Some(fork));
        }
        self.trees.push(Tree { is_variation: fork < plies, fork: None });
    }

    fn add(&mut self, node: Node, draft: &mut Draft) {
        if draft.fault.is_some() {
            return;
        } else if draft.is_in_main_line() {
            let is_kept = |(name, _): &&(String, String)| !["B", "W", "C"].contains(&name.as_str());
            self.root.0.extend(node.0.iter().filter(is_kept).cloned());
        }
        if node.actions().nth(1).is_some() {
            draft.fail(Flaw::Meaning("a node has two moves; a ';' may be missing".into()));
        } else if self.layout.is_none() {
            node.actions().for_each(|first| self.read_start(Some(first), draft));
        } else if node.has_setup() {
            draft.fail(Flaw::Meaning("the board is set up anew in the middle of the game".into()));
        }
        if let Some((layout, (_, value))) = self.layout.zip(node.actions().next()) {
            draft.play(&move_text(value, layout.ranks));
            if draft.is_in_main_line() {
                self.is_half_turn = squares(value, layout.ranks).is_some_and(|squares| squares.len() == 2);
            }
        }
        for (name, value) in &node.0 {
            let glyph = self.layout.and_then(|layout| layout.colours.glyph_of(name, value));
            match name.as_str() {
                "C" | "N" => draft.comment(value),
                OTHER_GLYPH => value.parse().into_iter().for_each(|glyph| draft.mark(glyph)),
                _ => glyph.into_iter().for_each(|glyph| draft.mark(glyph)),
            }
        }
    }

    /// Reads the start position. This waits for the `first` move, because only that shows which colour is which side.
    fn read_start(&mut self, first: Option<(&str, &str)>, draft: &mut Draft) {
        match start(&self.root, first) {
            Ok((fen, layout)) => {
                (self.layout, draft.ranks) = (Some(layout), fen.is_none().then_some(layout.ranks));
                fen.into_iter().for_each(|fen| draft.add_tag("FEN", fen));
            }
            Err(cause) => draft.fail_at(Flaw::Meaning(cause), draft.start.unwrap_or_default()),
        }
    }

    fn end(&mut self, draft: &mut Draft) {
        if self.layout.is_none() {
            self.read_start(None, draft);
        }
        if let Some(layout) = self.layout {
            read_game_info(&self.root, layout.colours, draft);
        }
        if let Some(slide) = self.is_half_turn.then(|| draft.main.plies.pop()).flatten() {
            draft.comment(&unfinished_turn(&slide.text));
            slide.comment.into_iter().for_each(|comment| draft.comment(&comment));
            slide.variations.into_iter().for_each(|variation| draft.main.add_continuation(variation));
        }
    }
}

/// What is needed to interpret a game's moves and properties.
#[derive(Clone, Copy)]
struct Layout {
    ranks: u8,
    colours: Colours,
}

/// Adds the tags and the result.
fn read_game_info(root: &Node, colours: Colours, draft: &mut Draft) {
    for (property, tag) in colours.tags() {
        // Only the game comment may have several lines.
        let line_break = if property == "GC" { "\n" } else { " " };
        root.values(&property).for_each(|value| draft.add_tag(&tag, value.replace('\n', line_break)));
    }
    for date in root.values("DT") {
        // PGN has room for only the first day of a longer game.
        let parts = date.split(',').next().and_then(|first| date_parts(first.trim(), '-'));
        let in_pgn = parts.map(|parts| parts.join(".") + &".??".repeat(3 - parts.len()));
        draft.add_tag("Date", in_pgn.unwrap_or_else(|| date.replace('-', ".")));
    }
    for (name, value) in root.values(OTHER_TAG).map(|tag| tag.split_once(':').unwrap_or(("", tag))) {
        let name = name.replace(|letter| !is_tag_letter(letter), "_");
        draft.add_tag(if name.is_empty() { OTHER_TAG } else { &name }, value);
    }
    let (result, how) = root.value("RE").and_then(|text| result(text, colours)).unzip();
    if let Some((tag, value)) = how.flatten().filter(|(tag, _)| draft.tag(tag).is_none()) {
        draft.add_tag(tag, value);
    }
    draft.result = result;
}

fn size(root: &Node) -> Result<(u8, u8), String> {
    let text = root.value("SZ").unwrap_or("10");
    let parsed: IResult<_, _> = all_consuming((number, opt(preceded(char(':'), number)))).parse(text);
    let size = parsed.ok().map(|(_, (files, ranks))| (files, ranks.unwrap_or(files)));
    let fits = |side: u8| (1..=MAX_SIDE).contains(&side.into());
    size.filter(|&(files, ranks)| fits(files) && fits(ranks) && files * ranks <= 128)
        .ok_or_else(|| format!("SZ is {}, and the limits are 12 files, 12 ranks and 128 squares", quote(text)))
}

/// The start position and the layout. There is no FEN if the record gives only the size of a 6×6 or 8×8 board.
fn start(root: &Node, first: Option<(&str, &str)>) -> Result<(Option<String>, Layout), String> {
    if let Some(game) = root.value("GM").filter(|&game| game != AMAZONS) {
        return Err(format!("the record is of SGF's game {}, and Amazons is {AMAZONS}", quote(game)));
    }
    // Little Golem has its own move notation, and names the first mover in `PB` although `W` starts.
    let is_little_golem = root.value("GM").is_none() && first.is_some_and(|(_, text)| text.contains('-'));
    let first = first.map(|(letter, text)| (if is_little_golem { "B" } else { letter }, text));
    let to_play = first.map(|(letter, _)| letter).or(root.value("PL").and_then(letter_in));
    // kyudo keeps the site's name when it writes such a game with the standard's colours.
    let has = |name, prefix| root.value(name).is_some_and(|value| value.starts_with(prefix));
    let is_playstrategy = has("PC", "PlayStrategy") && !has("AP", "kyudo");
    let usual = if is_playstrategy { Colours::WHITE_FIRST } else { Colours::STANDARD };
    let colours_if = |mover| to_play.map_or(usual, |letter| Colours::with(mover, letter));

    if let Some(fen) = root.value("IP").filter(|fen| fen.contains(['Q', 'q'])) {
        let whole = take_back_slide(fen).map_or(fen.into(), |(whole, _)| whole);
        let whole = Game::from_fen(Variant::Amazons, &whole).map_err(|error| error.to_string())?.fen();
        let ranks = amazons_grid(&whole).map_or(0, |board| board.ranks);
        return Ok((Some(fen.into()), Layout { ranks, colours: colours_if(mover_at(start_ply(Some(&whole)))) }));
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
        return Ok((None, Layout { ranks, colours: colours_if(Side::P1) }));
    } else {
        return Err(format!("a board of {files}×{ranks} has no usual start, so the record needs AB and AW"));
    };
    let mover = mover_on(&board).unwrap_or(colours.side(to_play.unwrap_or(usual.letter(Side::P1))));
    Ok((Some(amazons_fen(&board, mover)), Layout { ranks, colours }))
}

/// Builds the board from setup properties. SGF's White becomes P1, unless swapping the colours gives a variant's start.
fn set_up(root: &Node, files: u8, ranks: u8) -> Result<(Grid, Colours), String> {
    let board_with = |white, black| {
        let mut board = Grid { files, ranks, cells: vec![None; usize::from(files * ranks)] };
        for (name, cell) in [("AW", Some(white)), ("AB", Some(black)), ("AA", Some('*')), ("AE", None)] {
            for value in root.values(name) {
                let refusal = || format!("{name} has {}, which is not on the board", quote(value));
                let indices = rectangle(value, files, ranks).ok_or_else(refusal)?;
                indices.into_iter().for_each(|index| board.cells[index] = cell);
            }
        }
        Ok::<_, String>(board)
    };
    let swapped = board_with('q', 'Q')?;
    let is_start = Variant::ALL.iter().any(|variant| board_of(variant.spec().start) == swapped.to_string());
    Ok(if is_start { (swapped, Colours::STANDARD) } else { (board_with('Q', 'q')?, Colours::WHITE_FIRST) })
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

/// Parses `RE` into a result, and a tag for its termination or margin. PlayStrategy writes a PGN result here.
fn result(text: &str, colours: Colours) -> Option<(GameResult, Option<(&'static str, String)>)> {
    if let Some(result) = GameResult::from_pgn(text) {
        return Some((result, None));
    } else if text == "0" || text.eq_ignore_ascii_case("draw") {
        return Some((GameResult::Draw, None));
    }
    let how = text.split_once('+').map(|(_, how)| how.to_ascii_uppercase()).unwrap_or_default();
    let ending = ENDINGS.iter().find(|(letter, _)| how.starts_with(*letter));
    let termination = ending.map(|(_, terminations)| ("Termination", terminations[0].to_owned()));
    let margin = is_margin(&how).then_some((MARGIN_TAG, how));
    Some((GameResult::win_for(colours.side(letter_in(text)?)), termination.or(margin)))
}

// Writing. Text is escaped, so that it cannot close its value.

/// A game that displays as SGF, with one line for each node.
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
        property(f, "PL", [Colours::STANDARD.letter(mover)])?;
        // Only a FEN says which side is the first, and how many moves have been made.
        property(f, "IP", [&self.fen])
    }

    fn write_tags(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (record, mut others) = (&self.checked.record, Vec::new());
        let mut properties = Vec::from_iter(Colours::STANDARD.tags());
        for (name, value) in record.tags() {
            let own = properties.iter().position(|(_, tag)| tag.eq_ignore_ascii_case(name));
            let date = date_parts(value.trim_end_matches(".??"), '.').filter(|_| name == "Date");
            match name {
                "Result" | "SetUp" | "FEN" => {}
                "Variant" if value == variant_of_fen(&self.fen, None).name() => {}
                "Event" | "Site" | "Round" | "White" | "Black" | "Date" if value.chars().all(|c| "?.".contains(c)) => {}
                "Date" if date.is_some() => property(f, "DT", date.map(|parts| parts.join("-")))?,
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
        Some(format!("{}+{}", Colours::STANDARD.letter(winner), margin.or(how.as_deref()).unwrap_or_default()))
    }

    /// A move with variations opens a tree that holds the rest of its line. The variations follow that tree.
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
        property(f, Colours::STANDARD.letter(mover), [self.points(&ply.text).as_ref().unwrap_or(&ply.text)])?;
        // A node may have one mark for its move and one for its position.
        let (mut is_marked, mut others) = ([false; 2], Vec::new());
        for &mark in &ply.marks {
            match Colours::STANDARD.glyphs().find(|&(.., glyph)| glyph == mark) {
                Some((name, degree, _)) if !std::mem::replace(&mut is_marked[usize::from(mark >= 10)], true) => {
                    property(f, name, [degree])?;
                }
                _ => others.push(mark.to_string()),
            }
        }
        property(f, OTHER_GLYPH, others)?;
        property(f, "C", &ply.comment)
    }

    /// Converts a move such as `d1d7,d7g7` to three points.
    fn points(&self, text: &str) -> Option<String> {
        let square = Coordinates::parse;
        let (_, (from, to, _, archer, arrow)) =
            all_consuming((square, square, char(','), square, square)).parse(text).ok()?;
        (archer == to).then_some(())?;
        [from, to, arrow].into_iter().map(|square| point(square, self.board.ranks)).collect()
    }
}

impl fmt::Display for Sgf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (main, mover) = (&self.checked.record.main, mover_at(start_ply(Some(&self.fen))));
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
    let safe = text.chars().map(|c| if c == '\n' { c } else { printable(c) });
    String::from_iter(safe).replace('\\', r"\\").replace(']', r"\]")
}
