//! With the feature `tune`, the constants of both searches are options.

use std::io::Write;
use std::process::{Command, Stdio};

fn answers(game: &str, script: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kyudo"));
    let mut child = command.args(["--game", game]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn each_constant_is_an_option_that_the_search_obeys_at_both_ends_of_its_range() {
    let handshake = answers("amazons", "uci\n");
    assert!(handshake.contains("option name amazons_c_puct type spin default 350 min 100 max 3000\n"));
    for game in ["amazons", "onitama"] {
        let nodes = |setting: &str| {
            let output = answers(game, &format!("{setting}\ngo depth 7\ngo wtime 40 btime 40\n"));
            assert!(output.matches("bestmove ").count() == 2 && !output.contains("ERROR"), "{setting}: {output}");
            output
                .split("bestmove")
                .next()
                .unwrap()
                .rsplit(" nodes ")
                .next()
                .unwrap()
                .split(' ')
                .next()
                .unwrap()
                .to_owned()
        };
        let (usual, mut effective) = (nodes(""), 0);
        for option in handshake.lines().filter(|line| line.starts_with(&format!("option name {game}_"))) {
            let words: Vec<_> = option.split(' ').collect();
            let [default, min, max] =
                [6, 8, 10].map(|at| nodes(&format!("setoption name {} value {}", words[2], words[at])));
            assert_eq!(default, usual, "{option}");
            effective += usize::from(min != max);
        }
        assert!(effective >= 7, "{effective} constants of {game} changed the search");
    }
}
