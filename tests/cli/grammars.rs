//! Seeded games, written in every way that the standards of PGN and SGF allow and read back. Their texts look like
//! other records.

use kyudo::{Game, Records, Variant};

use crate::formats::convert;

const FILES: u64 = 100;
const LOOKALIKES: [&str; 27] = [
    "[Event \"x\"]",
    "[Event \"",
    "[White \"Cy\"] 1-0",
    "1. d1d6,d6g9 *",
    "d1d7,d7g7;",
    "(;FF[4]GM[18];B[djdegb])",
    "(;GM[18]CA[GBK",
    ";B[djdegb",
    "))",
    "#[AM][a][b][先手胜];",
    "1 d1d6(g9)",
    r#"{"logs": [{"output": {}}]}"#,
    r#""eval": 1"#,
    r#"[{"a":"#,
    "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1",
    "position startpos",
    "www.a.org/b/c",
    "# remark",
    "C:\\bots\\",
    "\\\\",
    "\"",
    "]",
    "{",
    "$1",
    "Zoë",
    "それも可能",
    "plain",
];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.below(items.len())]
    }

    fn text(&mut self, gaps: &[&str]) -> String {
        let pieces = (0..=self.below(3)).map(|_| [self.pick(gaps), self.pick(&LOOKALIKES)].concat());
        String::from_iter(pieces).trim().into()
    }

    /// The tokens with any space between them. `may_touch` says which need none.
    fn spread(&mut self, tokens: &[String], may_touch: fn(&str, &str) -> bool) -> String {
        let mut text = String::new();
        for token in tokens {
            let gaps = ["", "", " ", "\t", "\n", "\n", "\r\n", "\n\n", "\n  "];
            text += self.pick(if may_touch(&text, token) { &gaps } else { &gaps[2..] });
            text += token;
        }
        text
    }
}

struct Ply {
    text: String,
    is_good: bool,
    comment: Option<String>,
    variations: Vec<Vec<Ply>>,
}

fn random_line(mut game: Game, depth: usize, dice: &mut Dice) -> Vec<Ply> {
    let mut line = Vec::new();
    for _ in 0..=dice.below(4) {
        let count = if depth < 2 && dice.below(3) == 0 { 1 + dice.below(2) } else { 0 };
        let variations = Vec::from_iter((0..count).map(|_| random_line(game.clone(), depth + 1, dice)));
        let moves = game.lazy_moves();
        let action = moves.get(dice.below(moves.count())).unwrap();
        game.play(action);
        // No comment of PGN can hold a closing brace.
        let comment = (dice.below(2) == 0).then(|| dice.text(&[" ", "\n", "\n\n"]).replace('}', ")"));
        line.push(Ply { text: action.to_string(), is_good: dice.below(4) == 0, comment, variations });
    }
    line
}

/// The line as kyudo writes it, without spaces. It writes a brace in a comment as a parenthesis.
fn expected(line: &[Ply], plies: usize) -> String {
    let (mut text, mut needs_number) = (String::new(), true);
    for (plies, ply) in (plies..).zip(line) {
        if needs_number || plies % 2 == 0 {
            text += &number(plies);
        }
        text.extend([ply.text.as_str(), if ply.is_good { "$1" } else { "" }]);
        text.extend(ply.comment.iter().map(|comment| format!("{{{}}}", comment.replace('{', "("))));
        text.extend(ply.variations.iter().map(|variation| format!("({})", expected(variation, plies))));
        needs_number = ply.comment.is_some() || !ply.variations.is_empty();
    }
    text.split_whitespace().collect()
}

fn number(plies: usize) -> String {
    format!("{}{}", plies / 2 + 1, [".", "..."][plies % 2])
}

fn pgn_tokens(line: &[Ply], plies: usize, dice: &mut Dice, tokens: &mut Vec<String>) {
    for (plies, ply) in (plies..).zip(line) {
        tokens.extend((dice.below(2) == 0).then(|| number(plies)));
        let (suffix, glyph) = [("!", ""), ("", "$1"), ("", "")][if ply.is_good { dice.below(2) } else { 2 }];
        tokens.extend([ply.text.clone() + suffix, glyph.into()].into_iter().filter(|token| !token.is_empty()));
        tokens.extend(ply.comment.iter().map(|comment| match dice.below(3) {
            0 => format!(";{}\n", comment.replace('\n', " ")),
            _ => format!("{{{}{comment}}}", dice.pick(&["", "\n"])),
        }));
        tokens.extend((dice.below(8) == 0).then(|| format!("\n%{}\n", dice.text(&[" "]))));
        for variation in &ply.variations {
            tokens.push("(".into());
            pgn_tokens(variation, plies, dice, tokens);
            tokens.push(")".into());
        }
    }
}

fn write_pgn(line: &[Ply], names: &[String; 3], dice: &mut Dice) -> String {
    let mut tags = Vec::from_iter(["Event", "White", "Black"].into_iter().zip(names.iter().map(String::as_str)));
    tags.push(("Variant", "amazons"));
    tags.rotate_left(dice.below(4));
    let mut tokens = Vec::new();
    for (name, value) in tags {
        let value = format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""));
        tokens.extend(["[".into(), name.into(), value, "]".into()]);
    }
    pgn_tokens(line, 0, dice, &mut tokens);
    tokens.push("1-0".into());
    dice.spread(&tokens, |before, next| {
        before.ends_with(['[', ']', '"', '(', ')', '}', '.']) || next.starts_with(['"', '(', ')', '{', ';', '$'])
    })
}

/// Any character may be escaped, and a line may be broken anywhere with a backslash.
fn property(name: &str, value: &str, dice: &mut Dice) -> [String; 2] {
    let escape = |sign: char| match dice.below(40) {
        _ if "\\]".contains(sign) => format!("\\{sign}"),
        0 if sign != '\n' => format!("\\{sign}"),
        1 => format!("\\\n{sign}"),
        _ => sign.into(),
    };
    [name.into(), format!("[{}]", String::from_iter(value.chars().map(escape)))]
}

/// From `d1d6,d6g9`, `djdegb`.
fn points(text: &str) -> String {
    let files = text.chars().filter(char::is_ascii_alphabetic);
    let ranks = text.split(|sign: char| !sign.is_ascii_digit()).filter_map(|rank| rank.parse::<u8>().ok());
    let points = Vec::from_iter(files.zip(ranks).map(|(file, rank)| format!("{file}{}", char::from(b'k' - rank))));
    [0, 1, 3].map(|index| points[index].as_str()).concat()
}

fn sgf_tokens(line: &[Ply], plies: usize, dice: &mut Dice, tokens: &mut Vec<String>) {
    let Some((ply, later)) = line.split_first() else { return };
    let mut node = vec![property(["B", "W"][plies % 2], &points(&ply.text), dice)];
    node.extend(ply.is_good.then(|| property("TE", "1", dice)));
    node.extend(ply.comment.iter().map(|comment| property("C", comment, dice)));
    // kyudo skips the properties that it does not know.
    node.push(property(dice.pick(&["LB", "KGSDE", "Z"]), &dice.text(&["\n"]), dice));
    let turn = dice.below(node.len());
    node.rotate_left(turn);
    let opens_tree = !ply.variations.is_empty() || dice.below(6) == 0;
    tokens.extend(opens_tree.then(|| "(".into()));
    tokens.extend([";".into()].into_iter().chain(node.concat()));
    sgf_tokens(later, plies + 1, dice, tokens);
    tokens.extend(opens_tree.then(|| ")".into()));
    for variation in &ply.variations {
        tokens.extend(["(".into(), ";".into()]);
        // Each branch may have its own game information.
        tokens.extend(property(dice.pick(&["PB", "EV", "DT"]), &dice.text(&[" "]), dice));
        sgf_tokens(variation, plies, dice, tokens);
        tokens.push(")".into());
    }
}

fn write_sgf(line: &[Ply], [event, white, black]: &[String; 3], dice: &mut Dice) -> String {
    let mut root = [("FF", "4"), ("GM", "18"), ("RE", "B+"), ("EV", event), ("PB", white), ("PW", black)];
    root.rotate_left(dice.below(6));
    let mut tokens = vec!["(".into(), ";".into()];
    tokens.extend(root.into_iter().flat_map(|(name, value)| property(name, value, dice)));
    sgf_tokens(line, 0, dice, &mut tokens);
    tokens.push(")".into());
    dice.spread(&tokens, |_, _| true)
}

type Writer = fn(&[Ply], &[String; 3], &mut Dice) -> String;

/// Each file has a few games, each from one of the `writers`.
fn reads_back(writers: &[Writer]) {
    for seed in 0..FILES {
        let dice = &mut Dice(seed);
        let games =
            [(); 4].map(|()| (random_line(Game::new(Variant::Amazons), 0, dice), [(); 3].map(|()| dice.text(&[" "]))));
        let texts = games.iter().map(|(line, names)| writers[dice.below(writers.len())](line, names, dice) + "\n");
        let file = String::from_iter(texts);
        let finished = convert("", &file);
        assert_eq!(finished.status, Some(0), "{}{file}", finished.stderr);
        let mut records = Records::new(finished.stdout.as_bytes());
        for (line, names) in &games {
            let record = records.next().unwrap().unwrap();
            assert_eq!(["Event", "White", "Black"].map(|name| record.tag(name).unwrap()), *names, "{file}");
            let movetext = String::from_iter(record.to_string().split_once("\n\n").unwrap().1.split_whitespace());
            assert_eq!(movetext, expected(line, 0) + "1-0", "{file}");
        }
        assert!(records.next().is_none(), "{file}");
    }
}

#[test]
fn valid_pgn_is_read_back() {
    reads_back(&[write_pgn]);
}

#[test]
fn valid_sgf_is_read_back() {
    reads_back(&[write_sgf]);
}

#[test]
fn valid_pgn_and_sgf_may_follow_each_other() {
    reads_back(&[write_pgn, write_sgf]);
}
