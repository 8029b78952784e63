"""The engine, in this process."""

import os
import threading
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypedDict, overload

from . import _native
from ._board import Board
from ._checks import instance, whole
from ._limit import Limit
from ._native import EngineError, Move
from ._scores import PovScore, PovWdl, Score, Wdl

OPTIONS = "Threads", "Hash", "Skill Level", "Seed"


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
        self._is_answered = report.is_final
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

    def __init__(self, options: Mapping[str, int] | None = None) -> None:
        self._engine: _native.Engine | None = _native.Engine()
        self._skill = {"Skill Level": _native.FULL_LEVEL, "Seed": 0}
        self.configure({} if options is None else options)

    def configure(self, options: Mapping[str, int]) -> None:
        """Sets `Threads`, `Hash` in MiB, `Skill Level` from 0 to 20, or the `Seed` of a lower level's mistakes."""
        engine = self._open()
        instance("options", options, Mapping)
        for given, value in options.items():
            name = next((name for name in OPTIONS if name.lower() == str(given).lower()), None)
            if name is None:
                raise ValueError(f"unknown option {given!r}: choose {', '.join(OPTIONS)}")
            if name in self._skill:
                skill = self._skill | {name: whole(name, value)}
                engine.set_skill(skill["Skill Level"], skill["Seed"])
                self._skill = skill
            else:
                (engine.set_hash if name == "Hash" else engine.set_threads)(whole(name, value))

    def load_weights(self, variant: str, weights: bytes | str | os.PathLike[str]) -> None:
        """Replaces the networks of the variant's game. `weights` is a path to a trainer's file, or its contents."""
        self._open().load_weights(variant, weights if isinstance(weights, bytes) else Path(weights).read_bytes())

    def clear(self) -> None:
        """Forgets what earlier searches learned."""
        self._open().clear()

    def play(self, board: Board, limit: Limit) -> PlayResult:
        """Chooses a move, without playing it on the board."""
        return self._start(board, limit, 1, must_end=True).wait()

    @overload
    def analyse(self, board: Board, limit: Limit, *, multipv: None = None) -> Info: ...
    @overload
    def analyse(self, board: Board, limit: Limit, *, multipv: int) -> list[Info]: ...
    def analyse(self, board: Board, limit: Limit, *, multipv: int | None = None) -> Info | list[Info]:
        """The best line, or with `multipv` a list of that many lines."""
        analysis = self._start(board, limit, multipv, must_end=True)
        analysis.wait()
        return analysis.info if multipv is None else analysis.multipv

    def analysis(self, board: Board, limit: Limit | None = None, *, multipv: int | None = None) -> Analysis:
        """Starts a search and returns at once. Any other use of the engine stops it."""
        return self._start(board, Limit() if limit is None else limit, multipv, must_end=False)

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

    def _start(self, board: Board, limit: Limit, multipv: int | None, must_end: bool) -> Analysis:
        instance("board", board, Board)
        instance("limit", limit, Limit)
        if must_end and not limit._ends(board.turn):
            raise ValueError("this search would never end: give it a time, depth, nodes or the mover's clock")
        engine, lines = self._open(), 1 if multipv is None else whole("multipv", multipv)
        return Analysis(
            engine.start(board, limit, limit._clock(board.turn), lines, not must_end) if board.legal_moves else None,
            board,
        )
