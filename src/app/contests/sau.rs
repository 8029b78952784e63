//! The protocol of the SAU Game Platform, the GUI of the Chinese computer-games championship. It plays 10×10 Amazons.
//!
//! A move is three squares, as in `DJDEGB` for `d1d6,d6g9`. A square is two capitals: its column, and then its row from
//! the top. The platform's Black moves first, so it is kyudo's White.

use std::time::Duration;

use crate::engine::{Game, Variant};
use crate::game::{Coordinates, Move};
use crate::util::text::quote;

/// Each side's time for a game. The platform sends no clock, and the championship's 15 minutes are unconfirmed.
pub const GAME_TIME: Duration = Duration::from_secs(15 * 60);
const SIZE: u8 = 10;

/// Whether a host that starts with this line is the platform.
pub fn is_greeting(line: &str) -> bool {
    matches!(Vec::from_iter(line.split_whitespace().take(3))[..], ["name?"] | ["new", "black" | "white"])
}

pub fn ends_game(line: &str) -> bool {
    let words = Vec::from_iter(line.split_whitespace().take(3));
    matches!(words[..], ["end" | "error", ..] | ["new", "black" | "white"] | ["quit"])
}

pub fn write_move(action: Move) -> String {
    let letters = action.parts().path.into_iter().flat_map(|square| [square.file, SIZE - 1 - square.rank]);
    letters.map(|index| char::from(b'A' + index)).collect()
}

/// The move in kyudo's notation. It may not be legal.
pub fn read_move(letters: &str) -> Option<String> {
    let index = |letter: u8| letter.to_ascii_uppercase().checked_sub(b'A').filter(|&index| index < SIZE);
    let square = |pair: &[u8]| Some(Coordinates { file: index(pair[0])?, rank: SIZE - 1 - index(pair[1])? });
    let bytes: [u8; 6] = letters.as_bytes().try_into().ok()?;
    let (from, to, arrow) = (square(&bytes[..2])?, square(&bytes[2..4])?, square(&bytes[4..])?);
    Some(format!("{from}{to},{to}{arrow}"))
}

/// kyudo's side of the conversation.
#[derive(Default)]
pub struct Guest {
    game: Option<Game>,
    /// The time spent on this game.
    pub spent: Duration,
}

impl Guest {
    /// The answer to a line, if it has one. `think` finds a move, unless the game is over. An error changes nothing.
    pub fn answer(
        &mut self,
        line: &str,
        think: impl FnOnce(&Game, Duration) -> Option<Move>,
    ) -> Result<Option<String>, String> {
        let game = match Vec::from_iter(line.split_whitespace().take(3))[..] {
            ["name?"] => return Ok(Some("name kyudo".into())),
            ["new", colour @ ("black" | "white")] => {
                self.spent = Duration::ZERO;
                let game = self.game.insert(Game::new(Variant::Amazons));
                if colour == "white" {
                    return Ok(None);
                }
                game
            }
            ["move", letters] => {
                let game = self.game.as_mut().ok_or("no game has begun: send 'new black' or 'new white'")?;
                let text =
                    read_move(letters).ok_or_else(|| format!("{} is not six letters from A to J", quote(letters)))?;
                game.play_texts([text.as_str()]).map_err(|_| format!("illegal move {}", quote(letters)))?;
                game
            }
            ["end" | "error", ..] => {
                self.game = None;
                return Ok(None);
            }
            _ => return Err(format!("{} is not name?, new, move, end, error or quit", quote(line))),
        };
        Ok(think(game, self.spent).map(|action| {
            game.play(action);
            format!("move {}", write_move(action))
        }))
    }
}
