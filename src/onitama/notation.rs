//! Onitama FENs and moves.

use std::fmt;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag_no_case};
use nom::character::complete::{alpha1, char, one_of};
use nom::combinator::{all_consuming, opt, recognize};
use nom::multi::separated_list1;
use nom::sequence::{separated_pair, terminated};
use nom::{IResult, Parser};

use super::cards::{Card, CardName};
use super::deal::Deal;
use super::moves::Move;
use super::position::{BOARD, OFF_BOARD, Position, THEM, US};
use crate::game::{Coordinates, FenFlaw, Grid, MoveError, Piece, Rules, Side};
use crate::util::bits::{Bitboard32, Bits, Square};
use crate::util::text::quote;

pub fn parse_fen(fen: &str) -> Result<Position, FenFlaw> {
    let mut fields = fen.split_whitespace();
    let mut next = |what| fields.next().ok_or(FenFlaw::Missing(what));
    let board = next("a board")?;
    let grid = Grid::parse(board, "MKPmkp", "a rank of M, P, m, p and numbers")?;
    if (grid.files, grid.ranks) != (5, 5) {
        return Err(FenFlaw::impossible(board, "an Onitama board has 5 files and 5 ranks"));
    }
    let turn = match next("the side to move")? {
        "w" | "W" | "r" | "R" => Side::P1,
        "b" | "B" => Side::P2,
        other => return Err(FenFlaw::unexpected(other, "the side to move (w or b)")),
    };
    let mut hand = |what| {
        let field = next(what)?;
        let names: IResult<_, _> = all_consuming(separated_pair(is_not(","), char(','), is_not(","))).parse(field);
        names.map(|_| field).map_err(|_| FenFlaw::unexpected(field, "a hand like crab,ox"))
    };
    let cards = [hand("Red's hand")?, hand("Blue's hand")?, next("the side card")?].join(",");
    let deal = Deal::parse(&cards).map_err(|error| FenFlaw::Cards(error.to_string()))?;
    if let Some(surplus) = fields.next() {
        return Err(FenFlaw::Surplus(surplus.into()));
    }

    let masters = ["MK", "mk"].map(|letters| Bitboard32::narrow(grid.squares_with(letters)));
    let pawns = ["P", "p"].map(|letter| Bitboard32::narrow(grid.squares_with(letter)));
    if let Some(side) = (0..2).find(|&side| masters[side].count() > 1 || pawns[side].count() > 4) {
        let most = if masters[side].count() > 1 { "one master" } else { "four pawns" };
        return Err(FenFlaw::impossible(board, format!("{} has more than {most}", Position::PLAYERS[side])));
    }
    let men = [masters[0] | pawns[0], masters[1] | pawns[1]];
    let position = Position::new(men, masters.map(|set| set.lowest().min(OFF_BOARD)), deal, turn);
    if position.has_won(US) && position.has_won(THEM) {
        let reason = if masters == [Bitboard32::NONE; 2] { "neither side has a master" } else { "both sides have won" };
        return Err(FenFlaw::impossible(board, reason));
    }
    Ok(position)
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cells = BOARD.squares().map(|square| self.piece_at(square).map(Piece::symbol)).collect();
        let [[a, b], [c, d]] = Side::BOTH.map(|side| self.cards_of(side));
        let turn = ['w', 'b'][self.turn.index()];
        write!(f, "{} {turn} {a},{b} {c},{d} {}", Grid { files: 5, ranks: 5, cells }, self.side_card())
    }
}

/// A move that can be written without its position.
pub struct NamedMove {
    pub card: CardName,
    pub from: Square,
    pub to: Square,
}

impl NamedMove {
    pub fn pack(self) -> u128 {
        let mut bytes = [0; 16];
        let [card @ .., from, to, _, _] = &mut bytes;
        (*card, *from, *to) = (self.card.0, self.from.0, self.to.0);
        u128::from_le_bytes(bytes)
    }

    pub fn unpack(code: u128) -> Self {
        let [card @ .., from, to, _, _] = code.to_le_bytes();
        Self { card: CardName(card), from: Square(from), to: Square(to) }
    }
}

impl fmt::Display for NamedMove {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.from == self.to {
            write!(f, "{}:pass", self.card)
        } else {
            write!(f, "{}:{}{}", self.card, Coordinates::at(self.from, 5), Coordinates::at(self.to, 5))
        }
    }
}

/// A move as written: perhaps a card, and the squares unless it is a pass.
type Written<'a> = (Option<&'a str>, Option<(Coordinates, Coordinates)>);

fn written_move(text: &str) -> IResult<&str, Written<'_>> {
    let step = separated_pair(Coordinates::parse, opt(one_of("-xX")), Coordinates::parse).map(Some);
    let pass = tag_no_case("pass").map(|_| None);
    all_consuming((opt(terminated(recognize(separated_list1(one_of("_-"), alpha1)), char(':'))), alt((pass, step))))
        .parse(text)
}

pub fn parse_move(position: &Position, text: &str) -> Result<Move, MoveError> {
    let unreadable = |_| MoveError::Unreadable { text: text.into(), example: "tiger:c1c3" };
    let (_, written) = written_move(text).map_err(unreadable)?;
    match fitting_moves(position, written).map_err(|reason| MoveError::illegal(text, reason))? {
        (only, None) => Ok(only),
        (first, Some(second)) => {
            let [first, second] = [first, second].map(|action| position.named(action).to_string());
            Err(MoveError::Ambiguous { text: text.into(), first, second })
        }
    }
}

/// The one or two legal moves that fit what was written, or the reason why none does.
fn fitting_moves(position: &Position, (name, step): Written) -> Result<(Move, Option<Move>), String> {
    if let Some(ending) = position.ending() {
        return Err(format!("the game is over, {}", ending.reason));
    }
    let (player, hand) =
        (Position::PLAYERS[position.turn.index()], position.cards_of(position.turn).map(|card| card.name));
    let is_known = |name: &CardName| position.cards.into_iter().chain(Card::printed()).any(|card| card.name == *name);
    let known =
        |name| CardName::parse_loosely(name).filter(is_known).ok_or_else(|| format!("unknown card {}", quote(name)));
    let card = name.map(known).transpose()?;
    if let Some(card) = card.filter(|card| !hand.contains(card)) {
        return Err(format!("{player} holds {} and {}, not {card}", hand[0], hand[1]));
    }
    let squares = match step {
        Some((from, to)) => Some((from.square(5, 5)?, to.square(5, 5)?)),
        None => None,
    };
    let moves = squares.map_or_else(|| position.moves(), |(from, to)| position.moves_between(from, to));
    let mut fitting = moves.iter().copied().filter(|action| {
        card.is_none_or(|card| card == position.cards[action.slot()].name)
            && squares == (!action.is_pass()).then_some((action.from(), action.to()))
    });
    if let Some(first) = fitting.next() {
        return Ok((first, fitting.next()));
    }
    let Some(((from, to), (origin, destination))) = step.zip(squares) else {
        return Err(format!("{player} can move and so may not pass"));
    };
    Err(match card {
        _ if !position.men[US].has(origin) => format!("{player} has no piece on {from}"),
        _ if position.men[US].has(destination) => format!("{player}'s own piece stands on {to}"),
        Some(card) => format!("{card} has no step from {from} to {to}"),
        None => format!("neither {} nor {} has a step from {from} to {to}", hand[0], hand[1]),
    })
}
