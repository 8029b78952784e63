//! Every flag and engine setting acts, or is refused with the cause.

use crate::support::{Folder, project_file, run, tag};

#[test]
fn a_setting_that_could_have_no_effect_is_refused() {
    let folder = Folder::new();
    std::fs::copy(project_file("src/amazons/eval/weights.bin"), folder.path("w")).unwrap();
    folder.write("openings", "startpos\n");
    folder.write("g.pgn", include_str!("../data/match-format-1.pgn"));
    let (amazons, onitama) = ("match --games 1 --game amazons8x4", "match --games 1 --game onitama --nodes 9");
    let table = "tablebase --men 2 --cards ox,boar,eel,frog,crab";
    for (command, flags, cause) in [
        (onitama, "--each option.Cards=ox,boar,eel,frog,crab", "--cards"),
        (onitama, "--engine option.repetitions=0", "--repetitions"),
        (onitama, "--engine option.UCI_Variant=amazons", "--game"),
        (onitama, "--engine option.Ponder=true", "opponent's time"),
        (onitama, "--repetitions 1", "from 2 to 100"),
        (onitama, "--engine random nodes=5", "random takes only a name, not 'nodes=5'"),
        (onitama, "--engine option.Hash=1 greedy", "greedy takes only a name"),
        (onitama, "--accept-changes", "--resume"),
        (amazons, "--engine 'option.Tablebase Men=5'", "--game onitama"),
        (amazons, "--deck sensei", "--deck needs --game onitama"),
        (amazons, "--repetitions 0", "--repetitions needs --game onitama"),
        (amazons, "--openings openings --seed 2", "--seed"),
        (amazons, "--each random --weights w", "--weights would have no effect"),
        (amazons, "--each random --simd scalar", "--simd would have no effect"),
        (amazons, "--each random --trust-mate", "reports a score"),
        (amazons, "--engine proto=codingame --engine random --movetime 5", "movetime=MS"),
        (amazons, "--each random --nodes 9", "random and greedy do not search"),
        (amazons, "--each nodes=9 --depth 1", "every engine has limits of its own"),
        (amazons, "--plies 0 --seed 2", "every game has the same start"),
        (amazons, "--each option.Seed=2", "a lower Skill Level"),
        (amazons, "--encoding latin1", "--encoding would have no effect"),
        (amazons, "--pgn . --resume", "no regular file"),
        ("book --count 1 --nodes 9", "--deck base", "--deck needs --game onitama"),
        ("play", "--deck sensei", "--deck needs --game onitama"),
        ("report g.pgn", "--weights w", "--weights would have no effect"),
        ("--simd scalar", "convert g.pgn", "--simd would have no effect"),
        ("completions bash", "--game onitama", "--game onitama would have no effect"),
        ("bench", "--game onitama", "every variant"),
        (table, "--game amazons", "only Onitama has tablebases"),
        (table, "--weights w", "--weights would have no effect"),
        ("bot botzone", "--game onitama", "only amazons8x4"),
        ("bot codingame", "--keep-running", "--keep-running would have no effect"),
        ("training policy", "--weights w", "--weights would have no effect"),
    ] {
        folder.run(&format!("{command} {flags}")).fails_with(cause);
    }
    run(&mut folder.command("bot codingame --weights w"), "0\n").fails_with("another game than amazons8x4");
    let under_ugi = run(&mut folder.command(""), "ugi\nsetoption name Ponder value true\n").stdout;
    assert!(under_ugi.contains("ERROR: Ponder would have no effect") && !under_ugi.contains("option name Ponder"));
    run(folder.command("report g.pgn").env("KYUDO_SIMD", "scalar"), "").success();
    folder
        .run(&format!("{onitama} --each option.UCI_Variant=onitama option.Repetitions=3 option.Ponder=false"))
        .success();
}

#[test]
fn repetitions_bind_the_referee_the_engines_and_the_report() {
    let folder = Folder::new();
    // Every move leads to a position that has stood before, or soon will.
    folder.write("opening", "4m/5/5/5/M4 w a:red:l+r,b:red:l+r c:red:l+r,d:red:l+r e:red:l+r");
    for (count, reason) in [(0, "the game reached the cap on moves"), (2, "the position occurred 2 times")] {
        let flags = format!("--repetitions {count} --pgn {count}.pgn --log {count}.log");
        folder.run(&format!("match --game onitama --games 1 --depth 1 --openings opening {flags}")).success();
        assert_eq!(tag(&folder.read(&format!("{count}.pgn")), "Reason"), reason);
        assert!(folder.read(&format!("{count}.log")).contains(&format!("setoption name Repetitions value {count}")));
        assert_eq!(folder.run(&format!("report --json {count}.pgn")).json()["games"], 1);
    }
}
