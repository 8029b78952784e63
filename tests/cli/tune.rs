//! With the feature `tune`, the constants of both searches are UCI options.

use crate::support::{kyudo, run};

fn answers(game: &str, script: &str) -> String {
    run(&mut kyudo(&format!("--game {game}")), script).success()
}

#[test]
fn each_constant_is_an_option_that_the_search_obeys_at_both_ends_of_its_range() {
    let handshake = answers("amazons", "uci\n");
    assert!(handshake.contains("option name amazons_c_puct type spin default 420 min 50 max 3000\n"));
    for (game, variant, depth) in [("amazons", "amazons6", 5), ("onitama", "onitama", 7)] {
        let outcome = |settings: &str| {
            let output = answers(variant, &format!("{settings}go depth {depth}\ngo wtime 40 btime 40\n"));
            assert!(output.matches("bestmove ").count() == 2 && !output.contains("ERROR"), "{settings}: {output}");
            let first_search = output.split("bestmove").next().unwrap();
            let last_line = first_search.rsplit("info depth").next().unwrap();
            [last_line.split(" nps ").next(), last_line.split(" pv ").nth(1)].map(|part| part.unwrap().to_owned())
        };
        let (mut defaults, mut effective) = (String::new(), 0);
        for option in handshake.lines().filter(|line| line.starts_with(&format!("option name {game}_"))) {
            let words: Vec<_> = option.split(' ').collect();
            let [default, min, max] = [6, 8, 10].map(|at| format!("setoption name {} value {}\n", words[2], words[at]));
            defaults += &default;
            effective += usize::from(outcome(&min) != outcome(&max));
        }
        assert_eq!(outcome(&defaults), outcome(""));
        assert!(effective >= 7, "{effective} constants of {game} changed the search");
    }
}
