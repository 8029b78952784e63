//! The starts whose results have been proved and checked. Only the board and the review use them, never a search.

use super::cards::{CENTRE, Card};
use super::position::{Position, THEM, US, rotated};
use crate::game::{GameResult, Rules, Side, Solution};
use crate::util::bits::{Bitboard32, Bits, Square};

/// After a heading, each line has a FEN and then the winning move, or `loses` if the side to move loses.
const STARTS: &str = include_str!("starts.tsv");

pub fn solution(position: &Position) -> Option<Solution> {
    let own = canonical(position);
    let (start, result) = listed().find(|(start, _)| canonical(start) == own)?;
    if result == "loses" {
        return Some(Solution { result: GameResult::win_for(position.turn.other()), r#move: None });
    }
    let won = canonical(&start.after(start.parse_move(result).expect("a listed move is legal")));
    // A symmetric start has two such moves, and the listed one comes first.
    let mut moves = position.parse_move(result).into_iter().chain(position.legal_moves());
    let action = moves.find(|&action| canonical(&position.after(action)) == won)?;
    Some(Solution { result: GameResult::win_for(position.turn), r#move: Some(position.named(action).to_string()) })
}

fn listed() -> impl Iterator<Item = (Position, &'static str)> {
    let lines = STARTS.lines().skip(1).filter_map(|line| line.split_once('\t'));
    lines.map(|(fen, result)| (Position::from_fen(fen).expect("a listed FEN is valid"), result))
}

/// A key that a position shares with its mirror image, and with the same position with the colours exchanged.
fn canonical(position: &Position) -> ([[u32; 4]; 2], u32) {
    let key = |flip: fn(Bitboard32) -> Bitboard32| {
        let squares = |set: Bitboard32| flip(if position.turn == Side::P1 { set } else { rotated(set) }).0;
        let steps = |card: Card| flip(card.steps.targets(Side::P1, CENTRE)).0;
        let side = |who: usize| {
            let [first, second] = position.hand(who).map(|slot| steps(position.cards[slot]));
            [squares(position.men[who]), squares(position.pawns(who)), first.min(second), first.max(second)]
        };
        ([US, THEM].map(side), steps(position.side_card()))
    };
    key(|set| set).min(key(mirrored))
}

fn mirrored(set: Bitboard32) -> Bitboard32 {
    let mirror = |Square(square)| Bitboard32::bit(Square(square / 5 * 5 + 4 - square % 5));
    set.squares().map(mirror).fold(Bitboard32::NONE, |all, bit| all | bit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solved(fields: &str) -> Option<(GameResult, Option<String>)> {
        let position = Position::from_fen(&format!("ppmpp/5/5/5/PPMPP {fields}")).unwrap();
        solution(&position).map(|solution| (solution.result, solution.r#move))
    }

    #[test]
    fn every_listed_start_has_its_own_result() {
        for (start, result) in listed() {
            assert_eq!(solution(&start).unwrap().r#move.as_deref().unwrap_or("loses"), result, "{start}");
        }
    }

    #[test]
    fn a_solution_also_holds_for_the_other_colour_and_the_mirror_image() {
        let won = |side, action: &str| Some((GameResult::win_for(side), Some(action.into())));
        assert_eq!(solved("b crab,monkey cobra,frog tiger"), won(Side::P2, "cobra:e5d4"));
        assert_eq!(solved("w cobra,frog crab,monkey tiger"), won(Side::P1, "cobra:a1b2"));
        assert_eq!(solved("b crab,monkey eel,rabbit tiger"), won(Side::P2, "eel:a5b4"));
        assert_eq!(solved("b crab,monkey eel,frog tiger"), None);
        assert_eq!(solved("w crab,monkey cobra,frog tiger"), None);
    }
}
