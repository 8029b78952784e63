//! Fuzz targets, one for each kind of input. Each asserts what must hold for any input, and returns whether the input
//! was accepted. `cargo fuzz` calls them from `tests/fuzz`, and a quick test feeds them mutations of its seeds.

#[cfg(test)]
mod tests;

use crate::app::arena::{Openings, replay};
use crate::app::client::{EngineLine, Info, ReportedScore, reply};
use crate::app::contests::botzone::Turn;
use crate::app::contests::codingame;
use crate::engine::{Engine, Game, Variant};
use crate::game::Rules;
use crate::onitama::Deal;
use crate::protocol::{Command, Conclusion, Go, Setting, Setup, Sink, parse_command};
use crate::record::{Checked, Records, Sgf};
use crate::search::{Limits, Signals};
use crate::util::lines::decoded_lines;
use crate::util::random::Random;
use crate::{amazons, onitama};

/// The value, if any. Asserts that an error message fits on one short line.
fn accepted<T>(result: Result<T, impl ToString>) -> Option<T> {
    result
        .map_err(|error| error.to_string())
        .inspect_err(|error| assert!(error.len() < 600 && !error.contains(char::is_control), "{error}"))
        .ok()
}

/// Protocol commands. Those that need little time and memory are also executed.
pub fn fuzz_protocol(input: &[u8]) -> bool {
    let mut setup = Setup::new(Engine::new().expect("there is room for an engine"), Variant::Amazons6);
    let mut refusals = 0;
    for line in decoded_lines(input).flatten() {
        let command = accepted(line).and_then(|line| accepted(parse_command(&line)));
        let obeyed = command.and_then(|command| command.map_or(Some(()), |command| obey(&mut setup, command)));
        refusals += usize::from(obeyed.is_none());
    }
    let state = setup.game().state();
    let again = state.variant.parse::<Variant>().ok().and_then(|variant| Game::from_fen(variant, &state.fen).ok());
    assert_eq!(again.map(|game| game.fen()), Some(state.fen));
    refusals == 0
}

fn obey(setup: &mut Setup, command: Command) -> Option<()> {
    match command {
        Command::SetOption(
            Setting::Threads(_) | Setting::Hash(_) | Setting::TablebaseMen(_) | Setting::TablebasePath(_),
        ) => Some(()),
        Command::SetOption(setting) => accepted(setup.apply(setting)).map(drop),
        Command::Position { fen, moves } => accepted(setup.set_position(fen.as_deref(), &moves)),
        Command::Play(moves) => accepted(setup.play(&moves)),
        Command::Undo(plies) => accepted(setup.undo(plies)),
        Command::Deal { seed, deck, .. } => {
            setup.deal(Deal::shuffled(seed.unwrap_or(0), deck));
            Some(())
        }
        Command::Go { go, flaw } => {
            let limits = Limits { nodes: Some(20), infinite: false, ponder: false, ..go.limits };
            let (job, illegal) = accepted(setup.search_job(&Go { limits, ..*go }))?;
            let legal = setup.game().legal_moves();
            match (job.work)(&Signals::default(), &Sink::new(|_| ())) {
                Conclusion::Move { best, .. } => assert!(legal.contains(&best), "{best}"),
                _ => assert!(legal.is_empty()),
            }
            accepted(flaw.map_or(Ok(()), Err)).and(accepted(illegal.map_or(Ok(()), Err)))
        }
        _ => Some(()),
    }
}

fn read_fen<G: Rules>(text: &str) -> Option<G> {
    let position = accepted(G::from_fen(text))?;
    assert_eq!(G::from_fen(&position.to_string()).map(|again| again.key()), Ok(position.key()));
    assert_eq!(position.legal_moves().is_empty(), position.ending().is_some());
    position.board_view();
    Some(position)
}

/// A FEN of either game.
pub fn fuzz_fens(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    read_fen::<amazons::Position>(&text).is_some() | read_fen::<onitama::Position>(&text).is_some()
}

fn read_move<G: Rules>(fen: &str, text: &str) -> bool {
    let Ok(position) = G::from_fen(fen) else { return false };
    let Some(action) = accepted(position.parse_move(text)) else { return false };
    assert!(position.legal_moves().contains(&action));
    assert_eq!(position.parse_move(&position.move_view(action).text), Ok(action));
    true
}

/// A FEN, and on the next line a move.
pub fn fuzz_moves(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (fen, text) = text.trim_end().split_once('\n').unwrap_or_default();
    read_move::<amazons::Position>(fen, text) | read_move::<onitama::Position>(fen, text)
}

/// A file of records in any formats.
pub fn fuzz_records(input: &[u8]) -> bool {
    let only_record = |text: String| {
        let mut records = Records::new(text.as_bytes());
        let only = records.next().unwrap_or_else(|| panic!("nothing is read from {text}"));
        assert!(records.next().is_none(), "more than a record is read from {text}");
        only.unwrap_or_else(|error| panic!("{error} in {text}"))
    };
    let mut all_sound = true;
    for record in Records::new(input) {
        let record = accepted(record).filter(|record| !record.tags.is_empty());
        record.iter().for_each(|record| drop((only_record(record.to_string()), accepted(replay(record)))));
        let Some(checked) = record.and_then(|record| accepted(Checked::of(record))) else {
            all_sound = false;
            continue;
        };
        // Writing it in either format and reading it back must give the same game.
        for text in Sgf::of(&checked).map(|sgf| sgf.to_string()).into_iter().chain([checked.record.to_string()]) {
            let again = Checked::of(only_record(text)).expect("what is written can be replayed");
            let outline = |Checked { game, record, .. }: &Checked| (format!("{game:?}"), record.result);
            assert_eq!(outline(&again), outline(&checked));
        }
    }
    all_sound
}

/// A file for `--openings`.
pub fn fuzz_openings(input: &[u8]) -> bool {
    [Variant::Amazons8, Variant::Onitama].into_iter().any(|variant| {
        let openings =
            accepted(Openings::read(variant, input, None, None).map_err(|mut problems| problems.swap_remove(0)));
        openings.inspect(|openings| assert!(openings.game(variant, 1).ending().is_none())).is_some()
    })
}

/// A line from an engine or a Botzone bot, or a turn of CodinGame.
pub fn fuzz_replies(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let mut lines = text.lines().map(String::from);
    let (greeting, first) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    if let Some(game) = accepted(codingame::read_request(&greeting, first, || lines.next().ok_or("the end".into()))) {
        codingame::read_answer(&game, &lines.next().unwrap_or_default(), &mut Random::new(0));
        return codingame::knows(&game);
    }
    match reply::parse(&text) {
        EngineLine::Other => Turn::from_words(&text)
            .and_then(Turn::move_text)
            .inspect(|action| assert_eq!(action.len(), "a1a2,a2a3".len()))
            .is_some(),
        EngineLine::Info(Info { score: Some(score @ ReportedScore::Mate(_)), .. }) => {
            assert!(text.to_ascii_lowercase().contains("mate") && score.to_string().len() < 10, "{score}");
            true
        }
        _ => true,
    }
}
