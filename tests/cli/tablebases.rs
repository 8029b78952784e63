//! `kyudo tablebase`, and the engine with its files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Folder, Session, project_file, run};

const CARDS: &str = "crab,ox,elephant,horse,boar";
const THREE_MEN: &str = "boar-crab-elephant-horse-ox-3.tablebase";
/// A long win, which a search of one ply proves only with a table.
const LONG_WIN: &str = "position fen 2m2/5/5/5/1PM2 w crab,ox elephant,horse boar";

fn engine_with(folder: &Folder, tables: &str) -> (Session, String) {
    let mut engine = Session::start(&mut folder.command("--game onitama"));
    engine.send(&format!("setoption name Tablebase Path value {tables}\nisready"));
    let notes = engine.until("readyok").join("\n");
    engine.send(LONG_WIN);
    (engine, notes)
}

fn with_three_men() -> Folder {
    let folder = Folder::new();
    folder.run(&format!("tablebase --cards {CARDS} --men 3 --dir 'my tables'")).success();
    folder
}

#[test]
fn a_win_from_a_file_is_played_out_to_the_move() {
    let folder = with_three_men();
    let (mut engine, notes) = engine_with(&folder, "\"my tables\"");
    assert_eq!(notes, "info string tablebase: found 1 in my tables\nreadyok");
    let moves: i32 = engine.go("depth 1").field("mate").unwrap().parse().unwrap();
    assert!(moves > 4, "{moves}");
    for ply in 0..2 * moves - 1 {
        let search = engine.go("nodes 1");
        let left = if ply % 2 == 0 { moves - ply / 2 } else { ply / 2 + 1 - moves };
        assert_eq!(search.field("mate"), Some(left.to_string().as_str()), "{search:?}");
        engine.send(&format!("play {}", search.best()));
    }
    assert_eq!(engine.query("result"), "p1win");

    for setting in ["Tablebase Men value 0", "Tablebase Men value 4\nsetoption name Tablebase Path value <empty>"] {
        engine.send(&format!("setoption name {setting}\n{LONG_WIN}"));
        assert_eq!(engine.go("depth 1").solved(), None, "{setting}");
    }
}

#[test]
fn a_file_proves_the_quickest_win_when_slower_ones_might_repeat() {
    let folder = with_three_men();
    let (mut engine, _) = engine_with(&folder, "my tables");
    let mut moves: i32 = engine.go("depth 1").field("mate").unwrap().parse().unwrap();
    engine.send("setoption name Repetitions value 2");
    while moves > 1 {
        engine.send("setoption name Clear Hash");
        let search = engine.go("depth 1");
        assert_eq!(search.field("mate"), Some(moves.to_string().as_str()), "{search:?}");
        engine.send(&format!("play {}", search.line()[..2].join(" ")));
        moves -= 1;
    }
}

/// Windows does not let anyone cut a mapped file.
#[cfg(unix)]
#[test]
fn a_file_that_is_cut_while_it_is_open_is_dropped() {
    let folder = with_three_men();
    let (mut engine, _) = engine_with(&folder, "my tables");
    folder.write(&format!("my tables/{THREE_MEN}"), "");
    engine.send("go depth 1");
    assert!(engine.until("bestmove")[0].ends_with("is no longer used: it has changed; set Tablebase Path again"));
}

#[test]
fn cards_whose_names_and_steps_run_together_alike_get_tables_of_their_own() {
    let folder = Folder::new();
    for card in ["x:red:b+brr+l", "xa:red:b"] {
        folder.run(&format!("tablebase --cards {card},ox,eel,boar,crab --men 2 --dir tables")).success();
    }
    assert_eq!(fs::read_dir(folder.path("tables")).unwrap().count(), 2);
}

#[test]
fn a_table_serves_cards_with_its_steps_and_no_others() {
    let folder = with_three_men();
    let (mut engine, _) = engine_with(&folder, "my tables");
    for (side_card, solved) in [("bull:blue:f+l+r", Some("win")), ("boar:red:f+l", None), ("bear", None)] {
        engine.send(&LONG_WIN.replace("boar", side_card));
        assert_eq!(engine.go("depth 1").solved(), solved, "{side_card}");
    }
}

#[test]
fn a_cut_or_foreign_file_is_named_and_built_anew() {
    let (folder, name) = (with_three_men(), format!("my tables/{THREE_MEN}"));
    let sound = fs::read(folder.path(&name)).unwrap();
    let with = |old: &str, new: &str| {
        let head = String::from_utf8_lossy(&sound[..1024]).replacen(old, new, 1);
        [head.as_bytes(), &sound[1024..]].concat()
    };
    for (content, flaw) in [
        (sound[..sound.len() / 2].to_vec(), "cut short"),
        (sound[..sound.len() - 1].to_vec(), "cut short"),
        (Vec::new(), "cut short"),
        (b"[Event \"?\"]".to_vec(), "no table of kyudo's"),
        (with("format 1", "format 2"), "it has format 2"),
        (with("men 3", "men 4"), "it is damaged"),
        (with("boar", "bear"), "it is damaged"),
    ] {
        folder.write(&name, content);
        let (mut engine, notes) = engine_with(&folder, "my tables");
        assert!(notes.contains(&format!("{THREE_MEN} is not used")) && notes.contains(flaw), "{notes}");
        assert_eq!(engine.go("depth 1").solved(), None);
    }
    folder.write(&name, with("format 1", "format 2"));
    folder.run(&format!("tablebase --cards {CARDS} --men 3 --dir 'my tables'")).fails_with("is left as it is");
    folder.write(&name, with("boar", "bear"));
    let rebuilt = folder.run(&format!("tablebase --cards {CARDS} --men 3 --dir 'my tables'"));
    assert!(rebuilt.stderr.contains("is built anew: it is damaged"), "{}", rebuilt.stderr);
    assert!(fs::read(folder.path(&name)).unwrap() == sound);
    assert!(engine_with(&folder, "nowhere").1.contains("ERROR: Tablebase Path is unchanged: cannot read the folder"));
    assert!(engine_with(&folder, &name).1.contains("it is a file; name the folder"));
    folder.run("selfplay --game onitama --tablebase 'my tables'").fails_with("it is a folder");
}

#[test]
fn a_sound_table_under_anothers_name_is_not_overwritten() {
    let folder = with_three_men();
    let sound = fs::read(folder.path(&format!("my tables/{THREE_MEN}"))).unwrap();
    let misnamed = THREE_MEN.replace('3', "2");
    folder.write(&misnamed, &sound);
    folder.run(&format!("tablebase --cards {CARDS} --men 2")).fails_with(&format!("it holds {THREE_MEN}"));
    assert!(fs::read(folder.path(&misnamed)).unwrap() == sound);
}

#[test]
fn a_match_names_a_bad_table_once_for_each_engine() {
    let folder = Folder::new();
    folder.write(THREE_MEN, "");
    let output =
        folder.run("match --game onitama --nodes 10 --games 4 --concurrency 2 --each 'option.Tablebase Path=.'");
    assert_eq!(output.stderr.matches(&format!("{THREE_MEN} is not used")).count(), 2, "{}", output.stderr);
    output.success();
}

#[test]
fn damage_in_any_page_is_named_or_harmless() {
    let (folder, name) = (with_three_men(), format!("my tables/{THREE_MEN}"));
    let sound = fs::read(folder.path(&name)).unwrap();
    let truth = engine_with(&folder, "my tables").0.go("depth 1");
    let mut named = 0;
    for page in (1..sound.len() / 4096).step_by(3) {
        let mut damaged = sound.clone();
        damaged[4096 * page..][..4096].iter_mut().for_each(|byte| *byte ^= 1);
        folder.write(&name, damaged);
        let script = format!("setoption name Tablebase Path value my tables\n{LONG_WIN}\ngo depth 1\n");
        let output = run(&mut folder.command("--game onitama"), script).success();
        let is_named = output.contains(&format!("{THREE_MEN} is no longer used: it is damaged"));
        let is_right = output.contains(&format!("score mate {} ", truth.field("mate").unwrap()));
        assert!(is_right || is_named && !output.contains("mate") && !output.contains("solved"), "{output}");
        named += usize::from(is_named);
    }
    assert!(named > 0);
}

#[test]
fn a_build_that_is_killed_goes_on_to_the_same_file() {
    let folder = Folder::new();
    let arguments = |dir: &str| format!("tablebase --cards wolf:red:ff+l+br,goat,ox,eel,boar --men 4 --dir {dir}");
    let kill = |dir: &str| {
        let mut child = folder.command(&arguments(dir)).arg("--threads=1").stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stderr.as_mut().unwrap())
            .lines()
            .find(|said| said.as_ref().unwrap().starts_with("ply 8,"));
        child.kill().unwrap();
        child.wait().unwrap();
    };
    let file = |dir: &str| {
        let files: Vec<_> = fs::read_dir(folder.path(dir)).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert_eq!(files.len(), 1, "{files:?}");
        files[0].clone()
    };
    let census = folder.run(&arguments("whole")).success();
    for (dir, note) in [("early", "resuming after ply"), ("spoilt", "0.losses is damaged")] {
        kill(dir);
        if dir == "spoilt" {
            fs::write(file(dir).join("0.losses"), "junk").unwrap();
        }
        let finished = folder.run(&arguments(dir));
        assert!(finished.stderr.contains(note), "{}", finished.stderr);
        assert_eq!(finished.success().replace(dir, "whole"), census);
        assert!(fs::read(file(dir)).unwrap() == fs::read(file("whole")).unwrap(), "{dir}");
    }
    let again = folder.run(&arguments("whole"));
    assert_eq!((again.stderr.as_str(), &again.stdout), ("", &census), "a sound table is left as it is");
}

#[cfg(target_os = "linux")]
#[test]
fn the_cost_is_stated_and_refused_if_it_cannot_be_met() {
    let folder = Folder::new();
    let script = format!("ulimit -v 4000000; exec \"$0\" tablebase --cards {CARDS} --men 10 --dir \"$1\"");
    let mut limited = std::process::Command::new("sh");
    let finished = run(limited.args(["-c", &script, crate::support::KYUDO]).arg(folder.path("big")), "");
    assert!(finished.stderr.starts_with("10 men need 2"), "{}", finished.stderr);
    finished.fails_with("the machine cannot spare");
    assert!(!folder.path("big").exists());
}

#[test]
fn a_table_of_format_1_is_read() {
    let folder = Folder::new();
    let name = "boar-crab-elephant-horse-ox-2.tablebase";
    fs::copy(project_file("tests/data/tablebase-format-1.bin"), folder.path(name)).unwrap();
    let (mut engine, _) = engine_with(&folder, ".");
    engine.send(&LONG_WIN.replace("1PM2", "2M2"));
    let from_file = engine.go("depth 1");
    engine.send("setoption name Tablebase Path value");
    assert_eq!(from_file.field("mate").unwrap(), engine.go("solve").field("mate").unwrap());
}
