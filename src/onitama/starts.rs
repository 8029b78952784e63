//! The starts whose results have been proved and checked. Only the board and the review use them, never a search.

use super::position::Position;
use crate::game::{GameResult, Solution};

/// Each line has a FEN, `win` or `loss` for the side to move, and the winning move or `-`.
const STARTS: &str = include_str!("starts.tsv");

pub fn solution(position: &Position) -> Option<Solution> {
    let fen = format!("{position}\t");
    let (result, action) = STARTS.lines().find_map(|line| line.strip_prefix(&fen))?.split_once('\t')?;
    let is_won = result == "win";
    let winner = if is_won { position.turn } else { position.turn.other() };
    Some(Solution { result: GameResult::win_for(winner), r#move: is_won.then(|| action.into()) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Rules;

    #[test]
    fn every_listed_start_is_found_and_its_move_is_legal() {
        for line in STARTS.lines().skip(1) {
            let position = Position::from_fen(line.split('\t').next().unwrap()).unwrap();
            match solution(&position).expect(line).r#move {
                Some(action) => assert!(position.parse_move(&action).is_ok(), "{line}"),
                None => assert!(line.ends_with("\tloss\t-"), "{line}"),
            }
        }
    }
}
