//! Botzone's logs of Amazons. The judge shows each move that it accepts, and at last the winner's seat.

use serde_json::Value;

use crate::engine::Variant;
use crate::game::{Coordinates, GameResult, Side};
use crate::record::draft::Draft;

const BOARD_SIDE: u64 = 8;
const LOG_KEYS: [&str; 2] = ["logs", "log"];

fn items(log: &Value) -> Option<&Vec<Value>> {
    log.as_array().or_else(|| LOG_KEYS.iter().find_map(|key| log[key].as_array()))
}

/// Whether it is an object with a log in it.
pub fn is_match(value: &Value) -> bool {
    value.is_object() && items(value).is_some()
}

pub fn is_log(value: &Value) -> bool {
    value[0]["output"].is_object()
}

/// Whether JSON that ends so goes on with a match's log.
pub fn awaits_log(text: &str) -> bool {
    let key = text.trim_end().strip_suffix(':').and_then(|member| member.trim_end().strip_suffix('"'));
    LOG_KEYS.iter().any(|log| key.and_then(|key| key.strip_suffix(log)).is_some_and(|before| before.ends_with('"')))
}

fn number(value: &Value) -> Option<u64> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

fn move_text(display: &Value) -> Option<String> {
    let coordinate = |name| number(&display[name]).filter(|&number| number < BOARD_SIDE).map(|number| number as u8);
    let square = |file, rank| Some(Coordinates { file: coordinate(file)?, rank: coordinate(rank)? });
    Some(format!("{}{}/{}", square("x0", "y0")?, square("x1", "y1")?, square("x2", "y2")?))
}

fn termination(error: &str) -> &'static str {
    match error.to_ascii_uppercase() {
        error if error.contains("TLE") || error.contains("TIME") => "time forfeit",
        error if error.contains("MOVE") => "illegal move",
        error if error.ends_with("VERDICT_RE") => "abandoned",
        _ => "rules infraction",
    }
}

pub fn read(log: &Value, draft: &mut Draft) -> Result<(), String> {
    draft.add_tag("Site", "Botzone");
    for (seat, tag) in ["White", "Black"].into_iter().enumerate() {
        let player = &log["players"][seat];
        let name = [player, &player["name"], &player["bot"], &player["user"]].into_iter().find_map(Value::as_str);
        name.into_iter().for_each(|name| draft.add_tag(tag, name));
    }
    draft.add_tag("Variant", Variant::Amazons8x4.name());
    let judged = items(log).into_iter().flatten().map(|item| &item["output"]).filter(|output| output.is_object());
    let displays = Vec::from_iter(judged.map(|output| &output["display"]));
    let last = displays.last().ok_or("the JSON has nothing from Botzone's judge")?;
    for display in displays.iter().filter(|display| !display["x0"].is_null() && display["x0"] != -1) {
        let ply = draft.plies().len() + 1;
        draft.play(&move_text(display).ok_or_else(|| format!("ply {ply}: x0 to y2 must be numbers from 0 to 7"))?);
    }
    let winner = number(&last["winner"]).and_then(|seat| Side::BOTH.get(usize::try_from(seat).ok()?));
    draft.result = winner.map(|&winner| GameResult::win_for(winner));
    if let Some(error) = last["err"].as_str().filter(|error| !error.is_empty()) {
        draft.add_tag("Termination", termination(error));
        draft.add_tag("Reason", error);
    }
    Ok(())
}
