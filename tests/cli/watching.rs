//! The server of `kyudo match --watch`. The page itself is tested in `tests/browser`.

use tungstenite::Message;

use crate::serve::{Server, next_json};
use crate::support::{Folder, Session, tag};

const MATCH: &str = "match --game amazons6 --engine name=a --engine random --depth 1";

#[test]
fn a_page_gets_the_running_games_the_standings_and_each_finished_game() {
    let folder = Folder::new();
    let sprt = "--sprt elo0=0 elo1=0.001 --games 1000000";
    let server = Server::of(Session::start(
        &mut folder.command(&format!("{MATCH} {sprt} --concurrency 2 --watch --port 0 --pgn g.pgn")),
    ));
    assert!(server.get("/").contains("<title>kyudo match") && server.get("/index.html").contains("New game"));
    assert_eq!(server.socket_from("http://example.com", "/live").err(), Some(403));

    let (mut socket, mut boards, mut ids) = (server.socket("/live").unwrap(), std::collections::HashSet::new(), vec![]);
    while boards.len() < 2 || ids.len() < 3 {
        let news = next_json(&mut socket).unwrap();
        for (index, board) in news["boards"].as_object().unwrap() {
            let [plies, scores] =
                [&board["state"]["history"], &board["scores"]].map(|list| list.as_array().unwrap().len());
            assert_eq!(plies, scores + 2, "every move after the opening has an entry");
            boards.insert(index.clone());
        }
        if let Some(last) = news["results"]["finished"].as_array().and_then(|games| games.last()) {
            let results = &news["results"];
            assert_eq!(last["id"], results["summary"]["games"]);
            assert_eq!(results["llr"].as_array().unwrap().last().unwrap()[1], results["summary"]["sprt"]["llr"]);
            let pgn = server.get(&format!("/games/{}", last["id"]));
            assert!(last["number"] == tag(&pgn, "Round") && folder.read("g.pgn").contains(&pgn), "{pgn}");
            ids.push(last["id"].as_u64());
        }
        socket.send(Message::text("drawn")).unwrap();
    }
    assert!(ids.is_sorted_by(|one, next| one < next) && server.get("/games/0").contains("no longer keeps"));
}

#[test]
fn a_page_that_never_reads_changes_nothing_and_still_gets_the_final_results() {
    let folder = Folder::new();
    let command = format!("{MATCH} --games 600");
    let mut server =
        Server::of(Session::start(&mut folder.command(&format!("{command} --watch --port 0 --pgn watched.pgn"))));
    let mut socket = server.socket("/live").unwrap();
    server.process.until("Games: 600");
    assert!(server.process.child.wait().unwrap().success());
    let news = Vec::from_iter(std::iter::from_fn(|| next_json(&mut socket)));
    let results = &news[news.len() - 1]["results"];
    assert!(news.len() <= 2 && results["is_over"] == true && results["summary"]["games"] == 600, "{results}");
    assert_eq!(results["finished"].as_array().unwrap().len(), 500);

    let unwatched = folder.run(&format!("{command} --watch --port 0 --json --pgn alone.pgn"));
    assert!(unwatched.stderr.contains("http://127.0.0.1:") && unwatched.json()["games"] == 600);
    assert_eq!(folder.games(&["watched.pgn"]), folder.games(&["alone.pgn"]));
}

#[test]
fn a_game_that_the_end_of_an_sprt_cuts_off_is_shown_without_a_result() {
    let server = Server::of(Session::new(&format!("{MATCH} --sprt elo0=0 elo1=2 --concurrency 3 --watch --port 0")));
    let mut socket = server.socket("/live").unwrap();
    let last = std::iter::from_fn(|| next_json(&mut socket)).last().unwrap();
    assert_eq!(last["results"]["summary"]["sprt"]["accepted"], "H1");
    let states = Vec::from_iter(last["boards"].as_object().unwrap().values().map(|board| &board["state"]));
    assert!(states.iter().any(|state| state["result"] == "none" && state["reason"] == "not finished"), "{states:?}");
    assert!(!last.to_string().contains("interrupted"));
}
