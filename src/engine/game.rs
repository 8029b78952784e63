//! A game as the library's users and the protocol hold it.

use std::fmt;

use thiserror::Error;

use super::any_game::AnyGame;
use super::variant::Variant;
use crate::game::{
    CardView, Coordinates, DEFAULT_REPETITIONS, Ending, FenError, GameResult, LazyMoves, Move, MoveError, Piece,
    Planes, Side, State,
};
use crate::onitama::{Deal, DealError, Deck};
use crate::search::{Chances, Score};
use crate::util::simd::InstructionSet;

/// Text that does not name five different cards.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error(transparent)]
pub struct CardsError(DealError);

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
    /// The occurrence of a position that draws, or 0 for none.
    pub(crate) repetitions: u32,
}

impl Game {
    /// The variant's start position.
    pub fn new(variant: Variant) -> Self {
        Self::from_fen(variant, variant.spec().start).expect("the start positions are valid")
    }

    /// Any position of the variant's game. Under an Amazons variant, the board may be any rectangle
    /// of up to 12 files, 12 ranks and 128 squares.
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
        let history = (variant.spec().read_fen)(fen).map_err(FenError::new)?;
        Ok(Self { variant, history, repetitions: DEFAULT_REPETITIONS })
    }

    /// The start of Onitama with five cards of the base deck, as the protocol's `deal` gives them for this seed.
    pub fn dealt(seed: u64) -> Self {
        Self::new(Variant::Onitama).with_deal(Deal::shuffled(seed, Some(Deck::Base)))
    }

    /// The start of Onitama with Red's two cards, Blue's two and the side card, as the protocol's option `Cards` names
    /// them.
    ///
    /// ```
    /// use kyudo::{Game, Side};
    ///
    /// let game = Game::with_cards("tiger,crab,monkey,eel,rabbit")?;
    /// assert_eq!((game.hand(Side::P2)[0].name.as_str(), game.side_card().unwrap().name.as_str()), ("eel", "rabbit"));
    /// # Ok::<(), kyudo::CardsError>(())
    /// ```
    pub fn with_cards(cards: &str) -> Result<Self, CardsError> {
        Ok(Self::new(Variant::Onitama).with_deal(Deal::parse(cards).map_err(CardsError)?))
    }

    /// Sets which occurrence of a position draws the game, as the protocol's option `Repetitions` does. The default is
    /// 3. With less than 2, no repetition draws.
    pub fn set_repetitions(&mut self, occurrence: u32) {
        self.repetitions = if occurrence < 2 { 0 } else { occurrence };
    }

    /// The variant that the game was made with.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The present position.
    pub fn fen(&self) -> String {
        self.history.fen()
    }

    /// The position before the first of [`moves`](Self::moves).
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

    /// `None` if the square is empty or off the board.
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

    /// The card that lies beside the board in Onitama.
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

    /// Empty if, and only if, the game has been won.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.history.legal_moves()
    }

    /// The legal moves without the cost of listing them, to count them or to pick one.
    pub fn lazy_moves(&self) -> LazyMoves {
        self.history.lazy_moves()
    }

    /// Reads a move that is legal now, such as `d1d7,d7g7` or `tiger:c1c3`, or says why it is not.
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
    /// If it is not. [`try_play`](Self::try_play) returns an error instead.
    #[track_caller]
    pub fn play(&mut self, action: Move) {
        if let Err(error) = self.try_play(action) {
            panic!("{error}");
        }
    }

    /// Plays a move, or leaves the game as it was and says why the move is not legal.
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

    /// Takes the last move back and returns it, if any has been played.
    pub fn undo(&mut self) -> Option<Move> {
        let ply = self.plies().checked_sub(1)?;
        let last = self.history.move_at(ply);
        self.history.truncate(ply);
        Some(last)
    }

    /// How the game stands. A draw by [repetition](Self::set_repetitions) is only a claim: further moves are still
    /// legal.
    pub fn result(&self) -> GameResult {
        self.ending().map_or(GameResult::Unfinished, |ending| ending.result)
    }

    /// The number of move sequences of length `depth`. A game that is won sooner adds nothing.
    ///
    /// ```
    /// use kyudo::{Game, Variant};
    ///
    /// assert_eq!(Game::new(Variant::Amazons).perft(2), 4_307_152);
    /// ```
    pub fn perft(&self, depth: u8) -> u64 {
        self.history.perft(depth.into(), InstructionSet::best(), &|| false).expect("nothing stops it")
    }

    /// What a score of this position means for the side to move.
    pub fn chances(&self, score: Score) -> Chances {
        self.history.curve().chances(score)
    }

    /// Everything that a front end needs to draw the game, as the protocol's `query state` gives it.
    pub fn state_json(&self) -> String {
        serde_json::to_string(&self.state()).expect("a state is plain data")
    }

    /// The position as input for a network. The board is never turned.
    ///
    /// - Amazons has four planes: the mover's amazons, the opponent's, and the burnt squares come first.
    /// - Onitama has ten: the mover's pawns and master, the opponent's, and then the mover's cards, the opponent's and
    ///   the side card. A card's plane has the squares that its holder reaches from c3; the side card is the mover's.
    ///
    /// The last plane is all ones when White or Red moves, and else all zeros.
    pub fn planes(&self) -> Planes {
        self.history.planes()
    }

    /// Moves are numbered as the cells of an array of this shape: by origin, destination and arrow in Amazons, and by
    /// the mover's card, origin and destination in Onitama. Squares count along the ranks from a1, and a pass goes
    /// from a1 to a1.
    pub fn action_shape(&self) -> [usize; 3] {
        self.history.action_shape()
    }

    /// The numbers of the [`legal_moves`](Self::legal_moves), in their order.
    ///
    /// ```
    /// use kyudo::{Game, Variant};
    ///
    /// let game = Game::from_fen(Variant::Amazons, "Q1q w")?;
    /// assert_eq!(game.planes().cells, [1, 0, 0, /**/ 0, 0, 1, /**/ 0, 0, 0, /**/ 1, 1, 1]);
    /// assert_eq!((game.action_shape(), game.legal_actions()), ([3, 3, 3], vec![3]));
    /// # Ok::<(), kyudo::FenError>(())
    /// ```
    pub fn legal_actions(&self) -> Vec<usize> {
        self.history.legal_actions()
    }
}

/// What only the program needs.
impl Game {
    /// The start with these cards, if the variant has cards.
    pub(crate) fn with_deal(self, deal: Deal) -> Self {
        Self { history: self.variant.spec().deal.map_or(self.history, |start| start(deal)), ..self }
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
        self.history.state(self.variant.name(), self.repetitions)
    }

    /// What follows `position` in the protocol. With cards, `startpos` would depend on an option.
    pub(crate) fn position_arguments(&self) -> String {
        let (fen, spec) = (self.start_fen(), self.variant.spec());
        let start = if fen == spec.start && spec.deal.is_none() { "startpos".into() } else { format!("fen {fen}") };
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
