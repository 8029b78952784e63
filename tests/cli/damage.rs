//! Records that are bad, cut short or run together: each is named, and reading goes on at the next line that starts one.

use crate::formats::{SAMPLES, convert, movetext, pgn, sample};

const GAPS: [&str; 4] = ["", " ", "\n", "\n\n"];

/// Each way in which a record can begin.
const LATER_GAMES: [&str; 9] = [
    "[Event \"Cup\"]\n[White \"Cy\"]\n[Variant \"amazons\"]\n\n1. d1d7,d7g7 {Bold.} *",
    r#"[Event "The \"Cup\""] [White "Cy"] [Variant "amazons"] 1. d1d7,d7g7 *"#,
    r"(;AP[a\:b]GM[18]EV[Cup]PB[Cy];B[djddgd]C[Bold.])",
    "(\n;\nEV[Cup]\nPB[Cy]\n;W[d1-d7/g7])",
    "#[AM][Cy][Di][先手胜][][Cup];\n1 d1d7(g7)",
    r#"{"players": ["C\u0079"], "logs": [{"output": {"display": {"winner": 0}}}]}"#,
    r#"[{"output": {"display": {"winner": 0, "err": "Cy's doing"}}}]"#,
    r#"[{"players": ["Cy"], "logs": [{"output": {}}]}]"#,
    "{\n  \"usernames\": {\"red\": \"Cy\"},\n  \"startingCards\": {\"red\": [\"ox\", \"eel\"], \"blue\": [\"boar\", \"horse\"], \"side\": \"crab\"},\n  \"moves\": []\n}",
];

#[test]
fn a_record_that_is_cut_anywhere_costs_none_on_later_lines() {
    let own = pgn(sample("standard.sgf"));
    let samples = SAMPLES.map(|(name, ..)| String::from_utf8_lossy(&sample(name)).into_owned());
    for later in LATER_GAMES {
        let expected = pgn(later);
        for (whole, gap) in samples.iter().chain([&own]).flat_map(|whole| ["\n", "\n\n"].map(|gap| (whole, gap))) {
            for cut in (1..=whole.len()).filter_map(|length| whole.get(..length)) {
                let text = [cut, gap, later].concat();
                let mut records = kyudo::Records::new(text.as_bytes());
                let read = Vec::from_iter(std::iter::from_fn(|| records.next_standard()));
                let written = Vec::from_iter(read.iter().flatten().map(|(record, _)| record.to_string()));
                // In a comment, a value or a list, the later game may be a valid part of the first.
                let is_open = |[open, close]: [char; 2]| cut.rfind(open) > cut.rfind(close);
                let is_inside = is_open(['{', '}']) || is_open(['[', ']']) || cut.trim_end().ends_with("\"logs\":");
                if is_inside && matches!(read[..], [Ok(_)]) {
                    continue;
                }
                assert!(written.last() == Some(&expected), "{text}");
                // Only the championship's records have no sign at their end.
                let may_be_whole = cut.trim_end() == whole.trim_end() || cut.starts_with('#');
                assert!(may_be_whole || written.len() == 1 && read.len() > 1, "{text}");
            }
        }
    }
}

#[test]
fn a_game_of_sgf_is_found_after_a_fault_whichever_property_comes_first() {
    let bad = "(;GM[18];B[djdegb]?\n(;W[gabfjf])\n(;C[Or:];W[adcdcc]))\n";
    for root in ["GN[a]\nGM[18]", "RU[a]\nGM[18]", "C[a]GM[18]"] {
        let game = format!("(;{root};B[djdegb])");
        let finished = convert("", [bad, &game].concat());
        assert_eq!((finished.stderr.lines().count(), finished.stdout), (2, pgn(game)), "{root}");
    }
}

#[test]
fn a_bracket_that_is_left_open_costs_no_later_game() {
    let game = pgn("[Variant \"amazons\"] 1. d1d6,d6g9 *");
    let cut = game.replace(" *", " {cut");
    let finished = convert("", [&cut, &game].map(String::as_str).concat().repeat(20));
    finished.fails_with("game 39, line 506: the '{' is never closed");
    assert_eq!((finished.stderr.lines().count(), finished.stdout), (21, game.repeat(20)));

    // The comment is given up where the record passes its limit.
    let long = pgn(format!("[Event \"{}\"] [Variant \"amazons\"] *", "x".repeat(100_000))).repeat(50);
    let finished = convert("", cut + &long);
    finished.fails_with("game 1, line 1: the record has more than 4 MiB");
    assert!(finished.stdout == long);
}

#[test]
fn whole_files_without_a_last_line_break_may_be_joined() {
    let games = SAMPLES.map(|(name, ..)| sample(name).trim_ascii_end().to_vec());
    let pairs = games.iter().flat_map(|first| games.iter().map(move |second| [first, second]));
    let (mut file, mut expected) = (Vec::new(), String::new());
    for [first, second] in pairs {
        file.extend([first, second, &b"\n"[..]].concat());
        expected.extend([pgn(first), pgn(second)]);
    }
    assert_eq!(pgn(file), expected);
    let (first, second) = ("[FEN \"Q2q w\"] 1-0", LATER_GAMES[0]);
    assert_eq!(pgn([first, "\u{feff}", second].concat()), pgn(first) + &pgn(second));
}

#[test]
fn a_text_that_is_properly_closed_may_quote_any_record() {
    let words = |text: &str| text.replace('{', "(").replace('}', ")").split_whitespace().collect::<String>();
    let unclosed = ["(;GM[18", "#[AM", "[Event \"x\"", "Event \"x\"", "{\"a\": [1", "a;B[b", "{\"a\": {\"b\": 1}}"];
    for quoted in LATER_GAMES.into_iter().chain(unclosed) {
        for text in [quoted.to_owned(), format!("see{quoted}"), format!("see\n\n{quoted}")] {
            let log = serde_json::json!({"players": [text, text], "logs": [{"output": {}}]});
            let (as_pgn, as_sgf) = (pgn(log.to_string()), convert("--to sgf", log.to_string()).success());
            let records = kyudo::Records::new(as_pgn.as_bytes());
            let names = Vec::from_iter(records.map(|record| record.unwrap().tag("Black").map(String::from)));
            assert_eq!((names, pgn(&as_sgf)), (vec![Some(text.replace('\n', " "))], as_pgn));

            let noted = pgn(as_sgf.replace("PW[", "C["));
            assert_eq!(words(&movetext(&noted)), words(&format!("{{{text}}} *")));
            assert_eq!(pgn(&noted), noted);
        }
    }
    let long = format!("[FEN \"Q2q w\"] {{see[Event \"x\"]\n{}}} *", "words and words\n".repeat(10_000));
    assert!(movetext(&pgn(long)).starts_with("{see[Event \"x\"] words"));
    assert_eq!(movetext(&pgn("[FEN \"Q2q w\"] {\"eval\": 1} ; (;GM[18])\n*")), "{\"eval\": 1 (;GM[18])} *");
    assert_eq!(movetext(&pgn("Q2q w # [Event \"x\"]")), "{[Event \"x\"]} *");
    assert_eq!(movetext(&pgn("(;GM[18]C[see [Event \"x\"];B[djdegb])")), "{see [Event \"x\"} 1. d1d6,d6g9 *");
    for remark in ["W[hite] to play", "cf [1] (Ann)", "by [Ann]", "ECO[A00]", "the set {a, b"] {
        let finished = convert("", format!("; {remark}\n[FEN \"Q2q w\"] *"));
        assert_eq!(
            (finished.stderr, movetext(&finished.stdout)),
            ("".into(), format!("{{{}}} *", remark.replace('{', "(")))
        );
    }
    for values in ["C[Nice \"move\"]KGSDE[aa]", "AN[Ann \"A\"][Bob]", "C[{\"eval\": 1}]LZOP[x]", "C[good; A[1]"] {
        assert!(pgn(format!("(;GM[18]{values};B[djdegb])")).contains("d1d6,d6g9"));
    }
    for end in ["", ";", " ;", "[][The \"Cup\"]", "; see [note \"x\"]"] {
        let read = pgn(format!("#[AM][Team \"A\"][b [1]][先手胜]{end}\n1 d1d6(g9)"));
        assert!(
            read.contains("[White \"Team \\\"A\\\"\"]\n[Black \"b [1]\"]\n[Result \"1-0\"]") && read.contains("d6g9")
        );
    }
}

#[test]
fn what_is_left_over_after_an_sgf_game_is_named_and_does_not_cost_it() {
    let game = "(;GM[18];B[djdegb])";
    for (stray, gap) in [
        ";W[gabfjf])",
        "))",
        ")\n);C[1/2/3])",
        ";EV[a];W[d1-d6/g9](;B[a])(;B[b]))",
        ";W[gabfjf]",
        ");W[gabfjf]C[a\n)\n])",
    ]
    .into_iter()
    .flat_map(|stray| GAPS.map(|gap| (stray, gap)))
    {
        let finished = convert("", [game, gap, stray, "\n", game].concat());
        finished.fails_with("stands outside any game; the one before may have ended too soon");
        assert_eq!((finished.stderr.lines().count(), finished.stdout), (2, pgn(game).repeat(2)), "{stray}");
    }
}

#[test]
fn moves_without_tags_begin_a_game_only_with_the_first() {
    let moves = "1. d1d6,d6g9 g10b5,b5j5";
    for whole in [moves, "#[AM][a][b]\n1 d1d6(g9)"] {
        assert_eq!(pgn(format!("{whole}\n{moves}")), pgn(whole) + &pgn(moves));
    }
    for cut in [&format!("[White \"a\"] {moves}"), "(;GM[18];B[djdegb]", "{\"logs\": ["] {
        let finished = convert("", format!("{cut}\n\n{moves}"));
        assert_eq!((finished.status, finished.stdout), (Some(1), pgn(moves)), "{cut}");
    }
    for spread in ["1. d1d6,d6g9\n1... g10b5,b5j5", "1. d1d6,d6g9\n1. g10b5,b5j5", "#[AM]\n1. d1d6(g9)\n1. g10b5(j5)"] {
        assert_eq!(pgn(spread), pgn(moves));
    }
    assert_eq!(pgn(format!("2024\n{}", LATER_GAMES[0])), pgn(LATER_GAMES[0]));
    let finished = convert("", format!("{moves} * 2. g1g3,g3g4 *"));
    finished.fails_with("input: line 1: 'g1g3,g3g4' stands outside any game");
    assert_eq!(finished.stdout, pgn(moves));
}

#[test]
fn words_between_the_championships_records_cost_none() {
    for later in ["{Not d1d6.} [FEN \"Q2q w\"] *", "[ FEN \"Q2q w\" ] *"] {
        assert_eq!(pgn([LATER_GAMES[4], later].join("\n")), pgn(LATER_GAMES[4]) + &pgn(later));
    }
    for words in ["第二轮", "\n2019 finals\n", "[AM][a][b]\n1 d1d6(g9)"] {
        let finished = convert("", [LATER_GAMES[4], words, LATER_GAMES[4]].join("\n"));
        assert_eq!((finished.status, finished.stdout), (Some(1), pgn(LATER_GAMES[4]).repeat(2)), "{words}");
    }
}

#[test]
fn the_whole_games_of_a_bad_json_list_are_read() {
    let (game, log) = (LATER_GAMES[5], LATER_GAMES[6]);
    let (bad, cut) = (game.replace("0}", "}"), &game[..30]);
    let lists: [(String, &[&str]); 6] = [
        (format!("[{game},\n{game},\n{cut}"), &["game 3, line 3: the '{' is never closed"]),
        (format!("[{game},\n{bad},\n{bad},\n{game}]"), &["game 2, line 2: the JSON is malformed", "game 3, line 3: "]),
        (format!("[\n  {bad},\n  {game},\n  {game}\n]"), &["game 1, line 2: the JSON is malformed"]),
        (format!("[{game},\n{{\"a\": 1}}, {game}]"), &["game 2, line 2: the JSON is neither"]),
        (format!("[{game},\n{},\n{game}]", game.replace("0}", "0")), &["game 2, line "]),
        (format!("[{game},\n{game},"), &["input: line 1: the '[' is never closed"]),
    ];
    for (list, causes) in lists {
        let finished = convert("", &list);
        causes.iter().for_each(|cause| finished.fails_with(cause));
        assert_eq!(
            (finished.stderr.lines().count(), finished.stdout),
            (causes.len() + 1, pgn(game).repeat(2)),
            "{list}"
        );
    }
    assert_eq!(pgn(format!("[{log}, {log}]")), pgn(log).repeat(2));
}

#[test]
fn pgn_that_is_cut_among_its_tags_is_not_merged_with_the_next() {
    let other = sample("other-programs.pgn");
    assert_eq!(convert("", [&b"[Event \"A\"]\n[White \"an\n\n"[..], &other].concat()).stdout, pgn(other));
    let whole = pgn("[Event \"Cup\"] [White \"Cy\"] [Variant \"amazons\"] 1. d1d6,d6g9 *");
    for gap in ["\n", "\n\n"] {
        let lengths = 1..whole.find("\n\n").unwrap();
        let file = String::from_iter(lengths.clone().map(|length| [&whole[..length], gap, &whole].concat()));
        assert_eq!(convert("", file).stdout, whole.repeat(lengths.len()), "{gap:?}");
    }
}

#[test]
fn the_rest_of_a_game_with_a_bad_tag_is_no_game() {
    let game = pgn("[White \"Ann\"] [Variant \"amazons\"] 1. d1d6,d6g9 *");
    let opening = game.match_indices("\n[").map(|(at, _)| at + 1);
    for at in game.match_indices("]\n").map(|(at, _)| at).chain(opening) {
        let finished = convert("", [&game[..at], &game[at + 1..], &game].concat());
        assert_eq!((finished.status, finished.stderr.lines().count(), &finished.stdout), (Some(1), 2, &game), "{at}");
    }
}

#[test]
fn words_among_tags_end_a_record_and_the_next_tag_starts_one() {
    let rest = "[White \"Cy\"]\n[Variant \"amazons\"]\n1. d1d6,d6g9 *";
    let finished = convert("", format!("[Event \"A\"]\nstray words\n{rest}"));
    finished.fails_with("game 1, line 1: the record ends without a result");
    assert_eq!(finished.stdout, pgn(rest));
}

#[test]
fn a_piece_of_another_format_costs_no_game_after_it() {
    let (sgf, moves) = ("(;GM[18]PB[Cy];B[djdegb]C[note];W[gabfjf])", "1. d1d6,d6g9 g10b5,b5j5 *");
    let whole = pgn(sgf);
    let tails = String::from_iter((1..sgf.len()).map(|cut| format!("{}\n{whole}", &sgf[cut..])));
    assert_eq!(convert("", tails).stdout.matches("[White \"Cy\"]").count(), sgf.len() - 1);
    let heads = String::from_iter((0..moves.len()).map(|cut| format!("[Event \"A\"]\n{}\n{sgf}\n", &moves[..cut])));
    assert_eq!(convert("", heads).stdout, whole.repeat(moves.len()));
}

#[test]
fn a_bad_record_of_any_format_is_named_by_game_line_and_cause() {
    let faults = [
        ("(;GM[18]\n;B[djdegb]\n;W[djdegb])", "line 4: ply 2: illegal move"),
        ("(;GM[1]SZ[19];B[dd])", "line 2: the record is of SGF's game '1'"),
        ("(;GM[18]SZ[19])", "line 2: SZ is '19'"),
        ("(;GM[18]SZ[7])", "line 2: a board of 7×7 has no usual start"),
        ("(;GM[18]AB[zz])", "line 2: AB has 'zz'"),
        ("(;GM[18];B[djdegb];AA[aa])", "line 2: the board is set up anew"),
        ("(;GM[18];B[djdegb]\nC[open", "line 3: the '[' is never closed"),
        ("(;GM[18];B[djdegb]W[gabfjf])", "line 2: a node has two moves"),
        ("(;GM[18];B[djdegb][gabfjf])", "line 2: a node has two moves"),
        ("#[AM]\n1 d1d6(g9)\n\ng10b5(j5", "line 5: cannot read 'g10b5(j5'"),
        ("#[AM]\n1 d1d6(g9) g10b5(j5)\n好棋\n2 j4j1(i1)", "line 4: cannot read '好棋'"),
        ("#[AM][a][b", "line 2: cannot read '[b' as fields"),
        ("#[AM][a] b][先手胜];", "line 2: cannot read 'b][先手胜];' as fields"),
        ("[FEN \"Q2q w\"] {engine: {\"depth\": 3}} *", "line 2: cannot read '} *'"),
        ("(;GM[18];B[djdegb]", "line 2: the '(' is never closed"),
        ("#[AM][a][b]\n1 d1d6(g9) oops", "line 3: cannot read 'oops'"),
        ("{\"logs\": [\n{\"output\": 1},,\n]}", "line 3: the JSON is malformed"),
        ("{\"logs\": [{\"output\": {\"display\": {\"x0\": 9}}}]}", "line 2: ply 1: x0 to y2 must be"),
        ("{\"startingCards\": {}}", "line 2: the Litama state is malformed"),
        ("{\"messageType\": \"state\"}", "line 2: this message of Litama's has no game"),
        ("{\"other\": 1}", "line 2: the JSON is neither"),
        ("[Variant \"amazons\"]\n1. Qd4,d5 *", "line 3: ply 1: ambiguous move 'Qd4,d5'"),
        (
            &format!("(;GM[18]\n{}{})", "(;B[djdegb])(".repeat(200), ")".repeat(200)),
            "line 3: the record has variations more",
        ),
    ];
    let good = "(;FF[4]GM[18];B[djdegb])\n";
    for (bad, cause) in faults {
        let finished = convert("", format!("{good}{bad}\n{good}"));
        finished.fails_with(&format!("standard input: game 2, {cause}"));
        assert_eq!(
            (finished.stdout.matches("1. d1d6,d6g9 *").count(), finished.stderr.lines().count()),
            (2, 2),
            "{bad}"
        );
    }
    convert("", "\nppmpp/5/5/5/PPMPP w").fails_with("input: line 2: the FEN lacks Red's hand");
    for (cut, next) in
        ["[FEN \"Q2q w\"] 1. a1b1,b1a1", "(;GM[18];B[djdegb]"].into_iter().zip(["litama.json", "botzone.json"])
    {
        let finished = convert("", [cut.as_bytes(), b"\n\n", &sample(next)].concat());
        assert_eq!((finished.status, finished.stdout), (Some(1), pgn(sample(next))));
    }
    convert("", "\n").fails_with("there is no game in it");
    convert("--to sgf", sample("litama.json")).fails_with("SGF has no form for onitama");
}
