//! The messages of a review, and a review on one thread.

use serde_json::json;

use crate::record::{Checked, RecordView};
use crate::review::{Effort, Review, Reviewer, annotate};
use crate::search::Options;

pub fn game_to_review(record: &str) -> Result<Checked, String> {
    let checked = serde_json::from_str::<RecordView>(record).map_err(|error| error.to_string())?.checked()?;
    Reviewer::check(&checked.game).map(|()| checked)
}

/// The `share` of a review that is done, counted in the positions of its game.
pub fn searched(share: f64, plies: usize) -> String {
    json!({"searched": (share * (plies + 1) as f64).round() as usize, "positions": plies + 1}).to_string()
}

pub fn annotated(checked: Checked, review: &Review, effort: Effort) -> String {
    json!({"review": review, "record": RecordView::of(annotate(checked, review, effort))}).to_string()
}

/// Reviews a `record` as the route `/review` does, but starts no thread. It tells `progress` after each search.
pub fn review(record: &str, mut progress: impl FnMut(&str)) -> Result<String, String> {
    let (checked, effort) = (game_to_review(record)?, Effort::default());
    let mut engine = effort.engine(Options::default()).map_err(|error| error.to_string())?;
    let mut reviewer = Reviewer::new(checked.game.clone(), effort);
    while let Some(task) = reviewer.next_task() {
        reviewer.answer(task.run(&mut engine));
        progress(&searched(reviewer.progress(), checked.game.plies()));
    }
    Ok(annotated(checked, &reviewer.review(), effort))
}
