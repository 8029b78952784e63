//! Draws a game as text, using only its [`State`].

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

#[derive(Clone, Copy)]
pub struct Diagram<'a> {
    pub state: &'a State,
    pub colours: Colours,
    /// The side shown at the bottom.
    pub seat: Side,
}

impl Diagram<'_> {
    /// The board with any cards above and below it, and a status line.
    pub fn tall(&self) -> String {
        let [far, near] = self.hands();
        self.with_status([far, self.board(), near].concat())
    }

    /// Like `tall`, but with the cards beside the board, to fit a small terminal.
    pub fn wide(&self) -> String {
        let (board, cards) = (self.board(), self.hands().concat());
        let (above, indent) = (cards.len().saturating_sub(board.len()) / 2, " ".repeat(self.board_width()));
        let row = |index: usize| {
            let left = index.checked_sub(above).and_then(|index| board.get(index)).filter(|row| !row.is_empty());
            format!("{}   {}", left.unwrap_or(&indent), cards.get(index).map_or("", String::as_str))
        };
        self.with_status((0..board.len().max(cards.len())).map(row).collect())
    }

    fn with_status(&self, mut rows: Vec<String>) -> String {
        let state = self.state;
        rows.extend(state.last.iter().map(|last| format!("Last move: {}", last.text)));
        rows.push(match (&state.reason, state.result.winner()) {
            (None, _) => format!("{} to move", state.players.name(state.turn)),
            (Some(reason), Some(winner)) => format!("{} wins: {reason}", state.players.name(winner)),
            (Some(reason), None) => format!("Draw: {reason}"),
        });
        rows.iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n")
    }

    fn cell_width(&self) -> usize {
        if self.colours == Colours::Plain { 2 } else { 3 }
    }

    fn board_width(&self) -> usize {
        3 + self.cell_width() * usize::from(self.state.board.files)
    }

    fn cell(&self, square: Coordinates) -> String {
        let (Self { state, colours, .. }, name) = (*self, square.to_string());
        let piece = state.board.pieces.iter().chain(&state.board.marks).find(|piece| piece.square == name);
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
    }

    /// The rows of the board, followed by an empty row.
    fn board(&self) -> Vec<String> {
        let seen =
            |count: u8| (0..count).map(move |index| if self.seat == Side::P1 { index } else { count - 1 - index });
        let (files, ranks, width) = (self.state.board.files, self.state.board.ranks, self.cell_width() - 1);
        let cells = |rank| String::from_iter(seen(files).map(|file| self.cell(Coordinates { file, rank })));
        let letters = String::from_iter(seen(files).map(|file| format!(" {:width$}", char::from(b'a' + file))));
        let rows = seen(ranks).rev().map(|rank| format!("{:>2} {}", rank + 1, cells(rank)));
        rows.chain([format!("   {letters}"), String::new()]).collect()
    }

    /// The far side's cards, and the near side's with the side card.
    fn hands(&self) -> [Vec<String>; 2] {
        let held_by = |holder| self.state.board.cards.iter().filter(move |held| held.holder == holder);
        [self.cards(held_by(Some(self.seat.other()))), self.cards(held_by(Some(self.seat)).chain(held_by(None)))]
    }

    /// Cards side by side, each facing the player who holds it or takes it next.
    fn cards<'a>(&self, cards: impl Iterator<Item = &'a HeldCard>) -> Vec<String> {
        let (state, mut rows) = (self.state, Vec::new());
        for HeldCard { card, holder } in cards {
            rows.resize(7, String::new());
            let title = format!("{}: {}", holder.map_or("Side", |side| state.players.name(side)), card.name);
            let width = CARD_WIDTH.max(title.len() + 1);
            rows[0] += &self.colours.paint(style_of(state, *holder), &format!("{title:width$}"));
            let facing = if holder.unwrap_or(state.turn) == self.seat { 1 } else { -1 };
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
}
