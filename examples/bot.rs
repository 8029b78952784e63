//! A bot that plays Onitama against kyudo and prints the record: `cargo run --release --example bot`.

use kyudo::{Engine, EngineError, Game, GameResult, Limits, Move, Record, Side, Variant};

/// Wins at once if it can. Otherwise it avoids moves that lose at once, and leaves the fewest replies.
fn bot_move(game: &mut Game) -> Move {
    let best = game.legal_moves().into_iter().min_by_key(|&action| {
        game.play(action);
        let replies = game.legal_moves();
        let loses = replies.iter().any(|&reply| wins(game, reply));
        game.undo();
        (loses, replies.len())
    });
    best.expect("a game that goes on has a move")
}

fn wins(game: &mut Game, action: Move) -> bool {
    game.play(action);
    let has_won = game.result().winner().is_some();
    game.undo();
    has_won
}

fn main() -> Result<(), EngineError> {
    let (mut engine, mut game) = (Engine::new()?, Game::new(Variant::Onitama));
    while game.result() == GameResult::Unfinished {
        let action = match game.turn() {
            Side::P1 => bot_move(&mut game),
            Side::P2 => engine.search(&game, Limits::nodes(10_000))?.best_move(),
        };
        game.play(action);
    }
    let mut record = Record::from_game(&game);
    record.set_tag("White", "bot");
    record.set_tag("Black", "kyudo");
    print!("{record}");
    Ok(())
}
