//! A game drawn in text, from nothing but its [`State`].

use anstyle::{Ansi256Color, Style};

use crate::game::{Coordinates, HeldCard, Side, State};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    Plain,
    Ansi,
}

impl Colours {
    fn paint(self, style: Style, text: &str) -> String {
        if self == Self::Ansi { format!("{style}{text}{style:#}") } else { text.into() }
    }
}

const CARD_WIDTH: usize = 18;

const SQUARE_COLOURS: [u8; 2] = [137, 180];
const LAST_MOVE_COLOUR: u8 = 143;

fn style_of(state: &State, owner: Option<Side>) -> Style {
    let colour = match owner.map(|side| state.players.name(side)) {
        Some("White") => 231,
        Some("Red") => 160,
        Some("Blue") => 26,
        Some(_) => 16,
        None => return Style::new(),
    };
    Ansi256Color(colour).on_default().bold()
}

/// The board, the cards if there are any, and whose turn it is or how the game ended.
pub fn diagram(state: &State, colours: Colours) -> String {
    let held_by = |holder| state.board.cards.iter().filter(|held| held.holder == holder).collect::<Vec<_>>();
    let mut rows = cards(state, &held_by(Some(Side::P2)), colours);
    rows.extend(board(state, colours));
    rows.extend(cards(state, &[held_by(Some(Side::P1)), held_by(None)].concat(), colours));
    rows.extend(state.last.iter().map(|last| format!("Last move: {}", last.text)));
    rows.push(status(state));
    rows.iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n")
}

fn status(state: &State) -> String {
    match (&state.reason, state.result.winner()) {
        (None, _) => format!("{} to move", state.players.name(state.turn)),
        (Some(reason), Some(winner)) => format!("{} wins: {reason}", state.players.name(winner)),
        (Some(reason), None) => format!("Draw: {reason}"),
    }
}

fn board(state: &State, colours: Colours) -> Vec<String> {
    let view = &state.board;
    let cell = |square: Coordinates| {
        let name = square.to_string();
        let piece = view.pieces.iter().chain(&view.marks).find(|piece| piece.square == name);
        let symbol = piece.map_or('.', |piece| piece.symbol);
        if colours == Colours::Plain {
            return format!(" {symbol}");
        }
        let just_used = state.last.as_ref().is_some_and(|last| last.path.contains(&name));
        let ground =
            if just_used { LAST_MOVE_COLOUR } else { SQUARE_COLOURS[usize::from(square.file + square.rank) % 2] };
        let ink = piece
            .and_then(|piece| piece.owner)
            .map_or(Ansi256Color(238).on_default(), |side| style_of(state, Some(side)));
        colours.paint(ink.bg_color(Some(Ansi256Color(ground).into())), &format!(" {symbol} "))
    };
    let rank = |rank: u8| {
        format!("{:>2} {}", rank + 1, (0..view.files).map(|file| cell(Coordinates { file, rank })).collect::<String>())
    };
    let width = if colours == Colours::Plain { 1 } else { 2 };
    let letters: String = (0..view.files).map(|file| format!(" {:width$}", (b'a' + file) as char)).collect();
    (0..view.ranks).rev().map(rank).chain([format!("   {letters}"), String::new()]).collect()
}

/// Cards side by side, each facing the player who holds it or takes it next.
fn cards(state: &State, cards: &[&HeldCard], colours: Colours) -> Vec<String> {
    if cards.is_empty() {
        return Vec::new();
    }
    let mut rows = vec![String::new(); 7];
    for HeldCard { card, holder } in cards {
        let title = format!("{}: {}", holder.map_or("Side", |side| state.players.name(side)), card.name);
        let width = CARD_WIDTH.max(title.len() + 1);
        rows[0] += &colours.paint(style_of(state, *holder), &format!("{title:width$}"));
        let facing = if holder.unwrap_or(state.turn) == Side::P1 { 1 } else { -1 };
        for (row, up) in rows[1..].iter_mut().zip((-2..=2).rev()) {
            let symbol = |right: i8| match [right * facing, up * facing] {
                [0, 0] => "o ",
                step if card.steps.contains(&step) => "x ",
                _ => ". ",
            };
            *row += &format!("{:width$}", (-2..=2).map(symbol).collect::<String>());
        }
    }
    rows
}
