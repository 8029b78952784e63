"""A game in progress."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple, Self, SupportsIndex

from . import _drawing
from ._checks import whole
from ._native import Game, IllegalMoveError, Move

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

WHITE = RED = True
BLACK = BLUE = False


class Outcome(NamedTuple):
    """`winner` is None in a draw."""

    winner: bool | None
    reason: str

    def result(self) -> str:
        return {True: "1-0", False: "0-1", None: "1/2-1/2"}[self.winner]


class Board(Game):
    """A position of any variant, with the moves that led to it. Equality compares the variant and the FEN."""

    # An Onitama FEN has no move number, so a copy that drops moves keeps their count here.
    _earlier_plies: int | None = None

    def __init__(self, variant: str = "amazons8", fen: str | None = None) -> None:
        self._start(variant, fen)

    @classmethod
    def deal(cls, seed: SupportsIndex, deck: str = "base") -> Self:
        """An Onitama start from the deck base, sensei, promo or all. A seed gives the same cards in every release."""
        board = cls.__new__(cls)
        board._deal(whole("seed", seed), deck)
        return board

    @classmethod
    def _of(cls, game: Game) -> Self:
        board = cls.__new__(cls)
        board._copy_from(game)
        return board

    def set_fen(self, fen: str) -> None:
        """Sets the position, and clears the move stack."""
        self._start(self.variant, fen)
        self._earlier_plies = None

    def root(self) -> Self:
        """A copy at the position before the first move."""
        board = self.copy()
        board._start(self.variant, self._root_fen())
        return board

    def push_uci(self, uci: str) -> Move:
        move = self.parse_uci(uci)
        self.push(move)
        return move

    def peek(self) -> Move:
        """The last move."""
        move = self.pop()
        self.push(move)
        return move

    def is_legal(self, move: Move | str) -> bool:
        return move in self.legal_moves

    def ply(self) -> int:
        """The half-moves since the start of the game, by the move number and the turn. It is even when White moves."""
        if self.variant != "onitama":
            return 2 * (int(self.fen().split()[-1]) - 1) + (self.turn == BLACK)
        earlier = self._root_fen().split()[1] == "b" if self._earlier_plies is None else self._earlier_plies
        return earlier + len(self.move_stack)

    def outcome(self, *, claim_draw: bool = False) -> Outcome | None:
        """How the game ended, or None if it is not over."""
        if (result := self.result(claim_draw=claim_draw)) == "*":
            return None
        return Outcome({"1-0": WHITE, "0-1": BLACK}.get(result), self.state()["reason"] or "a draw is claimed")

    def state(self) -> dict[str, Any]:
        """Everything needed to draw the game, as the protocol's `query state` gives it."""
        return dict(json.loads(self._state_json()))

    def planes(self) -> "NDArray[np.uint8]":
        """The position as zeros and ones, by plane, rank and file. The README lists the planes."""
        # Imported here, because NumPy takes longer to load than the rest of the package.
        import numpy as np

        shape, cells = self._planes()
        return np.frombuffer(cells, np.uint8).reshape(shape).copy()

    def action_of(self, move: Move | str) -> int:
        """The number of a legal move."""
        return self.legal_actions()[self.legal_moves.index(move)]

    def move_of(self, action: SupportsIndex) -> Move:
        """The legal move with this number."""
        if (number := whole("action", action)) not in (actions := self.legal_actions()):
            raise IllegalMoveError(f"no legal move has the number {number}")
        return self.legal_moves[actions.index(number)]

    def copy(self, *, stack: bool | int = True) -> Self:
        """A copy. `stack` keeps all of `move_stack` if True, none if False, or that many of its last moves."""
        board = self._of(self)
        vars(board).update(vars(self))
        if stack is not True:
            kept = [board.pop() for _ in range(min(whole("stack", stack), len(self.move_stack)))]
            earlier = board.ply()
            board._start(self.variant, board.fen())
            board._earlier_plies = earlier
            for move in reversed(kept):
                board.push(move)
        return board

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.variant, self._root_fen(), list(map(str, self.move_stack))), vars(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Board):
            return NotImplemented
        return (self.variant, self.fen()) == (other.variant, other.fen())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.variant!r}, {self.fen()!r})"

    def __str__(self) -> str:
        return _drawing.text(self.state())

    def _repr_svg_(self) -> str:
        return _drawing.svg(self.state())


def _restore(kind: type[Board], variant: str, fen: str, moves: list[str]) -> Board:
    """Stored pickles refer to this function, so it must keep its name."""
    board = kind.__new__(kind)
    board._start(variant, fen)
    for move in moves:
        board.push(move)
    return board
