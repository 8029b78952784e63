//! Ends a game before the rules do: by the engines' scores, or at the cap on moves.

use crate::app::client::{Answer, ReportedScore};
use crate::engine::Game;
use crate::game::{Ending, GameResult, Side};
use crate::util::words::read_settings;

pub struct Adjudication {
    pub max_plies: usize,
    pub trust_mate: Option<Trust>,
    pub resign: Option<ResignRule>,
    pub draw: Option<DrawRule>,
}

impl Adjudication {
    /// The ending for a game that is not over by the rules. `answers` are the moves since the opening.
    pub fn decide(&self, game: &Game, answers: &[Answer], names: [&str; 2]) -> Option<Ending> {
        let mover = game.turn().other();
        let (name, latest) = (names[mover.index()], answers.iter().rev().map(|answer| answer.info.score));
        // Whether the last `count` scores of a side all pass a test. `skip` is 0 for the mover and 1 for its opponent.
        let last_scores = |skip: usize, count: u32, test: &dyn Fn(i64) -> bool| {
            let own = latest.clone().skip(skip).step_by(2).take(count as usize);
            own.filter(|score| score.is_some_and(|score| test(score.centipawns().into()))).count() == count as usize
        };

        if let (Some(trust), Some(score)) = (self.trust_mate, answers.last().and_then(|last| last.info.score))
            && let Some(winner) = claimed_winner(mover, Some(score))
            && (trust == Trust::Either
                || claimed_winner(mover.other(), latest.clone().nth(1).flatten()) == Some(winner))
        {
            return Some(Ending::won_by(winner, format!("{name} reported {score}")));
        }
        if let Some(ResignRule { moves, score, is_two_sided }) = self.resign
            && last_scores(0, moves, &|own| own <= -i64::from(score))
            && (!is_two_sided || last_scores(1, moves, &|theirs| theirs >= score.into()))
        {
            return Some(Ending::won_by(mover.other(), format!("{name} resigns by its score")));
        }
        if let Some(DrawRule { from_move, moves, score }) = self.draw
            && game.plies() / 2 >= from_move as usize
            && [0, 1].into_iter().all(|skip| last_scores(skip, moves, &|own| own.abs() <= score.into()))
        {
            return Some(Ending { result: GameResult::Draw, reason: "both engines score the game as level".into() });
        }
        (game.plies() >= self.max_plies)
            .then(|| Ending { result: GameResult::Draw, reason: "the game reached the cap on moves".into() })
    }

    /// The value of `--trust-mate` as records store it.
    pub fn trust_text(&self) -> &'static str {
        match self.trust_mate {
            None => "false",
            Some(Trust::Either) => "true",
            Some(Trust::Both) => "both",
        }
    }

    /// The values of `--resign` and `--draw` as records store them, or `None` for a flag that is not set.
    pub fn score_rules(&self) -> [(&'static str, Option<String>); 2] {
        [
            ("resign", self.resign.map(|rule| format!("{}/{}/{}", rule.moves, rule.score, rule.is_two_sided))),
            ("draw", self.draw.map(|rule| format!("{}/{}/{}", rule.from_move, rule.moves, rule.score))),
        ]
    }
}

/// Whose report of a mate ends a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Trust {
    /// One engine's mate score is enough
    Either,
    /// Both must name the same winner, one after the other
    Both,
}

/// The winner that a mate score claims, after a move that has not ended the game.
fn claimed_winner(mover: Side, score: Option<ReportedScore>) -> Option<Side> {
    match score? {
        // `mate 1` and `mate 0` would mean that the game is already over, so they are ignored.
        ReportedScore::Mate(2..) => Some(mover),
        ReportedScore::Mate(..0) => Some(mover.other()),
        _ => None,
    }
}

/// An engine loses after `moves` scores in a row of `-score` or less.
#[derive(Clone, Copy)]
pub struct ResignRule {
    moves: u32,
    score: u32,
    /// Whether the opponent's scores must agree.
    is_two_sided: bool,
}

impl ResignRule {
    pub fn parse(words: &[String]) -> Result<Self, String> {
        let usage = "--resign takes movecount=N (1 or more) and score=CENTIPAWNS, and optionally twosided=true";
        let [moves, score, is_two_sided] = values(words, ["movecount", "score", "twosided"], usage)?;
        match (moves.parse(), score.parse(), is_two_sided.as_str()) {
            (Ok(moves @ 1..), Ok(score), "" | "true" | "false") => {
                Ok(Self { moves, score, is_two_sided: is_two_sided == "true" })
            }
            _ => Err(format!("{usage}; the score has no sign")),
        }
    }
}

/// From move `from_move` on, a game is drawn after `moves` scores in a row by each engine within `score` of zero.
#[derive(Clone, Copy)]
pub struct DrawRule {
    from_move: u32,
    moves: u32,
    score: u32,
}

impl DrawRule {
    pub fn parse(words: &[String]) -> Result<Self, String> {
        let usage = "--draw takes movecount=N (1 or more) and score=CENTIPAWNS, and optionally movenumber=N";
        let [from_move, moves, score] = values(words, ["movenumber", "movecount", "score"], usage)?;
        match (if from_move.is_empty() { Ok(0) } else { from_move.parse() }, moves.parse(), score.parse()) {
            (Ok(from_move), Ok(moves @ 1..), Ok(score)) => Ok(Self { from_move, moves, score }),
            _ => Err(usage.into()),
        }
    }
}

/// The value that the `KEY=VALUE` words give each key, in lower case. It is empty if the key is missing.
fn values<const N: usize>(words: &[String], keys: [&str; N], usage: &str) -> Result<[String; N], String> {
    let mut values = keys.map(|_| String::new());
    let set = |key: &str, value: &str| keys.iter().position(|&known| known == key).map(|at| values[at] = value.into());
    read_settings(words, usage, set)?;
    Ok(values)
}
