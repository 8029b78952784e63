//! What the protocol promises about searches, in every variant.

use crate::support::{Search, Session, VARIANTS, kyudo, run};

fn engines() -> impl Iterator<Item = Session> {
    VARIANTS.into_iter().map(|variant| Session::new(&format!("--game {variant}")))
}

#[test]
fn any_limit_gives_a_legal_move_and_a_whole_info_line() {
    let limits = [
        "depth 0",
        "nodes 0",
        "movetime 0",
        "mate 0",
        "wtime -5 btime -5",
        "p1time 0 p2time 0 movestogo 0",
        "winc 1",
        "solve nodes 9",
    ];
    for mut engine in engines() {
        let legal = engine.query("moves");
        for search in limits.map(|limits| engine.go(limits)) {
            assert!(legal.split(' ').any(|action| action == search.best()), "{search:?}");
            assert!(
                ["depth", "score", "nodes", "nps", "time"].iter().all(|name| search.field(name).is_some()),
                "{search:?}"
            );
            assert_eq!(search.field("pv"), Some(search.best()));
        }
    }
}

#[test]
fn a_clock_that_only_pays_the_overhead_of_the_remaining_moves_is_not_spent() {
    for (game, clock) in [("amazons", "4600"), ("amazons8", "2000 movestogo 20"), ("onitama", "6000 movestogo 60")] {
        let mut engine = Session::new(&format!("--game {game}"));
        engine.send("setoption name Move Overhead value 100");
        let search = engine.go(&format!("btime 60000 wtime {clock}"));
        assert!(search.field("nodes").unwrap().parse::<u32>().unwrap() < 3000, "{search:?}");
    }
}

#[test]
fn with_the_default_overhead_only_a_host_that_is_seen_to_be_slow_has_it_kept_back() {
    // The clock has exactly 10 ms, the default overhead, for each move to go.
    for (charged, thinks) in [(0, true), (1000, false)] {
        let mut engine = Session::new("--game onitama");
        engine.go(&format!("wtime {} btime 9 movestogo 9001 depth 1", 90_000 + charged));
        engine.send("position startpos moves ox:c1c2 horse:c5c4");
        let search = engine.go("wtime 90000 btime 9 movestogo 9000 depth 8");
        assert_eq!(search.field("depth") == Some("8"), thinks, "{search:?}");
    }
}

#[test]
fn limited_searches_repeat_after_a_new_game_and_on_the_scalar_path() {
    let outcome = |search: Search| {
        [Some(search.best()), search.field("cp"), search.field("nodes")].map(|field| field.unwrap().to_owned())
    };
    for variant in VARIANTS {
        let [mut engine, mut scalar] =
            ["auto", "scalar"].map(|simd| Session::new(&format!("--game {variant} --simd {simd}")));
        let script = |engine: &mut Session| {
            engine.send("ucinewgame");
            ["depth 6", "nodes 30000"].map(|limits| outcome(engine.go(limits)))
        };
        let first = script(&mut engine);
        assert_eq!(first, script(&mut engine), "{variant}");
        assert_eq!(first, script(&mut scalar), "{variant}");
    }
}

#[test]
fn a_limited_search_repeats_whether_or_not_it_has_to_build_its_table() {
    let mut engine = Session::new("--game onitama");
    let [building, built] = [(); 2].map(|()| {
        engine.send("ucinewgame\nposition fen 1pmp1/5/5/5/1PMP1 w crab,ox elephant,horse boar");
        let search = engine.go("depth 10");
        ["nodes", "cp"].map(|name| search.field(name).unwrap().to_owned())
    });
    assert_eq!(building, built);
}

/// The node count changes only in a commit that is meant to change the search.
const BENCH_NODES: &str = "1493694 nodes";

#[test]
fn bench_counts_the_same_nodes_on_every_path() {
    for (arguments, input) in [("bench", ""), ("--simd scalar", "bench\n")] {
        let output = run(&mut kyudo(arguments), input).success();
        assert!(output.lines().last().unwrap().starts_with(BENCH_NODES), "{output}");
    }
}

#[test]
fn multipv_gives_distinct_moves_in_order_and_searchmoves_restricts_them() {
    for mut engine in engines() {
        engine.send("setoption name MultiPV value 4");
        let search = engine.go("depth 6");
        let lines: Vec<_> = search.0.iter().rev().skip(1).take(4).map(|line| Search(vec![line.clone()])).collect();
        assert!(lines.is_sorted_by_key(|line| line.field("cp").unwrap().parse::<i32>().unwrap()), "{search:?}");
        let moves: std::collections::HashSet<_> = lines.iter().map(|line| line.field("pv")).collect();
        assert_eq!((moves.len(), lines[3].field("pv")), (4, Some(search.best())), "{search:?}");
        let fourth = lines[0].field("pv").unwrap();
        assert_eq!(engine.go(&format!("searchmoves {fourth} depth 4")).best(), fourth);
    }
}

#[test]
fn what_a_search_learned_is_kept_until_a_new_game() {
    let mut onitama = Session::new("--game onitama");
    // Deeper than this, what a repeated search saves is a matter of luck.
    let nodes = |engine: &mut Session| engine.go("depth 10").field("nodes").unwrap().parse::<u64>().unwrap();
    let (mut at_first, mut again) = (0, 0);
    for cards in ["boar,ox elephant,horse crab", "tiger,eel frog,goose cobra", "crane,dragon mantis,monkey rabbit"] {
        let new_game = format!("ucinewgame\nposition fen ppmpp/5/5/5/PPMPP w {cards}");
        onitama.send(&new_game);
        let fresh = nodes(&mut onitama);
        (at_first, again) = (at_first + fresh, again + nodes(&mut onitama));
        onitama.send(&new_game);
        assert_eq!(nodes(&mut onitama), fresh);
    }
    assert!(2 * again < at_first, "{again} nodes after {at_first}");

    let mut amazons = Session::new("--game amazons");
    let best = amazons.go("depth 9").best().to_owned();
    let plies_in_line = |search: Search| search.0[search.0.len() - 2].matches(',').count();
    amazons.send(&format!("position startpos moves {best}"));
    assert!(plies_in_line(amazons.go("nodes 1")) > 1);
    amazons.send(&format!("ucinewgame\nposition startpos moves {best}"));
    assert_eq!(plies_in_line(amazons.go("nodes 1")), 1);
}

#[test]
fn what_a_search_learned_of_other_cards_does_not_sway_the_next() {
    let [mut used, mut fresh] = [(); 2].map(|()| Session::new("--game onitama"));
    used.go("depth 8");
    let [used, fresh] = [&mut used, &mut fresh].map(|engine| {
        engine.send("position fen ppmpp/5/5/5/PPMPP w crane,dragon mantis,monkey rabbit");
        let search = engine.go("depth 8");
        ["nodes", "cp"].map(|name| search.field(name).unwrap().to_owned())
    });
    assert_eq!(used, fresh);
}

#[test]
fn a_long_search_in_the_least_memory_on_several_threads_gives_a_legal_line() {
    for mut engine in engines() {
        engine.send("setoption name Hash value 1\nsetoption name Threads value 3");
        let search = engine.go("nodes 1500000");
        engine.send(&format!("play {}", search.line().join(" ")));
        let state: serde_json::Value = serde_json::from_str(&engine.query("state")).unwrap();
        assert_eq!(state["history"], serde_json::json!(search.line()));
    }
}

#[test]
fn every_amazons_thread_ends_at_the_depth_limit() {
    let mut engine = Session::new("");
    engine.send("setoption name Threads value 16");
    // Each thread finishes its batch of visits, which makes up to one depth more.
    assert!(matches!(engine.go("depth 4").field("depth"), Some("4" | "5")));
}

#[test]
fn it_beats_a_careless_mover_with_either_colour() {
    for (mut engine, side) in engines().zip(["p1", "p2"].into_iter().cycle()) {
        let mut ply = 0;
        while engine.query("gameover") == "false" {
            ply += 1;
            let legal = engine.query("moves");
            let careless = legal.split(' ').cycle().nth(ply * 7919).unwrap();
            let is_ours = (engine.query("p1turn") == "true") == (side == "p1");
            let action = if is_ours { engine.go("nodes 5000").best().into() } else { careless.to_owned() };
            engine.send(&format!("play {action}"));
        }
        assert_eq!(engine.query("result"), format!("{side}win"));
    }
}

#[test]
fn a_territory_is_filled_without_waste_whether_it_wins_or_loses() {
    // Behind the wall White has 13 squares, and Black has 12 or 17.
    for (black, result) in [("q4/5/3**/*****", "p1win"), ("q4/5/5/3**", "p2win")] {
        let mut engine = Session::new("");
        engine.send(&format!("position fen {black}/*****/1*3/2Q2/5 w"));
        let mut plies = 0;
        while engine.query("gameover") == "false" {
            let best = engine.go("nodes 1").best().to_owned();
            engine.send(&format!("play {best}"));
            plies += 1;
        }
        assert_eq!((engine.query("result").as_str(), plies), (result, if result == "p1win" { 25 } else { 26 }));
    }
}

#[test]
fn a_seed_decides_the_lapses_of_a_low_level() {
    let mut engine = Session::new("");
    let mut choice = |seed| {
        engine.send(&format!("ucinewgame\nsetoption name Skill Level value 0\nsetoption name Seed value {seed}"));
        engine.go("movetime 60000").best().to_owned()
    };
    assert_eq!(choice(1), choice(1));
    assert_ne!(choice(1), choice(2));
}

#[test]
fn level_0_overlooks_a_win_and_a_threat_that_level_12_always_sees() {
    let mut engine = Session::new("--game onitama");
    // Red can take the master. In the second position, only a jump saves its own.
    for (fen, square) in
        [("5/2m2/2P2/5/M3P w crab,ox boar,horse eel", "c4"), ("4m/5/5/pp3/M2PP w crab,tiger boar,elephant eel", "a3")]
    {
        let mut found = |level| {
            let mut finds = |seed| {
                engine.send(&format!("setoption name Skill Level value {level}\nsetoption name Seed value {seed}"));
                engine.send(&format!("ucinewgame\nposition fen {fen}"));
                engine.go("movetime 60000").best().ends_with(square)
            };
            (0..40).filter(|&seed| finds(seed)).count()
        };
        assert!((4..36).contains(&found(0)) && found(12) == 40, "{fen}");
    }
}

#[test]
fn a_fair_deal_is_close_and_follows_from_its_seed() {
    let mut engine = Session::new("");
    let mut deal = |words: &str| {
        engine.send(&format!("deal {words}"));
        (
            engine.until("response").pop().unwrap(),
            engine.go("nodes 300000").field("cp").unwrap().parse::<i32>().unwrap(),
        )
    };
    let unfair = (300..).find(|seed| deal(&seed.to_string()).1.abs() > 300).unwrap();
    let (fen, lead) = deal(&format!("{unfair} fair"));
    assert!(lead.abs() < 100, "{fen}: {lead}");
    assert_eq!(deal(&format!("base {unfair} FAIR")).0, fen);
}

#[test]
fn chances_follow_the_score_add_up_and_are_certain_only_by_proof() {
    let chances = |game: &str, position: &str| {
        let mut engine = Session::new(&format!("--game {game}"));
        assert_eq!(engine.go("nodes 10").field("wdl"), None);
        engine.send(&format!("setoption name UCI_ShowWDL value true\nposition {position}"));
        let line = engine.go("depth 1").0.into_iter().rfind(|line| line.contains(" score ")).unwrap();
        let words = Vec::from_iter(line.split_once(" score ").unwrap().1.split(' ').skip(2).take(4));
        assert_eq!(words[0], "wdl", "{line}");
        let [win, draw, loss] = [1, 2, 3].map(|index| words[index].parse::<u32>().unwrap());
        assert_eq!(win + draw + loss, 1000, "{line}");
        [win, draw, loss]
    };
    assert!(matches!(chances("amazons", "startpos"), [400..800, 0, _]));
    assert!(matches!(chances("amazons", "fen q9/10/10/10/10/10/10/2Q4Q2/10/2Q4Q2 w"), [900..1000, 0, _]));
    let even = chances("onitama", "fen ppmpp/5/5/5/PPMPP w crab,dragon boar,horse frog");
    assert!(matches!(even, [200..800, 1..400, _]), "{even:?}");
    assert!(matches!(chances("onitama", "fen 2m2/5/5/5/PPMPP b crab,ox elephant,horse boar"), [_, _, 800..1000]));
    assert_eq!([chances("amazons", "fen Q1q w"), chances("amazons", "fen Qq w")], [[1000, 0, 0], [0, 0, 1000]]);
}

#[test]
fn a_new_game_after_a_long_solve_searches_as_a_fresh_engine_does() {
    let search = |before: &str| {
        let script = format!("setoption name Hash value 1\n{before}ucinewgame\ngo depth 8\n");
        let output = run(&mut kyudo("--game amazons6"), script).success();
        let last = output.lines().rfind(|line| line.starts_with("info depth")).unwrap();
        (last.split(" nps ").next().unwrap().to_owned(), last.split(" pv ").nth(1).unwrap().to_owned())
    };
    assert_eq!(search("go solve nodes 600000\n"), search(""));
}
