//! The browser board's requests to read, write and review records, with JSON answers. They exist so that the page needs
//! no parsers of its own. `docs/boards.md` describes the fields.

use std::convert::Infallible;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::engine::{Engine, Game};
use crate::game::{GameResult, State};
use crate::record::{Checked, Record, RecordView, Records};
use crate::review::{Effort, Review, Reviewer, annotate, stored_review};
use crate::search::Options;

pub const MAX_UPLOAD: usize = 16 << 20;
/// A two-byte record yields hundreds of bytes of JSON, so the upload limit alone does not bound the answer.
const MAX_RECORDS: usize = 100_000;
const MAX_VARIATIONS: usize = 1000;
const MAX_NAMED_PROBLEMS: usize = 5;

#[derive(Serialize)]
struct ReadGame<'a> {
    /// Counts the file's games from 1, including the bad ones. A bare position has none.
    number: Option<usize>,
    /// The line on which the record starts.
    line: usize,
    variant: Option<&'a str>,
    fen: Option<&'a str>,
    round: Option<&'a str>,
    players: [Option<&'a str>; 2],
    moves: Vec<&'a str>,
    result: GameResult,
    reason: Option<&'a str>,
    pgn: String,
    record: RecordView,
    review: Option<Review>,
    warnings: &'a [String],
    /// Why the record cannot be replayed. If this is set, the other fields hold the record as read, not normalised.
    flaw: Option<String>,
}

/// Reads a file of records in any format. Returns its games and any problems as JSON, like the route `/pgn/read`.
pub fn read_records(file: &[u8]) -> Result<String, String> {
    // Each game is serialised immediately, which takes much less memory than keeping the records.
    let (mut records, mut games, mut problems) = (Records::new(file), String::new(), Vec::new());
    for count in 0.. {
        match records.next() {
            None => break,
            _ if count == MAX_RECORDS => return Err(format!("A file may have at most {MAX_RECORDS} records.")),
            Some(Err(error)) => problems.push(error.to_string()),
            Some(Ok(as_read)) => {
                games.extend([if games.is_empty() { "" } else { "," }, &game_json(&records, &as_read)]);
            }
        }
    }
    if let more @ 1.. = problems.len().saturating_sub(MAX_NAMED_PROBLEMS) {
        problems.splice(MAX_NAMED_PROBLEMS.., [format!("and {more} more")]);
    }
    let problem = serde_json::Value::from((!problems.is_empty()).then(|| problems.join("; ")));
    Ok(format!(r#"{{"games":[{games}],"problem":{problem}}}"#))
}

/// `as_read` must be the last record that `records` returned.
fn game_json(records: &Records<&[u8]>, as_read: &Record) -> String {
    let checked = Checked::of(as_read.clone());
    let record = checked.as_ref().map_or(as_read, |checked| &checked.record);
    let game = ReadGame {
        number: records.place().game,
        line: records.place().line,
        variant: record.tag("Variant"),
        fen: record.tag("FEN"),
        round: as_read.tag("Round"),
        players: [as_read.tag("White"), as_read.tag("Black")],
        moves: record.moves().collect(),
        result: record.result,
        reason: record.tag("Reason").or(record.tag("Termination")),
        pgn: record.to_string(),
        record: RecordView::of(record.clone()),
        review: checked.as_ref().ok().and_then(stored_review),
        warnings: checked.as_ref().map_or(&[], |checked| &checked.warnings),
        flaw: checked.as_ref().err().map(|error| records.explain(error).to_string()),
    };
    serde_json::to_string(&game).expect("a game is plain data")
}

/// A `/pgn/write` request: `records`, one `record`, or a game's `state` with the `pgn` that it was opened from.
#[derive(Deserialize)]
pub struct RecordToWrite {
    record: Option<RecordView>,
    records: Option<Vec<RecordView>>,
    state: Option<State>,
    players: Option<[String; 2]>,
    pgn: Option<String>,
    /// Other lines from the same start.
    #[serde(default)]
    variations: Vec<Vec<String>>,
}

impl RecordToWrite {
    /// `dated` adds the date to a new record.
    pub fn pgn(self, dated: fn(Record) -> Record) -> Result<String, String> {
        let Some(records) = self.records else {
            return self.record(dated).map(|record| record.to_string()).map_err(|cause| cause + ".");
        };
        let pgn = |(number, record): (usize, RecordView)| {
            record.concluded().map(|record| record.to_string()).map_err(|cause| format!("Record {number}: {cause}."))
        };
        (1..).zip(records).map(pgn).collect()
    }

    fn record(self, dated: fn(Record) -> Record) -> Result<Record, String> {
        if let Some(record) = self.record {
            return record.concluded();
        }
        let (state, [first, second]) =
            self.state.zip(self.players).ok_or("It needs a record, or a state and players")?;
        if self.variations.len() > MAX_VARIATIONS {
            return Err(format!("It may have at most {MAX_VARIATIONS} variations"));
        }
        let record = match self.pgn {
            Some(pgn) => Records::new(pgn.as_bytes()).next().and_then(Result::ok),
            None => Some(dated(Record::casual(&state, [&first, &second]))),
        };
        let amended = record.and_then(|record| record.amended(&state, &self.variations));
        Ok(amended.ok_or("The pgn is no record that the state goes on from")?)
    }
}

/// Converts the JSON of a `/pgn/write` request to PGN. Unlike that route, it does not date a new record.
pub fn write_record(json: &str) -> Result<String, String> {
    serde_json::from_str::<RecordToWrite>(json).map_err(|error| error.to_string())?.pgn(|record| record)
}

pub fn game_to_review(record: &str) -> Result<Checked, String> {
    let checked = serde_json::from_str::<RecordView>(record).map_err(|error| error.to_string())?.checked()?;
    Reviewer::check(&checked.game).map(|()| checked)
}

/// A progress message, which gives the completed share of a review as a number of positions.
pub fn searched(reviewer: &Reviewer, plies: usize) -> String {
    progress_message(reviewer, reviewer.progress(), plies)
}

/// After each round, the message also has the review so far.
fn progress_message(reviewer: &Reviewer, share: f64, plies: usize) -> String {
    let interim = reviewer.has_interim_review().then(|| reviewer.review());
    json!({"searched": (share * (plies + 1) as f64).round() as usize, "positions": plies + 1, "interim": interim})
        .to_string()
}

/// Sends progress messages for the first round of a much shorter review, so that the page has marks to show at once.
pub fn preview<E>(game: &Game, engine: &mut Engine, mut send: impl FnMut(String) -> Result<(), E>) -> Result<(), E> {
    let mut reviewer = Reviewer::preview(game);
    while let Some(task) = reviewer.next_task() {
        reviewer.answer(task.run(engine));
        send(progress_message(&reviewer, 0.0, game.plies()))?;
        if reviewer.has_interim_review() {
            break;
        }
    }
    Ok(())
}

/// The final message of a review.
pub fn annotated(checked: Checked, review: &Review, effort: Effort) -> String {
    json!({"review": review, "record": RecordView::of(annotate(checked, review, effort))}).to_string()
}

/// Reviews a `record` given as JSON, like the route `/review` but on the calling thread. It calls `progress` with a
/// JSON message after each search, and returns the review and the annotated record as JSON.
pub fn review(record: &str, mut progress: impl FnMut(&str)) -> Result<String, String> {
    let (checked, effort) = (game_to_review(record)?, Effort::default());
    let mut engine = effort.engine(Options::default()).map_err(|error| error.to_string())?;
    let Ok(()) = preview(&checked.game, &mut engine, |message| {
        progress(&message);
        Ok::<(), Infallible>(())
    });
    let mut reviewer = Reviewer::new(checked.game.clone(), effort);
    while let Some(task) = reviewer.next_task() {
        reviewer.answer(task.run(&mut engine));
        progress(&searched(&reviewer, checked.game.plies()));
    }
    Ok(annotated(checked, &reviewer.review(), effort))
}
