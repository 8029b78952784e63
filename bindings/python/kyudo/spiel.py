"""kyudo as a bot for OpenSpiel's Amazons, where a turn is three actions: from, to and arrow."""

from collections.abc import Sequence

import pyspiel

from ._board import Board
from ._checks import instance
from ._engine import Engine
from ._limit import Limit
from ._native import Move

__all__ = ["Bot", "actions_of", "board_of"]

STARTS = {10: ("amazons", None), 8: ("amazons8x4", None), 6: ("amazons6", "1q2q1/q4q/6/6/Q4Q/1Q2Q1 w")}
ONE_SECOND = Limit(time=1)


def _size(game: pyspiel.Game) -> int:
    instance("game", game, pyspiel.Game)
    size = game.get_parameters().get("board_size")
    if game.get_type().short_name != "amazons" or size not in STARTS:
        raise ValueError(f"kyudo plays OpenSpiel's amazons with a board_size of 6, 8 or 10, not {game}")
    return int(size)


def _text(actions: Sequence[int], size: int) -> str:
    origin, to, arrow = (f"{'abcdefghij'[action % size]}{size - action // size}" for action in actions)
    return f"{origin}{to},{to}{arrow}"


def board_of(state: pyspiel.State) -> Board:
    """The game up to the last whole turn."""
    instance("state", state, pyspiel.State)
    size, history = _size(state.get_game()), state.history()
    board = Board(*STARTS[size])
    for start in range(0, len(history) - 2, 3):
        board.push(_text(history[start : start + 3], size))
    return board


def actions_of(board: Board, move: Move) -> list[int]:
    """OpenSpiel's three actions for a legal move."""
    squares, number, state = board.action_shape[0], board.action_of(move), board.state()
    if not (size := state["files"]) == state["ranks"] in STARTS:
        raise ValueError("OpenSpiel has only Amazons on 6×6, 8×8 and 10×10")
    places = (divmod(number // squares**power % squares, size) for power in (2, 1, 0))
    return [(size - 1 - rank) * size + file for rank, file in places]


class Bot(pyspiel.Bot):  # type: ignore[misc]
    """Plays either side. It searches once a turn, under `limit`."""

    def __init__(self, game: pyspiel.Game, limit: Limit = ONE_SECOND, engine: Engine | None = None) -> None:
        pyspiel.Bot.__init__(self)
        _size(game)
        instance("limit", limit, Limit)
        self.limit, self.engine = limit, engine or Engine()
        self._plan: list[int] = []

    def restart(self) -> None:
        self.engine.clear()
        self._plan = []

    def restart_at(self, state: pyspiel.State) -> None:
        self.restart()

    def step(self, state: pyspiel.State) -> int:
        history = state.history()
        if len(self._plan) <= len(history) or self._plan[: len(history)] != history:
            whole = len(history) // 3 * 3
            self._plan = history[:whole] + self._choose(board_of(state), history[whole:])
        return self._plan[len(history)]

    def _choose(self, board: Board, begun: list[int]) -> list[int]:
        # Somebody else may have begun the turn.
        fitting = (
            [move for move in board.legal_moves if actions_of(board, move)[: len(begun)] == begun] if begun else None
        )
        best = self.engine.play(board, self.limit, root_moves=fitting).move
        if best is None:
            raise ValueError("the game is over")
        return actions_of(board, best)
