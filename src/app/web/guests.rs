//! The engines of `kyudo serve --engine`. Each WebSocket gets its own process, which is run as in a match.
//!
//! The page picks an engine by its index and sends typed requests, never protocol lines. It cannot set an option whose
//! value is free text, since that could be a path.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade, close_code};
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{Sender, channel};

use super::relay::{MAX_MESSAGE, QUEUED_LINES, close, next_text};
use crate::app::arena::{
    Conditions, Contestant, EngineLimits, EngineProtocol, Entrant, GameClock, Offence, RULE_OPTIONS, give_names,
};
use crate::app::client::{Cancel, Client, EngineOption, Fault, Info, Launch, OptionType, Process, Tap};
use crate::app::contests::codingame;
use crate::engine::{Game, Variant};
use crate::search::Chances;
use crate::util::random::fresh_seed;
use crate::util::text::{excerpt, quote};

/// Enough for both sides and the analysis of every open board, and one dialog of options each.
const MAX_PROCESSES: usize = 32;
const DEFAULT_MOVETIME: Duration = Duration::from_secs(1);
/// How late a move may be, and how long an engine gets to obey `stop`. Nothing depends on exact times here.
const MARGIN: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Guests(Vec<Guest>);

#[derive(Clone)]
struct Guest {
    name: String,
    /// The words after `--engine`. Their meaning can depend on the variant, which only a request tells.
    words: Vec<String>,
    launch: Launch,
}

impl Guests {
    /// Refuses bad settings, and a program that cannot be started.
    pub fn new(engines: Vec<Vec<String>>, launch: &Launch) -> Result<Self, String> {
        let entrants = engines.iter().map(|words| entrant_of(words, launch.variant));
        let mut entrants = entrants.collect::<Result<Vec<_>, _>>()?;
        give_names(&mut entrants);
        for entrant in &entrants {
            let refusal = if entrant.ponders || entrant.restarts {
                Some("has ponder or restart, which are only for matches".into())
            } else if entrant.is_engine() && entrant.limits.clock.is_some() {
                Some("has a tc, but the board has no clocks: give it a movetime".into())
            } else if let Some(word) = &entrant.unused_word {
                Some(format!("takes only a name, not {}", quote(word)))
            } else if !entrant.is_kyudo {
                Process::start(&entrant.program, Cancel::default(), Tap::default()).err().map(|fault| fault.to_string())
            } else {
                None
            };
            refusal.map_or(Ok(()), |refusal| Err(format!("the engine {} {refusal}", quote(&entrant.name))))?;
        }
        let guest = |(entrant, words): (Entrant, _)| Guest { name: entrant.name, words, launch: launch.clone() };
        Ok(Self(entrants.into_iter().zip(engines).map(guest).collect()))
    }

    pub fn routes(self) -> Router {
        let names = Json(Vec::from_iter(self.0.iter().map(|guest| guest.name.clone())));
        let state = (self.0.into(), Arc::new(Semaphore::new(MAX_PROCESSES)));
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
    Info {
        #[serde(flatten)]
        info: Info,
        chance: Option<f64>,
    },
    Options(Vec<EngineOption>),
    /// `None` if the request was stopped.
    Move(Option<String>),
    Failure {
        reason: String,
        diagnosis: String,
    },
}

async fn connect(
    State((guests, slots)): State<(Arc<[Guest]>, Arc<Semaphore>)>,
    Path(index): Path<usize>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let Some(guest) = guests.get(index).cloned() else { return StatusCode::NOT_FOUND.into_response() };
    let Ok(slot) = slots.try_acquire_owned() else {
        return (StatusCode::SERVICE_UNAVAILABLE, format!("{MAX_PROCESSES} engines are running already\n"))
            .into_response();
    };
    upgrade.max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE).on_upgrade(async move |mut socket: WebSocket| {
        let ((requests, inbox), (replies, mut outbox)) = (mpsc::sync_channel(1), channel(QUEUED_LINES));
        let cancel = Cancel::default();
        let mut seat = Seat { guest, cancel: cancel.clone(), replies, contestant: None, known: None };
        tokio::task::spawn_blocking(move || {
            inbox.iter().for_each(|request| seat.serve(request));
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
                    Some(Ok(Request::Stop)) => cancel.set(),
                    Some(Ok(request)) => {
                        cancel.clear();
                        if requests.try_send(request).is_err() {
                            break close_code::POLICY;
                        }
                    }
                },
            }
        };
        cancel.set();
        drop((requests, outbox));
        close(socket, code).await;
    })
}

/// The blocking side of one WebSocket.
struct Seat {
    guest: Guest,
    cancel: Cancel,
    replies: Sender<Reply>,
    contestant: Option<Contestant>,
    /// The game as the running process knows it, including its own last move.
    known: Option<Game>,
}

impl Seat {
    fn serve(&mut self, request: Request) {
        let reply = match request {
            Request::Options { variant } => self.options(&variant),
            Request::Move(search) => self.search(&search, false),
            Request::Analyse(search) => self.search(&search, true),
            Request::Stop => return,
        };
        let failure =
            |reason| Reply::Failure { reason: format!("{} {reason}", self.guest.name), diagnosis: String::new() };
        self.replies.blocking_send(reply.unwrap_or_else(failure)).ok();
    }

    /// The contestant for these rules. Other rules need another process.
    fn contestant(&mut self, variant: &str, repetitions: u32) -> Result<&mut Contestant, String> {
        let variant: Variant = variant.parse().map_err(|error| format!("cannot play: {error}"))?;
        let fits = |now: &Conditions| now.launch.variant == variant && now.repetitions == repetitions;
        if self.contestant.as_ref().is_none_or(|contestant| !fits(&contestant.conditions)) {
            let mut entrant = entrant_of(&self.guest.words, variant)?;
            entrant.check_variant(variant)?;
            entrant.name.clone_from(&self.guest.name);
            let given = self.guest.launch.clone();
            let weights = given.weights.filter(|_| given.variant.has_cards() == variant.has_cards());
            let conditions = Conditions { launch: Launch { variant, weights, ..given }, repetitions, timeout: TIMEOUT };
            (self.contestant, self.known) =
                (Some(Contestant::new(entrant, conditions, self.cancel.clone(), None)), None);
        }
        Ok(self.contestant.as_mut().expect("it was just made"))
    }

    fn options(&mut self, variant: &str) -> Result<Reply, String> {
        let contestant = self.contestant(variant, crate::game::DEFAULT_REPETITIONS)?;
        Ok(match contestant.player().map(|player| player.client().map(|client| client.options.clone())) {
            Ok(options) => Reply::Options(options.into_iter().flatten().filter(|option| !is_rule(option)).collect()),
            Err(fault) => self.fail(&fault.into(), None),
        })
    }

    fn search(&mut self, search: &Search, is_analysis: bool) -> Result<Reply, String> {
        let (replies, cancel) = (self.replies.clone(), self.cancel.clone());
        let variant = self.contestant(&search.variant, search.repetitions)?.conditions.launch.variant;
        let (known, contestant) = (self.known.take(), self.contestant.as_mut().expect("it was just made"));
        let game =
            game_of(variant, search, &contestant.entrant).map_err(|cause| format!("cannot play this game: {cause}"))?;
        if let Err(fault) = prepare(contestant, known, &game, &search.options) {
            return Ok(self.fail(&fault.into(), Some(&game)));
        }

        let on_info = |info: &Info| {
            // The page draws the first move as an arrow, and knows only kyudo's own spelling of it.
            let (first, rest) = info.pv.split_once(' ').unwrap_or((&info.pv, ""));
            let pv =
                game.parse_move(first).map_or(info.pv.clone(), |first| format!("{first} {rest}").trim_end().into());
            let chance = info.chances.map(Chances::points);
            replies.blocking_send(Reply::Info { info: Info { pv, ..info.clone() }, chance }).ok();
        };
        let (mut after, clocks) = (game.clone(), [GameClock::new(contestant.entrant.limits); 2]);
        let outcome = match client_of(contestant).filter(|_| is_analysis) {
            Some(client) => {
                let request = format!("position {}\ngo infinite", game.position_arguments());
                client.search(&request, Duration::MAX, &on_info).map_err(Offence::Fault).and_then(|answer| {
                    after
                        .play_texts([answer.best.as_str()])
                        .map_err(|error| Offence::Illegal(answer.best, error.to_string()))
                })
            }
            None => contestant.play(&mut after, &clocks, contestant.allowance(&clocks[0]), &on_info).map(drop),
        };
        let mut has_stopped = || {
            cancel.clear();
            client_of(contestant).is_some_and(|client| client.stop(MARGIN).is_ok())
        };
        let played = match outcome {
            Ok(()) => after.moves().pop().map(|action| action.to_string()),
            Err(Offence::Fault(Fault::Cancelled)) if has_stopped() => None,
            Err(offence) => return Ok(self.fail(&offence, Some(&game))),
        };
        self.known = Some(after);
        Ok(Reply::Move(played))
    }

    /// Kills the process. The next request starts another.
    fn fail(&mut self, offence: &Offence, game: Option<&Game>) -> Reply {
        let diagnosis = self.contestant.take().map(|mut failed| failed.dismiss(offence, game.map(|game| (game, 0))));
        let reason = match offence {
            Offence::Fault(Fault::Cancelled) => return Reply::Move(None),
            Offence::Illegal(_, cause) => format!("{} made a bad move: {cause}", self.guest.name),
            Offence::Fault(fault) => format!("{} {fault}", self.guest.name),
        };
        Reply::Failure { reason, diagnosis: diagnosis.unwrap_or_default() }
    }
}

/// The requested game, if it is not over and the entrant's protocol can express it.
fn game_of(variant: Variant, search: &Search, entrant: &Entrant) -> Result<Game, String> {
    let mut game = Game::from_fen(variant, &search.start).map_err(|error| error.to_string())?;
    game.set_repetitions(search.repetitions);
    game.play_texts(search.moves.iter().map(String::as_str)).map_err(|error| error.to_string())?;
    let has_usual_start = game.start_fen() == Game::new(variant).fen();
    match entrant.protocol {
        _ if game.result().winner().is_some() => Err("it is over".into()),
        EngineProtocol::Botzone(_) | EngineProtocol::Sau | EngineProtocol::Gtp if !has_usual_start => {
            Err("its protocol has only the usual start position".into())
        }
        EngineProtocol::CodinGame if !codingame::knows(&game) => {
            Err("CodinGame has only the 8×8 board and the base deck".into())
        }
        _ => Ok(game),
    }
}

/// Starts the process if necessary, and brings its options and its game up to date.
fn prepare(
    contestant: &mut Contestant,
    known: Option<Game>,
    game: &Game,
    options: &BTreeMap<String, String>,
) -> Result<(), Fault> {
    // An engine is sent the whole position each time. A contest's bot must start anew unless it missed just one move.
    let is_engine = contestant.entrant.is_engine();
    let goes_on = |known: Game| {
        let is_next = game.plies() == known.plies() + 1 && game.moves().starts_with(&known.moves());
        known.start_fen() == game.start_fen() && (is_engine || is_next)
    };
    if !known.is_some_and(goes_on) {
        // An odd number starts a pair of games, and any number seeds the built-in opponents.
        contestant.new_game(fresh_seed() >> 32 | 1)?;
    }
    let Some(client) = client_of(contestant) else { return Ok(()) };
    for (name, value) in options {
        // The page remembers options by the engine's name, so some may belong to another version of it.
        let Some(option) = client.option(name) else { continue };
        let is_free_text = matches!(option.kind, OptionType::Text) || option.kind == OptionType::Combo(Vec::new());
        if is_free_text || is_rule(option) {
            return Err(Fault::BadValue(format!("{} cannot be set from the page", quote(name))));
        } else if option.kind == OptionType::Button || option.value != *value {
            client.set_option(name, &excerpt(value, usize::MAX))?;
        }
    }
    Ok(())
}

fn client_of(contestant: &mut Contestant) -> Option<&mut Client> {
    contestant.player().ok()?.client()
}

fn is_rule(option: &EngineOption) -> bool {
    RULE_OPTIONS.iter().any(|name| name.eq_ignore_ascii_case(&option.name))
}
