//! The HTTP and WebSocket interface of `kyudo serve`. The page itself is tested in `tests/browser`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

use crate::support::{Folder, PATIENCE, Session, kyudo, project_file, run, wait_until};

pub struct Server {
    pub process: Session,
    host: String,
}

impl Server {
    fn start() -> Self {
        Self::with("")
    }

    pub fn with(flags: &str) -> Self {
        Self::of(Session::new(&format!("serve --port 0 {flags}")))
    }

    pub fn of(mut process: Session) -> Self {
        let host = process.until("kyudo is s")[0].split('/').nth(2).unwrap().into();
        Self { process, host }
    }

    /// The body of the answer.
    pub fn get(&self, path: &str) -> String {
        self.request(&format!("GET {path} HTTP/1.1\r\nHost: localhost"), b"").split_once("\r\n\r\n").unwrap().1.into()
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    fn request(&self, head: &str, body: &[u8]) -> String {
        let (mut stream, mut response) = (self.connect(), Vec::new());
        write!(stream, "{head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).unwrap();
        // A server that refuses need not read to the end.
        stream.write_all(body).ok();
        stream.read_to_end(&mut response).ok();
        String::from_utf8(response).unwrap()
    }

    /// The body of the answer.
    fn post(&self, path: &str, body: &str) -> String {
        let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json");
        self.request(&head, body.as_bytes()).split_once("\r\n\r\n").unwrap().1.into()
    }

    /// The socket, or the status with which it was refused.
    pub fn socket_from(&self, origin: &str, path: &str) -> Result<WebSocket<TcpStream>, u16> {
        let mut request = format!("ws://{}{path}", self.host).into_client_request().unwrap();
        request.headers_mut().insert("Origin", origin.parse().unwrap());
        tungstenite::client(request, self.connect()).map(|(socket, _)| socket).map_err(|error| match error {
            HandshakeError::Failure(Error::Http(response)) => response.status().as_u16(),
            error => panic!("{error}"),
        })
    }

    pub fn socket(&self, path: &str) -> Result<WebSocket<TcpStream>, u16> {
        self.socket_from(&format!("http://{}", self.host), path)
    }
}

pub fn next_json(socket: &mut WebSocket<TcpStream>) -> Option<Value> {
    socket.read().ok()?.to_text().ok()?.parse().ok()
}

fn answer(socket: &mut WebSocket<TcpStream>, message: &str) -> Option<String> {
    socket.send(Message::text(message)).ok()?;
    Some(socket.read().ok().filter(Message::is_text)?.into_text().ok()?.to_string())
}

#[test]
fn only_its_own_page_on_loopback_is_served() {
    let server = Server::start();
    assert!(server.host.starts_with("127.0.0.1:"));
    let page = server.request(&format!("GET / HTTP/1.1\r\nHost: {}", server.host), b"");
    assert!(page.starts_with("HTTP/1.1 200") && page.contains("default-src 'self'") && page.contains("<title>kyudo"));
    for host in ["example.com", "localhost.example.com:80", "127.0.0.1:80@example.com"] {
        assert!(server.request(&format!("GET / HTTP/1.1\r\nHost: {host}"), b"").contains("foreign Host"), "{host}");
    }
    for origin in ["http://example.com", "null", "http://127.0.0.1:1"] {
        assert_eq!(server.socket_from(origin, "/engine").err(), Some(403), "{origin}");
    }
    assert!(server.request("GET /../Cargo.toml HTTP/1.1\r\nHost: localhost", b"").starts_with("HTTP/1.1 404"));
}

#[test]
fn threads_memory_and_sizes_are_limited() {
    let server = Server::start();
    let mut socket = server.socket("/engine").unwrap();
    for line in [
        "setoption name Threads value 5",
        "#\r\u{feff}SETOPTION name\thash value +257",
        "setoption name Tablebase  Men value 6",
        "setoption name Tablebase Path value .",
    ] {
        assert!(answer(&mut socket, line).unwrap().starts_with("info string ERROR: this server allows"), "{line}");
    }
    assert_eq!(answer(&mut socket, "setoption name Threads value 2\nisready").unwrap(), "readyok");
    assert_eq!(answer(&mut socket, &"x".repeat(300_000)), None);
    assert!(
        server
            .request("POST /pgn/read HTTP/1.1\r\nHost: localhost", &vec![b' '; (16 << 20) + 1])
            .starts_with("HTTP/1.1 413")
    );
}

#[test]
fn engines_are_limited_and_end_with_their_sockets() {
    let server = Server::start();
    let mut sockets: Vec<_> = (0..8).map(|_| server.socket("/engine").unwrap()).collect();
    assert_eq!(server.socket("/engine").err(), Some(503));
    assert!(answer(&mut sockets[7], "go infinite").unwrap().starts_with("info"));
    sockets.pop();
    // A slot is freed only after its engine's process has exited.
    wait_until("a place is free", || server.socket("/engine").is_ok());
}

#[test]
fn the_engine_uses_the_weights_and_the_instruction_set_given() {
    let (folder, size) =
        (Folder::new(), std::fs::metadata(project_file("src/onitama/eval/weights.bin")).unwrap().len());
    folder.write("zeros.bin", vec![0; size as usize]);
    let server =
        Server::with(&format!("--game onitama --simd scalar --weights '{}'", folder.path("zeros.bin").display()));
    assert_eq!(answer(&mut server.socket("/engine").unwrap(), "eval").unwrap(), "Evaluation: +0 cp for Red (scalar)");
}

#[test]
fn each_game_of_a_file_is_given_with_all_its_text_and_its_flaws() {
    let file = "{first}\n[Round \"1\"]\n1. a !? (b) 1-0 {late}\n\n[Round \"2\"]\n1. b\n\n(;FF[4]GM[18];B[djdegb]BM[1])";
    let response = Server::start().request("POST /pgn/read HTTP/1.1\r\nHost: localhost", file.as_bytes());
    let read: serde_json::Value = serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
    let (flawed, valid) = (&read["games"][0], &read["games"][1]);
    assert_eq!(flawed["pgn"], "[Round \"1\"]\n\n{first} 1. a $5 {late} (1. b) 1-0\n\n");
    assert!(flawed["flaw"].as_str().unwrap().starts_with("game 1, line 3: ply 1: cannot read the move 'a'"), "{read}");
    assert!(valid["flaw"].is_null() && valid["pgn"].as_str().unwrap().ends_with("1. d1d6,d6g9 $2 *\n\n"), "{read}");
    assert!(read["problem"].as_str().unwrap().starts_with("game 2, line 5"), "{read}");
    assert_eq!((&valid["number"], &valid["line"]), (&json!(3), &json!(8)));
}

#[test]
fn a_game_is_given_with_the_review_that_it_holds() {
    let file = std::fs::read_to_string(project_file("tests/data/review-format-2.pgn")).unwrap();
    let read = Server::start().post("/pgn/read", &format!("(;GM[18];B[djdegb])\n{file}")).parse::<Value>().unwrap();
    let (plain, reviewed) = (&read["games"][0], &read["games"][1]);
    assert_eq!(plain.get("review"), Some(&Value::Null));
    let judged = reviewed["review"]["moves"].as_array().unwrap();
    assert_eq!(Value::from_iter(judged.iter().map(|judged| judged["move"].clone())), reviewed["moves"]);
    assert!(judged.iter().any(|judged| judged["fault"].is_string() && judged["better"]["line"][0].is_string()));
}

#[test]
fn several_records_are_written_as_one_file() {
    let record = |ply| json!({"tags": [["Variant", "amazons"]], "main": {"plies": [ply]}, "result": "none"});
    // The list around the records must leave room for variations of the greatest depth.
    let ply = json!({"move": "d1d6,d6g9", "marks": [1]});
    let nested = (0..30).fold(ply.clone(), |inner, _| json!({"move": "d1d7,d7g7", "variations": [{"plies": [inner]}]}));
    let (server, mut records) = (Server::start(), [record(ply), record(nested)]);
    let alone = records.each_ref().map(|record| server.post("/pgn/write", &json!({"record": record}).to_string()));
    let written = server.post("/pgn/write", &json!({"records": records}).to_string());
    assert!(written.matches("d1d6,d6g9").count() == 2 && written == alone.concat(), "{written}");
    records[1]["main"]["plies"][0]["move"] = json!("a1a2,a2a3");
    assert!(server.post("/pgn/write", &json!({"records": records}).to_string()).starts_with("Record 2: ply 1"));
}

#[test]
fn a_file_of_countless_records_is_refused() {
    let server = Server::start();
    for line in ["*\n", "(;GM[1])\n"] {
        let response = server.request("POST /pgn/read HTTP/1.1\r\nHost: localhost", line.repeat(200_000).as_bytes());
        assert!(response.starts_with("HTTP/1.1 413") && response.contains("at most 100000 records"), "{response:.200}");
    }
}

#[test]
fn a_socket_is_closed_with_a_frame_from_either_side() {
    let server = Server::start();
    let mut socket = server.socket("/engine").unwrap();
    socket.close(None).unwrap();
    assert!(matches!(socket.read(), Ok(Message::Close(_))));
    for (message, code) in [(Message::text("quit"), 1000), (Message::binary(vec![1]), 1003)] {
        let mut socket = server.socket("/engine").unwrap();
        socket.send(message).unwrap();
        assert!(matches!(socket.read(), Ok(Message::Close(Some(frame))) if u16::from(frame.code) == code));
    }
}

#[test]
fn a_review_is_that_of_the_command_line_and_a_bad_record_is_refused() {
    let (server, game) = (Server::start(), "[FEN \"1q1q1/q3q/Q3Q/1Q1Q1 w\"] 1. b1b2,b2b1 {Mine.} b4b3,b3b4 *");
    let record = server.post("/pgn/read", game).parse::<Value>().unwrap()["games"][0]["record"].take();
    let review = |record: &Value| {
        let mut socket = tungstenite::client(format!("ws://{}/review", server.host), server.connect()).unwrap().0;
        socket.send(Message::text(record.to_string())).unwrap();
        let news = std::iter::from_fn(|| next_json(&mut socket));
        news.last().unwrap()
    };
    let written = server.post("/pgn/write", &json!({"record": review(&record)["record"]}).to_string());
    assert_eq!(written, run(&mut kyudo("analyse -"), game).success());

    let bad = json!({"tags": [["a \"b\"] [Result", "1-0"]], "main": {"plies": []}, "result": "none"});
    assert!(review(&bad)["problem"].as_str().unwrap().contains("is no name for a tag"));
    assert!(server.post("/pgn/write", &json!({"record": bad}).to_string()).contains("is no name for a tag"));
}

#[test]
fn a_state_is_written_into_the_record_that_it_goes_on_from() {
    let mut engine = Session::new("");
    engine.send("position fen Q2q/***1 w moves a2b2,b2c2 d2d1,d1d2");
    let (state, pgn) = (engine.query("state").parse::<Value>().unwrap(), "[White \"a\"] 1. a2b2,b2c2 {Mine.} *");
    let game = json!({"state": state, "players": ["a", "b"], "pgn": pgn, "variations": [["a2b2,b2a2"]]});
    let server = Server::start();
    let written = server.post("/pgn/write", &game.to_string());
    let other = game.to_string().replace("1. a2b2,b2c2", "1. a2c2,c2b2");
    assert!(server.post("/pgn/write", &other).contains("no record that the state goes on from"));
    assert_eq!(written, "[White \"a\"]\n\n1. a2b2,b2c2 {Mine.} (1. a2b2,b2a2) 1... d2d1,d1d2 *\n\n");
}

#[test]
fn a_busy_port_gets_a_clear_message() {
    let server = Server::start();
    let port = server.host.rsplit(':').next().unwrap();
    run(&mut kyudo(&format!("serve --port {port}")), "").fails_with(&format!("port {port}: it is in use"));
}
