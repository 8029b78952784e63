"""The engine, in this process."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypedDict, overload

from . import _native
from ._board import Board
from ._checks import instance, whole
from ._limit import Limit
from ._native import EngineError, Move
from ._scores import PovScore, PovWdl, Score, Wdl

if TYPE_CHECKING:
    from ._batch import Ratings

OPTIONS = ["Threads", "Hash", "Clear Hash", "Skill Level", "Seed", "Move Overhead", "Repetitions"]
OPTIONS += ["Tablebase Men", "Tablebase Path"]
# The protocol's other options, with what takes their place here.
REPLACED = {
    "multipv": "pass multipv= to analyse",
    "uci_variant": "each board has its variant",
    "cards": "each board has its cards",
    "uci_showwdl": "every info has wdl",
    "ponder": "every result has a ponder move",
}
MAX_MULTIPV, MAX_OVERHEAD, MAX_REPETITIONS = 500, 5000, 100
RootMoves = Iterable[Move | str] | None


class _Settings(NamedTuple):
    """What a search needs beside its limit. None stands for the engine's default."""

    clock: tuple[float, float] | None
    overhead: int | None
    repetitions: int | None
    multipv: int
    root_moves: list[Move | str]
    is_preemptible: bool


class Info(TypedDict):
    """One line of play. `solved` and `margin` are about the position, and None until they are proved."""

    score: PovScore
    wdl: PovWdl
    pv: list[Move]
    multipv: int
    depth: int
    nodes: int
    nps: int
    time: float
    solved: str | None
    margin: int | None


@dataclass(frozen=True)
class PlayResult:
    """`move` is None once the game is won. `ponder` is the expected reply."""

    move: Move | None
    ponder: Move | None
    info: Info


def _infos(report: _native.Analysis, turn: bool) -> list[Info]:
    return [
        Info(
            score=PovScore(Score(centipawns, mate, (mate or 0) > 0), turn),
            wdl=PovWdl(Wdl(*chances), turn),
            pv=moves,
            multipv=place,
            depth=report.depth,
            nodes=report.nodes,
            nps=round(report.nodes / max(report.time, 1e-6)),
            time=report.time,
            solved=report.solved,
            margin=report.margin,
        )
        for place, ((centipawns, mate, chances), moves) in enumerate(report.lines(), 1)
    ]


def _ended(board: Board) -> Info:
    wins = (board.result() == "1-0") == board.turn
    score, wdl = PovScore(Score(0, 0, wins), board.turn), PovWdl(Wdl(1000 * wins, 0, 1000 * (not wins)), board.turn)
    solved = "win" if wins else "loss"
    return Info(score=score, wdl=wdl, pv=[], multipv=1, depth=0, nodes=0, nps=0, time=0, solved=solved, margin=None)


class Analysis:
    """A running search. Iterating gives each `Info` as it comes, and `multipv` has the latest lines."""

    def __init__(self, search: _native.Search | None, board: Board) -> None:
        self._search, self._turn = search, board.turn
        self._lines: list[Info] = [] if search else [_ended(board)]
        self._unread, self._is_answered = deque(self._lines), not search
        self._answer: _native.Analysis | None = None
        # Another reader must not find the search ended before its answer has been noted.
        self._reading = threading.RLock()

    @property
    def multipv(self) -> list[Info]:
        """The latest lines that the search has reported, whether or not iterating has reached them."""
        # A thread that waits for a report holds the lock, and has noted all earlier ones.
        if self._reading.acquire(blocking=False):
            try:
                while self._search and (report := self._search.next_if_ready()):
                    self._note(report, only_last=False)
            finally:
                self._reading.release()
        return self._lines

    @property
    def info(self) -> Info:
        """The latest best line. Before there is any, this waits for the first."""
        if not self.multipv:
            self._take_report()
        return self._lines[0]

    def stop(self) -> None:
        """Stops the search. `wait` still returns its result."""
        if self._search:
            self._search.stop()

    def wait(self) -> PlayResult:
        """Waits for the search to end, and returns its result. Unread lines are discarded."""
        try:
            while self._take_report(only_last=True):
                pass
        finally:
            self.stop()
        with self._reading:
            self._unread.clear()
        move, ponder, *_ = *self.info["pv"], None, None
        return PlayResult(move, ponder, self.info)

    def _take_report(self, only_last: bool = False) -> bool:
        with self._reading:
            return self._note(self._search.next() if self._search else None, only_last)

    def _note(self, report: _native.Analysis | None, only_last: bool) -> bool:
        if not report:
            if not self._is_answered:
                raise EngineError("the search has failed")
            return False
        self._is_answered, self._answer = report.is_final, report
        # The answer repeats the last report.
        is_news = not (report.is_final and self._lines)
        if report.is_final or not only_last:
            self._lines = _infos(report, self._turn)
        if is_news and not only_last:
            self._unread.extend(self._lines)
        return True

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Info:
        with self._reading:
            while not self._unread:
                if not self._take_report():
                    raise StopIteration
            return self._unread.popleft()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.wait()


class Engine:
    """Searches boards of any variant, and keeps what it learns from one move to the next.

    A search releases the GIL, and Ctrl-C stops it. Threads that share an engine take turns.
    """

    def __init__(self, options: Mapping[str, Any] | None = None) -> None:
        self._engine: _native.Engine | None = _native.Engine()
        self._skill = {"Skill Level": _native.FULL_LEVEL, "Seed": 0}
        self._overhead: int | None = None
        self._repetitions: int | None = None
        self.configure({} if options is None else options)

    def configure(self, options: Mapping[str, Any]) -> None:
        """Sets options by their names in the protocol, such as `Threads`, `Hash` in MiB, or `Skill Level`."""
        engine = self._open()
        instance("options", options, Mapping)
        for given, value in options.items():
            match name := next((name for name in OPTIONS if name.lower() == str(given).lower()), None):
                case None if advice := REPLACED.get(str(given).lower()):
                    raise ValueError(f"{given} is not an option in Python: {advice}")
                case None:
                    raise ValueError(f"unknown option {given!r}: choose {', '.join(OPTIONS)}")
                case "Threads":
                    engine.set_threads(whole(name, value))
                case "Hash":
                    engine.set_hash(whole(name, value))
                case "Clear Hash":
                    engine.clear()
                case "Move Overhead":
                    if whole(name, value) > MAX_OVERHEAD:
                        raise ValueError(f"{name} must be from 0 to {MAX_OVERHEAD} milliseconds")
                    self._overhead = value
                case "Repetitions":
                    if whole(name, value) == 1 or value > MAX_REPETITIONS:
                        raise ValueError(f"{name} must be 0, or 2 to {MAX_REPETITIONS}")
                    self._repetitions = value
                case "Tablebase Men":
                    engine.set_tablebase_men(whole(name, value))
                case "Tablebase Path":
                    for problem in engine.set_tablebase_path(value or None)[:-1]:
                        warnings.warn(problem, stacklevel=2)
                case _:
                    skill = self._skill | {name: whole(name, value)}
                    engine.set_skill(skill["Skill Level"], skill["Seed"])
                    self._skill = skill

    def load_weights(self, variant: str, weights: bytes | str | os.PathLike[str]) -> None:
        """Replaces the networks of the variant's game. `weights` is a path to a trainer's file, or its contents."""
        self._open().load_weights(variant, weights if isinstance(weights, bytes) else Path(weights).read_bytes())

    def clear(self) -> None:
        """Forgets what earlier searches learned."""
        self._open().clear()

    def play(self, board: Board, limit: Limit, *, root_moves: RootMoves = None) -> PlayResult:
        """Chooses a move, without playing it on the board. With `root_moves`, it is one of those."""
        return self._start(board, limit, 1, root_moves, must_end=True).wait()

    @overload
    def analyse(self, board: Board, limit: Limit, *, multipv: None = None, root_moves: RootMoves = None) -> Info: ...
    @overload
    def analyse(self, board: Board, limit: Limit, *, multipv: int, root_moves: RootMoves = None) -> list[Info]: ...
    def analyse(
        self, board: Board, limit: Limit, *, multipv: int | None = None, root_moves: RootMoves = None
    ) -> Info | list[Info]:
        """The best line, or with `multipv` a list of that many lines."""
        analysis = self._start(board, limit, multipv, root_moves, must_end=True)
        analysis.wait()
        return analysis.info if multipv is None else analysis.multipv

    def analysis(
        self, board: Board, limit: Limit | None = None, *, multipv: int | None = None, root_moves: RootMoves = None
    ) -> Analysis:
        """Starts a search and returns at once. Any other use of the engine stops it."""
        return self._start(board, Limit() if limit is None else limit, multipv, root_moves, must_end=False)

    def evaluate(self, board: Board) -> PovScore:
        """The network's score, without a search."""
        instance("board", board, Board)
        return (
            PovScore(Score(self._open().evaluate(board)), board.turn) if board.legal_moves else _ended(board)["score"]
        )

    def rate_moves(self, board: Board, limit: Limit, *, root_moves: RootMoves = None) -> "Ratings":
        """Searches the position, and returns a score and the visits for each move."""
        import numpy as np

        from ._batch import Episode, Ratings

        if self._skill["Skill Level"] < _native.FULL_LEVEL:
            raise ValueError("a lower Skill Level overlooks moves: rate them with an engine at full strength")
        action_count = Episode(board).action_count
        # Alpha-beta gives a true score only to a move that has a line of its own.
        lines = MAX_MULTIPV if board.variant == "onitama" else 1
        analysis = self._start(board, limit, lines, root_moves, must_end=True)
        best = analysis.wait().move
        if not (best and analysis._answer):
            raise ValueError("the game is over, so there is no move to rate")
        rows = sorted(analysis._answer.ratings(board), key=lambda row: -row[2])
        rows.insert(0, rows.pop([row[0] for row in rows].index(best)))
        moves, *columns = zip(*rows, strict=True)
        actions, scores, chances, visits = map(np.array, columns)
        # A proof or a very short search makes no visits, and they must still add up to a policy.
        visits[0] = max(visits[0], 1)
        return Ratings(list(moves), actions, scores, chances, visits, action_count)

    def close(self) -> None:
        """Ends any search, and frees the memory."""
        engine, self._engine = self._engine, None
        if engine:
            engine.close()

    quit = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> _native.Engine:
        if not (engine := self._engine):
            raise EngineError("the engine is closed")
        return engine

    def _start(
        self, board: Board, limit: Limit, multipv: int | None, root_moves: RootMoves, must_end: bool
    ) -> Analysis:
        instance("board", board, Board)
        instance("limit", limit, Limit)
        if must_end and not limit._ends(board.turn):
            raise ValueError("this search would never end: give it a time, depth, nodes or the mover's clock")
        if isinstance(root_moves, str | Move):
            raise TypeError("root_moves must be a list of moves, not one move")
        moves = [] if root_moves is None else list(root_moves)
        if root_moves is not None and not moves and board.legal_moves:
            raise ValueError("root_moves is empty")
        engine, lines = self._open(), 1 if multipv is None else whole("multipv", multipv)
        settings = _Settings(limit._clock(board.turn), self._overhead, self._repetitions, lines, moves, not must_end)
        return Analysis(engine.start(board, limit, settings) if board.legal_moves else None, board)
