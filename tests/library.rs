//! The public library, off the happy path that its examples take.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use kyudo::{
    Analysis, Engine, EngineError, Game, GameResult, Limits, MoveError, Piece, Record, Records, ReplayError, Score,
    Square, Stopper, Variant,
};

#[test]
fn every_variant_is_played_recorded_and_taken_back() {
    let mut engine = Engine::new().unwrap();
    for &variant in Variant::ALL {
        let mut game = Game::new(variant);
        while game.result() == GameResult::Unfinished {
            let (lazy, listed) = (game.lazy_moves(), game.legal_moves());
            assert_eq!((0..).map_while(|index| lazy.get(index)).collect::<Vec<_>>(), listed);
            assert_eq!(lazy.count(), listed.len());
            game.play(engine.search(&game, Limits::nodes(300)).unwrap().best_move());
        }
        let pgn = Record::from_game(&game).to_string();
        let replayed = Records::new(pgn.as_bytes()).next().unwrap().unwrap().replay().unwrap();
        assert_eq!((replayed.moves(), replayed.result()), (game.moves(), game.result()));
        assert_eq!(engine.search(&game, Limits::depth(1)).err(), game.result().winner().map(|_| EngineError::GameOver));
        while game.undo().is_some() {}
        assert_eq!(game.fen(), Game::new(variant).fen());
    }
}

#[test]
fn a_move_of_another_game_or_board_is_refused() {
    for (&ours, &theirs) in Variant::ALL.iter().flat_map(|ours| Variant::ALL.iter().map(move |theirs| (ours, theirs))) {
        let mut game = Game::new(ours);
        let (legal, fen) = (game.legal_moves(), game.fen());
        for action in Game::new(theirs).legal_moves() {
            match game.try_play(action) {
                Ok(()) => assert!(legal.contains(&action) && game.undo() == Some(action)),
                Err(error) => {
                    assert!(matches!(error, MoveError::Illegal { .. }) && !legal.contains(&action), "{error}")
                }
            }
            assert_eq!(game.fen(), fen);
        }
    }
}

#[test]
fn weights_belong_to_one_engine_and_one_game() {
    let [mut blind, mut other] = [(); 2].map(|()| Engine::new().unwrap());
    let Err(EngineError::Weights { bytes, .. }) = blind.load_weights(Variant::Amazons, &[]) else {
        panic!("no weights were taken")
    };
    blind.load_weights(Variant::Amazons, &vec![0; bytes]).unwrap();
    let score = |engine: &mut Engine, variant| engine.search(&Game::new(variant), Limits::depth(1)).unwrap().score();
    assert_eq!(score(&mut blind, Variant::Amazons8), Score::Estimate(0));
    assert_ne!(score(&mut other, Variant::Amazons8), Score::Estimate(0));
    assert_eq!(score(&mut blind, Variant::Onitama), score(&mut other, Variant::Onitama));
}

#[test]
fn an_engine_outlives_refusals_a_used_stopper_and_a_panic_in_its_callback() {
    let (mut engine, game, stopper) = (Engine::new().unwrap(), Game::new(Variant::Amazons), Stopper::new());
    assert!(matches!(engine.set_hash(0), Err(EngineError::OutOfRange { .. })));
    assert!(matches!(engine.set_hash(1 << 20), Err(EngineError::Memory { .. })));
    engine.set_threads(2).and(engine.set_multipv(3)).unwrap();
    let panicking = || engine.analyse(&game, Limits::default(), &stopper, |_| panic!("the caller's fault"));
    assert!(catch_unwind(AssertUnwindSafe(panicking)).is_err());
    stopper.stop();
    let analysis = engine.analyse(&game, Limits::default(), &stopper, |_| ()).unwrap();
    assert!(analysis.lines().len() == 3 && game.legal_moves().contains(&analysis.best_move()));
}

#[test]
fn a_record_says_what_is_wrong_with_it() {
    let replay = |pgn: &str| Records::new(pgn.as_bytes()).next().unwrap().unwrap().replay().unwrap_err();
    assert_eq!(replay("[White \"a\"] *"), ReplayError::NoVariant);
    assert!(matches!(replay("[Variant \"onitama\"] 1. ox:c1c2 ox:c5c4 *"), ReplayError::Move { ply: 2, .. }));
    assert!(matches!(replay("[Variant \"amazons\"] [FEN \"Qq w\"] 1-0"), ReplayError::Result { .. }));
    for text in ["ox:c\\1c2", "%ox:c1c2", "1-0!"] {
        let damaged = Records::new(format!("[Variant \"onitama\"] {text} *").as_bytes()).next().unwrap().unwrap();
        assert!(
            matches!(replay(&damaged.to_string()), ReplayError::Move { ply: 1, .. }),
            "writing must not mend {text}"
        );
    }
}

/// Losing one of these would break programs, so the compiler checks them.
const _: fn() = || {
    fn shareable<T: Send + Sync>() {}
    shareable::<(Engine, Game, Analysis, Stopper, Record, Records<std::fs::File>, EngineError, kyudo::ReadError)>();
};

#[test]
fn pieces_and_moves_are_typed_as_the_fen_and_the_notation_name_them() {
    for &variant in Variant::ALL {
        let mut game = Game::new(variant);
        for turn in 0..6 {
            let (files, ranks) = game.size();
            let symbol = |file, rank| game.piece_at(Square { file, rank }).map_or('1', Piece::symbol);
            let rows = Vec::from_iter(
                (0..ranks).rev().map(|rank| String::from_iter((0..files).map(|file| symbol(file, rank)))),
            );
            let fen = game.fen();
            let spelt_out = format!("{} {}", rows.join("/"), fen.split_once(' ').unwrap().1);
            let spelt_out = (2..=12).rev().fold(spelt_out, |fen, run| {
                let (board, rest) = fen.split_once(' ').unwrap();
                format!("{} {rest}", board.replace(&"1".repeat(run), &run.to_string()))
            });
            assert_eq!(spelt_out, fen);
            for file in [files, u8::MAX] {
                assert_eq!(game.piece_at(Square { file, rank: file }), None);
            }

            let moves = game.legal_moves();
            let action = moves[turn * 7 % moves.len()];
            let (from, to) = (action.from().unwrap(), action.to().unwrap());
            let text = match (action.card(), action.arrow()) {
                (Some(card), None) => format!("{card}:{from}{to}"),
                (_, arrow) => format!("{from}{to},{to}{}", arrow.unwrap()),
            };
            assert_eq!(text, action.to_string());
            let (piece, mover) = (game.piece_at(from), game.turn());
            game.play(action);
            assert_eq!((game.piece_at(to), piece.unwrap().owner()), (piece, Some(mover)));
            assert_eq!(game.side_card().map(|card| card.name), action.card());
        }
    }
    assert_eq!("x".parse::<Square>().unwrap_err().to_string(), "'x' is not a square such as d1");
}

#[test]
fn the_protocols_options_act_in_the_library() {
    let (mut engine, mut game) = (Engine::new().unwrap(), Game::with_cards("crab,ox,elephant,horse,boar").unwrap());
    assert_eq!(game.fen(), Game::new(Variant::Onitama).fen());
    assert!(Game::with_cards("ox,ox").unwrap_err().to_string().contains("named twice"));

    for action in game.legal_moves() {
        assert_eq!(engine.search_moves(&game, &[action], Limits::depth(2)).unwrap().best_move(), action);
    }
    let foreign = Game::new(Variant::Amazons).legal_moves()[0];
    assert!(matches!(engine.search_moves(&game, &[foreign], Limits::depth(2)), Err(EngineError::Move(_))));

    assert!(engine.set_tablebase_men(5).unwrap() > engine.set_tablebase_men(0).unwrap());
    assert!(matches!(engine.set_tablebase_men(99), Err(EngineError::OutOfRange { .. })));
    assert!(matches!(engine.set_tablebase_path(Some("no such folder".as_ref())), Err(EngineError::Folder { .. })));

    // A pondering search passes its limit of no time, and ends only after the hit.
    let (stopper, limits) = (Stopper::new(), Limits::movetime(Duration::ZERO).pondering());
    let hit_at_depth_8 = |analysis: &Analysis| {
        if analysis.depth() >= 8 {
            stopper.ponder_hit();
        }
    };
    assert!(engine.analyse(&game, limits, &stopper, hit_at_depth_8).unwrap().depth() >= 8);

    game = Game::from_fen(Variant::Onitama, "4m/5/5/5/M4 w a:red:l+r,b:red:l+r c:red:l+r,d:red:l+r e:red:l+r").unwrap();
    let mut plies_to_draw = |occurrence| {
        while game.undo().is_some() {}
        game.set_repetitions(occurrence);
        (1..200).find(|_| {
            game.play(game.legal_moves()[0]);
            game.result() == GameResult::Draw
        })
    };
    assert!(plies_to_draw(2).unwrap() < plies_to_draw(3).unwrap());
    assert_eq!(plies_to_draw(0), None);
}
