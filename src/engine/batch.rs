//! Many games that are played by small actions, for training an agent.

use thiserror::Error;

use super::game::Game;
use super::variant::Variant;
use crate::game::{Actions, DEFAULT_REPETITIONS, GameResult, History, Move, Side, Symmetry};
use crate::onitama::{self, Deal, Deck};
use crate::search::Searchable;
use crate::util::random::Random;

/// A game as an agent plays it, in which a turn may be half made.
///
/// An Amazons turn is three actions, each a square: the amazon, its destination and the arrow. An observation has five
/// planes: the mover's amazons, the opponent's, the burnt squares, the amazon that is about to move, and the one that is
/// about to shoot.
///
/// An Onitama turn is one action. Its number is that of [`Game::action_shape`], and the planes are the first nine of
/// [`Game::planes`], except that the board is rotated when Blue is to move.
///
/// ```
/// use kyudo::{Episode, Game, Variant};
///
/// let mut episode = Episode::new(Game::new(Variant::Amazons6));
/// for square in [2, 8, 14] {
///     episode.step(square)?;
/// }
/// assert_eq!(episode.game().moves()[0].to_string(), "c1c2,c2c3");
/// # Ok::<(), kyudo::ActionError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Episode {
    game: Game,
    begun: Actions,
}

impl Episode {
    /// Continues `game` with a new turn.
    pub fn new(game: Game) -> Self {
        Self { game, begun: Actions::new() }
    }

    /// The game up to the last whole turn.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The actions that have been taken in the unfinished turn.
    pub fn begun(&self) -> &[usize] {
        &self.begun
    }

    /// The numbers of planes, ranks and files of an observation.
    pub fn observation_shape(&self) -> [usize; 3] {
        self.game.history.observation_shape()
    }

    /// Actions are numbered from 0 to below this.
    pub fn action_count(&self) -> usize {
        self.game.history.action_count()
    }

    /// The rotations and reflections that leave the rules as they are. The identity is first.
    pub fn symmetries(&self) -> Vec<Symmetry> {
        self.game.history.symmetries()
    }

    /// Sets the ones of the observation, and a one for each legal action. Both slices must be all zeros.
    ///
    /// # Panics
    /// May panic if a slice is shorter than the observation, or than the number of actions.
    pub fn observe(&self, planes: &mut [u8], mask: &mut [u8]) {
        self.game.history.observe(&self.begun, planes, mask);
    }

    /// The actions of a whole turn, or `None` if the move is not legal in [`game`](Self::game).
    pub fn actions_of(&self, action: Move) -> Option<Vec<usize>> {
        self.game.history.actions_of(action).map(|actions| actions.to_vec())
    }

    /// Takes one action, and returns the game's result. An illegal action changes nothing.
    pub fn step(&mut self, action: usize) -> Result<GameResult, ActionError> {
        if !self.game.history.allows(&self.begun, action) {
            return Err(ActionError { game: None, action });
        }
        self.begun.push(action);
        if !self.game.history.play_actions(&self.begun) {
            return Ok(GameResult::Unfinished);
        }
        self.begun.clear();
        Ok(self.game.result())
    }
}

/// Many games that take one action each at a time, as in an [`Episode`]. A game that ends is replaced by a new one.
///
/// ```
/// use kyudo::{Batch, Deck, GameResult};
///
/// let mut batch = Batch::dealt(Some(Deck::Base), 64, 1);
/// let actions = batch.random_actions();
/// assert_eq!(batch.step(&actions)?, [GameResult::Unfinished; 64]);
/// # Ok::<(), kyudo::ActionError>(())
/// ```
pub struct Batch {
    variant: Variant,
    games: Box<dyn AnyGames>,
}

impl Batch {
    /// Every game begins at the current position of `start`, and has its rule of repetition. The positions before that
    /// one do not count. Returns `None` if that game has been won.
    pub fn new(start: &Game, size: usize, seed: u64) -> Option<Self> {
        start
            .result()
            .winner()
            .is_none()
            .then(|| Self { variant: start.variant(), games: start.history.games(start.repetitions, size, seed) })
    }

    /// Every game is Onitama with a new deal. Without a `deck`, the cards are those of the base deck and Sensei's Path.
    pub fn dealt(deck: Option<Deck>, size: usize, seed: u64) -> Self {
        let start = move |random: &mut Random| onitama::Position::start(Deal::shuffled(random.word(), deck));
        Self { variant: Variant::Onitama, games: games(start, DEFAULT_REPETITIONS, size, seed) }
    }

    /// The number of games.
    pub fn size(&self) -> usize {
        self.games.size()
    }

    /// A copy of one game, or `None` if `index` is out of range.
    pub fn episode(&self, index: usize) -> Option<Episode> {
        self.games.episode(self.variant, index)
    }

    /// The side that takes the next action in each game.
    pub fn turns(&self) -> Vec<Side> {
        self.games.turns()
    }

    /// Like [`Episode::observe`], with one game after another in each slice.
    pub fn observe(&self, planes: &mut [u8], masks: &mut [u8]) {
        self.games.observe(planes, masks);
    }

    /// A legal action for each game, all of its actions being equally likely.
    pub fn random_actions(&mut self) -> Vec<usize> {
        self.games.random_actions()
    }

    /// Takes one action in each game, and returns their results. If any action is illegal, no game changes.
    ///
    /// # Panics
    /// Panics unless there is one action for each game.
    pub fn step(&mut self, actions: &[usize]) -> Result<Vec<GameResult>, ActionError> {
        assert_eq!(actions.len(), self.size(), "each game needs one action");
        self.games.step(actions)
    }
}

/// The object-safe interface of [`Games`].
pub trait AnyGames: Send + Sync {
    fn size(&self) -> usize;
    fn episode(&self, variant: Variant, index: usize) -> Option<Episode>;
    fn turns(&self) -> Vec<Side>;
    fn observe(&self, planes: &mut [u8], masks: &mut [u8]);
    fn random_actions(&mut self) -> Vec<usize>;
    fn step(&mut self, actions: &[usize]) -> Result<Vec<GameResult>, ActionError>;
}

/// `start` gives the first position of each new game.
pub fn games<G: Searchable>(
    start: impl Fn(&mut Random) -> G + Send + Sync + 'static,
    repetitions: u32,
    size: usize,
    seed: u64,
) -> Box<dyn AnyGames> {
    let mut for_deals = Random::new(seed);
    let for_actions = Random::new(for_deals.word());
    let starts = Vec::from_iter((0..size).map(|_| start(&mut for_deals)));
    let slots = starts.iter().copied().map(Slot::new).collect();
    Box::new(Games { slots, starts, start, repetitions, for_deals, for_actions })
}

struct Games<G: Searchable, Start> {
    slots: Vec<Slot<G>>,
    /// Each game's first position. They are seldom needed, so they are kept out of the slots' cache lines.
    starts: Vec<G>,
    start: Start,
    /// The occurrence of a position that draws, or 0 for none.
    repetitions: u32,
    /// Random actions have a generator of their own, so that they do not change the deals.
    for_deals: Random,
    for_actions: Random,
}

/// One game. A [`History`] keeps every position, so thousands of those would not fit into the processor's cache.
struct Slot<G: Searchable> {
    position: G,
    begun: Actions,
    legal: Vec<u16>,
    moves: Vec<G::Move>,
    /// The keys of the earlier positions that can still occur again.
    repeatable: Vec<u64>,
}

impl<G: Searchable> Slot<G> {
    fn new(position: G) -> Self {
        let mut slot =
            Self { position, begun: Actions::new(), legal: Vec::new(), moves: Vec::new(), repeatable: Vec::new() };
        slot.list_actions();
        slot
    }

    fn restart(&mut self, position: G) {
        self.position = position;
        self.moves.clear();
        self.repeatable.clear();
        self.list_actions();
    }

    fn list_actions(&mut self) {
        self.legal.clear();
        self.position.for_each_action(&self.begun, |action| self.legal.push(action as u16));
    }

    /// `action` must be legal.
    fn take(&mut self, action: usize, repetitions: u32) -> GameResult {
        self.begun.push(action);
        if let Some(whole) = self.position.move_of(&self.begun) {
            if self.position.is_reversible(whole) {
                self.repeatable.push(self.position.key());
            } else {
                self.repeatable.clear();
            }
            self.position = self.position.play(whole);
            self.moves.push(whole);
            self.begun.clear();
        }
        self.list_actions();
        if self.legal.is_empty() {
            GameResult::win_for(self.position.turn().other())
        } else if self.occurrences() == repetitions as usize {
            GameResult::Draw
        } else {
            GameResult::Unfinished
        }
    }

    fn occurrences(&self) -> usize {
        if self.repeatable.is_empty() {
            return 1;
        }
        let key = self.position.key();
        1 + self.repeatable.iter().filter(|&&earlier| earlier == key).count()
    }
}

impl<G: Searchable, Start: Fn(&mut Random) -> G + Send + Sync> AnyGames for Games<G, Start> {
    fn size(&self) -> usize {
        self.slots.len()
    }

    fn episode(&self, variant: Variant, index: usize) -> Option<Episode> {
        let (slot, mut history) = (self.slots.get(index)?, History::new(self.starts[index]));
        slot.moves.iter().for_each(|&action| history.push(action));
        let mut game = Game::of_history(variant, Box::new(history));
        game.set_repetitions(self.repetitions);
        Some(Episode { game, begun: slot.begun.clone() })
    }

    fn turns(&self) -> Vec<Side> {
        self.slots.iter().map(|slot| slot.position.turn()).collect()
    }

    fn observe(&self, planes: &mut [u8], masks: &mut [u8]) {
        let Some(first) = self.starts.first() else { return };
        let planes = planes.chunks_mut(first.observation_shape().iter().product());
        for ((slot, planes), mask) in self.slots.iter().zip(planes).zip(masks.chunks_mut(first.action_count())) {
            slot.position.observe(&slot.begun, planes);
            slot.legal.iter().for_each(|&action| mask[usize::from(action)] = 1);
        }
    }

    fn random_actions(&mut self) -> Vec<usize> {
        self.slots.iter().map(|slot| slot.legal[self.for_actions.below(slot.legal.len())].into()).collect()
    }

    fn step(&mut self, actions: &[usize]) -> Result<Vec<GameResult>, ActionError> {
        let is_legal = |slot: &Slot<G>, action: usize| u16::try_from(action).is_ok_and(|own| slot.legal.contains(&own));
        if let Some(game) = self.slots.iter().zip(actions).position(|(slot, &action)| !is_legal(slot, action)) {
            return Err(ActionError { game: Some(game), action: actions[game] });
        }
        let step = |((slot, start), &action): ((&mut Slot<G>, &mut G), &usize)| {
            let result = slot.take(action, self.repetitions);
            if result != GameResult::Unfinished {
                *start = (self.start)(&mut self.for_deals);
                slot.restart(*start);
            }
            result
        };
        Ok(self.slots.iter_mut().zip(&mut self.starts).zip(actions).map(step).collect())
    }
}

/// The error for an action that is not legal.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("action {action} is not legal{}", .game.map(|game| format!(" in game {game}")).unwrap_or_default())]
#[non_exhaustive]
pub struct ActionError {
    /// In a [`Batch`], the index of the game.
    pub game: Option<usize>,
    /// The action's number.
    pub action: usize,
}
