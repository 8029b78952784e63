//! The engines of `kyudo serve --engine`. Each WebSocket gets its own process, which is run as in a match.
//!
//! The page picks an engine by its index and sends typed requests, never protocol lines. It cannot set an option whose
//! value is free text, since that could be a path.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{Sender, channel};

use super::socket::{MAX_MESSAGE, QUEUED_LINES, Refusal, Slots, close, limited, next_text};
use crate::app::arena::{Conditions, Contestant, EngineLimits, Entrant, GameClock, Offence, RULE_OPTIONS, give_names};
use crate::app::client::{Cancel, EngineOption, Fault, Info, Launch, OptionType, Process, Tap};
use crate::engine::{Game, Variant};
use crate::game::DEFAULT_REPETITIONS;
use crate::util::random::fresh_seed;
use crate::util::text::{excerpt, quote};

/// Enough for both sides and the analysis of every open board, and one dialog of options each.
const MAX_PROCESSES: usize = 32;
const DEFAULT_MOVETIME: Duration = Duration::from_secs(1);
/// How late a move may be, and how long an engine gets to obey `stop`. It is generous because the board has no clocks.
const MARGIN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Guests(Vec<Guest>);

#[derive(Clone)]
struct Guest {
    name: String,
    /// The words after `--engine`. They are parsed again for each variant, because a bot's default time depends on it.
    words: Vec<String>,
    launch: Launch,
    timeout: Duration,
}

impl Guests {
    /// Refuses bad settings, and a program that cannot be started.
    pub fn new(engines: Vec<Vec<String>>, launch: &Launch, timeout: Duration) -> Result<Self, String> {
        let entrants = engines.iter().map(|words| entrant_of(words, launch.variant));
        let mut entrants = entrants.collect::<Result<Vec<_>, _>>()?;
        give_names(&mut entrants);
        for entrant in &entrants {
            let refusal = if entrant.ponders || entrant.restarts {
                Some("has ponder or restart, which are only for matches".into())
            } else if entrant.is_engine() && entrant.limits.clock.is_some() {
                Some("has a tc, but the board has no clocks: give it a movetime".into())
            } else if let Some((name, _)) = entrant.options.iter().find(|(name, _)| is_rule(name)) {
                Some(format!("cannot have {}, which the board sets for each game", quote(&format!("option.{name}"))))
            } else if let Some(word) = &entrant.unused_word {
                Some(format!("takes only a name, not {}", quote(word)))
            } else if !entrant.is_kyudo {
                Process::start(&entrant.program, Cancel::default(), Tap::default()).err().map(|fault| fault.to_string())
            } else {
                None
            };
            refusal.map_or(Ok(()), |refusal| Err(format!("the engine {} {refusal}", quote(&entrant.name))))?;
        }
        let guest =
            |(entrant, words): (Entrant, _)| Guest { name: entrant.name, words, launch: launch.clone(), timeout };
        Ok(Self(entrants.into_iter().zip(engines).map(guest).collect()))
    }

    pub fn routes(self) -> Router {
        let names = Json(Vec::from_iter(self.0.iter().map(|guest| guest.name.clone())));
        let state = (self.0.into(), Slots::new(MAX_PROCESSES, "engines are running already"));
        Router::new().route("/engines", get(async || names)).route("/engines/{index}", get(connect).with_state(state))
    }
}

fn entrant_of(words: &[String], variant: Variant) -> Result<Entrant, String> {
    let limits = EngineLimits { movetime: Some(DEFAULT_MOVETIME), ..EngineLimits::default() };
    Entrant::parse(&[], words, variant, limits, Some(MARGIN))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", tag = "task")]
enum Request {
    Options {
        variant: String,
    },
    Move(Search),
    Analyse(Search),
    /// Ends the running request early.
    Stop,
}

#[derive(Deserialize)]
struct Search {
    variant: String,
    start: String,
    moves: Vec<String>,
    repetitions: u32,
    options: BTreeMap<String, String>,
}

/// Every request but `Stop` gets any number of `Info`, and then exactly one of the others.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Info(Info),
    Options(Vec<EngineOption>),
    /// `None` if the request was stopped.
    Move(Option<String>),
    Failure {
        reason: String,
        diagnosis: String,
    },
}

async fn connect(
    State((guests, slots)): State<(Arc<[Guest]>, Slots)>,
    Path(index): Path<usize>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    let guest = guests.get(index).cloned().ok_or((StatusCode::NOT_FOUND, String::new()))?;
    let slot = slots.take()?;
    Ok(limited(upgrade, MAX_MESSAGE).on_upgrade(async move |mut socket: WebSocket| {
        let ((requests, inbox), (replies, mut outbox)) = (mpsc::sync_channel(1), channel(QUEUED_LINES));
        let signal = StopSignal::default();
        let mut seat = Seat { guest, signal: signal.clone(), replies, running: None };
        tokio::task::spawn_blocking(move || {
            inbox.iter().for_each(|request| seat.serve(request));
            // Otherwise the engine would get no time to obey `quit`.
            seat.signal.cancel.clear();
            drop((seat, slot));
        });
        let code = loop {
            tokio::select! {
                Some(reply) = outbox.recv() => {
                    socket.send(Message::text(serde_json::to_string(&reply).expect("it is plain data"))).await.ok();
                }
                text = next_text(&mut socket) => match text.map(|text| serde_json::from_str(&text)) {
                    None => break close_code::NORMAL,
                    Some(Err(_)) => break close_code::INVALID,
                    Some(Ok(Request::Stop)) => signal.stop(),
                    Some(Ok(request)) => {
                        signal.enter(Phase::Preparing);
                        if requests.try_send(request).is_err() {
                            break close_code::POLICY;
                        }
                    }
                },
            }
        };
        signal.stop();
        signal.cancel.set();
        drop((requests, outbox));
        close(socket, code).await;
    }))
}

/// Lets `stop` interrupt a search and nothing else. Interrupting an engine while it starts or stops would kill it.
#[derive(Clone, Default)]
struct StopSignal {
    phase: Arc<Mutex<Phase>>,
    cancel: Cancel,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Preparing,
    Searching,
    Ended,
}

impl StopSignal {
    /// Returns the previous phase.
    fn enter(&self, next: Phase) -> Phase {
        std::mem::replace(&mut self.phase.lock().expect("no holder panics"), next)
    }

    fn stop(&self) {
        let mut phase = self.phase.lock().expect("no holder panics");
        if std::mem::replace(&mut *phase, Phase::Ended) == Phase::Searching {
            self.cancel.set();
        }
    }

    /// Runs `search`, unless it has been stopped already.
    fn allow<T>(&self, search: impl FnOnce() -> T) -> Option<T> {
        let outcome = (self.enter(Phase::Searching) == Phase::Preparing).then(search);
        self.enter(Phase::Ended);
        self.cancel.clear();
        outcome
    }
}

/// The blocking side of one WebSocket.
struct Seat {
    guest: Guest,
    signal: StopSignal,
    replies: Sender<Reply>,
    /// The process, and the game as it knows it, including its own last move.
    running: Option<(Contestant, Game)>,
}

impl Seat {
    fn serve(&mut self, request: Request) {
        let reply = match request {
            Request::Options { variant } => self.options(&variant),
            Request::Move(search) => self.search(&search, false),
            Request::Analyse(search) => self.search(&search, true),
            Request::Stop => unreachable!("it is not queued"),
        };
        let failure =
            |reason| Reply::Failure { reason: format!("{} {reason}", self.guest.name), diagnosis: String::new() };
        self.replies.blocking_send(reply.unwrap_or_else(failure)).ok();
    }

    fn new_contestant(&self, variant: &str, repetitions: u32) -> Result<Contestant, String> {
        let variant: Variant = variant.parse().map_err(|error| format!("cannot play: {error}"))?;
        let Guest { name, words, launch, timeout } = self.guest.clone();
        let mut entrant = entrant_of(&words, variant)?;
        entrant.check_variant(variant)?;
        entrant.name = name;
        let weights = launch.weights.filter(|_| launch.variant.has_cards() == variant.has_cards());
        let conditions = Conditions { launch: Launch { variant, weights, ..launch }, repetitions, timeout };
        Ok(Contestant::new(entrant, conditions, self.signal.cancel.clone(), None))
    }

    fn options(&self, variant: &str) -> Result<Reply, String> {
        let mut contestant = self.new_contestant(variant, DEFAULT_REPETITIONS)?;
        if let Err(fault) = contestant.player() {
            return Ok(failure(contestant, &fault.into(), None));
        }
        let options = contestant.engine().into_iter().flat_map(|engine| &engine.client.options);
        Ok(Reply::Options(options.filter(|option| !is_rule(&option.name)).cloned().collect()))
    }

    fn search(&mut self, search: &Search, is_analysis: bool) -> Result<Reply, String> {
        let same_rules =
            |now: &Conditions| now.launch.variant.name() == search.variant && now.repetitions == search.repetitions;
        let (running, known) = self.running.take().filter(|(contestant, _)| same_rules(&contestant.conditions)).unzip();
        let mut contestant = running.map_or_else(|| self.new_contestant(&search.variant, search.repetitions), Ok)?;
        let game = game_of(&contestant, search).map_err(|cause| format!("cannot play this game: {cause}"))?;
        if let Err(fault) = prepare(&mut contestant, known, &game, &search.options) {
            return Ok(failure(contestant, &fault.into(), Some(&game)));
        }

        let on_info = |info: &Info| {
            // The page draws the first move as an arrow, and knows only kyudo's own spelling of it.
            let (first, rest) = info.pv.split_once(' ').unwrap_or((&info.pv, ""));
            let pv =
                game.parse_move(first).map_or(info.pv.clone(), |first| format!("{first} {rest}").trim_end().into());
            self.replies.blocking_send(Reply::Info(Info { pv, ..info.clone() })).ok();
        };
        let is_infinite = is_analysis && contestant.entrant.is_engine();
        let clock = GameClock::new(if is_infinite { EngineLimits::default() } else { contestant.entrant.limits });
        let (mut after, allowed) =
            (game.clone(), if is_infinite { Duration::MAX } else { contestant.allowance(&clock) });
        let outcome = self.signal.allow(|| contestant.play(&mut after, &[clock; 2], allowed, &on_info));
        let stops =
            |contestant: &mut Contestant| contestant.engine().is_some_and(|engine| engine.client.stop(MARGIN).is_ok());
        let played = match outcome {
            Some(Ok(_)) => after.moves().pop().map(|action| action.to_string()),
            None if contestant.entrant.is_engine() => None,
            // A bot that was not asked has not heard the last move, so it cannot be kept.
            None => return Ok(Reply::Move(None)),
            Some(Err(Offence::Fault(Fault::Cancelled))) if stops(&mut contestant) => None,
            Some(Err(offence)) => return Ok(failure(contestant, &offence, Some(&game))),
        };
        self.running = Some((contestant, after));
        Ok(Reply::Move(played))
    }
}

/// Kills the process. The next request starts another.
fn failure(mut contestant: Contestant, offence: &Offence, game: Option<&Game>) -> Reply {
    let (diagnosis, name) = (contestant.dismiss(offence, game.map(|game| (game, 0))), &contestant.entrant.name);
    match offence {
        Offence::Fault(Fault::Cancelled) => Reply::Move(None),
        Offence::Illegal(_, cause) => Reply::Failure { reason: format!("{name} made a bad move: {cause}"), diagnosis },
        Offence::Fault(fault) => Reply::Failure { reason: format!("{name} {fault}"), diagnosis },
    }
}

/// The requested game, if it is not over and the entrant's protocol can express it.
fn game_of(contestant: &Contestant, search: &Search) -> Result<Game, String> {
    let variant = contestant.conditions.launch.variant;
    let mut game = Game::from_fen(variant, &search.start).map_err(|error| error.to_string())?;
    game.set_repetitions(search.repetitions);
    game.play_texts(search.moves.iter().map(String::as_str)).map_err(|error| error.to_string())?;
    if game.result().winner().is_some() {
        return Err("it is over".into());
    }
    contestant.entrant.check_start(&game)?;
    Ok(game)
}

/// Starts the process if necessary, and brings its options and its game up to date.
fn prepare(
    contestant: &mut Contestant,
    known: Option<Game>,
    game: &Game,
    options: &BTreeMap<String, String>,
) -> Result<(), Fault> {
    // An engine is sent the whole position each time. A contest's bot keeps its own, so it needs a new game unless
    // the only change is its opponent's reply.
    let is_engine = contestant.entrant.is_engine();
    let goes_on = |known: Game| {
        let is_next = game.plies() == known.plies() + 1 && game.moves().starts_with(&known.moves());
        known.start_fen() == game.start_fen() && (is_engine || is_next)
    };
    if !known.is_some_and(goes_on) {
        // The number seeds the built-in opponents. It is odd so that a CodinGame bot gets a new process.
        contestant.new_game(fresh_seed() >> 32 | 1)?;
    }
    let Some(client) = contestant.engine().map(|engine| &mut engine.client) else { return Ok(()) };
    for (name, value) in options {
        // The page remembers options by the engine's name, so some may belong to another version of it.
        let Some(option) = client.option(name) else { continue };
        let is_free_text = matches!(option.kind, OptionType::Text) || option.kind == OptionType::Combo(Vec::new());
        if is_free_text || is_rule(name) {
            return Err(Fault::BadValue(format!("{} cannot be set from the page", quote(name))));
        } else if option.kind == OptionType::Button || option.value != *value {
            client.set_option(name, &excerpt(value, usize::MAX))?;
        }
    }
    Ok(())
}

fn is_rule(option: &str) -> bool {
    RULE_OPTIONS.iter().any(|name| name.eq_ignore_ascii_case(option))
}
