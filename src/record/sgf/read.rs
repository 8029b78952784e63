//! Reads one game of SGF. The first branch of a tree goes on with its line, and the others become variations.

use std::io::Read;

use super::node::{Letter, Node};
use super::point::{move_text, squares};
use super::properties::OTHER_GLYPH;
use super::recovery::{ends_in_node, is_quoted, is_stray};
use super::root::{Frame, read_root};
use super::token::{End, Token, fen_with_pocket, token, value_text};
use crate::record::draft::{Draft, unfinished_turn};
use crate::record::flaw::Flaw;
use crate::record::format::{Format, length_to_heading};
use crate::record::source::Source;

struct Tree {
    is_variation: bool,
    /// The number of plies in the line where its first branch starts, once that has.
    fork: Option<usize>,
}

#[derive(Default)]
struct Reading {
    /// The open trees are counted after a fault too, but no longer kept.
    depth: usize,
    trees: Vec<Tree>,
    node: Node,
    node_line: usize,
    /// The property that is being read, and the line of its value if that is open.
    name: Option<String>,
    open_value: Option<usize>,
    /// All before the first move, and what has been made of it since.
    root: Node,
    frame: Option<Frame>,
    /// Whether the last move of the main line lacks its arrow.
    is_half_turn: bool,
}

pub fn read(source: &mut Source<impl Read>, draft: &mut Draft) {
    draft.begin_game();
    let mut reading = Reading::default();
    reading.follow(source, draft);
    reading.end(draft);
}

pub fn skip_stray(source: &mut Source<impl Read>, draft: &mut Draft) {
    draft.fail(Flaw::stray(source.rest()));
    while source.skip_space() && is_stray(source.rest()) {
        Reading { depth: 1, ..Reading::default() }.follow(source, draft);
    }
}

impl Reading {
    /// Up to the end of the outermost tree, and for at least a token.
    fn follow(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) {
        let start = source.line;
        self.take_token(source, draft);
        while self.depth > 0 {
            let has_more = match self.open_value {
                Some(_) => !source.rest().is_empty() || source.next_line(),
                None => source.skip_space(),
            };
            if !has_more || self.is_at_other_record(source) {
                let (bracket, line) = self.open_value.map_or(('(', start), |line| ('[', line));
                return draft.fail_at(Flaw::Unclosed(bracket), line);
            }
            self.take_token(source, draft);
        }
    }

    fn is_at_other_record(&self, source: &mut Source<impl Read>) -> bool {
        let is_in_value = self.open_value.is_some() || self.name.is_some() && source.rest().starts_with('[');
        match Format::heading_at(source) {
            Some(heading) => !(is_in_value && is_quoted(source, heading)),
            None => {
                !is_in_value
                    && source.is_at_line_start()
                    && matches!(Format::at(source), Some(Format::PositionLine | Format::Pgn))
            }
        }
    }

    fn take_token(&mut self, source: &mut Source<impl Read>, draft: &mut Draft) {
        draft.line = source.line;
        let reach = length_to_heading(source);
        let (text, beyond) = source.rest().split_at(reach);
        let parsed = match (self.open_value, self.name.as_deref()) {
            (Some(_), _) => value_text(text),
            (None, Some("IP")) => fen_with_pocket(text).or_else(|_| token(text)),
            (None, _) => token(text),
        };
        let Ok((rest, mut token)) = parsed else {
            draft.fail(Flaw::syntax(text, "SGF"));
            return source.skip_character();
        };
        let length = reach - rest.len();
        match &mut token {
            Token::Value(value, End::Open) if beyond.is_empty() => value.push('\n'),
            Token::Value(_, End::Bracket) if ends_in_node(&text[..length]) => {
                let flaw = Flaw::Meaning("a value runs into the next node; a ']' may be missing".into());
                draft.fail_at(flaw, self.open_value.unwrap_or(draft.line));
            }
            _ => {}
        }
        self.take(token, draft);
        source.skip(length);
    }

    fn take(&mut self, token: Token, draft: &mut Draft) {
        match token {
            Token::Name(name) => self.name = Some(name),
            Token::Value(text, end) => {
                let began = std::mem::take(&mut self.open_value);
                self.open_value = began.or(Some(draft.line)).filter(|_| end != End::Bracket);
                match (&self.name, self.node.0.last_mut()) {
                    (None, _) => draft.fail(Flaw::syntax(&format!("[{text}]"), "SGF")),
                    (Some(name), _) if !draft.takes(name.len() + text.len()) => {}
                    (_, Some((_, value))) if began.is_some() => *value += &text,
                    (Some(name), _) => self.node.0.push((name.clone(), text)),
                }
            }
            Token::Node => self.end_node(draft),
            Token::OpenTree => {
                self.end_node(draft);
                self.depth += 1;
                self.open_tree(draft);
            }
            Token::CloseTree => {
                self.end_node(draft);
                self.depth -= 1;
                if self.trees.pop().is_some_and(|tree| tree.is_variation) {
                    draft.close_variation();
                }
            }
        }
    }

    fn open_tree(&mut self, draft: &mut Draft) {
        let plies = draft.plies().len();
        let fork = self.trees.last_mut().map_or(plies, |outer| *outer.fork.get_or_insert(plies));
        if fork < plies {
            draft.open_variation(fork);
        }
        self.trees.extend(draft.takes(16).then_some(Tree { is_variation: fork < plies, fork: None }));
    }

    fn end_node(&mut self, draft: &mut Draft) {
        let (node, line) = (std::mem::take(&mut self.node), draft.line);
        draft.line = std::mem::replace(&mut self.node_line, line);
        self.name = None;
        if draft.is_sound() {
            self.add(node, draft);
        }
        draft.line = line;
    }

    fn add(&mut self, node: Node, draft: &mut Draft) {
        if node.actions().nth(1).is_some() {
            draft.fail(Flaw::Meaning("a node has two moves; a ';' may be missing".into()));
        } else if self.frame.is_none() {
            self.root.0.extend(node.0.iter().filter(|(name, _)| name != "C").cloned());
            node.actions().for_each(|first| self.read_root(Some(first), draft));
        } else if node.has_setup() {
            draft.fail(Flaw::Meaning("the board is set up anew in the middle of the game".into()));
        }
        if let Some((frame, (_, value))) = self.frame.zip(node.actions().next()) {
            draft.play(&move_text(value, frame.ranks));
            if draft.is_in_main_line() {
                self.is_half_turn = squares(value, frame.ranks).is_some_and(|squares| squares.len() == 2);
            }
        }
        for (name, value) in &node.0 {
            let glyph = self.frame.and_then(|frame| frame.colours.glyph_of(name, value));
            match name.as_str() {
                "C" | "N" => draft.comment(value),
                OTHER_GLYPH => value.parse().into_iter().for_each(|glyph| draft.mark(glyph)),
                _ => glyph.into_iter().for_each(|glyph| draft.mark(glyph)),
            }
        }
    }

    fn read_root(&mut self, first: Option<(Letter, &str)>, draft: &mut Draft) {
        let start = draft.start.unwrap_or_default();
        self.frame =
            read_root(&self.root, first, draft).map_err(|cause| draft.fail_at(Flaw::Meaning(cause), start)).ok();
    }

    fn end(&mut self, draft: &mut Draft) {
        if self.frame.is_none() && draft.is_sound() {
            self.read_root(None, draft);
        }
        if let Some(slide) = self.is_half_turn.then(|| draft.main().plies.pop()).flatten() {
            draft.comment(&unfinished_turn(&slide.text));
            slide.comment.into_iter().for_each(|comment| draft.comment(&comment));
            slide.variations.into_iter().for_each(|variation| draft.main().go_on_with(variation));
        }
    }
}
