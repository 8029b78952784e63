"""Batches of Amazons boards as arrays: the network's inputs, and the steps that the teacher plays.

A board is a row of cells, which covers a square grid. A smaller board lies in a corner, and the rest is burnt.
The inputs must match src/amazons/eval/inputs.rs.
"""

from dataclasses import dataclass
from functools import cache
from math import isqrt

import jax
import jax.numpy as jnp
import numpy as np

# The archer is the mover's amazon that has slid and is about to shoot.
BURNT, EMPTY, OURS, THEIRS, ARCHER = range(5)
# The most amazons of a side in a training position.
AMAZONS = 4
PLANES, PATTERNS, LINES = 24, 51, 16
# A square further away than this counts as out of reach. The engine has no limit, but such paths are rare.
KING_MOVES = 24
# The neighbours of a square in the order of a pattern's bits, as (east, north).
AROUND = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
# A GPU multiplies half-precision matrices much faster, and a CPU much more slowly.
FLOAT = jnp.bfloat16 if jax.default_backend() == "gpu" else jnp.float32


def pattern_classes() -> np.ndarray:
    """For each pattern of unburnt neighbours, a number that it shares with its rotations and reflections."""
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    images = [np.roll(bits[:, sign * np.arange(8)], turn, 1) for sign in (1, -1) for turn in (0, 2, 4, 6)]
    return np.unique(np.min(images @ 2 ** np.arange(8), 0), return_inverse=True)[1]


def cells_of(side: int) -> int:
    """A GPU wants multiples of 8."""
    return -(-side * side // 8) * 8


@dataclass(frozen=True)
class Grid:
    """Tables indexed by pairs of squares."""

    aligned: np.ndarray
    pattern_bits: np.ndarray
    lines: np.ndarray
    between: np.ndarray
    """Whether the first of three squares lies between the other two."""

    @staticmethod
    @cache
    def of(cells: int) -> "Grid":
        side = isqrt(cells)
        rank, file = np.divmod(np.arange(cells), side)
        east, north = file[:, None] - file, rank[:, None] - rank
        distance, is_diagonal = np.maximum(abs(east), abs(north)), abs(east) == abs(north)
        aligned = (distance > 0) & (is_diagonal | (east == 0) | (north == 0))
        direction = 3 * np.sign(east) + np.sign(north)
        between = aligned[:, :, None] & aligned[:, None] & (direction[:, :, None] == -direction[:, None])
        bits = np.sum([((east == x) & (north == y)) << bit for bit, (x, y) in enumerate(AROUND)], 0)
        return Grid(aligned, bits, 2 * (distance.clip(1, LINES // 2) - 1) + is_diagonal, between)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Survey:
    """What the network sees of some boards."""

    planes: jax.Array
    patterns: jax.Array
    unburnt: jax.Array
    adjacent: jax.Array
    in_sight: jax.Array
    """For each pair of unburnt squares, whether they are a queen's move apart."""
    origins: jax.Array
    """One row for each amazon that may make the next step, with its square set."""
    legal: jax.Array
    """The targets of each origin."""
    territory: jax.Array
    """1 for the empty squares that only the mover can reach, and -1 for the opponent's."""


def survey(cells: jax.Array) -> Survey:
    grid, empty, unburnt, archer = Grid.of(cells.shape[1]), cells == EMPTY, cells != BURNT, cells == ARCHER
    pairs = unburnt[:, :, None] & unburnt[:, None]
    blockers = jnp.einsum("bk,kij->bij", (~empty).astype(FLOAT), grid.between.astype(FLOAT))
    in_sight = (pairs & grid.aligned & (blockers == 0)).astype(FLOAT)

    def queen_moves(squares: jax.Array) -> jax.Array:
        """For each set, how many of its squares reach each empty square."""
        return squares.astype(FLOAT) @ in_sight * empty[:, None]

    amazons = jnp.stack([(cells == OURS) | archer, cells == THEIRS], 1)
    is_shooting = archer.any(1, keepdims=True)
    movers = jnp.where(is_shooting, archer, cells == OURS)
    origins = movers[:, None] & (movers.cumsum(1)[:, None] == 1 + np.arange(AMAZONS)[:, None])
    covers, legal = jnp.split(queen_moves(jnp.concatenate([amazons, origins], 1)), [2], 1)
    one = covers > 0
    two = one | (queen_moves(one) > 0)
    three = two | (queen_moves(two) > 0)
    # The sooner a side reaches a square, the more of these steps it has to spare.
    queen_moves_spared = one.astype("int8") + two + three

    def king_move(reached: jax.Array, _: None) -> tuple[jax.Array, jax.Array]:
        beside = (amazons | reached).astype(FLOAT) @ (grid.pattern_bits > 0).astype(FLOAT)
        return (empty[:, None] & (beside > 0),) * 2

    ever, reached = jax.lax.scan(king_move, jnp.zeros_like(amazons), length=KING_MOVES)
    king_moves_spared = reached.sum(0, "int8")
    king_lead = king_moves_spared - king_moves_spared[:, ::-1]
    for_each_side = [amazons, one, covers > 1, two, three, queen_moves_spared > queen_moves_spared[:, ::-1]]
    for_each_side += [reached[1], king_lead > 0, king_lead > 1, ever]
    shared = [empty, archer, is_shooting & (legal[:, 0] > 0), is_shooting & unburnt]
    planes = jnp.concatenate([*for_each_side, jnp.stack(shared, 1)], 1).swapaxes(1, 2)
    patterns = (unburnt.astype(FLOAT) @ grid.pattern_bits.astype(FLOAT)).astype("uint8")
    adjacent, territory = (pairs & (grid.pattern_bits > 0)).astype(FLOAT), ever[:, 0].astype("float32") - ever[:, 1]
    return Survey(planes, patterns, unburnt, adjacent, in_sight, origins, legal > 0, territory)


def after(cells: jax.Array, origin: jax.Array, target: jax.Array) -> jax.Array:
    """The boards after one step, for the side that moves next. `origin` and `target` have one square set."""
    slid = jnp.where(origin, EMPTY, jnp.where(target, ARCHER, cells))
    handed_over = jnp.where(cells == THEIRS, OURS, jnp.where(cells >= OURS, THEIRS, cells))
    is_shooting = (cells == ARCHER).any(-1, keepdims=True)
    return jnp.where(is_shooting, jnp.where(target, BURNT, handed_over), slid).astype("uint8")
