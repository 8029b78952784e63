//! The engines of `kyudo serve --engine`, through their WebSockets.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::serve::{Server, next_json};
use crate::support::{Session, kyudo, run};

type Socket = WebSocket<TcpStream>;

fn request(task: &str, variant: &str, moves: &[String]) -> Value {
    let start = Session::new(&format!("--game {variant}")).query("fen");
    json!({"task": task, "variant": variant, "start": start, "moves": moves, "repetitions": 3, "options": {}})
}

/// All replies, up to the final one.
fn ask(socket: &mut Socket, request: &Value) -> Vec<Value> {
    socket.send(Message::text(request.to_string())).unwrap();
    let mut replies = vec![next_json(socket).unwrap()];
    while replies[replies.len() - 1].get("info").is_some() {
        replies.push(next_json(socket).unwrap());
    }
    replies
}

fn final_reply(socket: &mut Socket, request: &Value) -> Value {
    ask(socket, request).pop().unwrap()
}

#[test]
fn engines_of_every_protocol_play_each_other_and_take_moves_back() {
    let quick = "'args=--nodes 50' timemargin=60000";
    for (variant, engine) in [
        ("onitama", "nodes=50"),
        ("amazons6", "proto=ugi nodes=50"),
        ("amazons8x4", &format!("proto=botzone {quick}")),
        ("onitama", &format!("proto=codingame {quick}")),
        ("amazons", &format!("proto=gtp {quick}")),
        ("amazons", &format!("proto=sau {quick}")),
    ] {
        let server = Server::with(&format!("--engine name=guest {engine} --engine random"));
        assert_eq!(server.get("/engines"), r#"["guest","random"]"#);
        let (mut sockets, mut moves) =
            ([0, 1].map(|index| server.socket(&format!("/engines/{index}")).unwrap()), vec![]);
        for ply in 0..3 {
            let reply = final_reply(&mut sockets[ply % 2], &request("move", variant, &moves));
            moves.push(reply["move"].as_str().unwrap_or_else(|| panic!("{engine}: {reply}")).to_owned());
        }
        let again = final_reply(&mut sockets[0], &request("move", variant, &moves[..2]));
        let is_refused = again["failure"]["reason"].as_str().is_some_and(|reason| reason.contains("take back a move"));
        assert!(if engine.contains("sau") { is_refused } else { again["move"].is_string() }, "{engine}: {again}");
    }
}

#[test]
fn analysis_runs_until_it_is_stopped_and_obeys_the_options() {
    let server = Server::with("--engine name=twin option.Hash=3");
    let mut socket = server.socket("/engines/0").unwrap();
    let options = final_reply(&mut socket, &json!({"task": "options", "variant": "onitama"}))["options"].take();
    let named = |name| options.as_array().unwrap().iter().find(|option| option["name"] == name);
    assert_eq!((&named("Hash").unwrap()["value"], named("UCI_Variant")), (&json!("3"), None));

    let mut analysis = request("analyse", "onitama", &[]);
    analysis["options"] = json!({"MultiPV": "2", "UCI_ShowWDL": "true", "Clear Hash": ""});
    for _ in 0..2 {
        socket.send(Message::text(analysis.to_string())).unwrap();
        let second = std::iter::from_fn(|| next_json(&mut socket)).find(|reply| reply["info"]["multipv"] != 1).unwrap();
        assert!(second["info"]["multipv"] == 2 && second["info"]["chance"].is_f64(), "{second}");
        assert_eq!(final_reply(&mut socket, &json!({"task": "stop"})), json!({"move": null}));
    }
}

#[test]
fn the_page_can_name_no_program_and_no_path() {
    let server = Server::with("--engine depth=1");
    assert_eq!([server.socket("/engines/1").err(), server.socket("/engines/sh").err()], [Some(404), Some(400)]);
    assert_eq!(server.socket_from("http://example.com", "/engines/0").err(), Some(403));
    let mut socket = server.socket("/engines/0").unwrap();
    for (field, value, cause) in [
        ("options", json!({"tablebase path": "."}), "cannot be set from the page"),
        ("options", json!({"Hash": "1\nsetoption name Tablebase Path value ."}), "needs a number"),
        ("moves", json!(["ox:c1c2\nquit"]), "cannot play this game"),
        ("variant", json!("chess"), "cannot play"),
    ] {
        let mut bad = request("move", "onitama", &[]);
        bad[field] = value;
        let reply = final_reply(&mut socket, &bad);
        assert!(reply["failure"]["reason"].as_str().is_some_and(|reason| reason.contains(cause)), "{reply}");
    }
    assert!(final_reply(&mut socket, &request("move", "onitama", &[]))["move"].is_string());
}

#[cfg(unix)]
#[test]
fn a_failure_is_diagnosed_as_in_a_match_and_the_next_request_starts_anew() {
    use crate::support::{Folder, KYUDO, project_file};
    for (fault, reason, cause) in [("crash", "exit status: 3", "it ended"), ("illegal", "no amazon on a1", "its rules")]
    {
        let (folder, script) = (Folder::new(), project_file("tests/engines/faulty.sh"));
        let engine = format!("cmd=sh 'arg={}' arg={fault} 'arg={KYUDO}' depth=1", script.display());
        let server = Server::of(Session::start(&mut folder.command(&format!("serve --port 0 --engine {engine}"))));
        let (mut socket, request) = (server.socket("/engines/0").unwrap(), request("move", "amazons6", &[]));
        let failure = final_reply(&mut socket, &request)["failure"].to_string();
        assert!([reason, cause, "go depth 1", "replay"].iter().all(|part| failure.contains(part)), "{failure}");
        assert!(final_reply(&mut socket, &request)["move"].is_string());
    }
}

#[cfg(unix)]
#[test]
fn stop_never_restarts_an_engine_that_is_still_starting_or_stopping() {
    use crate::support::{Folder, KYUDO, wait_until};
    let folder = Folder::new();
    let wait = "case $line in uci | stop) echo >>$line; until rm go-on 2>/dev/null; do sleep 0.01; done;; esac";
    folder.write_script("slow", &format!("while read -r line; do {wait}; echo \"$line\"; done | '{KYUDO}'"));
    let server = Server::of(Session::start(&mut folder.command("serve --port 0 --engine cmd=./slow depth=1")));
    let (mut socket, stop) = (server.socket("/engines/0").unwrap(), json!({"task": "stop"}));
    for awaited in ["uci", "stop"] {
        socket.send(Message::text(request("analyse", "amazons6", &[]).to_string())).unwrap();
        if awaited == "stop" {
            assert!(next_json(&mut socket).unwrap()["info"].is_object());
            socket.send(Message::text(stop.to_string())).unwrap();
        }
        wait_until("the engine waits", || folder.path(awaited).exists());
        socket.send(Message::text(stop.to_string())).unwrap();
        // The answer to a ping shows that the server has taken the stop.
        socket.send(Message::Ping(Default::default())).unwrap();
        while !socket.read().unwrap().is_pong() {}
        folder.write("go-on", "");
        assert_eq!(final_reply(&mut socket, &stop), json!({"move": null}));
    }
    assert!(final_reply(&mut socket, &request("move", "amazons6", &[]))["move"].is_string());
    assert_eq!(folder.read("uci"), "\n");
}

#[test]
fn an_engine_that_cannot_be_used_is_refused_at_the_start() {
    for (engine, cause) in
        [("cmd=./absent", "cannot be started"), ("tc=1", "no clocks"), ("ponder", "only for matches")]
    {
        run(&mut kyudo(&format!("serve --port 0 --engine {engine}")), "").fails_with(cause);
    }
}
