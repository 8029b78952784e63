//! What other programs say in tags of their own.

use crate::record::draft::Draft;

const CUTEGAMES_FORFEITS: [(&str, &str); 4] = [
    ("Out of time", "time forfeit"),
    ("Illegal move", "illegal move"),
    ("Crashed", "abandoned"),
    ("Resigned", "resignation"),
];

/// PlayStrategy has its own names for the sides.
pub fn standard_name(name: &str) -> String {
    let renamed = [("P1", "White"), ("P2", "Black")]
        .into_iter()
        .find_map(|(theirs, ours)| name.strip_prefix(theirs).map(|suffix| format!("{ours}{suffix}")));
    renamed.unwrap_or_else(|| name.into())
}

/// Gives the records of the arena cutegames the standard's tags, and leaves all others alone.
pub fn translate_cutegames(draft: &mut Draft) {
    if draft.tag("Site") != Some("CuteGames") {
        return;
    }
    // Its user names the sides' tags, even `Black` before `White`, but the first is always the winner of `1-0`.
    if let [_, _, _, (round, _), (first, _), (second, _), (result, _), ..] = draft.tags_mut()
        && (round.as_str(), result.as_str()) == ("Round", "Result")
    {
        (*first, *second) = ("White".into(), "Black".into());
    }
    if let (Some(cause), None) = (draft.tag("Adjudicated"), draft.tag("Termination")) {
        let forfeit = CUTEGAMES_FORFEITS.iter().find(|(known, _)| *known == cause);
        draft.add_tag("Termination", forfeit.map_or("adjudication", |(_, termination)| termination));
    }
}
