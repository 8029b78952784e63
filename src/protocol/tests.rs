//! Tests a session without a process, including with Nim, for which the protocol has no special code.

use std::sync::mpsc;

use super::single_thread::{Input, speak};
use crate::engine::{Engine, Game, Variant};
use crate::game::GameResult;
use crate::record::{Record, Records};
use crate::search::Limits;

fn answers(script: &str) -> String {
    let (mut script, (sender, replies)) = (Some(script.into()), mpsc::channel());
    speak(move |_| script.take().map_or(Input::End, Input::Lines), move |text| _ = sender.send(text.to_owned()))
        .unwrap();
    replies.iter().collect()
}

#[test]
fn a_search_on_the_sessions_own_thread_hears_commands() {
    let output = answers("go infinite\nisready\nquery p1turn\nucinewgame\ngo movetime 3600000\nisready\nstop\nisready");
    let firsts = output.lines().filter_map(|line| line.split(' ').next()).filter(|&word| word != "info");
    assert_eq!(Vec::from_iter(firsts), ["readyok", "response", "bestmove", "readyok", "bestmove", "readyok"]);
}

#[test]
fn a_third_game_is_listed_played_and_searched() {
    let output =
        answers("uci\nsetoption name UCI_Variant value nim\ngo depth 1\nplay 2 1\nquery fen\ngo perft 2\nplay 4");
    let expected = [
        " var nim\n",
        "score mate 3 ",
        "solved win\nbestmove 2\n",
        "response 7 w\n",
        "searched: 9\n",
        "illegal move '4'",
    ];
    expected
        .iter()
        .fold(output.as_str(), |rest, text| rest.split_once(text).unwrap_or_else(|| panic!("no {text} in {output}")).1);
}

#[test]
fn a_third_game_is_recorded_and_replayed() {
    let (mut engine, mut game) = (Engine::new().unwrap(), Game::new(Variant::Nim));
    while let Ok(analysis) = engine.search(&game, Limits::depth(1)) {
        game.play(analysis.best_move());
    }
    let pgn = Record::from_game(&game).to_string();
    let replayed = Records::new(pgn.as_bytes()).next().unwrap().unwrap().replay().unwrap();
    assert_eq!((replayed.result(), replayed.moves()), (GameResult::P1Win, game.moves()));
}
