//! Erases the type of a game's rules, so that the layers above need no generics.

use std::collections::HashSet;

use super::batch::{AnyGames, games};
use crate::game::{
    Actions, BoardView, Coordinates, Ending, GameResult, History, LazyMoves, Move, MoveError, Piece, Planes, Players,
    RegionView, Side, State, Symmetry,
};
use crate::search::{Curve, Findings, Limits, Memory, Options, Progress, Reason, Request, Searchable, Signals};
use crate::util::simd::InstructionSet;

/// The object-safe interface of a [`History`].
pub trait AnyGame: Send + Sync {
    fn boxed_clone(&self) -> Box<dyn AnyGame>;
    fn fen(&self) -> String;
    fn start_fen(&self) -> String;
    fn turn(&self) -> Side;
    fn size(&self) -> (u8, u8);
    fn piece_at(&self, square: Coordinates) -> Option<Piece>;
    fn board_view(&self) -> BoardView;
    fn plies(&self) -> usize;
    fn move_at(&self, ply: usize) -> Move;
    fn legal_moves(&self) -> Vec<Move>;
    fn lazy_moves(&self) -> LazyMoves;
    fn parse_move(&self, text: &str) -> Result<Move, MoveError>;
    /// Returns false if the move is illegal.
    fn try_play(&mut self, action: Move) -> bool;
    fn truncate(&mut self, plies: usize);
    fn ending(&self, repetitions: u32) -> Option<Ending>;
    fn state_without_moves(&self, variant: &str, repetitions: u32) -> State;
    fn perft(&self, depth: u32, instruction_set: InstructionSet, stopped: &dyn Fn() -> bool) -> Option<u64>;
    fn planes(&self) -> Planes;
    fn action_shape(&self) -> [usize; 3];
    fn legal_actions(&self) -> Vec<usize>;
    fn observation_shape(&self) -> [usize; 3];
    fn action_count(&self) -> usize;
    fn symmetries(&self) -> Vec<Symmetry>;
    fn observe(&self, begun: &[usize], planes: &mut [u8], mask: &mut [u8]);
    fn allows(&self, begun: &[usize], action: usize) -> bool;
    /// The games of a batch that start at the current position.
    fn games(&self, repetitions: u32, size: usize, seed: u64) -> Box<dyn AnyGames>;
    /// Plays these legal actions if they are a whole turn, and returns whether they are.
    fn play_actions(&mut self, actions: &[usize]) -> bool;
    fn actions_of(&self, action: Move) -> Option<Actions>;
    /// Why the line `played` is worse than `better`. Both are legal after this many `plies`, and not empty.
    fn reason(&self, plies: usize, played: &[Move], better: &[Move]) -> Option<Reason>;
    fn evaluate(&self, options: &Options) -> i32;
    fn curve(&self) -> Curve;
    fn regions(&self, options: &Options) -> Option<Vec<RegionView>>;
    /// There must be a legal move.
    fn search(&self, memory: &mut Memory, asked: AnyRequest) -> Findings<Move>;
}

/// A [`Request`] for any game, with the search's signals and its callback for reports.
pub struct AnyRequest<'a> {
    pub limits: Limits,
    /// The legal moves to choose from; empty for all.
    pub moves: &'a HashSet<Move>,
    pub repetitions: u32,
    pub options: &'a Options,
    pub signals: &'a Signals,
    pub report: &'a (dyn Fn(Progress<Move>) + Sync),
}

impl<G: Searchable> AnyGame for History<G> {
    fn boxed_clone(&self) -> Box<dyn AnyGame> {
        Box::new(self.clone())
    }

    fn fen(&self) -> String {
        self.current().to_string()
    }

    fn start_fen(&self) -> String {
        self.start().to_string()
    }

    fn turn(&self) -> Side {
        self.current().turn()
    }

    fn size(&self) -> (u8, u8) {
        self.current().size()
    }

    fn piece_at(&self, square: Coordinates) -> Option<Piece> {
        let (files, ranks) = self.size();
        self.current().piece_at(square.square(files, ranks).ok()?)
    }

    fn board_view(&self) -> BoardView {
        self.current().board_view()
    }

    fn plies(&self) -> usize {
        self.moves().len()
    }

    fn move_at(&self, ply: usize) -> Move {
        Move::of(self.start(), self.moves()[ply])
    }

    fn legal_moves(&self) -> Vec<Move> {
        self.current().legal_moves().into_iter().map(|action| Move::of(self.start(), action)).collect()
    }

    fn lazy_moves(&self) -> LazyMoves {
        LazyMoves::of(*self.current())
    }

    fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        self.current().parse_move(text).map(|action| Move::of(self.start(), action))
    }

    fn try_play(&mut self, action: Move) -> bool {
        action.legal_in(self.current()).map(|action| self.push(action)).is_some()
    }

    fn truncate(&mut self, plies: usize) {
        History::truncate(self, plies);
    }

    fn ending(&self, repetitions: u32) -> Option<Ending> {
        History::ending(self, repetitions)
    }

    fn state_without_moves(&self, variant: &str, repetitions: u32) -> State {
        let (position, ending) = (self.current(), self.ending(repetitions));
        State {
            variant: variant.into(),
            fen: self.fen(),
            start: self.start_fen(),
            history: (0..self.plies()).map(|ply| self.move_at(ply).to_string()).collect(),
            players: Players { p1: G::PLAYERS[0].into(), p2: G::PLAYERS[1].into() },
            turn: position.turn(),
            board: position.board_view(),
            moves: Vec::new(),
            last: self.moves().last().map(|&action| position.move_view(action)),
            result: ending.as_ref().map_or(GameResult::Unfinished, |ending| ending.result),
            reason: ending.map(|ending| ending.reason),
            solution: self.moves().is_empty().then(|| position.solution()).flatten(),
        }
    }

    fn perft(&self, depth: u32, instruction_set: InstructionSet, stopped: &dyn Fn() -> bool) -> Option<u64> {
        self.current().perft(depth, instruction_set, stopped)
    }

    fn planes(&self) -> Planes {
        self.current().planes()
    }

    fn action_shape(&self) -> [usize; 3] {
        self.current().action_shape()
    }

    fn legal_actions(&self) -> Vec<usize> {
        let (position, [_, rows, columns]) = (self.current(), self.action_shape());
        let number = |[first, second, third]: [usize; 3]| (first * rows + second) * columns + third;
        position.legal_moves().into_iter().map(|action| number(position.digits(action))).collect()
    }

    fn observation_shape(&self) -> [usize; 3] {
        self.current().observation_shape()
    }

    fn action_count(&self) -> usize {
        self.current().action_count()
    }

    fn symmetries(&self) -> Vec<Symmetry> {
        self.current().symmetries()
    }

    fn observe(&self, begun: &[usize], planes: &mut [u8], mask: &mut [u8]) {
        self.current().observe(begun, planes);
        self.current().for_each_action(begun, |action| mask[action] = 1);
    }

    fn allows(&self, begun: &[usize], action: usize) -> bool {
        let mut is_legal = false;
        self.current().for_each_action(begun, |legal| is_legal |= legal == action);
        is_legal
    }

    fn games(&self, repetitions: u32, size: usize, seed: u64) -> Box<dyn AnyGames> {
        let start = *self.current();
        games(move |_| start, repetitions, size, seed)
    }

    fn play_actions(&mut self, actions: &[usize]) -> bool {
        self.current().move_of(actions).map(|action| self.push(action)).is_some()
    }

    fn actions_of(&self, action: Move) -> Option<Actions> {
        action.legal_in(self.current()).map(|action| self.current().actions_of(action))
    }

    fn reason(&self, plies: usize, played: &[Move], better: &[Move]) -> Option<Reason> {
        let positions = |line: &[Move]| {
            let mut line = line.iter();
            let next = |position: &G| Some(position.play(line.next()?.legal_in(position)?));
            Vec::from_iter(std::iter::successors(Some(*self.at(plies)), next))
        };
        G::reason(&positions(played), &positions(better))
    }

    fn evaluate(&self, options: &Options) -> i32 {
        self.current().evaluate(options)
    }

    fn curve(&self) -> Curve {
        self.current().curve()
    }

    fn regions(&self, options: &Options) -> Option<Vec<RegionView>> {
        self.current().regions(options)
    }

    fn search(&self, memory: &mut Memory, asked: AnyRequest) -> Findings<Move> {
        let (position, drawing) = (*self.current(), self.drawing_positions(asked.repetitions));
        let any = |action| Move::of(&position, action);
        let mut request = Request { drawing, options: asked.options.clone(), ..Request::new(position, asked.limits) };
        request.moves.retain(|&action| asked.moves.is_empty() || asked.moves.contains(&any(action)));
        if !asked.limits.wants_proof() {
            asked.options.skill.overlook(&mut request.moves, G::ATTENTION, position.key());
        }
        let report = |progress| match progress {
            Progress::Findings(findings) => (asked.report)(Progress::Findings(Findings::map_moves(findings, any))),
            Progress::Note(text) => (asked.report)(Progress::Note(text)),
        };
        memory.search(&request, asked.signals, &report).map_moves(any)
    }
}
