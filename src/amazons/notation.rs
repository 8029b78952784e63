//! Amazons FENs and moves, as Fairy-Stockfish writes them and as people and other sites do.

use std::fmt;

use nom::bytes::complete::{is_not, take_till};
use nom::character::complete::{char, one_of, space0};
use nom::combinator::{all_consuming, opt};
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use super::board::{Board, MAX_AMAZONS, Move};
use super::geometry::Geometry;
use super::position::Position;
use crate::game::{Coordinates, FenFlaw, Grid, MoveError, Rules, Side};
use crate::util::bits::{Bitboard128, Bits};

/// The board field. A pocket after it, in which some sites keep the unused arrows, is dropped.
fn board_field(fen: &str) -> IResult<&str, &str> {
    let pocket = (space0, char('['), take_till(|c| c == ']'), char(']'));
    terminated(is_not(" \t["), opt(pocket)).parse(fen)
}

pub fn parse_fen(fen: &str) -> Result<Position, FenFlaw> {
    let (rest, field) = board_field(fen.trim()).map_err(|_| FenFlaw::Missing("a board"))?;
    let grid = Grid::parse(field, "Qq*Pp", "a rank of Q, q, * and numbers")?;
    let mut fields = rest.split_whitespace();
    let turn = match fields.next() {
        None | Some("w" | "W") => Side::P1,
        Some("b" | "B") => Side::P2,
        Some(other) => return Err(FenFlaw::unexpected(other, "the side to move (w or b)")),
    };
    // Some sites leave the two dashes out and keep the counters.
    let mut counters = fields.skip_while(|&field| field == "-");
    let mut counter = |default| match counters.next() {
        Some(field) => field.parse().map_err(|_| FenFlaw::unexpected(field, "a dash or a move counter")),
        None => Ok(default),
    };
    let (halfmoves, fullmoves) = (counter(0)?, counter(1)?);
    if let Some(surplus) = counters.next() {
        return Err(FenFlaw::Surplus(surplus.into()));
    }

    let amazons = [grid.squares_with("Q"), grid.squares_with("q")];
    for (set, player) in amazons.iter().zip(Position::PLAYERS) {
        if !(1..=MAX_AMAZONS as u32).contains(&set.count()) {
            let reason = format!("{player} has {} amazons and needs 1 to {MAX_AMAZONS}", set.count());
            return Err(FenFlaw::impossible(field, reason));
        }
    }
    let geometry = Geometry::<Bitboard128>::of(grid.files, grid.ranks);
    let empty = geometry.all & !grid.squares_with("Qq*Pp");
    let board = Board { ours: amazons[turn.index()], theirs: amazons[turn.other().index()], empty };
    Ok(Position { geometry, board, turn, halfmoves, fullmoves })
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cells = self.geometry.all.squares().map(|index| Some(self.occupant(index)?.0)).collect();
        let grid = Grid { files: self.geometry.files, ranks: self.geometry.ranks, cells };
        write!(f, "{grid} {} - - {} {}", ['w', 'b'][self.turn.index()], self.halfmoves, self.fullmoves)
    }
}

/// The origin, the destination, the square shot from and the target.
fn move_squares(text: &str) -> IResult<&str, [Coordinates; 4]> {
    let slide = (Coordinates::parse, preceded(opt(char('-')), Coordinates::parse));
    let shot = preceded(opt(one_of(",/")), (Coordinates::parse, opt(Coordinates::parse)));
    let (rest, ((from, to), shot)) = all_consuming((slide, shot)).parse(text)?;
    let squares = match shot {
        (archer, Some(arrow)) => [from, to, archer, arrow],
        (arrow, None) => [from, to, to, arrow],
    };
    Ok((rest, squares))
}

pub fn parse_move(position: &Position, text: &str) -> Result<Move, MoveError> {
    let unreadable = |_| MoveError::Unreadable { text: text.into(), example: "d1d7,d7g7" };
    let (_, squares) = move_squares(text).map_err(unreadable)?;
    check_move(position, squares).map_err(|reason| MoveError::illegal(text, reason))
}

fn check_move(position: &Position, [from, to, archer, arrow]: [Coordinates; 4]) -> Result<Move, String> {
    if let Some(ending) = position.ending() {
        return Err(format!("the game is over, {}", ending.reason));
    }
    let Position { geometry, board, .. } = position;
    let index = |square: Coordinates| square.square(geometry.files, geometry.ranks);
    let action = Move { from: index(from)?, to: index(to)?, arrow: index(arrow)? };
    if !board.ours.has(action.from) {
        return Err(format!("{} has no amazon on {from}", Position::PLAYERS[position.turn.index()]));
    }
    if archer != to {
        return Err(format!("the arrow must start from {to}, where the amazon lands"));
    }
    let slide = ("amazon", action.from, action.to, board.empty);
    let shot = ("arrow", action.to, action.arrow, board.empty | Bits::bit(action.from));
    for (what, start, end, empty) in [slide, shot] {
        if !geometry.queen_reach(start, empty).has(end) {
            let in_line = geometry.queen_reach(start, geometry.all).has(end);
            let (start, end) = (position.square_name(start), position.square_name(end));
            let fault = if in_line { "is blocked" } else { "is not a queen's move" };
            return Err(format!("the {what}'s way from {start} to {end} {fault}"));
        }
    }
    Ok(action)
}
