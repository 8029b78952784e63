//! `Game`: a game in progress, as the library and the protocol use it.

use std::fmt;

use thiserror::Error;

use super::any_game::AnyGame;
use super::variant::Variant;
use crate::game::{
    CardView, Coordinates, DEFAULT_REPETITIONS, Ending, FenError, GameResult, History, LazyMoves, Move, MoveError,
    MoveView, Piece, Planes, Side, State,
};
use crate::onitama::{Deal, DealError, Deck, Position};
use crate::search::{Chances, Score};
use crate::util::simd::InstructionSet;

/// A position of any variant, with the moves that led to it.
///
/// ```
/// use kyudo::{Game, GameResult, Variant};
///
/// let mut game = Game::from_fen(Variant::Amazons, "Q1q w")?;
/// let only_move = game.legal_moves()[0];
/// game.play(only_move);
/// assert_eq!(game.result(), GameResult::P1Win);
/// assert_eq!(game.undo(), Some(only_move));
/// assert_eq!(game.fen(), "Q1q w - - 0 1");
/// # Ok::<(), kyudo::FenError>(())
/// ```
pub struct Game {
    variant: Variant,
    pub(crate) history: Box<dyn AnyGame>,
    /// The game is drawn when a position occurs this many times. 0 disables the rule.
    pub(crate) repetitions: u32,
}

impl Game {
    /// Creates a game at the variant's start position.
    pub fn new(variant: Variant) -> Self {
        Self::from_fen(variant, variant.spec().start).expect("the start positions are valid")
    }

    /// Creates a game from a FEN. With any Amazons variant, the board may be any rectangle of up to 12 files, 12 ranks
    /// and 128 squares.
    ///
    /// ```
    /// use kyudo::{Game, Side, Variant};
    ///
    /// let game = Game::from_fen(Variant::Onitama, "ppmpp/5/5/5/PPMPP b tiger,crab monkey,eel rabbit")?;
    /// assert_eq!(game.turn(), Side::P2);
    /// let refusal = Game::from_fen(Variant::Onitama, "ppmpp/5/5/5/PPMPP b").unwrap_err();
    /// assert_eq!(refusal.to_string(), "the FEN lacks Red's hand");
    /// # Ok::<(), kyudo::FenError>(())
    /// ```
    pub fn from_fen(variant: Variant, fen: &str) -> Result<Self, FenError> {
        Ok(Self::of_history(variant, (variant.spec().read_fen)(fen).map_err(FenError)?))
    }

    /// Creates an Onitama game with five random cards of the base deck. A seed gives the same cards as in the
    /// protocol's `deal`.
    pub fn dealt(seed: u64) -> Self {
        Self::dealt_from(Some(Deck::Base), seed)
    }

    /// Like [`dealt`](Self::dealt), from any `deck`. Without one, the cards are those of the base deck and Sensei's Path.
    pub fn dealt_from(deck: Option<Deck>, seed: u64) -> Self {
        Self::of_deal(Deal::shuffled(seed, deck))
    }

    /// Creates an Onitama game with the given cards: Red's two, Blue's two and then the side card, as in the protocol's
    /// option `Cards`.
    ///
    /// ```
    /// use kyudo::{Game, Side};
    ///
    /// let game = Game::with_cards("tiger,crab,monkey,eel,rabbit")?;
    /// assert_eq!((game.hand(Side::P2)[0].name.as_str(), game.side_card().unwrap().name.as_str()), ("eel", "rabbit"));
    /// # Ok::<(), kyudo::CardsError>(())
    /// ```
    pub fn with_cards(cards: &str) -> Result<Self, CardsError> {
        Deal::parse(cards).map(Self::of_deal).map_err(CardsError)
    }

    /// Sets how many times a position must occur to draw the game, like the protocol's option `Repetitions`. The
    /// default is 3. A value below 2 disables the rule.
    pub fn set_repetitions(&mut self, occurrence: u32) {
        self.repetitions = if occurrence < 2 { 0 } else { occurrence };
    }

    /// The variant that the game was made with.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The FEN of the current position.
    pub fn fen(&self) -> String {
        self.history.fen()
    }

    /// The FEN of the position before the first of the [`moves`](Self::moves).
    pub fn start_fen(&self) -> String {
        self.history.start_fen()
    }

    /// The side to move.
    pub fn turn(&self) -> Side {
        self.history.turn()
    }

    /// The numbers of files and ranks.
    pub fn size(&self) -> (u8, u8) {
        self.history.size()
    }

    /// The piece on a square, or `None` if the square is empty or off the board.
    ///
    /// ```
    /// use kyudo::{Game, Piece, Side, Square, Variant};
    ///
    /// let game = Game::new(Variant::Amazons);
    /// assert_eq!(game.piece_at("d10".parse()?), Some(Piece::Amazon(Side::P2)));
    /// assert_eq!(game.piece_at(Square { file: 0, rank: 0 }), None);
    /// # Ok::<(), kyudo::SquareError>(())
    /// ```
    pub fn piece_at(&self, square: Coordinates) -> Option<Piece> {
        self.history.piece_at(square)
    }

    /// A side's cards in alphabetical order. There are none in Amazons.
    pub fn hand(&self, side: Side) -> Vec<CardView> {
        self.cards_of(Some(side)).collect()
    }

    /// The card beside the board in Onitama, or `None` in Amazons.
    pub fn side_card(&self) -> Option<CardView> {
        self.cards_of(None).next()
    }

    fn cards_of(&self, holder: Option<Side>) -> impl Iterator<Item = CardView> {
        self.history.board_view().cards.into_iter().filter(move |held| held.holder == holder).map(|held| held.card)
    }

    /// The moves played so far.
    pub fn moves(&self) -> Vec<Move> {
        (0..self.plies()).map(|ply| self.history.move_at(ply)).collect()
    }

    /// All legal moves. The list is empty only if the game has been won.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.history.legal_moves()
    }

    /// The legal moves, generated on demand. This is faster if you only need to count them or pick one.
    pub fn lazy_moves(&self) -> LazyMoves {
        self.history.lazy_moves()
    }

    /// Parses a move such as `d1d7,d7g7` or `tiger:c1c3`, and checks that it is legal in the current position.
    ///
    /// ```
    /// use kyudo::{Game, MoveError, Variant};
    ///
    /// let game = Game::new(Variant::Onitama);
    /// assert!(game.parse_move("ox:c1c2").is_ok());
    /// assert!(matches!(game.parse_move("c1c2"), Err(MoveError::Ambiguous { .. })));
    /// ```
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        self.history.parse_move(text.trim())
    }

    /// Plays a move that is known to be legal.
    ///
    /// # Panics
    /// Panics if the move is illegal. [`try_play`](Self::try_play) returns an error instead.
    #[track_caller]
    pub fn play(&mut self, action: Move) {
        if let Err(error) = self.try_play(action) {
            panic!("{error}");
        }
    }

    /// Plays a move. If it is illegal, this returns the reason and leaves the game unchanged.
    pub fn try_play(&mut self, action: Move) -> Result<(), MoveError> {
        if self.history.try_play(action) {
            return Ok(());
        }
        let text = action.to_string();
        Err(match self.parse_move(&text) {
            Err(illegal @ MoveError::Illegal { .. }) => illegal,
            _ => MoveError::illegal(&text, "it belongs to another game or board"),
        })
    }

    /// Takes back the last move and returns it, or returns `None` if no move has been played.
    pub fn undo(&mut self) -> Option<Move> {
        let ply = self.plies().checked_sub(1)?;
        let last = self.history.move_at(ply);
        self.history.truncate(ply);
        Some(last)
    }

    /// The result so far. A draw by [repetition](Self::set_repetitions) does not prevent further moves.
    pub fn result(&self) -> GameResult {
        self.ending().map_or(GameResult::Unfinished, |ending| ending.result)
    }

    /// Counts the move sequences of exactly `depth` plies. A sequence that ends the game sooner is not counted.
    ///
    /// ```
    /// use kyudo::{Game, Variant};
    ///
    /// assert_eq!(Game::new(Variant::Amazons).perft(2), 4_307_152);
    /// ```
    pub fn perft(&self, depth: u8) -> u64 {
        self.history.perft(depth.into(), InstructionSet::best(), &|| false).expect("nothing stops it")
    }

    /// Converts a score of this position to the chances of the side to move.
    pub fn chances(&self, score: Score) -> Chances {
        self.history.curve().chances(score)
    }

    /// Everything that a front end needs to draw the game, as the JSON of the protocol's `query state`.
    pub fn state_json(&self) -> String {
        serde_json::to_string(&self.state()).expect("a state is plain data")
    }

    /// The position as input for a neural network. The board is never flipped or rotated. The planes depend on the
    /// game:
    ///
    /// - Amazons has four. The first three are the mover's amazons, the opponent's amazons and the burnt squares.
    /// - Onitama has ten. The first nine are the mover's pawns and master, the opponent's pawns and master, the mover's
    ///   two cards, the opponent's two cards and the side card. A card's plane marks the squares that its holder can
    ///   reach from c3. The side card is shown as if the mover held it.
    ///
    /// In both games, the last plane is all ones when White or Red is to move, and otherwise all zeros.
    pub fn planes(&self) -> Planes {
        self.history.planes()
    }

    /// The shape of the action space. A move's number is its row-major index in an array of this shape.
    ///
    /// The axes are origin, destination and arrow in Amazons, and the mover's card, origin and destination in Onitama.
    /// Squares are numbered rank by rank from a1, and a pass goes from a1 to a1.
    pub fn action_shape(&self) -> [usize; 3] {
        self.history.action_shape()
    }

    /// The [action numbers](Self::action_shape) of the [`legal_moves`](Self::legal_moves), in the same order.
    ///
    /// ```
    /// use kyudo::{Game, Variant};
    ///
    /// let game = Game::from_fen(Variant::Amazons, "Q1q w")?;
    /// assert_eq!(game.planes().cells, [1, 0, 0, /**/ 0, 0, 1, /**/ 0, 0, 0, /**/ 1, 1, 1]);
    /// assert_eq!((game.action_shape(), game.legal_actions()), ([3, 3, 3], vec![3]));
    /// # Ok::<(), kyudo::FenError>(())
    /// ```
    ///
    /// An [`Episode`](crate::Episode) numbers its actions differently.
    pub fn legal_actions(&self) -> Vec<usize> {
        self.history.legal_actions()
    }

    pub(crate) fn of_deal(deal: Deal) -> Self {
        Self::of_history(Variant::Onitama, Box::new(History::new(Position::start(deal))))
    }

    pub(crate) fn of_history(variant: Variant, history: Box<dyn AnyGame>) -> Self {
        Self { variant, history, repetitions: DEFAULT_REPETITIONS }
    }

    /// Restarts the game with these cards, if the variant has cards.
    pub(crate) fn with_deal(self, deal: Deal) -> Self {
        if self.variant.has_cards() { Self { history: Self::of_deal(deal).history, ..self } } else { self }
    }

    pub(crate) fn plies(&self) -> usize {
        self.history.plies()
    }

    pub(crate) fn move_texts(&self) -> Vec<String> {
        self.moves().iter().map(Move::to_string).collect()
    }

    /// Plays all of `texts`, or none of them.
    pub(crate) fn play_texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> Result<(), MoveError> {
        let plies = self.plies();
        let played = texts.into_iter().try_for_each(|text| self.try_play(self.parse_move(text)?));
        played.inspect_err(|_| self.history.truncate(plies))
    }

    pub(crate) fn ending(&self) -> Option<Ending> {
        self.history.ending(self.repetitions)
    }

    pub(crate) fn state(&self) -> State {
        State { moves: self.legal_moves().into_iter().map(MoveView::from).collect(), ..self.state_without_moves() }
    }

    /// Much cheaper than [`Self::state`], since an Amazons position can have thousands of moves.
    pub(crate) fn state_without_moves(&self) -> State {
        self.history.state_without_moves(self.variant.name(), self.repetitions)
    }

    /// The arguments of the protocol's `position` command. Games with cards always use a FEN, because their `startpos`
    /// depends on an option.
    pub(crate) fn position_arguments(&self) -> String {
        let (fen, variant) = (self.start_fen(), self.variant);
        let start =
            if fen == variant.spec().start && !variant.has_cards() { "startpos".into() } else { format!("fen {fen}") };
        if self.plies() == 0 { start } else { format!("{start} moves {}", self.move_texts().join(" ")) }
    }
}

impl Clone for Game {
    fn clone(&self) -> Self {
        Self { history: self.history.boxed_clone(), ..*self }
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.variant, self.position_arguments())
    }
}

/// The error for text that does not name five different cards.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error(transparent)]
pub struct CardsError(DealError);
