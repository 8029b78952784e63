//! Portable Game Notation. The reader accepts the many forms found in practice, and the writer follows the standard.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::io::Read;

use nom::branch::alt;
use nom::bytes::complete::{is_a, take_till1};
use nom::character::complete::{alpha1, char, digit1, one_of, space0};
use nom::combinator::{eof, opt, peek, recognize};
use nom::{IResult, Parser};

use super::draft::{Draft, Flaw, MAX_NESTING};
use super::model::{Record, STANDARD_TAGS, Variation, is_among, is_tag_letter};
use super::source::{Format, Source, is_space, names_squares};
use super::start::start_ply;
use crate::game::{Coordinates, GameResult};
use crate::util::text::printable;

/// The symbols for numeric annotation glyphs.
const GLYPHS: [(&[&str], u8); 14] = [
    (&["!"], 1),
    (&["?"], 2),
    (&["!!"], 3),
    (&["??"], 4),
    (&["!?"], 5),
    (&["?!"], 6),
    (&["="], 10),
    (&["∞"], 13),
    (&["+=", "+/=", "⩲"], 14),
    (&["=+", "=/+", "⩱"], 15),
    (&["+/-", "±"], 16),
    (&["-/+", "∓"], 17),
    (&["+-"], 18),
    (&["-+"], 19),
];
const SIGNS: &str = "!?+-=/∞±∓⩲⩱";
const LINE_WIDTH: usize = 79;

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
    read_tags(source, draft)?;
    translate_cutegames(draft);
    if draft.fault.is_none() {
        read_moves(source, draft)?;
    }
    while draft.result.is_some() && source.peek(is_before_last_comment) && source.skip_space() {
        read_comment(source, draft)?;
    }
    Ok(())
}

fn read_tags(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
    // Where the next record starts, if a repeated tag shows that this one was cut off within its tags.
    let mut next_record = None;
    while source.skip_space() && (draft.is_game || matches!(Format::at(source), None | Some(Format::Pgn))) {
        if read_comment(source, draft)? {
            continue;
        } else if !source.rest().starts_with('[') || source.rest().starts_with("[{") {
            break;
        }
        let start = source.at;
        if draft.is_game && may_be_first_tag(source) {
            next_record = Some(start);
        }
        draft.begin_game();
        draft.last_own_line = start.line;
        let Some((name, value)) = tag(source) else {
            source.at = start;
            return Err(Flaw::Syntax(source.rest().into(), "PGN"));
        };
        if let Some(next) = next_record.filter(|_| is_among(&name, &STANDARD_TAGS) && draft.tag(&name).is_some()) {
            source.at = next;
            draft.fail_at(Flaw::Unfinished, draft.start.unwrap_or_default());
            break;
        }
        draft.add_tag(name, value);
    }
    Ok(())
}

fn may_be_first_tag(source: &Source<impl Read>) -> bool {
    source.is_at_paragraph_start() || source.rest().starts_with("[Event ")
}

/// Reads a tag's name and value.
fn tag(source: &mut Source<impl Read>) -> Option<(String, String)> {
    source.skip(1);
    source.skip_space();
    let name = source.rest().split(|c| !is_tag_letter(c)).next().filter(|name| !name.is_empty())?;
    // PlayStrategy has its own names for the sides.
    let renamed = |theirs, ours| Some(format!("{ours}{}", name.strip_prefix(theirs)?));
    let standard_name = renamed("P1", "White").or(renamed("P2", "Black")).unwrap_or_else(|| name.into());
    source.skip(name.len());
    (source.skip_space() && source.rest().starts_with('"')).then_some(())?;
    let mut value = source.enclosed(b'"', Some(b'\\'))?;
    (source.skip_space() && source.rest().starts_with(']')).then(|| source.skip(1))?;
    if value.contains(['\\', '\n']) {
        // Any other backslash is literal, as in a Windows path.
        value = Vec::from_iter(value.split(r"\\").map(|part| part.replace(r#"\""#, "\""))).join(r"\");
        value = if value.contains('\n') { unwrap_lines(&value) } else { value };
    }
    Some((standard_name, value))
}

/// Reads a comment, or returns false if none starts here. It also skips a line that starts with `%`, or with `#` before
/// the first move.
fn read_comment(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<bool, Flaw> {
    let line = source.at.line;
    draft.line = line;
    let remark = |c| c == '%' || c == '#' && draft.move_lines.is_empty();
    if source.rest().starts_with('{') {
        let text = source.enclosed(b'}', None).ok_or(Flaw::Unclosed('{'))?;
        if text.contains('{') {
            draft.warn(format!(
                "a comment holds a '{{' on line {line}, so a '}}' may be missing and later text lost in it"
            ));
            if text.contains("\n[") {
                draft.suspect.get_or_insert((Flaw::Unclosed('{'), line));
            }
        }
        draft.comment(&if text.contains('\n') { unwrap_lines(&text) } else { text });
    } else if let Some(text) = source.rest().strip_prefix(';') {
        // Some sites print a semicolon after each move.
        let mut words = text.split(';').next().unwrap_or_default().split_whitespace();
        let is_move_or_number = |word: &str| names_squares(word) || word.starts_with(char::is_numeric);
        if !draft.move_lines.is_empty() && words.clone().any(names_squares) && words.all(is_move_or_number) {
            draft.suspect.get_or_insert((Flaw::Semicolon, line));
        }
        draft.comment(text);
        source.skip_line();
    } else if source.rest().starts_with(remark) && source.is_at_line_start() && Format::at(source).is_none() {
        source.skip_line();
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// Joins lines with a space, and keeps an empty one between paragraphs.
fn unwrap_lines(text: &str) -> String {
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    Vec::from_iter(paragraphs.map(|lines| lines.join(" "))).join("\n\n")
}

/// Comments after the result belong to the game, up to an empty line.
fn is_before_last_comment(source: &mut Source<impl Read>) -> bool {
    if source.has_more_on_line() && source.rest().starts_with(';') {
        return true;
    }
    let has_more = source.has_more_on_line() || source.next_line() && source.has_more_on_line();
    has_more && source.rest().starts_with('{') && Format::at(source).is_none()
}

fn read_moves(source: &mut Source<impl Read>, draft: &mut Draft) -> Result<(), Flaw> {
    // The line on which each open variation starts, and the last move number.
    let (mut open, mut number) = (Vec::new(), 0);
    while draft.result.is_none() && source.skip_space() && !(open.is_empty() && is_at_next_record(source, draft)) {
        if read_comment(source, draft)? {
            continue;
        } else if source.rest().starts_with('[') && Format::at(source).is_some() {
            break;
        }
        let text = source.rest();
        let (rest, token) = token(text).map_err(|_| Flaw::Syntax(text.into(), "PGN"))?;
        let written = &text[..text.len() - rest.len()];
        // Files of any depth opened in the first release and must still open, so deeper variations become comments.
        let is_too_deep = open.len() + usize::from(written == "(") > MAX_NESTING;
        match written {
            "(" => open.push(draft.line),
            ")" => _ = open.pop().ok_or_else(|| Flaw::Syntax(written.into(), "PGN"))?,
            _ => {}
        }
        match token {
            Token::MoveNumber(read) => number = read,
            Token::Move(text, Some(glyph)) if is_too_deep => draft.comment(&format!("{text} ${glyph}")),
            _ if is_too_deep => draft.comment(written),
            Token::OpenVariation => draft.open_variation(None),
            Token::CloseVariation => draft.close_variation(),
            Token::Move(..) if !draft.is_game && !names_squares(written) => {
                return Err(Flaw::Syntax(written.into(), "a record"));
            }
            Token::Move(..) if !draft.is_game && number > 1 => return Err(Flaw::Stray(written.into())),
            Token::Move(text, glyph) => {
                if draft.move_lines.is_empty() && open.is_empty() && names_squares(text) {
                    draft.last_own_line = draft.line;
                }
                draft.begin_game();
                draft.play(text);
                glyph.into_iter().for_each(|glyph| draft.mark(glyph));
            }
            Token::Glyph(Some(glyph)) => draft.mark(glyph),
            Token::Glyph(None) => draft.comment(written),
            Token::Result(result) if open.is_empty() => {
                draft.start.get_or_insert(draft.line);
                draft.result = Some(result);
            }
            Token::Result(_) | Token::Ignored => {}
        }
        source.skip(written.len());
    }
    let (flaw, line) = match (open.first(), draft.suspect.clone()) {
        _ if draft.result.is_some() => return Ok(()),
        (_, Some(suspect)) => suspect,
        // A variation without moves is more likely the `(;` that starts an SGF game.
        (Some(&line), _) if !needs_result(draft) || !draft.current().plies.is_empty() => (Flaw::Unclosed('('), line),
        _ if needs_result(draft) => (Flaw::Unfinished, draft.start.unwrap_or_default()),
        _ => return Ok(()),
    };
    draft.line = line;
    Err(flaw)
}

/// A result may be omitted only after a resignation, or from moves that were pasted without tags.
fn needs_result(draft: &Draft) -> bool {
    !draft.tags.is_empty() && !draft.has_resigned
}

fn is_at_next_record(source: &mut Source<impl Read>, draft: &Draft) -> bool {
    if draft.is_game && !source.is_at_line_start() {
        return false;
    }
    let may_end = !needs_result(draft);
    match Format::at(source) {
        // Some programs number both moves of the first round.
        Some(Format::Moves) => draft.move_lines.len() > 1 || draft.is_game && may_end && source.is_at_paragraph_start(),
        // `(;` could also be a variation with a comment, and a tag may follow stray words.
        Some(Format::Sgf | Format::Pgn) => may_end,
        Some(Format::Json) => !draft.is_game || may_end && source.is_at_paragraph_start(),
        Some(Format::Position) => may_end || source.is_at_paragraph_start(),
        format => format.is_some(),
    }
}

enum Token<'a> {
    OpenVariation,
    CloseVariation,
    /// A move, and the glyph of a suffix such as `!?`.
    Move(&'a str, Option<u8>),
    /// `None` for a number past the standard's 255.
    Glyph(Option<u8>),
    Result(GameResult),
    MoveNumber(u32),
    /// A symbol such as `#`.
    Ignored,
}

fn token(input: &str) -> IResult<&str, Token<'_>> {
    match input.as_bytes().first() {
        Some(b'$') => digit1.map(|number: &str| Token::Glyph(number.parse().ok())).parse(&input[1..]),
        Some(b'(') => Ok((&input[1..], Token::OpenVariation)),
        Some(b')') => Ok((&input[1..], Token::CloseVariation)),
        Some(b'*') => Ok((&input[1..], Token::Result(GameResult::Unfinished))),
        Some(b'#') => Ok((&input[1..], Token::Ignored)),
        Some(b'a'..=b'z') => word(input),
        _ => alt((move_number, word)).parse(input),
    }
}

fn move_number(input: &str) -> IResult<&str, Token<'_>> {
    let dot = recognize((opt((digit1, space0)), one_of(".…")));
    let without_dot = recognize((digit1, space0, peek(alt((alpha1, eof)))));
    let number = |text: &str| text.trim_end_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    alt((dot, without_dot)).map(|text| number(text).map_or(Token::Ignored, Token::MoveNumber)).parse(input)
}

fn word(input: &str) -> IResult<&str, Token<'_>> {
    let letters = take_till1(|c: char| {
        is_space(c) || matches!(c, '[' | ']' | '{' | '}' | '(' | ')' | ';' | '"' | '$' | '*' | '#')
    });
    // A single square in parentheses is an arrow, as in `d1-d7(g7)`, and not a variation.
    let arrow = (space0, char('('), Coordinates::parse, char(')'), opt(is_a(SIGNS)));
    recognize((letters, opt(arrow))).map(meaning).parse(input)
}

fn meaning(word: &str) -> Token<'_> {
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        if let Some(result) = GameResult::from_pgn(word) {
            return Token::Result(result);
        } else if let Some(glyph) = glyph(word) {
            return Token::Glyph(Some(glyph));
        }
    }
    match word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && SIGNS.contains(c)) {
        "" => Token::Ignored,
        text => Token::Move(text, (text.len() < word.len()).then(|| glyph(&word[text.len()..])).flatten()),
    }
}

fn glyph(signs: &str) -> Option<u8> {
    let find = |signs: &str| GLYPHS.iter().find(|(known, _)| known.contains(&signs)).map(|&(_, glyph)| glyph);
    find(signs).or_else(|| find(signs.trim_matches('+')))
}

/// Converts the tags of a record from the match runner cutegames to the standard ones.
fn translate_cutegames(draft: &mut Draft) {
    if draft.tag("Site") != Some("CuteGames") {
        return;
    }
    // The players' tags can have any names, even `Black` before `White`, but `1-0` always means that the first won.
    if let [_, _, _, (round, _), (first, _), (second, _), (result, _), ..] = &mut draft.tags[..]
        && (round.as_str(), result.as_str()) == ("Round", "Result")
    {
        (*first, *second) = ("White".into(), "Black".into());
    }
    let termination = match draft.tag("Adjudicated").filter(|_| draft.tag("Termination").is_none()) {
        None => return,
        Some("Out of time") => "time forfeit",
        Some("Illegal move") => "illegal move",
        Some("Crashed") => "abandoned",
        Some("Resigned") => "resignation",
        Some(_) => "adjudication",
    };
    draft.add_tag("Termination", termination);
}

// Writing. Text is escaped, so that it cannot close its tag or comment, or end the record.

/// Writes the record as PGN, followed by an empty line.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (name, value) in &self.tags {
            writeln!(f, "[{name} \"{}\"]", as_tag_value(value))?;
        }
        let mut movetext = Movetext::default();
        movetext.line(&self.main, start_ply(self.tag("FEN")))?;
        movetext.word(self.result.to_pgn());
        writeln!(f, "\n{}\n", movetext.text)
    }
}

impl Record {
    /// The move at this index of the main line, as in `17... a4b4,b4b1`.
    pub(crate) fn numbered_move(&self, index: usize) -> String {
        format!("{}{}", MoveNumber(start_ply(self.tag("FEN")) + index as u64), self.main.plies[index].text)
    }
}

/// Displays the number of the move that follows this many plies.
struct MoveNumber(u64);

impl fmt::Display for MoveNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.0 / 2 + 1, if self.0.is_multiple_of(2) { ". " } else { "... " })
    }
}

#[derive(Default)]
struct Movetext {
    text: String,
    line_start: usize,
    /// Text that must stay on the same line as the next word.
    prefix: String,
    starts_paragraph: bool,
}

impl Movetext {
    fn word(&mut self, word: &str) {
        let fits = self.text.len() - self.line_start + 1 + self.prefix.len() + word.len() <= LINE_WIDTH;
        // Some readers take a line that starts with one of these for a tag, a remark or another record.
        let start = if self.prefix.is_empty() { word } else { &self.prefix };
        let may_start_line =
            start.starts_with("[%") || !(start.starts_with(['[', '%', '#']) || start.starts_with("(;"));
        let starts_paragraph = std::mem::take(&mut self.starts_paragraph);
        if (starts_paragraph || !fits) && may_start_line && !self.text.is_empty() {
            self.text.push_str(if starts_paragraph { "\n\n" } else { "\n" });
            self.line_start = self.text.len();
        } else if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.extend([&self.prefix, word]);
        self.prefix.clear();
    }

    /// `plies` is the number of plies before the variation.
    fn line(&mut self, line: &Variation, plies: u64) -> fmt::Result {
        line.intro.iter().for_each(|intro| self.comment(intro));
        let mut is_interrupted = true;
        for (plies, ply) in (plies..).zip(&line.plies) {
            if is_interrupted || plies.is_multiple_of(2) {
                write!(self.prefix, "{}", MoveNumber(plies))?;
            }
            self.word(&as_one_move(&ply.text));
            ply.marks.iter().for_each(|glyph| self.word(&format!("${glyph}")));
            ply.comment.iter().for_each(|comment| self.comment(comment));
            for variation in ply.variations.iter().filter(|&variation| *variation != Variation::default()) {
                self.prefix.push('(');
                self.line(variation, plies)?;
                if self.text.len() - self.line_start >= LINE_WIDTH {
                    self.text.push('\n');
                    self.line_start = self.text.len();
                }
                self.text.push(')');
            }
            is_interrupted = ply.comment.is_some() || !ply.variations.is_empty();
        }
        Ok(())
    }

    /// Braces become parentheses, because PGN cannot escape them. The text is rewrapped, keeping its paragraphs.
    fn comment(&mut self, comment: &str) {
        let safe = |character| match character {
            '{' => '(',
            '}' => ')',
            '\n' => '\n',
            '\r' => ' ',
            _ => printable(character),
        };
        let comment =
            if is_plain_text(comment, ['{', '}']) { comment.into() } else { Cow::from_iter(comment.chars().map(safe)) };
        if comment.len() + 2 <= LINE_WIDTH / 2 && !comment.contains('\n') {
            self.prefix.extend(["{", &comment]);
            return self.word("}");
        }
        for line in ["{", &comment, "}"].concat().split('\n') {
            self.starts_paragraph |= line.trim().is_empty();
            for word in line.split(' ').filter(|word| !word.is_empty()) {
                // A command such as `[%eval 0.35]` stays on one line.
                if word.contains("[%") && !word.contains([']', '}']) {
                    self.prefix.extend([word, " "]);
                } else {
                    self.word(word);
                }
            }
        }
    }
}

fn as_tag_value(text: &str) -> Cow<'_, str> {
    if is_plain_text(text, ['\\', '"']) {
        return text.into();
    }
    String::from_iter(text.replace('\n', " ").chars().map(printable)).replace('\\', "\\\\").replace('"', "\\\"").into()
}

/// The fast path: most text needs no escaping, and can simply be copied.
fn is_plain_text(text: &str, special: [char; 2]) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !special.contains(&byte.into()))
}

/// Escapes an invalid move, so that it reads back as exactly one invalid move.
fn as_one_move(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, ',' | ':' | '-' | '/');
    let is_result = matches!(text, "1-0" | "0-1" | "1/2-1/2" | "*");
    let is_word = text.starts_with(|first: char| first.is_ascii_alphanumeric()) && !is_result;
    let reads_back = || {
        text.chars().all(|c| c == ' ' || c.is_ascii_graphic())
            && matches!(token(text), Ok(("", Token::Move(read, None))) if read == text)
    };
    if is_word && (text.chars().all(is_plain) || reads_back()) {
        text.into()
    } else {
        format!("~{}", text.replace(|c| !is_plain(c), "~")).into()
    }
}
