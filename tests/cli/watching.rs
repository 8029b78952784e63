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
fn a_page_that_does_not_answer_delays_nothing_and_is_sent_nothing() {
    let mut server =
        Server::of(Session::new("match --game amazons6 --each random --games 1000000000 --watch --port 0"));
    let mut socket = server.socket("/live").unwrap();
    let games = |news: &serde_json::Value| news["results"]["summary"]["games"].as_u64();
    let before = games(&next_json(&mut socket).unwrap()).unwrap_or(0);
    server.process.until(&format!("Game {}:", before + 601));
    let mut later =
        std::iter::from_fn(|| socket.send(Message::text("drawn")).ok().and_then(|()| next_json(&mut socket)));
    let next = later.find(|news| games(news).is_some()).unwrap();
    assert!(games(&next) >= Some(before + 600) && next["results"]["finished"].as_array().unwrap().len() == 500);
}

#[test]
fn watching_changes_no_game_and_keeps_the_json_clean() {
    let folder = Folder::new();
    folder.run(&format!("{MATCH} --games 2 --pgn alone.pgn")).success();
    let watched = folder.run(&format!("{MATCH} --games 2 --pgn watched.pgn --watch --port 0 --json"));
    assert!(watched.stderr.contains("http://127.0.0.1:") && watched.json()["games"] == 2);
    assert_eq!(folder.games(&["watched.pgn"]), folder.games(&["alone.pgn"]));
}

#[cfg(unix)]
#[test]
fn a_page_gets_the_final_results_and_a_game_that_was_cut_off_has_none() {
    // The first process to get a `go` never answers. The other waits until the page is open.
    let (folder, engine) = (Folder::new(), crate::support::KYUDO);
    let hold = "case $line in go*) mkdir held 2>/dev/null && sleep 600; until [ -e go-on ]; do sleep 0.01; done;; esac";
    folder.write_script("bot", &format!("while read -r line; do {hold}; echo \"$line\"; done | '{engine}'"));
    let command = "match --game amazons6 --engine cmd=./bot --engine random --depth 1 --timeout 600 --concurrency 2";
    let mut command = folder.command(&format!("{command} --sprt elo0=0 elo1=200 --watch --port 0"));
    let server = Server::of(Session::start(&mut command));
    let mut socket = server.socket("/live").unwrap();
    folder.write("go-on", "");
    let last = std::iter::from_fn(|| next_json(&mut socket)).last().unwrap();
    assert!(last["results"]["is_over"] == true && last["results"]["summary"]["sprt"]["accepted"] == "H1", "{last}");
    let mut states = last["boards"].as_object().unwrap().values().map(|board| &board["state"]);
    assert!(states.any(|state| state["result"] == "none" && state["reason"] == "not finished"), "{last}");
}
