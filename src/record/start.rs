//! Infers a record's variant, start position and first mover from its FEN and its moves.

use super::model::Ply;
use crate::engine::{Game, Variant};
use crate::game::{Coordinates, Grid, MoveError, Side};

const MID_TURN: char = '½';

pub fn board_of(fen: &str) -> &str {
    fen.trim_start().split([' ', '\t', '[']).next().unwrap_or_default()
}

pub fn amazons_grid(fen: &str) -> Option<Grid> {
    Grid::parse(board_of(fen), "Qq*Pp", "").ok()
}

/// The number of plies before the start position, according to the FEN's side to move and move number.
pub fn start_ply(fen: Option<&str>) -> u64 {
    let mut fields = fen.unwrap_or_default().split_whitespace().skip(1).skip_while(|field| field.starts_with('['));
    let is_second = fields.next().is_some_and(|side| side.eq_ignore_ascii_case("b"));
    let number = fields.filter_map(|field| field.parse::<u32>().ok()).nth(1).unwrap_or(1);
    2 * u64::from(number.max(1) - 1) + u64::from(is_second)
}

pub fn mover_at(ply: u64) -> Side {
    Side::BOTH[(ply % 2) as usize]
}

pub fn amazons_fen(board: &Grid, mover: Side) -> String {
    format!("{board} {} - - 0 1", ['w', 'b'][mover.index()])
}

/// The side whose amazon makes this move. Sources disagree on which colour starts, so only the move is reliable.
pub fn mover_of(board: &Grid, text: &str) -> Option<Side> {
    let from = Coordinates::parse(text).ok()?.1.square(board.files, board.ranks).ok()?;
    Side::BOTH.into_iter().find(|side| board.cells[from.index()] == Some(['Q', 'q'][side.index()]))
}

pub fn traditional_board() -> Grid {
    amazons_grid(Variant::Amazons.spec().start).expect("the start is valid")
}

/// Splits one of PlayStrategy's mid-turn FENs into the FEN at the start of the turn and the slide that was made.
pub fn take_back_slide(fen: &str) -> Option<(String, String)> {
    let (fen, slide) = fen.split_once(MID_TURN)?;
    let fen = Game::from_fen(Variant::Amazons, fen).ok()?.fen();
    let (mut board, (rest, from)) = (amazons_grid(&fen)?, Coordinates::parse(slide).ok()?);
    let to = Coordinates::parse(rest).ok()?.1;
    let [origin, target] = [from, to].map(|square| square.square(board.files, board.ranks).ok());
    board.cells.swap(origin?.index(), target?.index());
    Some((format!("{board} {}", fen.split_once(' ')?.1), format!("{from}{to}")))
}

/// The variant of a name such as `Game of the Amazons`.
pub fn variant_called(name: &str) -> Option<Variant> {
    let letters = name.to_lowercase().replace('×', "x").replace(|c: char| !c.is_ascii_alphanumeric(), "");
    match letters.trim_start_matches("the").trim_start_matches("gameof").trim_start_matches("the") {
        "amazon" | "amazons10" | "amazons10x10" => Some(Variant::Amazons),
        name => name.parse().ok(),
    }
}

/// The variant whose start position is most like `fen`. If no variant can parse it, this picks the one whose error
/// message will be most helpful.
pub fn variant_of_fen(fen: &str, preferred: Option<Variant>) -> Variant {
    let board = board_of(fen);
    let likeness = |&variant: &Variant| {
        let start = board_of(variant.spec().start);
        // Both games write `P`.
        let is_man = |letter: char| letter.is_ascii_alphabetic() && !"Pp".contains(letter) && start.contains(letter);
        let [ranks, men] = [&(|c| c == '/') as &dyn Fn(char) -> bool, &is_man]
            .map(|counts| board.matches(counts).count() == start.matches(counts).count());
        let is_read = Game::from_fen(variant, fen).is_ok();
        (is_read, board.contains(is_man), Some(variant) == preferred, ranks, ranks && men, variant == Variant::Amazons)
    };
    Variant::ALL.iter().copied().rev().max_by_key(likeness).unwrap_or_default()
}

fn legal_plies(variant: Variant, plies: &[Ply]) -> usize {
    let mut game = Game::new(variant);
    plies.iter().take_while(|ply| game.play_texts([ply.text.as_str()]).is_ok()).count()
}

/// The Amazons variant with this number of `ranks` that best fits the moves.
pub fn variant_of_size(ranks: u8, preferred: Option<Variant>, plies: &[Ply]) -> Option<Variant> {
    let fits = |variant: &Variant| amazons_grid(variant.spec().start).is_some_and(|board| board.ranks == ranks);
    let fitting = Variant::ALL.iter().copied().filter(fits).rev();
    fitting.max_by_key(|&variant| (legal_plies(variant, plies), Some(variant) == preferred))
}

/// The variant in which most of these moves are legal, or `None` on a tie. If no game can parse the first move, it
/// returns an arbitrary variant, so that replaying reports that move.
pub fn variant_of_moves(plies: &[Ply]) -> Option<Variant> {
    let first = &plies.first()?.text;
    let is_unreadable =
        |&variant: &Variant| matches!(Game::new(variant).parse_move(first), Err(MoveError::Unreadable { .. }));
    if Variant::ALL.iter().all(is_unreadable) {
        return Some(Variant::Amazons);
    }
    let mut counts = Vec::from_iter(Variant::ALL.iter().map(|&variant| (legal_plies(variant, plies), variant)));
    counts.sort_by_key(|&(count, _)| count);
    let [.., (second, _), (most, variant)] = counts[..] else { return None };
    (most > second).then_some(variant)
}
