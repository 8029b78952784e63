//! Amazons FENs and moves. They are written as in Fairy-Stockfish, and the forms of other sites are read too.

use std::fmt;

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag_no_case, take_till};
use nom::character::complete::{char, one_of, space0};
use nom::combinator::{all_consuming, opt, success};
use nom::sequence::{delimited, preceded, terminated};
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

/// PlayStrategy may write the pocket as an eleventh rank.
fn without_pocket_rank(field: &str) -> &str {
    let is_pocket =
        |&(board, last): &(&str, &str)| board.matches('/').count() == 9 && last.chars().all(|c| "Pp".contains(c));
    field.rsplit_once('/').filter(is_pocket).map_or(field, |(board, _)| board)
}

pub fn parse_fen(fen: &str) -> Result<Position, FenFlaw> {
    let (rest, field) = board_field(fen.trim()).map_err(|_| FenFlaw::Missing("a board"))?;
    let grid = Grid::parse(without_pocket_rank(field), "Qq*Pp", "a rank of Q, q, * and numbers")?;
    if rest.contains('½') {
        return Err(FenFlaw::impossible(field, "it is from the middle of a turn, before the arrow"));
    }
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
        let cells = self.geometry.all.squares().map(|index| Some(self.piece_at(index)?.symbol())).collect();
        let grid = Grid { files: self.geometry.files, ranks: self.geometry.ranks, cells };
        write!(f, "{grid} {} - - {} {}", ['w', 'b'][self.turn.index()], self.halfmoves, self.fullmoves)
    }
}

/// The parts of the origin square that a move spells out. Algebraic notation omits what the board makes clear.
#[derive(Clone, Copy, Default)]
struct Origin {
    file: Option<u8>,
    rank: Option<u8>,
}

impl Origin {
    fn of(Coordinates { file, rank }: Coordinates) -> Self {
        Self { file: Some(file), rank: Some(rank) }
    }

    fn fits(self, square: Coordinates) -> bool {
        self.file.is_none_or(|file| file == square.file) && self.rank.is_none_or(|rank| rank == square.rank)
    }
}

/// `d1d7` or `d1-d7`, or after a `Q` also `d7`, `dd7` and `1d7`.
fn slide(text: &str) -> IResult<&str, (Origin, Coordinates)> {
    let whole = || (Coordinates::parse.map(Origin::of), preceded(opt(char('-')), Coordinates::parse));
    let by_file = Coordinates::parse_file.map(|file| Origin { file: Some(file), rank: None });
    let by_rank = Coordinates::parse_rank.map(|rank| Origin { file: None, rank: Some(rank) });
    let short = alt(((alt((by_file, by_rank)), Coordinates::parse), (success(Origin::default()), Coordinates::parse)));
    alt((preceded(one_of("Qq"), alt((whole(), short))), whole())).parse(text)
}

/// The square shot from, if it is given, and the target.
fn shot(text: &str) -> IResult<&str, (Option<Coordinates>, Coordinates)> {
    let in_brackets = delimited((space0, char('(')), Coordinates::parse, char(')')).map(|arrow| (None, arrow));
    let squares = (Coordinates::parse, opt(Coordinates::parse)).map(|(first, second)| match second {
        Some(arrow) => (Some(first), arrow),
        None => (None, first),
    });
    alt((in_brackets, preceded((opt(one_of(",/-xX")), opt(tag_no_case("P@"))), squares))).parse(text)
}

pub fn parse_move(position: &Position, text: &str) -> Result<Move, MoveError> {
    let unreadable = |_| MoveError::Unreadable { text: text.into(), example: "d1d7,d7g7" };
    let (_, ((origin, to), (archer, arrow))) = all_consuming((slide, shot)).parse(text).map_err(unreadable)?;
    let from_square = |from| check_move(position, [from, to, archer.unwrap_or(to), arrow]);
    if let Origin { file: Some(file), rank: Some(rank) } = origin {
        return from_square(Coordinates { file, rank }).map_err(|reason| MoveError::illegal(text, reason));
    }
    let amazons = position.board.ours.squares().map(|square| Coordinates::at(square, position.geometry.files));
    let mut fitting = amazons.filter(|&from| origin.fits(from)).filter_map(|from| from_square(from).ok());
    match (fitting.next(), fitting.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => {
            let [first, second] = [first, second].map(|action| position.move_view(action).text);
            Err(MoveError::Ambiguous { text: text.into(), first, second })
        }
        (None, _) => {
            let player = Position::PLAYERS[position.turn.index()];
            Err(MoveError::illegal(text, format!("no such amazon of {player}'s can go to {to} and shoot to {arrow}")))
        }
    }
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
