"""What the trainer needs to know about a game's networks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import jax
import numpy as np

ROOT = Path(__file__).resolve().parents[2]

Parameters = dict[str, jax.Array]
Rows = np.ndarray
"""A structured array of the records that `kyudo training` writes."""
Batch = dict[str, jax.Array]
"""Some rows, by field."""

VALUE_HEAD = [("label", "<i2"), ("margin", "<i2"), ("evaluation", "<i2")]
"""How a row of `kyudo training inputs` starts, in every game."""


@dataclass(frozen=True)
class Split:
    training: Rows
    held_out: Rows

    @staticmethod
    def joined(splits: Sequence["Split"]) -> "Split":
        training, held_out = [split.training for split in splits], [split.held_out for split in splits]
        return Split(np.concatenate(training), np.concatenate(held_out))

    def where(self, field: str, value: int) -> "Split":
        return Split(self.training[self.training[field] == value], self.held_out[self.held_out[field] == value])


class Data(Protocol):
    def __call__(self, kind: str, record: np.dtype) -> Split:
        """The rows from `kyudo training KIND`."""


@dataclass(frozen=True)
class Recipe:
    start: bytes | None
    """Earlier weights to continue from."""
    epochs: int


@dataclass(frozen=True)
class Trained:
    weights: bytes
    logits: Callable[[Rows], np.ndarray]
    """For each row, the log-odds that the mover wins."""


@dataclass(frozen=True)
class Model:
    variants: dict[str, int]
    """The variants to play, each with its share of the games."""
    nodes: int
    """The default search effort behind a label."""
    value_row: np.dtype
    train: Callable[[Data, Recipe], Trained]


def embedded_weights(game: str) -> Path:
    return ROOT / "src" / game / "eval/weights.bin"


def noise(random: np.random.Generator, spread: float, *shape: int) -> jax.Array:
    return jax.numpy.asarray(random.normal(0, spread, shape), "float32")
