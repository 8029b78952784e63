//! An engine's limits in a match (time control, movetime, nodes and depth), and its clock during a game.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use nom::character::complete::{char, u32 as count};
use nom::combinator::{all_consuming, opt};
use nom::number::complete::double;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

use crate::app::contests::sau;
use crate::util::text::quote;

/// No limit may be longer than a week.
pub const MAX_SECONDS: f64 = 604_800.0;
/// The default margin for a movetime. An engine that uses all of its time necessarily answers a little late.
const MOVETIME_MARGIN: Duration = Duration::from_millis(100);

pub fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(duration);
    time.ok_or_else(|| format!("{} is not a number of seconds up to a week", quote(text)))
}

fn duration(seconds: f64) -> Option<Duration> {
    (0.0..=MAX_SECONDS).contains(&seconds).then(|| Duration::from_millis((seconds * 1000.0).round() as u64))
}

/// `[moves/][minutes:]seconds[+increment]`, as in other match runners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeControl {
    moves: Option<u32>,
    pub time: Duration,
    increment: Duration,
}

impl TimeControl {
    pub const SAU: Self = Self { moves: None, time: sau::GAME_TIME, increment: Duration::ZERO };
    pub const DEFAULT: Self = Self { moves: None, time: Duration::from_secs(1), increment: Duration::from_millis(10) };

    /// The value of PGN's `TimeControl` tag.
    pub fn tag_value(self) -> String {
        self.to_string().trim_end_matches("+0").into()
    }
}

impl FromStr for TimeControl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let before = |separator| opt(terminated(count, char(separator)));
        let seconds = || terminated(double, opt(char('s')));
        let parsed: IResult<_, _> =
            all_consuming((before('/'), before(':'), seconds(), opt(preceded(char('+'), seconds())))).parse(text);
        let control = parsed.ok().and_then(|(_, (moves, minutes, seconds, increment))| {
            let time = duration(60.0 * f64::from(minutes.unwrap_or(0)) + seconds)?;
            let increment = duration(increment.unwrap_or(0.0))?;
            (moves != Some(0) && !time.is_zero()).then_some(Self { moves, time, increment })
        });
        control.ok_or_else(|| format!("{} is not a time control such as 10+0.1 or 40/1:30", quote(text)))
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let moves = self.moves.map(|moves| format!("{moves}/")).unwrap_or_default();
        write!(f, "{moves}{}+{}", self.time.as_millis() as f64 / 1e3, self.increment.as_millis() as f64 / 1e3)
    }
}

/// A time control, or `inf` for none.
#[derive(Clone, Copy, Debug)]
pub struct ClockChoice(pub Option<TimeControl>);

impl FromStr for ClockChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "inf" | "infinite" => Ok(Self(None)),
            control => control.parse().map(Some).map(Self),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EngineLimits {
    pub clock: Option<TimeControl>,
    pub movetime: Option<Duration>,
    pub nodes: Option<u64>,
    pub depth: Option<u64>,
}

impl EngineLimits {
    /// These limits if there are any, and otherwise `fallback`.
    pub fn or(self, fallback: Self) -> Self {
        if self == Self::default() { fallback } else { self }
    }

    /// The limits that are the same for every move, as arguments of `go`.
    pub fn per_move(&self) -> Vec<String> {
        let movetime = self.movetime.map(|time| time.as_millis() as u64);
        let limits = [("movetime", movetime), ("nodes", self.nodes), ("depth", self.depth)];
        limits.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value?))).collect()
    }
}

impl fmt::Display for EngineLimits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let clock = self.clock.map(|clock| clock.to_string());
        f.write_str(&clock.into_iter().chain(self.per_move()).collect::<Vec<_>>().join(" "))
    }
}

/// One engine's time in one game.
#[derive(Clone, Copy, Debug)]
pub struct GameClock {
    pub limits: EngineLimits,
    left: Duration,
    pub used: Duration,
    moves_made: u32,
}

impl GameClock {
    pub fn new(limits: EngineLimits) -> Self {
        Self {
            limits,
            left: limits.clock.map_or(Duration::ZERO, |clock| clock.time),
            used: Duration::ZERO,
            moves_made: 0,
        }
    }

    /// The time left and the increment.
    pub fn reading(&self) -> Option<(Duration, Duration)> {
        self.limits.clock.map(|clock| (self.left, clock.increment))
    }

    pub fn moves_to_go(&self) -> Option<u32> {
        self.limits.clock?.moves.map(|moves| moves - self.moves_made % moves)
    }

    /// How long the next move may take, if any time limits it.
    pub fn allowance(&self, margin: Option<Duration>) -> Option<Duration> {
        let by_clock = self.limits.clock.map(|_| self.left + margin.unwrap_or_default());
        by_clock.into_iter().chain(self.limits.movetime.map(|time| time + margin.unwrap_or(MOVETIME_MARGIN))).min()
    }

    pub fn charge(&mut self, time: Duration) {
        if let Some(clock) = self.limits.clock {
            let new_period = if self.moves_to_go() == Some(1) { clock.time } else { Duration::ZERO };
            self.left = self.left.saturating_sub(time) + clock.increment + new_period;
        }
        self.used += time;
        self.moves_made += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_adds_its_time_after_its_last_move() {
        let mut clock = GameClock::new(EngineLimits { clock: "2/1:30+0.5".parse().ok(), ..EngineLimits::default() });
        clock.charge(Duration::from_secs(10));
        assert_eq!((clock.allowance(None), clock.moves_to_go()), (Some(Duration::from_millis(80_500)), Some(1)));
        clock.charge(Duration::from_secs(10));
        assert_eq!((clock.allowance(None), clock.moves_to_go()), (Some(Duration::from_secs(161)), Some(2)));
    }

    #[test]
    fn nonsense_is_no_time_control() {
        for text in ["", "0", "-1", "1+-1", "nan", "inf", "0/10", "1e30", "1+", "1,5"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }
}
