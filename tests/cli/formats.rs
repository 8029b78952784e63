//! `kyudo convert`, and the formats of record that every command reads.

use crate::support::{Finished, Folder, Session, as_people_save_it, kyudo, project_file, run, tag};

const AMAZONS: &str = "d1d6,d6g9 g10b5,b5j5 j4j1,j1i1";

/// A made-up game between Ann and Bob in each format, with its variant, its moves and its result.
pub const SAMPLES: [(&str, &str, &str, &str); 7] = [
    ("standard.sgf", "amazons", AMAZONS, "1-0"),
    ("playstrategy.sgf", "amazons", AMAZONS, "1-0"),
    ("little-golem.sgf", "amazons", AMAZONS, "1-0"),
    ("championship.txt", "amazons", AMAZONS, "1-0"),
    ("other-programs.pgn", "amazons", AMAZONS, "1-0"),
    ("botzone.json", "amazons8x4", "c1c6,c6d6 f8f7,f7f8", "0-1"),
    ("litama.json", "onitama", "boar:e5e4 seasnake:d1d2", "*"),
];

pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(project_file("tests/data/records").join(name)).unwrap()
}

pub fn convert(flags: &str, input: impl AsRef<[u8]>) -> Finished {
    run(&mut kyudo(&format!("convert - {flags}")), input)
}

pub fn pgn(input: impl AsRef<[u8]>) -> String {
    convert("--to pgn", input).success()
}

/// All after the tags, on one line.
pub fn movetext(pgn: &str) -> String {
    pgn.split_once("\n\n").unwrap().1.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn main_line(pgn: &str) -> String {
    let record = kyudo::Records::new(pgn.as_bytes()).next().unwrap().unwrap();
    record.moves().collect::<Vec<_>>().join(" ")
}

#[test]
fn each_format_is_converted_replayed_and_taken_for_an_opening() {
    let folder = Folder::new();
    for (name, variant, moves, result) in SAMPLES {
        let converted = pgn(sample(name));
        let tags = ["Variant", "White", "Black", "Result"].map(|name| tag(&converted, name));
        assert_eq!((tags, main_line(&converted).as_str()), ([variant, "Ann", "Bob", result], moves), "{name}");
        assert_eq!(pgn(&converted), converted, "{name}");
        folder.write("record", sample(name));
        assert_eq!(folder.run("report --json record").json()["games"], u8::from(result != "*"), "{name}");
        folder.write("g.pgn", "");
        folder.run(&format!("match --game {variant} --games 1 --nodes 1 --openings record --pgn g.pgn")).success();
        assert!(main_line(&folder.read("g.pgn")).starts_with(moves), "{name}");
    }
}

#[test]
fn each_format_is_read_however_it_was_saved_and_among_the_others() {
    let expected = SAMPLES.map(|(name, ..)| pgn(sample(name)));
    let texts = SAMPLES.map(|(name, ..)| {
        String::from_utf8(sample(name)).unwrap_or_else(|_| encoding_rs::GBK.decode(&sample(name)).0.into_owned())
    });
    for (((name, ..), text), expected) in SAMPLES.into_iter().zip(&texts).zip(&expected) {
        for (form, bytes) in as_people_save_it(text) {
            assert_eq!(pgn(bytes), *expected, "{name}, {form}");
        }
    }
    for turn in 0..SAMPLES.len() {
        let order = || (0..SAMPLES.len()).map(|index| (index * (turn % 6 + 1) + turn) % SAMPLES.len());
        let joined = String::from_iter(order().map(|index| texts[index].as_str()));
        assert_eq!(pgn(joined), String::from_iter(order().map(|index| expected[index].as_str())));
    }
}

#[test]
fn paragraphs_odd_tags_and_odd_marks_are_kept() {
    let sgf = "(;GM[18]GC[One.\n\nTwo.]XT[Empty:][Annotator:null];B[djdegb]C[Bold\nbut fair.\n \n\nSo there.])";
    let (as_pgn, as_sgf) = (pgn(sgf), convert("--to sgf", sgf).success());
    assert!(as_pgn.ends_with("1. d1d6,d6g9 {Bold but fair.\n\nSo there.} *\n\n"), "{as_pgn}");
    assert_eq!(["GameComment", "Empty", "Annotator"].map(|name| tag(&as_pgn, name)), ["One.  Two.", "", "null"]);
    assert!(as_sgf.contains("GC[One.\n\nTwo.]") && pgn(&as_sgf) == as_pgn, "{as_sgf}");
    let back = convert("--to sgf", &as_pgn).success();
    assert!(back.contains("C[Bold but fair.\n\nSo there.]") && pgn(&back) == as_pgn, "{back}");
    assert!(pgn("[FEN \"Q2q w\"] 1-0 {Won\non time.\n\nSadly.}").contains("{Won on time.\n\nSadly.}"));
    assert_eq!(movetext(&pgn("(;GM[18];B[djdegb]DM[2]UC[2]BM[2])")), "1. d1d6,d6g9 $10 $13 $4 *");
    assert_eq!(movetext(&pgn("[FEN \"Q2q w\"] 1. a1b1,b1a1 $255 $256 *")), "1. a1b1,b1a1 $255 {$256} *");
}

#[test]
fn a_tag_with_an_odd_or_repeated_name_is_kept_or_draws_a_warning() {
    let notes = pgn("[Note \"a\"]\n[Note \"b\"]\n[Annotator \"c\"]\n[Annotator \"d\"]\n[FEN \"Q2q w\"] *");
    assert!(notes.contains("[Note \"a\"]\n[Note \"b\"]\n[Annotator \"c\"]\n[Annotator \"d\"]"), "{notes}");
    let back = pgn(convert("--to sgf", &notes).success());
    assert!(notes.lines().all(|line| back.contains(line)), "{back}");
    let odd = pgn("(;GM[18]XT[Odd Name:v][plain])");
    assert_eq!(["Odd_Name", "XT"].map(|name| tag(&odd, name)), ["v", "plain"]);
    for twice in ["(;GM[18]PB[a]PB[b])", "(;GM[18]PB[a]XT[White:b])", "[White \"a\"][White \"b\"][FEN \"Q2q w\"] *"] {
        let finished = convert("", twice);
        assert!(finished.stderr.contains("the tag White stands twice, and its second value 'b' is dropped"), "{twice}");
        assert_eq!(tag(&finished.success(), "White"), "a");
    }
    let events = kyudo::Records::new(&b"(;GM[18]EV[a]EV[b])"[..]).next().unwrap().unwrap();
    assert_eq!(tag(&pgn(events.to_string()), "Event"), "a");
}

#[test]
fn the_players_and_forfeits_of_cutegames_are_understood() {
    for (first, second) in [("Black", "White"), ("Red", "Blue"), ("white", "black")] {
        let read = pgn(format!(
            "[Event \"?\"]\n[Site \"CuteGames\"]\n[Date \"??\"]\n[Round \"1\"]\n[{first} \"Ann\"]\n[{second} \"Bob\"]\n\
             [Result \"1-0\"]\n[FEN \"startpos\"]\n[Adjudicated \"Out of time\"]\n\n1. d1d9,d9j9 1-0"
        ));
        assert_eq!(["White", "Black", "Termination"].map(|name| tag(&read, name)), ["Ann", "Bob", "time forfeit"]);
        assert_eq!(pgn(&read), read);
    }
}

#[test]
fn the_forfeits_of_botzone_are_told_apart() {
    for (error, termination) in [
        ("INVALIDMOVE", "illegal move"),
        ("INVALID_INPUT_VERDICT_TLE", "time forfeit"),
        ("INVALID_INPUT_VERDICT_RE", "abandoned"),
        ("INVALID_INPUT_VERDICT_OLE", "rules infraction"),
    ] {
        let log = format!(r#"[{{"output": {{"display": {{"winner": 1, "err": "{error}"}}}}}}]"#);
        assert_eq!(tag(&pgn(log), "Termination"), termination);
    }
}

#[test]
fn comments_marks_variations_and_tags_survive_the_round_trip() {
    let long = "A long thought, ünïcode [%clk 1:00] a\\b. ".repeat(20);
    let moves = format!(
        "{{Before.}} 17... a4b4,b4b1 $5 $18 $2 $140 {{{}}} (17... a4a1,a1a2 $4 ({{Or.}} 17... f3f1,f1f2) 18. c1c2,c2c1 \
         (18. d6d5,d5d6 {{Deep.}})) ({{Just a word.}}) 18. d6d2,d2d6 $1 {{Good.}} 18... f3f1,f1f2 0-1",
        long.trim()
    );
    let tags = "[Event \"a ] b\"]\n[Date \"2024.??.??\"]\n[White \"Ann\"]\n[Variant \"amazons8\"]\n\
                [FEN \"3Q2/6/q5/5q/6/2Q3 b - - 3 17\"]\n[BlackElo \"1700\"]\n[Time-Class \"fast\"]\n";
    let first = pgn(format!("{tags}\n{moves}"));
    assert_eq!(movetext(&first), moves);
    assert!(first.lines().all(|line| line.len() < 100), "{first}");
    let sgf = convert("--to sgf", &first).success();
    assert!(sgf.contains("SZ[6]AB[cf][da]AW[fd][ac]PL[W]") && sgf.contains("RE[W+]"), "{sgf}");
    assert_eq!(pgn(&sgf), first);

    let read = pgn(sample("standard.sgf"));
    let expected = "{A short game.} 1. d1d6,d6g9 $1 {Bold ] but fair.} 1... g10b5,b5j5 (1... a7c7,c7c8 {Quieter.}) \
                    2. j4j1,j1i1 $4 1-0";
    assert_eq!((movetext(&read).as_str(), tag(&read, "Date")), (expected, "2024.03.09"));
    let written = convert("--to SGF", &read).success().replace('\n', "");
    assert!(
        written.ends_with(";B[djdegb]TE[1]C[Bold \\] but fair.](;W[gabfjf];B[jgjjij]BM[2])(;W[adcdcc]C[Quieter.]))")
    );
}

#[test]
fn the_sides_of_an_sgf_game_are_told_by_whose_amazon_moves() {
    let top = "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 b - - 0 1";
    let games = [
        ("PW[Ann]PB[Bob]RE[W+T];W[djdegb]", "Ann", "1-0", None),
        ("PW[Bob]PB[Ann]RE[W+2];W[gabfjf]", "Ann", "0-1", Some(top)),
        ("PW[Ann]PB[Bob];B[gabfjf]", "Ann", "*", Some(top)),
        ("SZ[3:2]AW[aa]AB[cb]AA[ba]PW[Ann];W[cbcacb]", "Ann", "*", Some("Q*1/2q b - - 0 1")),
        ("SZ[8]AB[ch][fh][af][hf]AW[ca][fa][ac][hc]PB[Ann]", "Ann", "*", Some("2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w - - 0 1")),
        ("SZ[8]PB[Ann];B[chccdc]", "Ann", "*", Some("2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w - - 0 1")),
        ("PW[Ann]IP[3q2q3/10/10/q8q/3Q6/10/Q8Q/10/10/6Q3/PPpp w - - 0 1 ½d1d6];W[gb];B[gabfjf]", "Ann", "*", None),
    ];
    for (game, white, result, fen) in games {
        let read = pgn(format!("(;GM[18]{game})"));
        let expected = [white, result, fen.unwrap_or(&top.replace(" b ", " w "))].map(String::from);
        assert_eq!(["White", "Result", "FEN"].map(|name| tag(&read, name)), expected, "{game}");
    }
    assert!(pgn(sample("playstrategy.sgf")).replace('\n', " ").contains("stopped after a7c7"));
}

#[test]
fn pgn_is_read_as_people_and_programs_write_it() {
    let amazons = [
        ("1 d1d7,d7g7 *", "1. d1d7,d7g7 *"),
        ("1 . D1-D7xG7$1 *", "1. d1d7,d7g7 $1 *"),
        ("1.d1-d7(g7)?! +- a7-a6 (a5)*", "1. d1d7,d7g7 $6 $18 a7a6,a6a5 *"),
        ("1\nd1d6,P@g9 !? 1… g10b5 P@j5 ½-½", "1. d1d6,d6g9 $5 g10b5,b5j5 1/2-1/2"),
        ("1. Qdd4,d5 ; aside\nQa5,a6 2. Q4e5,e6 resign", "1. d1d4,d4d5 {aside} 1... a7a5,a5a6 2. d4e5,e5e6 1-0"),
        ("1. Qd1-d7,g7 resigns 1-0 {Late.}", "1. d1d7,d7g7 {Late.} 1-0"),
    ];
    for (written, expected) in amazons {
        assert_eq!(movetext(&pgn(format!("[Variant \"Amazons\"]\n{written}"))), expected);
    }
    let onitama = pgn("[FEN \"ppmp1/5/5/2p2/PPMP1 w ox,sea_snake boar,horse crab\"]\n1. ox:c1xc2 *");
    assert_eq!((tag(&onitama, "Variant"), movetext(&onitama).as_str()), ("onitama", "1. ox:c1c2 *"));
    let tags = pgn(b"[Site \"K\xf6ln\"]\n[Event\n\"two\nlines\"]\n[Time-Class \"fast\"]\n1. d1d7,d7g7 d10d8,d8d9 *");
    assert_eq!(
        ["Site", "Event", "Time-Class", "Variant"].map(|name| tag(&tags, name)),
        ["Köln", "two lines", "fast", "amazons"]
    );
    assert_eq!(tag(&pgn(r#"[White "C:\bots\\a"] [FEN "Q2q w"] *"#), "White"), r"C:\\bots\\a");
    assert_eq!(tag(&pgn(b"(;GM[18]CA[GB2312]PB[\xcf\xc8\xca\xd6])"), "White"), "先手");
}

#[test]
fn a_variant_that_is_not_named_is_given_or_told_by_the_start() {
    convert("", "1. d1d2,d2d3").fails_with("name it with --game");
    assert_eq!(tag(&convert("--game amazons8", "1. d1d2,d2d3").success(), "Variant"), "amazons8");
    let lines = "# starts\n2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w\nposition fen Q1q w moves a1b1,b1a1\nppmpp/5/5/5/PPMPP b ox,eel boar,horse crab";
    let variants = pgn(lines).split("[Event").skip(1).map(|game| tag(game, "Variant").to_owned()).collect::<Vec<_>>();
    assert_eq!(variants, ["amazons8x4", "amazons", "onitama"]);
}

#[test]
fn what_a_record_says_of_itself_goes_before_what_is_assumed() {
    assert_eq!(tag(&convert("--game amazons", "(;GM[18]SZ[8];B[dhdcde])").success(), "Variant"), "amazons8");
    assert_eq!(tag(&pgn("(;GM[18]SZ[6])"), "Variant"), "amazons6");
    assert_eq!(tag(&pgn("[Variant \"amazons\"] [Result \"0-1\"] 1. d1d6,d6g9 resigns"), "Result"), "0-1");
    assert!(convert("--to sgf", "(;GM[18]RE[B+3.5];B[djdegb])").success().contains("RE[B+3.5]"));
    assert_eq!(tag(&pgn("(;GM[18]IP[Q1q[PPpp] b - - 0 1])"), "FEN"), "Q1q b - - 0 1");
    let late = pgn("[FEN \"Q2q w\"] 1-0\n{Won\non time.}\n\n{Next.} [FEN \"Q2q w\"] *\nQ1q w # Last.");
    assert!(["{Won on time.} 1-0", "{Next.} *", "{Last.} *"].iter().all(|text| late.contains(text)), "{late}");
    assert!(pgn("[FEN \"Q2q w\"] 1-0\n{\nLate.\n}\n\n[FEN \"Q2q w\"] *").contains("{Late.} 1-0"));
    let long = "x".repeat(5000);
    assert_eq!(tag(&pgn(format!("(;GM[18]GC[{long}])")), "GameComment"), long);
    let lines = "\"startpos\"\nstartpos; plain\n3Q2/6/q5/5q/6/2Q3#x\n3Q2/6/q5/5q/6/2Q3 w - - bm c1c3,c3c5;";
    assert_eq!(convert("--game amazons6", lines).success().matches("3Q2/6/q5/5q/6/2Q3 w - - 0 1").count(), 4);
}

#[test]
fn variations_of_pgn_that_are_too_deep_become_a_comment() {
    let nested = "(d1d2,d2d3 ".repeat(30) + "(d1d3,d3d4?! {Deep.} (d1d4,d4d5 $18))" + &")".repeat(30);
    let read = pgn(format!("[Variant \"amazons\"]\n1. d1d6,d6g9 {nested} g10b5,b5j5 *"));
    assert!(movetext(&read).contains("d1d2,d2d3 {( d1d3,d3d4 $6 Deep. ( d1d4,d4d5 $18 ) )})"), "{read}");
    assert_eq!((main_line(&read).as_str(), pgn(&read)), ("d1d6,d6g9 g10b5,b5j5", read.clone()));
}

#[test]
fn a_doubtful_record_is_kept_with_a_warning() {
    let finished = convert("", "[Variant \"amazons\"] [FEN \"Q1q w\"]\n1. a1b1,b1a1 (1. a1c1,c1b1) 0-1");
    let warnings =
        ["game 1, line 1: in a variation, ply 1: illegal move 'a1c1,c1b1'", "the result is 0-1, but Black cannot move"];
    assert!(warnings.iter().all(|warning| finished.stderr.contains(warning)), "{}", finished.stderr);
    assert_eq!(movetext(&finished.success()), "1. a1b1,b1a1 (1. a1c1,c1b1) 1-0");
    assert_eq!(tag(&pgn("[FEN \"Q1q w\"] [Reason \"final\"] 1. a1b1,b1a1 *"), "Reason"), "final");
    assert_eq!(tag(&pgn("[FEN \"Q2q w\"] [Match \"x\"] [Termination \"normal\"] 1. a1b1,b1a1 1-0"), "Result"), "*");
    let unclosed = convert("", "[FEN \"Q2q w\"]\n{Good. 1. a1b1,b1a1 {Bad.} *");
    assert!(unclosed.stderr.contains("a comment holds a '{' on line 2") && unclosed.status == Some(0));
    assert!(convert("", "#[AM][a][b][先手赢]").stderr.contains("the result '先手赢' is neither"));
    assert_eq!(tag(&pgn("#[AM][a][b][後手勝]"), "Result"), "0-1");
    let branch = movetext(&pgn("(;GM[18];B[djdegb](;W[dadc])(;W[adcdcc]C[Idea.]))"));
    assert!(branch.ends_with("(1. d1d6,d6g9 a7c7,c7c8 {Idea.}) *"), "{branch}");
}

#[test]
fn text_from_a_record_stays_text_in_the_files_written() {
    let text = "} 1-0\n\n[Event \"x\"\\] \u{1b}[2J ;B[aa\\]) % \\\\";
    let input = format!("(;GM[18]PB[{text}];B[djdegb]C[{}])", format!("{text} ").repeat(30));
    for format in ["pgn", "sgf"] {
        let written = convert(&format!("--to {format}"), &input).success();
        let again = pgn(&written);
        assert!(!written.contains('\u{1b}') && again.matches("[Result \"*\"]").count() == 1, "{written}");
        assert_eq!(main_line(&again), "d1d6,d6g9");
    }
}

#[test]
fn a_match_gives_its_time_control_and_numbers_its_moves_from_the_start() {
    let folder = Folder::new();
    folder.write("openings", "3Q2/6/q5/5q/6/2Q3 b - - 0 17 moves a4b4,b4b1 c1c3,c3c5 f3f1,f1f2");
    folder.run("match --game amazons6 --games 1 --tc 40/60 --nodes 1 --openings openings --pgn g.pgn").success();
    let game = folder.read("g.pgn");
    assert_eq!(tag(&game, "TimeControl"), "40/60");
    assert!(movetext(&game).starts_with("17... a4b4,b4b1 {book} 18. c1c3,c3c5 {book} 18... f3f1,f1f2 {book} 19. "));
}

#[test]
fn sgf_that_looks_like_other_records_is_read_by_its_grammar() {
    let start = "IP[3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1]";
    for line in [start, "SO[www.a.org/b/c]", "C[see ;B[djdegb]", "C[\n(;GM[18]", "AN[Event \"x\"]"] {
        assert_eq!(main_line(&pgn(format!("(;GM[18]\n{line}\n;W[djdegb])"))), "d1d6,d6g9", "{line}");
    }
    let read = pgn("(;FF[4]GM[18];B[djddgd](;PB[a]W[addgad])(;PB[c]W[adaeaf]))");
    assert_eq!((tag(&read, "White"), movetext(&read).as_str()), ("a", "1. d1d7,d7g7 a7d4,d4a7 (1... a7a6,a6a5) *"));
}

#[test]
fn playstrategy_is_known_by_its_place() {
    for start in ["", "IP[3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1]\n"] {
        let export =
            format!("(;FF[4]\nPC[PlayStrategy: https://playstrategy.org/a]\nPB[Bob]\nPW[Ann]\n{start}GM[18]\n\n)");
        let read = pgn(&export);
        assert_eq!(["White", "Black"].map(|name| tag(&read, name)), ["Ann", "Bob"]);
        assert_eq!(pgn(convert("--to sgf", &export).success()), read);
    }
}

#[test]
fn dates_take_each_formats_form() {
    for (sgf, date, back) in [
        ("DT[2024-03]", "2024.03.??", "DT[2024-03]"),
        ("DT[1990]", "1990.??.??", "DT[1990]"),
        ("DT[2024-03-01,02]", "2024.03.01", "DT[2024-03-01]"),
        ("DT[1996-05,06]", "1996.05.??", "DT[1996-05]"),
        ("DT[1996-12-27,28,1997-01-03]", "1996.12.27", "DT[1996-12-27]"),
        ("DT[last spring]", "last spring", "XT[Date:last spring]"),
        ("XT[Date:2024.??.05]", "2024.??.05", "XT[Date:2024.??.05]"),
    ] {
        let read = pgn(format!("(;GM[18]{sgf})"));
        assert_eq!(tag(&read, "Date"), date);
        assert!(convert("--to sgf", &read).success().ends_with(&format!("SZ[10]{back})\n")), "{sgf}");
    }
}

#[test]
fn moves_that_a_semicolon_hides_are_not_lost_in_silence() {
    let lines = "1.d1-d6,g9; g10-b5,j5;\n2.j4-j1,i1; a7-c7,c8;\n1-0";
    for moves in ["1.d1-d6,g9; g10-b5,j5;", "1. d1-d6,g9 g10-b5,j5 ; 2. j4-j1,i1", lines] {
        for text in [moves.to_owned(), moves.replace('-', "–")] {
            let finished = convert("", text);
            finished.fails_with("game 1, line 1: a ';' starts a comment");
            assert_eq!(finished.stdout, "");
        }
    }
    assert_eq!(main_line(&pgn("1.d1–d6,g9 g10–b5,j5; not a7-c7,c8")), "d1d6,d6g9 g10b5,b5j5");
    assert_eq!(movetext(&pgn("[Variant \"amazons\"] 1. d1d6,d6g9; d1d7,d7g7\n*")), "1. d1d6,d6g9 {d1d7,d7g7} *");
}

fn encoded(text: &str, label: &str) -> Vec<u8> {
    kyudo::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into()
}

#[test]
fn a_files_encoding_is_declared_or_detected() {
    for (label, text) in [
        ("gbk", "(;GM[18]PB[张三]\nCA[gb2312];B[djdegb])"),
        // These bytes are valid UTF-8 too.
        ("gbk", "(;GM[18]CA[GBK]\n;B[djdegb]C[实战])"),
        ("gbk", "#[AM][a][b][先手胜]\n1 d1d6(g9)"),
        ("shift_jis", "(;GM[18];B[djdegb]C[それも可能];W[gabfjf])"),
        ("shift_jis", "(;GM[18]PB[それも可能]CA[Shift_JIS];B[djdegb])"),
        ("windows-1251", "[White \"Иванов\"] [FEN \"Q2q w\"] {Хорошая партия, но белые могли выиграть.} *"),
        ("latin1", "[FEN \"Q2q w\"]\n{from #[AM] café noir}\n{déjà} *"),
        ("utf-8", "[FEN \"Q2q w\"] {\n(;CA[GBK] Zoë} *"),
        ("utf-8", "(;GM[18]C[Zoë wrote CA[GBK])"),
    ] {
        assert_eq!(pgn(encoded(text, label)), pgn(format!("\u{feff}{text}")), "{label}: {text:.80}");
    }
    assert_eq!(tag(&pgn(encoded("(;GM[18]PB[张三]\nCA[gb2312];B[djdegb])", "gbk")), "White"), "张三");

    let (folder, ascii_games) = (Folder::new(), "(;GM[18];B[djdegb])\n".repeat(4000));
    folder.write("late", encoded(&(ascii_games + "(;GM[18]C[这一步是全局的关键，黑方已经很难了。])"), "gbk"));
    let finished = folder.run("convert late");
    assert_eq!(finished.stderr.matches("the encoding was guessed as GBK").count(), 1);
    assert!(finished.success().contains("全局的关键"));
}

#[test]
fn an_encoding_can_be_named_and_only_a_byte_order_mark_overrules_it() {
    let (folder, text) = (Folder::new(), "(;GM[18]CA[latin1]PB[Ян];B[djdegb])");
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for (label, bytes) in
        [("KOI8-R", encoded(text, "koi8-r")), ("utf-16le", wide), ("gbk", format!("\u{feff}{text}").into())]
    {
        folder.write("game", bytes);
        for command in ["convert game", "analyse game --nodes 1"] {
            assert_eq!(tag(&folder.run(&format!("{command} --encoding {label}")).success(), "White"), "Ян", "{label}");
        }
        let output = run(&mut folder.command(&format!("play --encoding {label}")), "load game\n").success();
        assert!(output.contains("Ян against ?"), "{output}");
    }
    folder.write("game", Vec::from_iter(text.replace(";B", "RE[B+R];B").encode_utf16().flat_map(u16::to_le_bytes)));
    assert!(folder.run("report game --encoding utf-16le").success().contains("Ян"));
    folder
        .run("match --game amazons --games 1 --nodes 1 --maxmoves 1 --openings game --encoding utf-16le --pgn g.pgn")
        .success();
    assert!(main_line(&folder.read("g.pgn")).starts_with("d1d6,d6g9"));
    folder.run("convert game --encoding klingon").fails_with("no encoding has this label");
}

#[test]
fn a_record_that_is_not_in_the_files_encoding_is_named() {
    let game = "(;GM[18]CA[UTF-8]PB[Zoë];B[djdegb])\n";
    let finished = convert("", [game.as_bytes(), &encoded(game, "latin1"), game.as_bytes()].concat());
    finished.fails_with("game 2, line 2: the line is not valid UTF-8");
    assert_eq!(finished.stdout, pgn(game).repeat(2));

    let whole = encoded("(;GM[18]CA[GBK]PB[张三];B[djdegb])\n", "gbk");
    let finished = convert("", [&whole[..], b"(;GM[18]PB[\xff];B[djdegb])\n", &whole].concat());
    finished.fails_with("game 2, line 2: the line is not valid GBK");
    assert_eq!(finished.stdout, pgn(whole).repeat(2));
    assert_eq!(tag(&pgn("(;GM[18]PB[\u{fffd}])"), "White"), "\u{fffd}");
}

#[test]
fn a_game_on_a_pipe_is_handed_on_before_the_input_ends() {
    let mut analysis = Session::new("analyse - --nodes 1 --json");
    let log = r#"{"players": ["Zoë"], "logs": [{"output": {}}]}"#;
    for game in ["[White \"Zoë\"] [FEN \"Q2q w\"] *\n", "(;GM[18]PB[Zoë])", log, "Q2q w"] {
        analysis.send(game);
        assert_eq!(analysis.until("{")[0].contains("Zoë"), game.contains("Zoë"));
    }
}

#[test]
fn no_command_reads_its_own_output() {
    let (folder, game) = (Folder::new(), pgn("[FEN \"Q2q w\"] *"));
    folder.write("one.pgn", &game);
    folder.write("all.pgn", "");
    std::fs::hard_link(folder.path("all.pgn"), folder.path("link.pgn")).unwrap();
    for command in ["convert", "analyse --nodes 1"] {
        for own in ["all.pgn", "link.pgn", "-"] {
            folder.write("all.pgn", &game);
            let output = std::fs::File::options().append(true).open(folder.path("all.pgn")).unwrap();
            let input = std::fs::File::open(folder.path("all.pgn")).unwrap();
            let finished =
                folder.command(&format!("{command} {own} one.pgn")).stdin(input).stdout(output).output().unwrap();
            assert!(String::from_utf8_lossy(&finished.stderr).contains("the input file is also the output file"));
            assert_eq!((finished.status.code(), folder.read("all.pgn").matches("[Event").count()), (Some(1), 2));
        }
    }
}
