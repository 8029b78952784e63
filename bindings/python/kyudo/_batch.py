"""Games by small actions, for training an agent: many at once in a `Batch`, or one in an `Episode`."""

import math
import operator
import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._board import Board
from ._checks import instance, whole
from ._native import IllegalMoveError, Move

MAX_SIZE = 1 << 20
Cell = TypeVar("Cell", bound=np.generic)


@dataclass(frozen=True, eq=False, repr=False)
class Symmetry:
    """A rotation or reflection of the board. Its methods take arrays with any leading axes."""

    # For each square and action of the result, the one that it comes from.
    _squares: NDArray[np.intp]
    _actions: NDArray[np.intp]

    def planes(self, planes: NDArray[Cell]) -> NDArray[Cell]:
        _check_last_axes("planes", planes, self._squares.shape)
        return np.take(planes.reshape(*planes.shape[:-2], self._squares.size), self._squares, -1)

    def policy(self, policy: NDArray[Cell]) -> NDArray[Cell]:
        """Transforms masks, or any other array whose last axis has an entry for each action."""
        _check_last_axes("policy", policy, self._actions.shape)
        return np.take(policy, self._actions, -1)

    def actions(self, actions: ArrayLike) -> NDArray[np.intp]:
        numbers = np.asarray(actions)
        if numbers.dtype.kind not in "iu" or (numbers < 0).any() or (numbers >= self._actions.size).any():
            raise ValueError(f"actions must be whole numbers from 0 to {self._actions.size - 1}")
        return np.take(np.argsort(self._actions), numbers)


def _check_last_axes(name: str, array: NDArray[Any], sizes: tuple[int, ...]) -> None:
    if array.shape[-len(sizes) :] != sizes:
        raise ValueError(f"the shape of {name} must end in {sizes}, but it is {array.shape}")


class _Spaces:
    """The shapes of one variant's observations and actions."""

    observation_shape: tuple[int, int, int]
    action_count: int

    def __init__(self, episode: _native.Episode) -> None:
        self._episode = episode
        self.observation_shape, self.action_count = episode.shapes()

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """All symmetries of the game, the identity first."""
        shape, pairs = self.observation_shape[1:], self._episode.symmetries()
        return tuple(Symmetry(np.reshape(squares, shape), np.array(actions)) for squares, actions in pairs)

    def _unpack(self, cells: bytearray, *leading: int) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        planes: NDArray[np.uint8] = np.ndarray((*leading, *self.observation_shape), np.uint8, cells)
        return planes, np.ndarray((*leading, self.action_count), np.bool_, cells, planes.size)


class Episode(_Spaces):
    """One game, which starts as a copy of `board`. It has the same observations and actions as a `Batch`."""

    def __init__(self, board: Board) -> None:
        instance("board", board, Board)
        super().__init__(_native.Episode(board))

    @classmethod
    def _of(cls, native: _native.Episode) -> Self:
        episode = cls.__new__(cls)
        _Spaces.__init__(episode, native)
        return episode

    def copy(self) -> Self:
        return self._of(self._episode.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.board, self.begun)

    @property
    def board(self) -> Board:
        """A copy of the game up to the last whole turn."""
        return Board._of(self._episode.game())

    @property
    def begun(self) -> list[int]:
        """The actions that have been taken in the unfinished turn."""
        return self._episode.begun()

    def observe(self) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """The planes, and the mask of legal actions."""
        return self._unpack(self._episode.observe())

    def step(self, action: SupportsIndex) -> Move | None:
        """Takes one action, and returns the move if that completes a turn."""
        if not 0 <= (number := operator.index(action)) < self.action_count:
            raise IllegalMoveError(f"action {number} is not legal")
        return self._episode.step(number)

    def actions_of(self, move: Move | str) -> list[int]:
        """The actions of a move that is legal on `board`."""
        return self._episode.actions_of(move)


def _restore(board: Board, begun: list[int]) -> Episode:
    """Stored pickles refer to this function, so it must keep its name."""
    episode = Episode(board)
    for action in begun:
        episode.step(action)
    return episode


class Batch(_Spaces):
    """`size` games that take one action each at a time. A game that ends is replaced by a new one.

    Games start at `fen`, or at the variant's start. Onitama games without a `fen` are dealt from `deck`, which is base,
    sensei, promo or all. The `seed` decides the deals and `random_actions`.
    """

    def __init__(
        self, variant: str, size: int, seed: int | None = None, *, fen: str | None = None, deck: str | None = None
    ) -> None:
        if not 1 <= operator.index(size) <= MAX_SIZE:
            raise ValueError(f"size must be from 1 to {MAX_SIZE}")
        start, self._size = Board(variant, fen), size
        seed = secrets.randbits(64) if seed is None else whole("seed", seed)
        self._batch = _native.Batch(start, deck_to_deal(start, fen, deck), size, seed)
        super().__init__(self._batch.episode(0))

    def __len__(self) -> int:
        return self._size

    def observe(self) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """New arrays with each game's planes, and with its mask of legal actions."""
        return self._unpack(self._batch.observe(), self._size)

    def step(self, actions: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Takes one action in each game. Returns 1 where it won and 0 elsewhere, and which games have ended.

        An illegal action raises `IllegalMoveError`, and no game changes.
        """
        numbers = np.asarray(actions)
        if numbers.shape != (self._size,):
            raise ValueError(f"actions must have the shape {(self._size,)}, not {numbers.shape}")
        if numbers.dtype.kind not in "iu":
            raise TypeError(f"actions must be whole numbers, not {numbers.dtype}")
        results = np.frombuffer(self._batch.step(numbers.astype(np.int64, copy=False)), np.uint8)
        return (results == 1).astype(np.float32), results > 0

    def random_actions(self) -> NDArray[np.int64]:
        """A random legal action for each game."""
        return np.frombuffer(self._batch.random_actions(), np.int64)

    @property
    def turns(self) -> NDArray[np.bool_]:
        """True for each game in which White or Red takes the next action."""
        return np.frombuffer(self._batch.turns(), np.bool_)

    def board(self, index: SupportsIndex) -> Board:
        """A copy of one game up to its last whole turn."""
        return self.episode(index).board

    def episode(self, index: SupportsIndex) -> Episode:
        """A copy of one game."""
        if not -self._size <= (place := operator.index(index)) < self._size:
            raise IndexError(f"no game {place} in a batch of {self._size}")
        return Episode._of(self._batch.episode(place % self._size))


def deck_to_deal(start: Board, fen: str | None, deck: str | None) -> str | None:
    """The deck from which new games are dealt, or None if they all begin at `start`."""
    if start.variant == "onitama" and fen is None:
        return "base" if deck is None else deck
    if deck is not None:
        raise ValueError("a deck is only for Onitama without a fen")
    return None


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """What a search thinks of each move. The arrays have a row for each of `moves`, and the engine's choice is first.

    `scores` are centipawns for the side to move, and a proved win in n moves is 30000 - n. `chances` are its expected
    points, from 0 to 1.
    """

    moves: list[Move]
    actions: NDArray[np.int64]
    scores: NDArray[np.int64]
    chances: NDArray[np.float64]
    visits: NDArray[np.int64]
    _action_count: int

    def action_visits(self, *begun: int) -> NDArray[np.int64]:
        """The visits of each action that can follow the actions `begun` in this turn, and 0 for the others."""
        return self._by_action(begun, np.add, self.visits, 0)

    def action_chances(self, *begun: int) -> NDArray[np.float64]:
        """Likewise the chance of each action's best move, and NaN for the others."""
        return self._by_action(begun, np.fmax, self.chances, math.nan)

    def _by_action(self, begun: tuple[int, ...], combine: np.ufunc, values: NDArray[Any], none: float) -> NDArray[Any]:
        if len(begun) >= self.actions.shape[1]:
            raise ValueError(f"no action follows {list(begun)}, since a turn has {self.actions.shape[1]}")
        fits = (self.actions[:, : len(begun)] == begun).all(axis=1)
        if not fits.any():
            raise IllegalMoveError(f"no rated move starts with the actions {list(begun)}")
        combined = np.full(self._action_count, none, values.dtype)
        combine.at(combined, self.actions[fits, len(begun)], values[fits])
        return combined
