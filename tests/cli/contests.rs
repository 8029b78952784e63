//! The dialects of Botzone, CodinGame, SAU and GTP. The arena and the bot are each checked against requests written from
//! the sites' descriptions, so that they cannot share a mistake.

use serde_json::{Value, json};

use crate::support::{Folder, KYUDO, Session, kyudo, run, tag};

const KEEP_RUNNING: &str = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<";
const AMAZONS_FEN: &str = "1q6/8/8/3*4/8/8/8/Q6* w";
const AMAZONS_ROWS: &str = ".b......\n........\n........\n...-....\n........\n........\n........\nw......-";
/// Blue's only win is the ox's step from c2 to c1.
const ONITAMA_FEN: &str = "4m/5/5/2p2/P1M2 b frog,eel ox,tiger rabbit";
const ONITAMA_ROWS: &str = "....B\n.....\n.....\n..b..\nw.W..";

fn bot(site: &str, input: &str) -> String {
    run(&mut kyudo(&format!("bot {site} --nodes 300")), input).success()
}

/// Plays one game from `opening`, with the script `bot` as `side` against the random mover.
fn host(game: &str, protocol: &str, opening: &str, script: &str, side: usize) -> (Folder, String) {
    let folder = Folder::new();
    folder.write_script("bot", script);
    folder.write("opening", opening);
    let mut engines = [format!("--engine cmd=./bot proto={protocol} st=2"), "--engine random".into()];
    engines.rotate_left(side);
    folder
        .run(&format!("match --game {game} --games 1 --openings opening --pgn g.pgn {}", engines.join(" ")))
        .success();
    let record = folder.games(&["g.pgn"]).remove(0);
    (folder, record)
}

fn turn(numbers: [i8; 6]) -> Value {
    ["x0", "y0", "x1", "y1", "x2", "y2"].into_iter().zip(numbers).collect()
}

#[test]
fn kyudo_plays_itself_through_each_dialect() {
    for (game, bots) in [
        ("amazons8x4", "proto=botzone 'args=--nodes 50'"),
        ("amazons8x4", "proto=botzone 'args=--nodes 50 --keep-running'"),
        ("amazons8x4", "proto=botzone-json 'args=--nodes 50'"),
        ("amazons8x4", "proto=botzone-json 'args=--nodes 50 --keep-running'"),
        ("amazons8x4", "proto=codingame 'args=--nodes 50'"),
        ("onitama", "proto=codingame 'args=--nodes 50'"),
        ("amazons", "proto=sau 'args=--nodes 50'"),
        ("amazons", "proto=gtp 'args=--nodes 50'"),
    ] {
        let report = Folder::new().run(&format!("match --game {game} --games 2 --each {bots} st=30 --json")).json();
        let forfeits: Vec<_> = [0, 1].map(|index| &report["engines"][index]["forfeits"]).into();
        assert_eq!((&report["games"], forfeits), (&json!(2), vec![&json!({}); 2]), "{bots}");
    }
}

#[test]
fn a_simple_botzone_bot_may_read_to_the_end_and_gets_its_data_back() {
    let script = "cat >request; head -1 request >turn; cp request request$(cat turn)
        echo '0 2 1 2 1 3 seventh'; echo debug; echo my data; echo global; echo more";
    let (folder, record) = host("amazons8x4", "botzone", "startpos moves c1c6,c6d6 f8f7,f7f8", script, 0);
    assert_eq!(folder.read("request2"), "2\n-1 -1 -1 -1 -1 -1\n2 0 2 5 3 5\n5 7 5 6 5 7\n\n\n");
    assert!(record.contains("a3b3,b3b4") && folder.read("request3").ends_with("\nmy data\nglobal\nmore\n"), "{record}");
}

#[test]
fn a_json_botzone_bot_is_hosted_for_one_turn_or_for_the_game() {
    let answer = json!({ "response": turn([5, 7, 5, 6, 5, 7]), "data": "kept", "debug": "x" });
    let read = |folder: &Folder| -> Vec<Value> {
        let requests = folder.read("requests");
        requests.lines().rev().take(2).map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let opening = "startpos moves c1c6,c6d6";
    let (folder, record) = host("amazons8x4", "botzone-json", opening, &format!("cat >>requests; echo '{answer}'"), 1);
    let [second, first] = &read(&folder)[..] else { panic!() };
    assert_eq!((&first["requests"], &first["responses"]), (&json!([turn([2, 0, 2, 5, 3, 5])]), &json!([])));
    assert_eq!((&second["responses"], &second["data"]), (&json!([answer["response"]]), &json!("kept")));
    assert!(record.contains("f8f7,f7f8"), "{record}");

    let script = format!("while read -r line; do echo \"$line\" >>requests; echo '{answer}\n{KEEP_RUNNING}'; done");
    let [second, first] = &read(&host("amazons8x4", "botzone-json", opening, &script, 1).0)[..] else { panic!() };
    assert!(first["requests"].is_array() && second["x0"].is_i64() && second["y2"].is_i64(), "{first} {second}");
}

#[test]
fn a_forfeit_says_when_a_bot_ignores_the_opening() {
    let folder = Folder::new();
    folder.write_script("bot", "echo 2 0 2 1 2 2");
    folder.write("opening", "startpos moves c1c6,c6d6 f8f7,f7f8");
    let text =
        folder.run("match --game amazons8x4 --games 1 --openings opening --engine cmd=./bot proto=botzone").stderr;
    assert!(text.contains("may ignore the opening's moves") && text.contains("--plies 0"), "{text}");
    folder.write_script("bot", "exit 1");
    let text = folder.run("match --game amazons8x4 --games 1 --engine cmd=./bot proto=botzone").stderr;
    assert!(text.contains("exit status: 1") && !text.contains("--plies"), "{text}");
}

#[test]
fn an_answer_that_the_site_would_refuse_forfeits() {
    for (game, protocol, opening, answer, form) in [
        ("amazons8x4", "botzone", "startpos", "c1c6,c6d6", "six coordinates"),
        ("amazons8x4", "botzone-json", "startpos", "2 0 2 5 3 5", "response"),
        ("amazons8x4", "codingame", "startpos", "c1c6,c6d6", "d8d1d7"),
        ("onitama", "codingame", "2m2/5/5/5/2M2 w tiger,eel ox,frog rabbit", "C1C3", "15 C1C3"),
    ] {
        let record = host(game, protocol, opening, &format!("echo '{answer}'"), 0).1;
        assert!(tag(&record, "Termination") == "illegal move" && tag(&record, "Reason").contains(form), "{record}");
    }
}

#[test]
fn kyudo_as_a_bot_is_told_its_time() {
    let bot = "--engine proto=botzone movetime=10 timemargin=20000";
    let folder = Folder::new();
    folder
        .run(&format!("match --game amazons8x4 --games 1 {bot} --engine random --maxmoves 2 --plies 0 --pgn g.pgn"))
        .success();
    assert!(tag(&folder.read("g.pgn"), "WhiteSettings").contains("--movetime=7"), "{}", folder.read("g.pgn"));
    let bot = "--engine proto=sau tc=0.1 timemargin=20000";
    folder.run(&format!("match --game amazons --games 1 {bot} --engine random --maxmoves 2 --pgn sau.pgn")).success();
    assert!(tag(&folder.read("sau.pgn"), "WhiteSettings").contains("--time=0.1"), "{}", folder.read("sau.pgn"));
}

#[test]
fn kyudo_answers_botzone_in_the_form_that_it_is_asked_in() {
    let is_legal = |numbers: Vec<u8>| {
        let squares: Vec<_> =
            numbers.chunks(2).map(|at| format!("{}{}", char::from(b'a' + at[0]), at[1] + 1)).collect();
        let mut engine = Session::new("--game amazons8x4");
        engine.send("position startpos moves c1c6,c6d6 f8f7,f7f8");
        engine.query("moves").contains(&format!("{0}{1},{1}{2}", squares[0], squares[1], squares[2]))
    };
    let words = bot("botzone", "2\r\n-1 -1 -1 -1 -1 -1\r\n2 0 2 5 3 5\r\n5 7 5 6 5 7\r\n");
    assert!(is_legal(words.split_whitespace().map(|word| word.parse().unwrap()).collect()), "{words}");
    let request =
        json!({ "requests": [turn([-1; 6]), turn([5, 7, 5, 6, 5, 7])], "responses": [turn([2, 0, 2, 5, 3, 5])] });
    let output = bot("botzone --keep-running", &format!("{request}\n"));
    let (answer, rest) = output.split_once('\n').unwrap();
    let answer = &serde_json::from_str::<Value>(answer).unwrap()["response"];
    assert!(is_legal(["x0", "y0", "x1", "y1", "x2", "y2"].map(|name| answer[name].as_u64().unwrap() as u8).into()));
    assert_eq!(rest.trim_end(), KEEP_RUNNING);
    run(&mut kyudo("bot botzone"), "1\n0 0 1 1 2 2\n").fails_with("no amazon on a1");
}

#[test]
fn a_codingame_amazons_bot_is_shown_the_board() {
    let script = "head -n 12 >request; echo 'a1a2a3 msg hello'; exec sleep 9";
    let (folder, record) = host("amazons8x4", "codingame", AMAZONS_FEN, script, 0);
    let mut engine = Session::new("--game amazons8x4");
    engine.send(&format!("position fen {AMAZONS_FEN}"));
    let count = engine.query("moves").split(' ').count();
    assert_eq!(folder.read("request"), format!("8\nw\n{AMAZONS_ROWS}\nnull\n{count}\n"));
    assert!(record.contains("a1a2,a2a3"), "{record}");
    let answer = bot("codingame", &format!("8\nb\n{AMAZONS_ROWS}\na2a1h1\n99\n"));
    assert!(answer.starts_with("b8") && answer.trim_end().len() == 6, "{answer}");
}

#[test]
fn codingame_starts_are_random_and_the_same_after_a_half_turn() {
    let folder = Folder::new();
    folder.write_script("bot", "read -r _; while read -r line; do case $line in [0-9]*) echo random; esac; done");
    folder.run("match --game amazons8x4 --games 4 --each cmd=./bot proto=codingame st=30 --pgn g.pgn").success();
    let games = folder.games(&["g.pgn"]);
    assert_ne!(tag(&games[0], "FEN"), tag(&games[2], "FEN"));
    for game in &games {
        let board = tag(game, "FEN").split(' ').next().unwrap();
        let turned: String = board.replace('q', "x").replace('Q', "q").replace('x', "Q").chars().rev().collect();
        assert_eq!((board, board.matches('Q').count(), tag(game, "Termination")), (&*turned, 4, "normal"));
    }
}

#[test]
fn a_codingame_onitama_bot_is_shown_the_cards_in_the_boards_directions() {
    let script = "head -n 19 >request; echo '7 C2C1'; exec sleep 9";
    let (folder, record) = host("onitama", "codingame", ONITAMA_FEN, script, 1);
    let request = folder.read("request");
    let lines: Vec<_> = request.lines().collect();
    assert_eq!(lines[..6].join("\n"), format!("1\n{ONITAMA_ROWS}"));
    let cards = [
        "0 0 -1 1 -1 -1 1 0 0 0",
        "0 2 -2 0 -1 1 1 -1 0 0",
        "1 7 0 -1 0 1 -1 0 0 0",
        "1 15 0 1 0 -2 0 0 0 0",
        "-1 9 1 1 -1 -1 -2 0 0 0",
    ];
    let moves = ["7 C2C1", "7 E5E4", "7 C2C3", "7 C2B2", "7 E5D5", "15 C2C3", "15 E5E3"];
    assert_eq!((&lines[6..11], lines[11], &lines[12..]), (&cards[..], "7", &moves[..]));
    assert_eq!(tag(&record, "Result"), "0-1");
    let request = format!("1\n{ONITAMA_ROWS}\n{}\n7\n{}\n", cards.join("\n"), moves.join("\n"));
    assert_eq!(bot("codingame", &request), "7 C2C1\n");
}

#[test]
fn a_codingame_hand_ends_with_the_card_that_was_taken_last() {
    let opening = "fen ppmpp/5/5/5/PPMPP w crab,tiger eel,ox boar moves crab:a1a2 eel:a5b4";
    let (folder, _) = host("onitama", "codingame", opening, "head -n 11 >request", 0);
    let request = folder.read("request");
    let cards: Vec<_> =
        request.lines().skip(6).map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(cards, ["0 15", "0 4", "1 7", "1 6", "-1 0"]);
}

#[test]
fn codingame_has_no_draw_by_repetition() {
    // Each bot moves its master to and fro in its corner.
    let bot = "read -r _; while read -r _; do for _ in 1 2 3 4 5 6 7 8 9; do read -r _; done; read -r count; moves=
        while [ $count -gt 0 ]; do read -r move; count=$((count - 1))
            case $move in *[AB]1[AB]1 | *[DE]5[DE]5) moves=${moves:-$move} ;; esac; done; echo \"$moves\"; done";
    let folder = Folder::new();
    folder.write_script("bot", bot);
    let command = "match --game onitama --games 1 --openings opening --each cmd=./bot proto=codingame st=30";
    folder.write("opening", "4m/5/5/5/M4 w boar,elephant goose,rooster horse");
    folder.run(&format!("{command} --pgn site.pgn")).success();
    let game = folder.read("site.pgn");
    assert_eq!((tag(&game, "Termination"), game.matches('{').count()), ("adjudication", 200), "{game}");
    folder.run(&format!("{command} --repetitions 3 --pgn ours.pgn")).success();
    assert_eq!(tag(&folder.read("ours.pgn"), "Reason"), "the position occurred 3 times");
}

#[test]
fn a_json_botzone_bot_is_told_its_limits_which_depend_on_its_language() {
    let folder = Folder::new();
    let answer = json!({ "response": turn([2, 0, 2, 5, 3, 5]) });
    for (command, own, milliseconds) in [
        ("bot", "", 1000),
        ("bot.py", "", 6000),
        ("python3.11", "", 6000),
        ("java", "", 3000),
        ("node", "", 2000),
        ("bot.py", "st=5", 5000),
    ] {
        folder.write_script(command, &format!("cat >>requests; echo '{answer}'"));
        folder.write("g.pgn", "");
        let bot = format!("--engine cmd=./{command} proto=botzone-json timemargin=30000 {own}");
        folder.run(&format!("match --game amazons8x4 --games 1 --plies 0 {bot} --engine random --pgn g.pgn")).success();
        assert_eq!(tag(&folder.read("g.pgn"), "WhiteLimits"), format!("movetime {milliseconds}"), "{command}");
        let requests = folder.read("requests");
        let limits = requests.lines().rev().take(2).map(|line| serde_json::from_str::<Value>(line).unwrap());
        let limits: Value = limits.map(|request| json!([request["time_limit"], request["memory_limit"]])).collect();
        assert_eq!(limits, json!([[milliseconds, 512], [2 * milliseconds, 512]]), "{command}");
    }
}

#[test]
fn a_sau_bot_is_told_each_move_and_may_print_other_lines() {
    let script = r#"while read -r line; do echo "$line" >>heard; echo thinking
        case $line in name?) printf 'name bot\r\n';; 'new black') echo move DJDEGB;; move*) echo move ZZZZZZ;; esac; done"#;
    let (folder, record) = host("amazons", "sau", "startpos", script, 0);
    assert!(record.contains("1. d1d6,d6g9") && tag(&record, "Reason").contains("'ZZZZZZ'"), "{record}");
    assert!(folder.read("heard").starts_with("name?\nnew black\nmove "));
    let (folder, _) = host("amazons", "sau", "startpos", script, 1);
    assert!(folder.read("heard").starts_with("name?\nnew white\nmove "));

    // A bot that exits at `end` is restarted, and does not forfeit the next game.
    folder.write_script("bot", &format!("sed -u /^end/q | '{KYUDO}' bot sau --nodes 1"));
    let games = "match --game amazons --games 2 --maxmoves 2 --engine cmd=./bot proto=sau --engine random --json";
    assert_eq!(folder.run(games).json()["pairings"][0]["draws"], 2);
    folder.run("match --game amazons --engine proto=sau --plies 2").fails_with("cannot be given an opening");
    folder.run("match --game amazons8 --engine proto=sau").fails_with("only for --game amazons");
}

#[test]
fn a_gtp_bot_is_told_the_opening_square_by_square_and_may_resign() {
    let script = r#"set -- K4 K5 K6 resign; while read -r line; do echo "$line" >>heard
        case $line in genmove*) printf '= %s\n\n' $1; shift;; time*) printf '? no\n\n';; *) printf '=\n\n';; esac; done"#;
    let (folder, record) = host("amazons", "gtp", "startpos moves g1g7,g7d7", script, 1);
    let start = "boardsize 10\ntime_settings 0 0.666 1\nclear_board\nplay b G10\nplay w G4\nplay b D4\n";
    assert!(folder.read("heard").starts_with(&format!("{start}genmove w\ngenmove b\ngenmove w\nplay b ")));
    assert!(record.contains("j7j6,j6j5"), "{record}");
    assert_eq!([tag(&record, "Termination"), tag(&record, "Result")], ["resignation", "1-0"]);
}

#[test]
fn the_sau_platform_gets_its_flags_from_the_environment() {
    let answer = |flags| run(kyudo("").env("KYUDO_SAU_FLAGS", flags), "new black\n");
    assert_eq!(answer("--nodes 50").success(), run(&mut kyudo("bot sau --nodes 50"), "new black\n").success());
    answer("--time soon").fails_with("in KYUDO_SAU_FLAGS");
}
