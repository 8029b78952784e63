//! A session needs no process: it takes lines and writes to a sink. Here it hosts a game that it has never heard of.

use std::sync::{Arc, Mutex, mpsc};

use super::runner::Runner;
use super::session::{Message, Session};
use super::setup::Setup;
use super::sink::Sink;
use crate::engine::{Engine, Game, Variant};
use crate::game::GameResult;
use crate::record::{Record, Records};
use crate::search::Limits;

fn answers(script: &str) -> String {
    let (output, (wake, wakes)) = (Arc::new(Mutex::new(String::new())), mpsc::channel());
    let written = Arc::clone(&output);
    let sink = Sink::new(move |text| written.lock().unwrap().push_str(text));
    let runner = Runner::new(sink, move || wake.send(Message::Wake).unwrap_or(())).unwrap();
    let mut session = Session::new(Setup::new(Engine::new().unwrap(), Variant::default()), runner, false);
    let messages = script.lines().filter_map(|line| Message::of_line(&Ok(line.into())));
    messages.chain([Message::EndOfInput]).for_each(|message| session.receive(message));
    while !session.is_over() {
        session.receive(wakes.recv().unwrap());
    }
    output.lock().unwrap().clone()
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
